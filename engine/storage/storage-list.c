/* A bare list of numbers, as a script prints it or as a C initialiser. */

#include <string.h>

#include "engine/storage/storage.h"

#define SEPARATORS " \t\n\v\f\r,;[](){}\""

/* Of the comment at @text, or 0. */
static gsize
comment_length (const gchar *text)
{
  if (text[0] == '#' || (text[0] == '/' && text[1] == '/'))
    return strcspn (text, "\n");
  if (text[0] != '/' || text[1] != '*')
    return 0;

  gsize length = 2;
  while (text[length] && (text[length] != '*' || text[length + 1] != '/'))
    length++;
  return text[length] ? length + 2 : length;
}

/* Of a word at @text that NumPy prints around its numbers, or 0. */
static gsize
numpy_word_length (const gchar *text)
{
  static const gchar *const words[] = { "array", "np.float32", "np.float64",
    "dtype=float32" };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++) {
    gsize length = strlen (words[i]);

    if (strncmp (text, words[i], length) == 0 && text[length] &&
        strchr ("()", text[length]))
      return length;
  }
  return 0;
}

/* "0,5" is one number or two, unless it is part of a row such as "0,5,1". */
static void
refuse_decimal_comma (DetStorage *storage, const gchar *word, gsize length,
    gboolean follows_comma, gint line)
{
  const gchar *comma = word + length;

  if (follows_comma || comma[0] != ',' || !g_ascii_isdigit (comma[-1]) ||
      !g_ascii_isdigit (comma[1]))
    return;

  const gchar *end = comma + 1 + strcspn (comma + 1, SEPARATORS);

  if (end[0] != ',' || !end[1] || g_ascii_isspace (end[1]))
    det_storage_fail (storage, DET_ERROR_FORMAT, line,
        "'%.*s' may be one number with a decimal comma or two numbers: write "
        "decimal points, or a space after each comma",
        (gint) MIN (end - word, 40), word);
}

static gboolean
has_decimal_point (const gchar *text)
{
  while (*text && *text != '.')
    text += MAX (comment_length (text), 1);
  return *text == '.';
}

static gsize
add_number (DetStorage *storage, const gchar *word, gint line)
{
  gsize length = 1 + strcspn (word + 1, SEPARATORS "#/");
  gboolean has_float_suffix = length > 1 &&
      g_ascii_tolower (word[length - 1]) == 'f' &&
      (g_ascii_isdigit (word[length - 2]) || word[length - 2] == '.');

  det_storage_add_words (storage, word, length - has_float_suffix, line);
  return length;
}

void
det_storage_parse_list (DetStorage *storage, const gchar *text)
{
  gboolean commas_separate = has_decimal_point (text);
  gint line = 1, open_brackets = 0, count = 0;

  while (*text && det_storage_ok (storage)) {
    gsize length = comment_length (text) + numpy_word_length (text);

    if (length == 0 && strchr (SEPARATORS, *text)) {
      open_brackets += !!strchr ("[({", *text) - !!strchr ("])}", *text);
      length = 1;
    } else if (length == 0) {
      if (count == 0)
        det_storage_open (storage, "_", 1, line);
      length = add_number (storage, text, line);
      if (!commas_separate)
        refuse_decimal_comma (
            storage, text, length, count > 0 && text[-1] == ',', line);
      if (++count > DET_MAX_LIST_WEIGHTS + 1)
        det_storage_fail (storage, DET_ERROR_LIMIT, line,
            "there are more weights than the limit of %d",
            DET_MAX_LIST_WEIGHTS);
    }
    for (; length > 0; length--)
      line += *text++ == '\n';
  }
  /* The loss of the last number alone would pass for a model without bias. */
  if (open_brackets > 0)
    det_storage_fail (storage, DET_ERROR_FORMAT, line,
        "the file is cut off: it ends before its closing bracket");
  if (count > 0)
    det_storage_close (storage);
}
