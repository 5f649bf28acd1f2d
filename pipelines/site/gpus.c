#include "gpus.h"

#define MAX_GPUS 64
/* The cards after a broken one may work. */
#define MAX_FAILURES_IN_A_ROW 4
#define TRIAL_PATIENCE (30 * GST_SECOND)

#define CUDA_CONTEXT_TYPE "gst.cuda.context"

static gboolean
gpu_scans (guint number)
{
  g_autofree gchar *line = g_strdup_printf (
      "videotestsrc num-buffers=1 ! video/x-raw,width=128,height=192 ! "
      "cudahog backend=cuda cuda-device-id=%u ! fakesink sync=false",
      number);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!pipeline)
    return FALSE;
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), TRIAL_PATIENCE,
          GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (!end) {
    /* A card that hangs would hang the stop as well. */
    g_steal_pointer (&pipeline);
    return FALSE;
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS;
}

/* nvh264dec is on the first GPU, and nvh264device1dec on the second. Returns -1
 * for anything but NVIDIA's decoders. */
static gint
get_decoder_gpu (GstElementFactory *factory)
{
  const gchar *name = GST_OBJECT_NAME (factory);
  const gchar *device = strstr (name, "device");

  /* Jetson's nvv4l2decoder ends otherwise. */
  if (!g_str_has_prefix (name, "nv") || !g_str_has_suffix (name, "dec"))
    return -1;
  return device ? (gint) g_ascii_strtoll (device + strlen ("device"), NULL, 10)
                : 0;
}

/* A decoder that is given no context makes one as it opens, and announces it.
 */
static GstContext *
make_context (GstElementFactory *factory)
{
  g_autoptr (GstElement) decoder = gst_element_factory_create (factory, NULL);
  g_autoptr (GstBus) bus = gst_bus_new ();
  GstContext *context = NULL;
  GstMessage *message;

  if (!decoder)
    return NULL;
  gst_element_set_bus (decoder, bus);

  gboolean opens = gst_element_set_state (decoder, GST_STATE_READY) !=
      GST_STATE_CHANGE_FAILURE;
  while (opens && !context &&
      (message = gst_bus_pop_filtered (bus, GST_MESSAGE_HAVE_CONTEXT))) {
    gst_message_parse_have_context (message, &context);
    if (!gst_context_has_context_type (context, CUDA_CONTEXT_TYPE))
      g_clear_pointer (&context, gst_context_unref);
    gst_message_unref (message);
  }
  gst_element_set_state (decoder, GST_STATE_NULL);
  gst_element_set_bus (decoder, NULL);
  return context;
}

Gpu *
gpu_new (guint number)
{
  Gpu *self = g_new0 (Gpu, 1);
  GList *decoders = gst_element_factory_list_get_elements (
      GST_ELEMENT_FACTORY_TYPE_DECODER, GST_RANK_NONE);

  self->number = number;
  for (GList *link = decoders; link; link = link->next) {
    if (get_decoder_gpu (link->data) != (gint) number)
      continue;
    if (!self->context)
      self->context = make_context (link->data);
    if (g_regex_match_simple ("^nvh26[45](device[0-9]+)?dec$",
            GST_OBJECT_NAME (link->data), 0, 0))
      gst_plugin_feature_set_rank (link->data, GST_RANK_PRIMARY + 1);
  }
  gst_plugin_feature_list_free (decoders);
  return self;
}

void
gpu_free (Gpu *self)
{
  g_clear_pointer (&self->context, gst_context_unref);
  g_free (self);
}

GPtrArray *
gpus_find (void)
{
  GPtrArray *gpus = g_ptr_array_new_with_free_func ((GDestroyNotify) gpu_free);

  for (guint number = 0, failures = 0;
       number < MAX_GPUS && failures < MAX_FAILURES_IN_A_ROW; number++) {
    failures = gpu_scans (number) ? 0 : failures + 1;
    if (failures == 0)
      g_ptr_array_add (gpus, gpu_new (number));
  }
  return gpus;
}

/* A bin hands its contexts to every element that is later added to it. */
void
gpu_lend_context (const Gpu *self, GstElement *pipeline)
{
  if (self && self->context)
    gst_element_set_context (pipeline, self->context);
}

gboolean
gpu_allows_decoder (const Gpu *self, GstElementFactory *factory)
{
  gint number = get_decoder_gpu (factory);

  return number < 0 || (self && self->context && number == (gint) self->number);
}
