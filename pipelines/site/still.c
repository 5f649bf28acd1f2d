#include "still.h"

#include <gst/cudadetect/results.h>

#include "roles.h"

/* Lower than the model's own: a missed face costs more than a hidden lamp. */
#define FACE_NETWORK "cudacnn min-confidence=0.3"

void
still_copy (const Still *self, Still *copy)
{
  gst_buffer_replace (&copy->buffer, self->buffer);
  gst_caps_replace (&copy->caps, self->caps);
  copy->turn = self->turn;
}

void
still_clear (Still *self)
{
  gst_clear_buffer (&self->buffer);
  gst_clear_caps (&self->caps);
}

/* Through RGB, since jpegenc heeds neither the range nor the matrix of YUV. */
static gchar *
describe_scaler (const Still *self, guint max_side)
{
  GstVideoInfo info;

  gst_video_info_init (&info);
  gst_video_info_from_caps (&info, self->caps);

  gdouble stretch = (gdouble) info.par_n / info.par_d;
  gdouble width = info.width * MAX (stretch, 1);
  gdouble height = info.height / MIN (stretch, 1);
  gdouble scale = MIN (1, max_side / MAX (width, height));

  return g_strdup_printf (
      "videoconvertscale add-borders=false method=bilinear2 "
      "! video/x-raw,format=BGRx,width=%d,height=%d,"
      "pixel-aspect-ratio=1/1",
      (gint) MAX (width * scale + 0.5, 1),
      (gint) MAX (height * scale + 0.5, 1));
}

static void
send_still (const Still *self, GstPad *input)
{
  static const gchar *const tags[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = "rotate-0",
    [GST_VIDEO_ORIENTATION_90R] = "rotate-90",
    [GST_VIDEO_ORIENTATION_180] = "rotate-180",
    [GST_VIDEO_ORIENTATION_90L] = "rotate-270",
    [GST_VIDEO_ORIENTATION_HORIZ] = "flip-rotate-0",
    [GST_VIDEO_ORIENTATION_VERT] = "flip-rotate-180",
    [GST_VIDEO_ORIENTATION_UL_LR] = "flip-rotate-270",
    [GST_VIDEO_ORIENTATION_UR_LL] = "flip-rotate-90",
  };
  g_autoptr (GstCaps) caps = gst_caps_copy (self->caps);
  GstBuffer *buffer = gst_buffer_copy (self->buffer);
  GstSegment segment;

  /* Mapping a frame in CUDA memory downloads it. */
  gst_caps_set_features (caps, 0, NULL);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  GST_BUFFER_PTS (buffer) = 0;
  gst_pad_send_event (input, gst_event_new_stream_start ("still"));
  gst_pad_send_event (input, gst_event_new_caps (caps));
  gst_pad_send_event (input, gst_event_new_segment (&segment));
  gst_pad_send_event (input,
      gst_event_new_tag (gst_tag_list_new (
          GST_TAG_IMAGE_ORIENTATION, tags[self->turn], NULL)));
  gst_pad_chain (input, buffer);
}

/* Scales the frame, and sends it through @elements, which have no threads. */
static GstSample *
filter_still (
    const Still *self, guint max_side, const gchar *elements, GError **error)
{
  g_autofree gchar *scaler = describe_scaler (self, max_side);
  g_autofree gchar *line = g_strdup_printf (
      "%s ! %s ! fakesink name=end async=false sync=false", scaler, elements);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  GstSample *result = NULL;

  if (!pipeline)
    return NULL;

  g_autoptr (GstElement) end = gst_bin_get_by_name (GST_BIN (pipeline), "end");
  g_autoptr (GstPad) input =
      gst_bin_find_unlinked_pad (GST_BIN (pipeline), GST_PAD_SINK);
  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE) {
    send_still (self, input);
    g_object_get (end, "last-sample", &result, NULL);
  }
  if (!result) {
    g_autofree gchar *cause = role_pop_error (GST_ELEMENT_BUS (pipeline));

    g_set_error_literal (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, cause);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return result;
}

/* Boxes are in stored pixels, so it is drawn on before it is turned. */
GBytes *
still_encode (
    const Still *self, guint max_side, gboolean annotated, GError **error)
{
  g_autofree gchar *elements =
      g_strdup_printf ("%s videoflip video-direction=%d ! jpegenc",
          annotated ? "detectoverlay show-landmarks=false !" : "", self->turn);
  g_autoptr (GstSample) jpeg = filter_still (self, max_side, elements, error);
  gpointer data;
  gsize size;

  if (!jpeg)
    return NULL;
  gst_buffer_extract_dup (
      gst_sample_get_buffer (jpeg), 0, G_MAXSIZE, &data, &size);
  return g_bytes_new_take (data, size);
}

gboolean
still_hide_faces (Still *self, GError **error)
{
  g_autoptr (GstElementFactory) network = gst_element_factory_find ("cudacnn");
  g_autofree gchar *elements = g_strdup_printf (
      "%s backend=cpu max-in-flight=1 ! detectoverlay mode=blur labels=face",
      network ? FACE_NETWORK : "cudahaar");
  g_autoptr (GstSample) hidden =
      filter_still (self, STILL_MAX_SIDE, elements, error);

  if (!hidden)
    return FALSE;
  gst_buffer_replace (&self->buffer, gst_sample_get_buffer (hidden));
  gst_caps_replace (&self->caps, gst_sample_get_caps (hidden));
  return TRUE;
}

static gboolean
remove_other_object (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  gint64 track = *(const gint64 *) data;

  if ((*meta)->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    const GstDetectDetails *details =
        gst_detect_get_details (gst_detect_get_results (buffer),
            (GstVideoRegionOfInterestMeta *) *meta);

    if (track < 0 || !details || details->track != track)
      *meta = NULL;
  } else if (strstr (g_type_name ((*meta)->info->api), "Analytics")) {
    *meta = NULL;
  }
  return TRUE;
}

void
still_keep_track (Still *self, gint64 track)
{
  self->buffer = gst_buffer_make_writable (self->buffer);
  gst_buffer_foreach_meta (self->buffer, remove_other_object, &track);
}
