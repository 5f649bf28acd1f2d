#include "hiding-chain.h"

#include "failure.h"

#define FACE_MODEL "yunet"
/* docs/redacting.md has the measurements behind these. */
#define FACE_CONFIDENCE 0.3
#define SCALED_FACE_CONFIDENCE 0.4
#define TURNED_FACE_CONFIDENCE 0.75
#define OTHER_CONFIDENCE 0.2
#define MARGIN 0.25

/* The longer side that the network sees. */
#define MAX_ENLARGED_SIDE 2560
#define MAX_FACE_MODEL_SIDE 4096
#define MIN_INPUT_SIDE 32
#define MAX_INPUT_SIDE 8192
#define TURNED_VIDEO_SIDE 320
#define REDUCED_PHOTO_SIDE 1280

gboolean
check_bus (GstBus *bus, GstElement *overlay, GError **error)
{
  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    g_autoptr (GError) cause = NULL;

    if (!message)
      return TRUE;
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, &cause, NULL);
    else if (GST_MESSAGE_SRC (message) == GST_OBJECT_CAST (overlay))
      gst_message_parse_warning (message, &cause, NULL);
    if (cause)
      return fail (error, "%s", cause->message);
  }
}

static gboolean
is_network (GstElementFactory *factory)
{
  return g_str_equal (GST_OBJECT_NAME (factory), "cudacnn");
}

static gboolean
uses_face_model (const HidingSettings *self)
{
  return !self->model || g_str_equal (self->model, FACE_MODEL);
}

static GstElement *
make_detector (const HidingSettings *self, GstElementFactory *factory)
{
  GstElement *detector = gst_element_factory_create (factory, NULL);
  gdouble confidence = self->min_confidence;

  g_object_set (
      detector, "model", self->model ? self->model : FACE_MODEL, NULL);
  if (is_network (factory) && self->labels)
    g_object_set (detector, "labels", self->labels, NULL);
  if (is_network (factory) && confidence < 0)
    confidence = uses_face_model (self) ? FACE_CONFIDENCE : OTHER_CONFIDENCE;
  if (confidence >= 0)
    g_object_set (detector, "min-confidence", confidence, NULL);
  return detector;
}

static GstElement *
start_detector (const HidingSettings *self, const gchar *name, GError **error)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

  if (!factory) {
    fail (error,
        "GStreamer has no element %s. Install the plugin cudadetect with it, "
        "or put its folder on GST_PLUGIN_PATH.",
        name);
    return NULL;
  }

  g_autoptr (GstElement) detector =
      gst_object_ref_sink (make_detector (self, factory));
  g_autoptr (GstBus) bus = gst_bus_new ();

  gst_element_set_bus (detector, bus);
  gst_element_set_state (detector, GST_STATE_PAUSED);

  gboolean started = check_bus (bus, NULL, error);

  gst_element_set_bus (detector, NULL);
  if (started)
    return g_steal_pointer (&detector);
  gst_element_set_state (detector, GST_STATE_NULL);
  return NULL;
}

gboolean
hiding_settings_prove (HidingSettings *self, GError **error)
{
  g_autoptr (GError) network_error = NULL;

  self->proven_detector = start_detector (self, "cudacnn", &network_error);
  if (!self->proven_detector && self->model)
    self->proven_detector = start_detector (self, "cudahaar", NULL);
  if (!self->proven_detector && self->model)
    self->proven_detector = start_detector (self, "cudahog", NULL);
  if (!self->proven_detector)
    g_propagate_error (error, g_steal_pointer (&network_error));
  return self->proven_detector != NULL;
}

gboolean
hiding_settings_use_gpu (const HidingSettings *self)
{
  g_auto (GValue) backend = G_VALUE_INIT;

  g_object_get_property (
      G_OBJECT (self->proven_detector), "active-backend", &backend);

  g_autofree gchar *name = gst_value_serialize (&backend);

  return g_str_equal (name, "cuda");
}

void
hiding_settings_clear (HidingSettings *self)
{
  if (self->proven_detector)
    gst_element_set_state (self->proven_detector, GST_STATE_NULL);
  gst_clear_object (&self->proven_detector);
  g_free (self->mode);
  g_free (self->labels);
  g_free (self->model);
}

static GstElement *
add_detector (GPtrArray *chain, const HidingSettings *settings,
    GstVideoOrientationMethod orientation)
{
  GstElement *detector = make_detector (
      settings, gst_element_get_factory (settings->proven_detector));

  g_object_set (detector, "orientation", orientation, NULL);
  g_ptr_array_add (chain, detector);
  return detector;
}

static void
add_further_look (GPtrArray *chain, const HidingSettings *settings,
    GstVideoOrientationMethod orientation, gint side, gdouble confidence)
{
  g_object_set (add_detector (chain, settings, orientation), "input-size",
      MAX (side, MIN_INPUT_SIDE), "min-confidence",
      MAX (confidence, settings->min_confidence), NULL);
}

/* The quarter turn after which faces stand as they do after @orientation, but
 * for a mirror. */
static GstVideoOrientationMethod
without_mirror (GstVideoOrientationMethod orientation)
{
  switch (orientation) {
    case GST_VIDEO_ORIENTATION_HORIZ:
      return GST_VIDEO_ORIENTATION_IDENTITY;
    case GST_VIDEO_ORIENTATION_VERT:
      return GST_VIDEO_ORIENTATION_180;
    case GST_VIDEO_ORIENTATION_UL_LR:
      return GST_VIDEO_ORIENTATION_90R;
    case GST_VIDEO_ORIENTATION_UR_LL:
      return GST_VIDEO_ORIENTATION_90L;
    default:
      return orientation;
  }
}

/* For small faces and grainy ones, for people who lie down, and for a wrong or
 * missing tag. */
static void
add_further_looks (GPtrArray *chain, const HidingSettings *settings,
    const HidingSubject *subject)
{
  gint side = subject->longer_side;
  gint enlarged = side > MAX_FACE_MODEL_SIDE
      ? MIN (side, MAX_INPUT_SIDE)
      : MIN (2 * side, MAX_ENLARGED_SIDE);

  if (!subject->is_video && enlarged > MIN (side, MAX_FACE_MODEL_SIDE))
    add_further_look (chain, settings, subject->orientation, enlarged,
        SCALED_FACE_CONFIDENCE);
  if (!subject->is_video)
    add_further_look (chain, settings, subject->orientation,
        MIN (side / 2, REDUCED_PHOTO_SIDE), SCALED_FACE_CONFIDENCE);
  for (GstVideoOrientationMethod turn = GST_VIDEO_ORIENTATION_IDENTITY;
       turn <= GST_VIDEO_ORIENTATION_90L; turn++) {
    if (turn != without_mirror (subject->orientation))
      add_further_look (chain, settings, turn,
          MIN (
              side, subject->is_video ? TURNED_VIDEO_SIDE : REDUCED_PHOTO_SIDE),
          TURNED_FACE_CONFIDENCE);
  }
}

GPtrArray *
hiding_chain_new (const HidingSettings *settings, const HidingSubject *subject)
{
  GPtrArray *chain = g_ptr_array_new ();
  GstElement *overlay = gst_element_factory_make ("detectoverlay", NULL);

  add_detector (chain, settings, subject->orientation);
  if (subject->is_video)
    g_ptr_array_add (chain, gst_element_factory_make ("detecttrack", NULL));
  if (uses_face_model (settings))
    add_further_looks (chain, settings, subject);

  gst_util_set_object_arg (G_OBJECT (overlay), "mode", settings->mode);
  g_object_set (overlay, "labels", settings->labels, "margin", MARGIN,
      "lead-seconds", subject->lead_seconds, "hold-seconds",
      subject->hold_seconds, NULL);
  g_ptr_array_add (chain, overlay);
  return chain;
}
