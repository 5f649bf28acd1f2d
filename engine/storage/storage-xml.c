#include <string.h>

#include "engine/storage/storage.h"

#define ROOT_ELEMENT "opencv_storage"

typedef struct {
  DetStorage *storage;
  gint depth;
  gboolean has_ended;
} XmlParser;

/* The line of the character that GMarkup has just read. */
static gint
current_line (GMarkupParseContext *context)
{
  gint line, column;

  g_markup_parse_context_get_position (context, &line, &column);
  /* It counts a line break as the start of the next line on reaching it. */
  return line > 1 && column == 1 ? line - 1 : line;
}

static void
on_start (GMarkupParseContext *context, const gchar *name,
    const gchar **attributes, const gchar **values, gpointer data,
    GError **error)
{
  XmlParser *parser = data;

  if (parser->depth++ > 0)
    det_storage_open (
        parser->storage, name, strlen (name), current_line (context));
  else if (!g_str_equal (name, ROOT_ELEMENT))
    det_storage_fail (parser->storage, DET_ERROR_FORMAT, current_line (context),
        "this is not an OpenCV model: its XML starts with <%.40s>, not "
        "<" ROOT_ELEMENT ">",
        name);
  if (g_strv_contains (values, "binary"))
    det_storage_expect_base64 (parser->storage);
  det_storage_check (parser->storage, error);
}

static void
on_end (GMarkupParseContext *context, const gchar *name, gpointer data,
    GError **error)
{
  XmlParser *parser = data;

  if (--parser->depth > 0)
    det_storage_close (parser->storage);
  else
    parser->has_ended = TRUE;
}

static void
on_text (GMarkupParseContext *context, const gchar *text, gsize length,
    gpointer data, GError **error)
{
  XmlParser *parser = data;
  gint line = current_line (context);

  for (gsize i = 0; i < length; i++)
    line -= text[i] == '\n';
  det_storage_add_words (parser->storage, text, length, line);
}

void
det_storage_parse_xml (DetStorage *storage, const gchar *text)
{
  static const GMarkupParser callbacks = { on_start, on_end, on_text, NULL,
    NULL };
  XmlParser parser = { .storage = storage };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&callbacks, 0, &parser, NULL);
  g_autoptr (GError) error = NULL;

  if (!g_markup_parse_context_parse (context, text, -1, &error))
    det_storage_fail (storage, DET_ERROR_FORMAT, 0, "the XML is broken: %.300s",
        error->message);
  else if (!parser.has_ended || parser.depth > 0)
    det_storage_fail (storage, DET_ERROR_FORMAT, current_line (context),
        "the file is cut off: it ends before </" ROOT_ELEMENT ">");
}
