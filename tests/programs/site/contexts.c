/* All decoders of a GPU share one context. The decoders are mocks that find,
 * make and announce a context as NVIDIA's do, so no GPU is involved. */

#include <glib/gstdio.h>

#include "mock-camera.h"
#include "pipelines/site/chain.h"
#include "pipelines/site/feed.h"
#include "tests/support/patience.h"

#define CONTEXT_TYPE "gst.cuda.context"
#define CUDA_CAPS "video/x-raw(memory:CUDAMemory)," MOCK_CAMERA_CAPS
#define N_CAMERAS 6

typedef struct {
  GstElement parent;
  GstPad *output;
  gint gpu, context_gpu;
} MockDecoder;

typedef struct {
  GstElementClass parent;
  gint gpu;
} MockDecoderClass;

enum {
  FIRST_GPU,
  SECOND_GPU,
  BROKEN_GPU,
  N_GPUS
};

static GstElementClass *element_class;
static gint n_contexts[N_GPUS], n_openings[N_GPUS]; /* atomic */

static void
set_context (GstElement *element, GstContext *context)
{
  if (gst_context_has_context_type (context, CONTEXT_TYPE))
    gst_structure_get_int (gst_context_get_structure (context),
        "cuda-device-id", &((MockDecoder *) element)->context_gpu);
  element_class->set_context (element, context);
}

static gboolean
open_decoder (MockDecoder *self)
{
  GstElement *element = GST_ELEMENT (self);

  g_atomic_int_inc (&n_openings[self->gpu]);
  if (self->context_gpu != self->gpu)
    gst_element_post_message (element,
        gst_message_new_need_context (GST_OBJECT (self), CONTEXT_TYPE));
  if (self->context_gpu == self->gpu || self->gpu == BROKEN_GPU)
    return self->gpu != BROKEN_GPU;

  GstContext *context = gst_context_new (CONTEXT_TYPE, TRUE);
  gst_structure_set (gst_context_writable_structure (context), "cuda-device-id",
      G_TYPE_INT, self->gpu, NULL);
  g_atomic_int_inc (&n_contexts[self->gpu]);
  gst_element_post_message (
      element, gst_message_new_have_context (GST_OBJECT (self), context));
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange change)
{
  if (change == GST_STATE_CHANGE_NULL_TO_READY &&
      !open_decoder ((MockDecoder *) element))
    return GST_STATE_CHANGE_FAILURE;
  return element_class->change_state (element, change);
}

static gboolean
decode_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (CUDA_CAPS);

    gst_event_unref (event);
    event = gst_event_new_caps (caps);
  }
  return gst_pad_push_event (((MockDecoder *) parent)->output, event);
}

static GstFlowReturn
decode_frame (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return gst_pad_push (((MockDecoder *) parent)->output, buffer);
}

static void
init_decoder (GTypeInstance *instance, gpointer klass)
{
  MockDecoder *self = (MockDecoder *) instance;
  GstPad *input = gst_pad_new_from_template (
      gst_element_class_get_pad_template (klass, "sink"), "sink");

  self->gpu = ((MockDecoderClass *) klass)->gpu;
  self->context_gpu = -1;
  self->output = gst_pad_new_from_template (
      gst_element_class_get_pad_template (klass, "src"), "src");
  gst_pad_use_fixed_caps (self->output);
  gst_pad_set_event_function (input, decode_event);
  gst_pad_set_chain_function (input, decode_frame);
  gst_element_add_pad (GST_ELEMENT (self), input);
  gst_element_add_pad (GST_ELEMENT (self), self->output);
}

static void
init_decoder_class (gpointer klass, gpointer gpu)
{
  static GstStaticPadTemplate pads[] = {
    GST_STATIC_PAD_TEMPLATE (
        "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-mock")),
    GST_STATIC_PAD_TEMPLATE (
        "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CUDA_CAPS)),
  };

  element_class = g_type_class_peek_parent (klass);
  ((MockDecoderClass *) klass)->gpu = GPOINTER_TO_INT (gpu);
  GST_ELEMENT_CLASS (klass)->set_context = set_context;
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  gst_element_class_add_static_pad_template (klass, &pads[0]);
  gst_element_class_add_static_pad_template (klass, &pads[1]);
  gst_element_class_set_static_metadata (
      klass, "Mock decoder", "Codec/Decoder/Video", "For tests", "None");
}

static void
register_decoder (const gchar *name, gint gpu)
{
  const GTypeInfo info = { .class_size = sizeof (MockDecoderClass),
    .class_init = init_decoder_class,
    .class_data = GINT_TO_POINTER (gpu),
    .instance_size = sizeof (MockDecoder),
    .instance_init = init_decoder };

  g_assert_true (gst_element_register (NULL, name, GST_RANK_PRIMARY,
      g_type_register_static (GST_TYPE_ELEMENT, name, &info, 0)));
}

static void
count_line (const Still *frame, GstBuffer **line, gpointer n_lines)
{
  g_assert_true (gst_caps_features_contains (
      gst_caps_get_features (frame->caps, 0), "memory:CUDAMemory"));
  g_atomic_int_inc ((gint *) n_lines);
}

static void
ignore_end (gpointer data)
{
}

static gboolean
has_trouble (Feed *feed)
{
  g_autofree gchar *trouble = feed_get_trouble (feed);

  return trouble != NULL;
}

static GPtrArray *
load_one_camera (void)
{
  g_autofree gchar *path = NULL;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_file_set_contents (path, "[camera a]\nuri=mock://coded\n", -1, NULL);

  GPtrArray *entries = list_load (path, NULL);
  g_unlink (path);
  g_assert_nonnull (entries);
  return entries;
}

/* Cameras start all at once, as at a site. */
static void
run_cameras (const Gpu *gpu, gboolean can_decode)
{
  static const ChainHooks hooks = { count_line, ignore_end };
  g_autoptr (GPtrArray) entries = load_one_camera ();
  CameraEntry *entry = entries->pdata[0];
  Chain *chains[N_CAMERAS];
  Feed *feeds[N_CAMERAS];
  gint n_lines[N_CAMERAS] = { 0 };

  for (guint i = 0; i < N_CAMERAS; i++) {
    chains[i] = chain_new (entry, -1, &hooks, &n_lines[i], NULL);
    gst_element_set_state (chains[i]->pipeline, GST_STATE_PLAYING);
  }
  for (guint i = 0; i < N_CAMERAS; i++)
    feeds[i] = feed_start (
        &entry->address, gpu, chains[i]->pipeline, chains[i]->input);
  for (guint i = 0; i < N_CAMERAS; i++) {
    WAIT_UNTIL (g_atomic_int_get (&n_lines[i]) > 0 || has_trouble (feeds[i]));
    g_autofree gchar *trouble = feed_get_trouble (feeds[i]);
    if (can_decode)
      g_assert_cmpstr (trouble, ==, NULL);
    else
      g_assert_nonnull (trouble);
    feed_cut (feeds[i]);
  }
  WAIT_UNTIL (feed_count_stopping () == 0);
  for (guint i = 0; i < N_CAMERAS; i++)
    chain_free (chains[i]);
}

static void
one_context_for_each_gpu (void)
{
  for (gint number = 0; number < N_GPUS; number++) {
    Gpu *gpu = gpu_new (number);
    gint before[N_GPUS];

    memcpy (before, n_openings, sizeof before);
    run_cameras (gpu, number != BROKEN_GPU);
    for (gint other = 0; other < N_GPUS; other++)
      g_assert_cmpint (n_openings[other] - before[other], ==,
          other == number && number != BROKEN_GPU ? N_CAMERAS : 0);
    g_assert_cmpint (n_contexts[number], ==, number != BROKEN_GPU);
    gpu_free (gpu);
  }
}

static void
the_cpu_uses_no_gpu_decoder (void)
{
  run_cameras (NULL, FALSE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (NULL, NULL);
  mock_camera_register (NULL);
  register_decoder ("nvmockdec", FIRST_GPU);
  register_decoder ("nvotherdec", FIRST_GPU);
  register_decoder ("nvmockdevice1dec", SECOND_GPU);
  register_decoder ("nvmockdevice2dec", BROKEN_GPU);

  /* A machine's real decoders would bring their own contexts. */
  g_autoptr (GstPlugin) real =
      gst_registry_find_plugin (gst_registry_get (), "nvcodec");
  if (real)
    gst_registry_remove_plugin (gst_registry_get (), real);

  g_test_add_func ("/contexts/one-for-each-gpu", one_context_for_each_gpu);
  g_test_add_func ("/contexts/cpu", the_cpu_uses_no_gpu_decoder);
  return g_test_run ();
}
