#include "gst/results/gstdetectresults.h"

#include "engine/base/error.h"

static void
post (GstElement *element, GstMessageType type, const GError *error)
{
  GQuark domain = GST_RESOURCE_ERROR;
  gint code = GST_RESOURCE_ERROR_FAILED;

  if (g_error_matches (error, DET_ERROR, DET_ERROR_FILE)) {
    code = GST_RESOURCE_ERROR_NOT_FOUND;
  } else if (g_error_matches (error, DET_ERROR, DET_ERROR_FORMAT)) {
    code = GST_RESOURCE_ERROR_READ;
  } else if (g_error_matches (error, DET_ERROR, DET_ERROR_SETTINGS) ||
      g_error_matches (error, DET_ERROR, DET_ERROR_LIMIT)) {
    code = GST_RESOURCE_ERROR_SETTINGS;
  } else if (g_error_matches (error, DET_ERROR, DET_ERROR_DEVICE)) {
    domain = GST_LIBRARY_ERROR;
    code = GST_LIBRARY_ERROR_FAILED;
  }
  gst_element_message_full (element, type, domain, code,
      g_utf8_make_valid (error->message, -1), NULL, __FILE__, GST_FUNCTION,
      __LINE__);
}

void
gst_detect_post_error (GstElement *element, const GError *error)
{
  post (element, GST_MESSAGE_ERROR, error);
}

void
gst_detect_post_warning (GstElement *element, const GError *error)
{
  post (element, GST_MESSAGE_WARNING, error);
}
