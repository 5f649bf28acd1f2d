#include "gst/base/gstdetectelement.h"

#include "engine/base/log.h"

static GstDebugCategory *engine_categories[DET_LOG_DRIVER + 1];

static G_DEFINE_QUARK (gst_detect_category, category);

void
gst_detect_describe_element (gpointer klass, const gchar *name,
    const gchar *long_name, const gchar *classification,
    const gchar *description)
{
  GstDebugCategory *category = NULL;

  gst_element_class_set_static_metadata (klass, long_name, classification,
      description, "The gst-cudadetect authors");
  GST_DEBUG_CATEGORY_INIT (category, name, 0, long_name);
  g_type_set_qdata (G_TYPE_FROM_CLASS (klass), category_quark (), category);
}

GstDebugCategory *
gst_detect_category_of (gpointer element)
{
  GType type = G_OBJECT_TYPE (element);
  GstDebugCategory *category;

  /* An application may have derived a class of its own. */
  while (!(category = g_type_get_qdata (type, category_quark ())))
    type = g_type_parent (type);
  return category;
}

static void
log_for_engine (
    const DetLogOrigin *origin, const gchar *format, va_list arguments)
{
  gst_debug_log_valist (engine_categories[origin->source],
      origin->is_warning ? GST_LEVEL_WARNING : GST_LEVEL_DEBUG, origin->file,
      origin->function, origin->line, NULL, format, arguments);
}

void
gst_detect_forward_engine_log (void)
{
  GST_DEBUG_CATEGORY_INIT (engine_categories[DET_LOG_ENGINE], "detectengine", 0,
      "Models and plans of the cudadetect elements");
  GST_DEBUG_CATEGORY_INIT (engine_categories[DET_LOG_DRIVER], "cudadriver", 0,
      "The cudadetect elements' use of the CUDA driver");
  det_log_set_handler (log_for_engine);
}

void
gst_detect_post (gpointer element, GstMessageType type, const GError *error,
    const gchar *file, const gchar *function, gint line)
{
  const struct {
    GQuark domain;
    gint code;
  } codes[] = {
#define CODE(domain, code) { GST_##domain##_ERROR, GST_##domain##_ERROR_##code }
    [DET_ERROR_NOT_FOUND] = CODE (RESOURCE, NOT_FOUND),
    [DET_ERROR_READ] = CODE (RESOURCE, OPEN_READ),
    [DET_ERROR_WRITE] = CODE (RESOURCE, WRITE),
    [DET_ERROR_NO_SPACE] = CODE (RESOURCE, NO_SPACE_LEFT),
    [DET_ERROR_REFUSED] = CODE (RESOURCE, NOT_AUTHORIZED),
    [DET_ERROR_FORMAT] = CODE (RESOURCE, READ),
    [DET_ERROR_FRAME] = CODE (STREAM, FORMAT),
    [DET_ERROR_SETTINGS] = CODE (RESOURCE, SETTINGS),
    [DET_ERROR_LIMIT] = CODE (RESOURCE, SETTINGS),
    [DET_ERROR_DEVICE] = CODE (LIBRARY, FAILED),
  };
  gint code = error->domain == DET_ERROR ? error->code : DET_ERROR_READ;

  gst_debug_log (gst_detect_category_of (element),
      type == GST_MESSAGE_ERROR ? GST_LEVEL_ERROR : GST_LEVEL_WARNING, file,
      function, line, element, "%s", error->message);
  gst_element_message_full (element, type, codes[code].domain, codes[code].code,
      g_utf8_make_valid (error->message, -1), NULL, file, function, line);
}
