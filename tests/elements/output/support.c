#include "tests/elements/output/support.h"

#include <math.h>

GstVideoInfo
video_info (const gchar *format, gint width, gint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, gst_video_format_from_string (format), width, height);
  info.fps_n = 25;
  return info;
}

GstBuffer *
new_frame (const GstVideoInfo *info, guint8 fill, guint number)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, NULL);

  gst_detect_results_register ();
  gst_buffer_memset (buffer, 0, fill, info->size);
  GST_BUFFER_PTS (buffer) = number * 40 * GST_MSECOND;
  return buffer;
}

DetObject
make_object (const gchar *label, gint x, gint y, gint w, gint h)
{
  return (DetObject){ .id = DET_NONE,
    .parent = DET_NONE,
    .label = g_quark_from_string (label),
    .box = { x, y, w, h },
    .confidence = 0.75,
    .score = NAN,
    .track = DET_NONE };
}

void
add_object (GstBuffer *buffer, const GstVideoInfo *info, DetObject object)
{
  gst_detect_results_mark_searched (buffer, object.label, TRUE);
  gst_detect_results_add_objects (buffer, info, &object, 1);
}

DetResults *
read_results (GstBuffer *buffer, const GstVideoInfo *info)
{
  DetResults *results = det_results_new ();

  gst_detect_results_read (buffer, info, results);
  return results;
}

GstHarness *
new_harness (const gchar *launch_line, const GstVideoInfo *info)
{
  GstHarness *harness = gst_harness_new_parse (launch_line);

  gst_harness_set_src_caps (harness, gst_video_info_to_caps (info));
  return harness;
}
