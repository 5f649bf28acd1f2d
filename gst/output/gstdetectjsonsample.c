#include "gst/output/gstdetectjsonsample.h"

#include "gst/output/gstdetectjsonline.h"
#include "gst/results/gstdetectresults.h"

/* Uses nothing of the element's own stream, so any thread may call it, in any
 * state. */
static gchar *
describe_sample (GstElement *element, GstSample *sample)
{
  GstBuffer *buffer = sample ? gst_sample_get_buffer (sample) : NULL;
  GstCaps *caps = sample ? gst_sample_get_caps (sample) : NULL;
  GstVideoInfo info;

  if (!buffer || !caps || !gst_caps_is_fixed (caps) ||
      !gst_video_info_from_caps (&info, caps) || info.width < 1 ||
      info.height < 1)
    return NULL;

  g_autoptr (DetResults) results = det_results_new ();
  g_autofree gchar *source = NULL;
  GString *line = g_string_new (NULL);

  g_object_get (element, "source", &source, NULL);
  gst_detect_results_read (buffer, &info, results);
  gst_detect_json_append_line (line,
      &(GstDetectJsonFrame){ .source = source,
          .number = GST_DETECT_NO_FRAME_NUMBER,
          .pts = GST_BUFFER_PTS (buffer),
          .date = GST_DETECT_NO_DATE,
          .width = info.width,
          .height = info.height },
      results);
  return g_string_free (line, FALSE);
}

void
gst_detect_json_add_describe_signal (GstElementClass *klass)
{
  /**
   * GstDetectJson::describe-sample:
   * @sample: a frame of any pipeline, with its caps
   *
   * Returns: (nullable): its line of JSON, without "frame" and "time", or %NULL
   * if @sample is not a video frame
   */
  g_signal_new_class_handler ("describe-sample", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (describe_sample), NULL,
      NULL, NULL, G_TYPE_STRING, 1,
      GST_TYPE_SAMPLE | G_SIGNAL_TYPE_STATIC_SCOPE);
}
