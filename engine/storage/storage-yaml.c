/* OpenCV's dialect of YAML, which YAML libraries refuse, and its JSON. */

#include <string.h>

#include "engine/storage/storage.h"

#define TAB_COLUMNS 8
#define YAML_BASE64 "!!binary"
#define JSON_BASE64 "\"$base64$"

typedef struct {
  DetStorage *storage;
  const gchar *at;
  gint line;
  gint64 column;
} YamlParser;

static void parse_block_value (YamlParser *parser, gint64 outer_column);
static void parse_flow (YamlParser *parser);

static void
advance (YamlParser *parser, gsize length)
{
  for (; length > 0; length--, parser->at++) {
    parser->column += *parser->at == '\t' ? TAB_COLUMNS : 1;
    if (*parser->at == '\n') {
      parser->line++;
      parser->column = 0;
    }
  }
}

static gboolean
at_text (const YamlParser *parser, const gchar *text)
{
  return strncmp (parser->at, text, strlen (text)) == 0;
}

static gboolean
at_word (const YamlParser *parser, const gchar *word)
{
  gsize length = strlen (word);

  return at_text (parser, word) &&
      (!parser->at[length] || g_ascii_isspace (parser->at[length]));
}

/* Skips spaces, comments, directives and markers. Returns FALSE at the end of
 * the text, or after a failure. */
static gboolean
skip_blanks (YamlParser *parser)
{
  for (;;) {
    gchar c = *parser->at;

    if (g_ascii_isspace (c))
      advance (parser, 1);
    else if (c == '#' || c == '%' || at_text (parser, "//") ||
        at_word (parser, "---") ||
        (parser->column == 0 && at_word (parser, "...")))
      advance (parser, strcspn (parser->at, "\n"));
    else
      return c && det_storage_ok (parser->storage);
  }
}

static gboolean
skip_type_tag (YamlParser *parser)
{
  if (!skip_blanks (parser))
    return FALSE;
  if (*parser->at == '!' && !at_word (parser, YAML_BASE64))
    advance (parser, strcspn (parser->at, " \t\n"));
  return skip_blanks (parser);
}

/* Of quoted text, or else of the text before one of @ends. */
static gsize
scalar_length (const gchar *text, const gchar *ends)
{
  gsize length = 1;

  if (*text != '"') {
    length = strcspn (text, ends);

    const gchar *json_comment = memmem (text, length, " //", 3);
    return json_comment ? (gsize) (json_comment - text) : length;
  }
  while (text[length] && !strchr ("\"\n", text[length]))
    length += text[length] == '\\' && text[length + 1] ? 2 : 1;
  return length + (text[length] == '"');
}

/* Opens an entry if the parser stands at "name:". */
static gboolean
open_key (YamlParser *parser)
{
  const gchar *name = parser->at;
  gsize length = scalar_length (name, ":,[]{}#\n");
  gsize colon = length + strspn (name + length, " \t");

  if (name[colon] != ':')
    return FALSE;
  while (length > 0 && strchr (" \t\"", name[length - 1]))
    length--;
  if (length > 0 && *name == '"') {
    name++;
    length--;
  }
  det_storage_open (parser->storage, name, length, parser->line);
  advance (parser, colon + 1);
  return TRUE;
}

static void
parse_scalar (YamlParser *parser, const gchar *ends)
{
  gsize length = scalar_length (parser->at, ends);

  if (length == 0)
    det_storage_fail (parser->storage, DET_ERROR_FORMAT, parser->line,
        "a value is missing before '%c'", *parser->at);
  det_storage_add_words (parser->storage, parser->at, length, parser->line);
  advance (parser, length);
}

static void
parse_json_base64 (YamlParser *parser)
{
  gsize length = scalar_length (parser->at, ""), start = strlen (JSON_BASE64);

  det_storage_expect_base64 (parser->storage);
  det_storage_add_words (parser->storage, parser->at + start,
      length - start - (parser->at[length - 1] == '"'), parser->line);
  advance (parser, length);
}

/* "!!binary |", and the lines below it that hold nothing but Base64. */
static void
parse_yaml_base64 (YamlParser *parser)
{
  det_storage_expect_base64 (parser->storage);
  advance (parser, strcspn (parser->at, "\n"));
  while (*parser->at == '\n') {
    const gchar *line = parser->at + 1;
    gsize length = det_packed_line_length (line);

    if (line[length] && line[length] != '\n')
      return;
    det_storage_add_words (parser->storage, line, length, parser->line + 1);
    advance (parser, 1 + length);
  }
}

static gboolean
at_flow (const YamlParser *parser)
{
  return *parser->at == '[' || *parser->at == '{';
}

static void
parse_inline_value (YamlParser *parser, const gchar *ends)
{
  if (at_flow (parser))
    parse_flow (parser);
  else if (at_text (parser, JSON_BASE64))
    parse_json_base64 (parser);
  else if (at_word (parser, YAML_BASE64))
    parse_yaml_base64 (parser);
  else
    parse_scalar (parser, ends);
}

static void
parse_flow_item (YamlParser *parser)
{
  gboolean is_entry = open_key (parser);

  if (!is_entry && (at_flow (parser) || at_text (parser, JSON_BASE64))) {
    det_storage_open (parser->storage, "_", 1, parser->line);
    is_entry = TRUE;
  }
  if (!skip_type_tag (parser))
    return;
  parse_inline_value (parser, ",[]{}#\n");
  if (is_entry)
    det_storage_close (parser->storage);
}

/* "[ a, b ]" or "{ a: b }". The storage's nesting limit bounds the recursion.
 */
static void
parse_flow (YamlParser *parser)
{
  gchar closer = *parser->at == '[' ? ']' : '}';
  gint first_line = parser->line;

  advance (parser, 1);
  while (skip_blanks (parser) && *parser->at != closer) {
    parse_flow_item (parser);
    if (skip_blanks (parser) && *parser->at == ',')
      advance (parser, 1);
  }
  if (*parser->at == closer)
    advance (parser, 1);
  else
    det_storage_fail (parser->storage, DET_ERROR_FORMAT, parser->line,
        "the file is cut off: it ends before the '%c' of line %d's list",
        closer, first_line);
}

static void
parse_block_list (YamlParser *parser)
{
  gint64 column = parser->column;

  while (skip_blanks (parser) && parser->column == column &&
      at_word (parser, "-")) {
    det_storage_open (parser->storage, "_", 1, parser->line);
    advance (parser, 1);
    parse_block_value (parser, column);
    det_storage_close (parser->storage);
  }
}

/* Reads one value, or the entries that are indented further than @outer_column.
 * Those need not line up, as after tabs have replaced some of the spaces. */
static void
parse_block_value (YamlParser *parser, gint64 outer_column)
{
  while (skip_type_tag (parser) && parser->column > outer_column) {
    gint64 column = parser->column;

    if (at_word (parser, "-")) {
      parse_block_list (parser);
    } else if (open_key (parser)) {
      parse_block_value (parser, column);
      det_storage_close (parser->storage);
    } else {
      parse_inline_value (parser, "#\n");
      return;
    }
  }
}

void
det_storage_parse_yaml (DetStorage *storage, const gchar *text)
{
  YamlParser parser = { storage, text, 1, 0 };

  while (skip_blanks (&parser))
    parse_block_value (&parser, -1);
}
