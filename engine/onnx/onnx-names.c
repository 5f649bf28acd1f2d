#include "engine/onnx/onnx-names.h"

#include <string.h>

#define MAX_NAME_BYTES 255

static void
skip_spaces (const gchar **text)
{
  while (g_ascii_isspace (**text))
    (*text)++;
}

static gboolean
consume (const gchar **text, gchar symbol)
{
  skip_spaces (text);
  if (**text != symbol)
    return FALSE;
  (*text)++;
  return TRUE;
}

/* What follows a backslash; 0 if that is not understood. */
static gunichar
read_escape (const gchar **text)
{
  gchar kind = **text;
  gint n_digits = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
  gunichar code = 0;

  if (!kind || (!n_digits && !strchr ("\\/'\"", kind)))
    return 0;
  (*text)++;
  for (gint i = 0; i < n_digits; i++, (*text)++) {
    if (!g_ascii_isxdigit (**text))
      return 0;
    code = code << 4 | g_ascii_xdigit_value (**text);
  }
  return n_digits ? code : (gunichar) kind;
}

static gchar *
read_name (const gchar **text)
{
  gchar quote = consume (text, '\'') ? '\'' : consume (text, '"') ? '"' : 0;
  g_autoptr (GString) name = g_string_new (NULL);

  while (quote && **text && **text != quote) {
    gunichar code = g_utf8_get_char (*text);

    *text = g_utf8_next_char (*text);
    if (code == '\\')
      code = read_escape (text);
    if (!g_unichar_validate (code) || g_unichar_iscntrl (code))
      return NULL;
    if (g_string_append_unichar (name, code)->len > MAX_NAME_BYTES)
      return NULL;
  }
  return name->len && consume (text, quote) ? g_strdup (name->str) : NULL;
}

/* The number before a colon, which JSON quotes; or -1. */
static gint64
read_key (const gchar **text)
{
  gboolean is_quoted = consume (text, '"');
  gchar *end;

  if (!g_ascii_isdigit (**text))
    return -1;

  gint64 key = g_ascii_strtoll (*text, &end, 10);
  *text = end;
  return (!is_quoted || consume (text, '"')) && consume (text, ':') ? key : -1;
}

GStrv
det_onnx_parse_names (const gchar *text, gint n_classes)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  gboolean has_keys = consume (&text, '{');

  if (!g_utf8_validate (text, -1, NULL) || !(has_keys || consume (&text, '[')))
    return NULL;
  g_ptr_array_set_size (names, n_classes + 1);
  for (gint i = 0; i < n_classes; i++) {
    if (i > 0 && !consume (&text, ','))
      return NULL;

    gint64 key = has_keys ? read_key (&text) : i;
    if (key < 0 || key >= n_classes || names->pdata[key] ||
        !(names->pdata[key] = read_name (&text)))
      return NULL;
  }
  return consume (&text, has_keys ? '}' : ']')
      ? (GStrv) g_ptr_array_steal (names, NULL)
      : NULL;
}
