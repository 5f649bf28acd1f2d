#include "tests/support/buffers.h"

#include <math.h>

GstVideoInfo
video_info (const gchar *format, gint width, gint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, gst_video_format_from_string (format), width, height);
  info.fps_n = FRAME_RATE;
  return info;
}

GstBuffer *
new_frame (const GstVideoInfo *info, guint8 fill, guint number)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, NULL);

  gst_detect_results_register ();
  gst_buffer_memset (buffer, 0, fill, info->size);
  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  return buffer;
}

void
set_sample (GstVideoFrame *frame, gint component, gint x, gint y, gint value)
{
  gint bytes = GST_VIDEO_FRAME_COMP_DEPTH (frame, component) > 8 ? 2 : 1;
  guint8 *plane = frame->data[GST_VIDEO_FRAME_COMP_PLANE (frame, component)];
  /* GStreamer gives the offset of P010's V in words, not in bytes. */
  guint8 *sample = plane +
      GST_ROUND_UP_N (GST_VIDEO_FRAME_COMP_POFFSET (frame, component), bytes) +
      y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);

  if (bytes == 1)
    *sample = value;
  else if (GST_VIDEO_FORMAT_INFO_IS_LE (frame->info.finfo))
    GST_WRITE_UINT16_LE (sample, value << frame->info.finfo->shift[component]);
  else
    GST_WRITE_UINT16_BE (sample, value << frame->info.finfo->shift[component]);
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
  gst_detect_results_mark_searched (buffer, &(GQuark){ object.label }, 1, TRUE);
  gst_detect_results_add_objects (buffer, info, &object, 1);
}

DetResults *
read_results (GstBuffer *buffer, const GstVideoInfo *info)
{
  DetResults *results = det_results_new ();

  gst_detect_results_read (buffer, info, results);
  return results;
}
