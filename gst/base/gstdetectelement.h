/* What every element has: a description, a log category, and bus errors. */

#pragma once

#include "config.h"

#include <gst/gst.h>

#include "engine/base/error.h"

#define GST_DETECT_DECLARE(element) GST_ELEMENT_REGISTER_DECLARE (element);
FOR_EACH_ELEMENT (GST_DETECT_DECLARE)

/* Sets the metadata of @klass, and gives it the log category @name. */
void gst_detect_describe_element (gpointer klass, const gchar *name,
    const gchar *long_name, const gchar *classification,
    const gchar *description);

/* Base classes log under the name of the element that they are part of. */
GstDebugCategory *gst_detect_category_of (gpointer element);

/* Adds the categories detectengine and cudadriver. */
void gst_detect_forward_engine_log (void);

/* Post an engine error under the fitting GStreamer domain and code. */
#define GST_DETECT_POST_ERROR(element, error) \
  gst_detect_post ( \
      element, GST_MESSAGE_ERROR, error, __FILE__, GST_FUNCTION, __LINE__)
#define GST_DETECT_POST_WARNING(element, error) \
  gst_detect_post ( \
      element, GST_MESSAGE_WARNING, error, __FILE__, GST_FUNCTION, __LINE__)

void gst_detect_post (gpointer element, GstMessageType type,
    const GError *error, const gchar *file, const gchar *function, gint line);
