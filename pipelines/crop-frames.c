/* Finds objects in frames that the program holds in memory, prints them, and
 * saves each as a picture. The frames are RGB bytes without any padding, from
 * standard input.
 *
 * Build it with the flags that pkg-config gives for gstreamer-cudadetect-1.0.
 *
 * usage: crop-frames ELEMENTS WIDTH HEIGHT
 */

#include <gst/cudadetect/results.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_SIDE 16384

typedef struct {
  guint8 *pixels;
  gint width, height, stride;
  guint number;
} RgbFrame;

G_GNUC_NORETURN static void
fail (const gchar *message)
{
  g_printerr ("%s\n", message);
  exit (EXIT_FAILURE);
}

/* Hands the pixels over. The meta tells their stride, which GStreamer would
 * otherwise take for a multiple of four. */
static GstBuffer *
wrap (const RgbFrame *frame)
{
  GstBuffer *buffer = gst_buffer_new_wrapped (
      frame->pixels, (gsize) frame->stride * frame->height);

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_FORMAT_RGB, frame->width, frame->height, 1,
      (gsize[GST_VIDEO_MAX_PLANES]){ 0 },
      (gint[GST_VIDEO_MAX_PLANES]){ frame->stride });
  GST_BUFFER_PTS (buffer) = frame->number * GST_SECOND / 25;
  return buffer;
}

static GstSample *
detect (GstElement *pipeline, GstBuffer *buffer)
{
  g_autoptr (GstElement) in = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  GstSample *sample = NULL;
  GstFlowReturn flow;

  g_signal_emit_by_name (in, "push-buffer", buffer, &flow);
  while (!sample) {
    g_signal_emit_by_name (out, "try-pull-sample", GST_SECOND / 10, &sample);

    /* This also drops the other messages, which would pile up. */
    GstMessage *message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
    GError *error;

    if (message) {
      gst_message_parse_error (message, &error, NULL);
      fail (error->message);
    }
  }
  return sample;
}

static void
save_crop (const RgbFrame *frame, const GstVideoRegionOfInterestMeta *roi)
{
  g_autofree gchar *name =
      g_strdup_printf ("crop-%u-%d.ppm", frame->number, roi->id);
  g_autoptr (GString) file = g_string_new (NULL);
  GError *error = NULL;

  g_string_printf (file, "P6 %u %u 255\n", roi->w, roi->h);
  for (gsize y = roi->y; y < roi->y + roi->h; y++)
    g_string_append_len (file,
        (gchar *) frame->pixels + y * frame->stride + (gsize) roi->x * 3,
        (gssize) roi->w * 3);
  if (!g_file_set_contents (name, file->str, (gssize) file->len, &error))
    fail (error->message);
}

static void
save_objects (const RgbFrame *frame, GstBuffer *buffer)
{
  const GstStructure *results = gst_detect_get_results (buffer);
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    GstVideoRegionOfInterestMeta *roi = (GstVideoRegionOfInterestMeta *) meta;
    const GstDetectDetails *details = gst_detect_get_details (results, roi);

    if (roi->x + roi->w > (guint) frame->width ||
        roi->y + roi->h > (guint) frame->height)
      fail ("The elements must keep the frame's size.");
    g_print ("frame %u: %s at %u,%u, %ux%u: %.2f\n", frame->number,
        g_quark_to_string (roi->roi_type), roi->x, roi->y, roi->w, roi->h,
        details ? details->confidence : 1.0);
    save_crop (frame, roi);
  }
}

int
main (int argc, char **argv)
{
  guint64 width, height;
  GError *error = NULL;

  gst_init (&argc, &argv);
  if (argc != 4 ||
      !g_ascii_string_to_unsigned (argv[2], 10, 1, MAX_SIDE, &width, NULL) ||
      !g_ascii_string_to_unsigned (argv[3], 10, 1, MAX_SIDE, &height, NULL))
    fail ("usage: crop-frames ELEMENTS WIDTH HEIGHT < FRAMES.rgb");

  RgbFrame frame = { NULL, (gint) width, (gint) height, (gint) width * 3, 0 };
  gsize size = frame.stride * height, n_read;
  g_autofree gchar *line = g_strdup_printf (
      "appsrc name=in format=time ! video/x-raw,format=RGB,width=%d,height=%d,"
      "framerate=25/1 ! %s ! appsink name=out sync=false",
      frame.width, frame.height, argv[1]);
  g_autoptr (GstElement) pipeline = gst_parse_launch (line, &error);

  if (error)
    fail (error->message);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;; frame.number++) {
    frame.pixels = g_malloc (size);

    g_autoptr (GstBuffer) buffer = wrap (&frame);

    if ((n_read = fread (frame.pixels, 1, size, stdin)) < size)
      break;

    g_autoptr (GstSample) sample = detect (pipeline, buffer);

    save_objects (&frame, gst_sample_get_buffer (sample));
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (n_read > 0)
    fail ("The last frame is cut off: check the width and the height.");
  return EXIT_SUCCESS;
}
