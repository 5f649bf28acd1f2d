/* A plugin whose JPEG decoder outranks the others, gives gray frames, and takes
 * a tenth of a second for each. */

#include <gst/video/video.h>

#define PACKAGE "tests"

G_DECLARE_FINAL_TYPE (SlowDecoder, slow_decoder, SLOW, DECODER, GstVideoDecoder)

struct _SlowDecoder {
  GstVideoDecoder parent;
};

G_DEFINE_TYPE (SlowDecoder, slow_decoder, GST_TYPE_VIDEO_DECODER)

static gboolean
set_format (GstVideoDecoder *decoder, GstVideoCodecState *input)
{
  gst_video_codec_state_unref (gst_video_decoder_set_output_state (
      decoder, GST_VIDEO_FORMAT_GRAY8, 64, 64, input));
  return TRUE;
}

static GstFlowReturn
handle_frame (GstVideoDecoder *decoder, GstVideoCodecFrame *frame)
{
  GstFlowReturn flow = gst_video_decoder_allocate_output_frame (decoder, frame);

  if (flow != GST_FLOW_OK) {
    gst_video_decoder_release_frame (decoder, frame);
    return flow;
  }
  gst_buffer_memset (frame->output_buffer, 0, 0, G_MAXSIZE);
  g_usleep (G_TIME_SPAN_SECOND / 10);
  return gst_video_decoder_finish_frame (decoder, frame);
}

static void
slow_decoder_class_init (SlowDecoderClass *klass)
{
  static GstStaticPadTemplate input = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("image/jpeg"));
  static GstStaticPadTemplate output =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
          GST_STATIC_CAPS (GST_VIDEO_CAPS_MAKE ("GRAY8")));
  GstElementClass *element = GST_ELEMENT_CLASS (klass);

  gst_element_class_add_static_pad_template (element, &input);
  gst_element_class_add_static_pad_template (element, &output);
  gst_element_class_set_static_metadata (
      element, "Slow decoder", "Codec/Decoder/Image", "For tests", "None");
  GST_VIDEO_DECODER_CLASS (klass)->set_format = set_format;
  GST_VIDEO_DECODER_CLASS (klass)->handle_frame = handle_frame;
}

static void
slow_decoder_init (SlowDecoder *self)
{
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "slowdecoder", GST_RANK_PRIMARY + 9, slow_decoder_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, slowdecoder,
    "A decoder for tests", plugin_init, "0", "LGPL", PACKAGE, PACKAGE)
