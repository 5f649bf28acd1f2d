/**
 * SECTION:element-detectoverlay
 * @title: detectoverlay
 *
 * Draws boxes, labels, tracks, zones, keypoints and the tamper alarm on the
 * video, or hides objects. It is also registered as `overlay`.
 *
 * Hiding fails closed: a frame is hidden whole unless a detector for each
 * chosen label has searched it, and its boxes have arrived.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahaar ! \
 *     overlay mode=blur labels=face ! videoconvert ! autovideosink
 * ]|
 */

#include <gst/cudadetect/pyramid.h>

#include "engine/draw/annotator.h"
#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectdrawing.h"
#include "gst/output/gstdetectconsumers.h"
#include "gst/output/gstdetecthider.h"

/* The other modes are the values of DetObscureStyle, plus one. */
#define MODE_DRAW 0
#define GST_TYPE_DETECT_OVERLAY (gst_detect_overlay_get_type ())
G_DECLARE_FINAL_TYPE (
    GstDetectOverlay, gst_detect_overlay, GST, DETECT_OVERLAY, GstDetectDelay)

typedef struct {
  gint mode;
  GArray *labels; /* GQuark; replaced, never changed */
  gdouble margin, hold_seconds;
  gboolean fail_closed;
  DetAnnotatorSettings annotator;
} OverlaySettings;

struct _GstDetectOverlay {
  GstDetectDelay parent;

  /* Under the object lock. */
  OverlaySettings settings;
  gchar *labels;

  GstDetectCanvas canvas;
  DetDrawing *drawing;
  DetAnnotator *annotator;
  GstDetectHider *hider;
};

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectOverlay, name)

G_DEFINE_TYPE (GstDetectOverlay, gst_detect_overlay, GST_TYPE_DETECT_DELAY)
GST_ELEMENT_REGISTER_DEFINE (
    detectoverlay, "detectoverlay", GST_RANK_NONE, GST_TYPE_DETECT_OVERLAY);
GST_ELEMENT_REGISTER_DEFINE (
    overlay, "overlay", GST_RANK_NONE, GST_TYPE_DETECT_OVERLAY);

/* The caller releases the labels. */
static OverlaySettings
get_settings (GstDetectOverlay *self)
{
  GST_OBJECT_LOCK (self);
  OverlaySettings settings = self->settings;
  g_array_ref (settings.labels);
  GST_OBJECT_UNLOCK (self);

  return settings;
}

static GArray *
gst_detect_overlay_get_hidden_labels (GstDetectDelay *delay)
{
  OverlaySettings settings = get_settings (GST_DETECT_OVERLAY (delay));

  if (settings.mode == MODE_DRAW)
    g_clear_pointer (&settings.labels, g_array_unref);
  return settings.labels;
}

static GstDetectHiding
hiding_of (const OverlaySettings *settings)
{
  return (GstDetectHiding){ { (const GQuark *) settings->labels->data,
                                settings->labels->len, settings->margin,
                                settings->hold_seconds, settings->mode - 1 },
    settings->fail_closed };
}

/* In every mode, since that may change while the frame waits. */
static void
gst_detect_overlay_preview (GstDetectDelay *delay, GstBuffer *buffer,
    const GstVideoInfo *info, gdouble seconds)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (delay);
  OverlaySettings settings = get_settings (self);
  GstDetectHiding hiding = hiding_of (&settings);

  gst_detect_hider_preview (self->hider, &hiding, buffer, info, seconds);
  g_array_unref (settings.labels);
}

static void
gst_detect_overlay_forget_previews (GstDetectDelay *delay)
{
  gst_detect_hider_forget_previews (GST_DETECT_OVERLAY (delay)->hider);
}

static GstFlowReturn
gst_detect_overlay_process (
    GstDetectTimeline *timeline, const GstDetectMoment *moment)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (timeline);
  DetSize size = { moment->info->width, moment->info->height };
  GstVideoInfo drawn = *moment->info;
  OverlaySettings settings = get_settings (self);
  G_GNUC_UNUSED g_autoptr (GArray) labels = settings.labels;

  gst_detect_hider_begin_frame (self->hider);
  if (moment->tick.afresh)
    det_annotator_forget_trails (self->annotator);
  /* A pyramid never gets past this element, even if nothing is drawn. */
  gst_detect_pyramid_remove (moment->buffer);

  /* In every mode, or an alarm that ends meanwhile would be drawn for ever. */
  det_annotator_update (self->annotator, &settings.annotator, moment->results,
      size, (gdouble) moment->tick.time / GST_SECOND);

  if (settings.mode == MODE_DRAW) {
    gst_detect_drawing_begin (self->drawing, &drawn);
    det_annotator_draw (
        self->annotator, &settings.annotator, moment->results, self->drawing);
  } else {
    GstDetectHiding hiding = hiding_of (&settings);

    drawn = gst_detect_hider_hide (self->hider, &hiding, moment, self->drawing);
  }
  return gst_detect_canvas_draw (
             &self->canvas, self->drawing, moment->buffer, &drawn, TRUE)
      ? GST_FLOW_OK
      : GST_FLOW_ERROR;
}

static GstCaps *
gst_detect_overlay_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  static GstStaticCaps host_caps = GST_STATIC_CAPS (GST_DETECT_HOST_CAPS);
  g_autoptr (GstCaps) same =
      GST_BASE_TRANSFORM_CLASS (gst_detect_overlay_parent_class)
          ->transform_caps (trans, direction, caps, filter);

  /* Only what is offered upstream is narrowed. */
  if (direction == GST_PAD_SINK ||
      gst_detect_consumers_take_cuda (trans->srcpad))
    return g_steal_pointer (&same);

  g_autoptr (GstCaps) on_host = gst_static_caps_get (&host_caps);

  /* Who has only CUDA memory to send has asked for that. */
  if (!gst_caps_can_intersect (same, on_host))
    return g_steal_pointer (&same);
  return gst_caps_intersect_full (same, on_host, GST_CAPS_INTERSECT_FIRST);
}

static gboolean
gst_detect_overlay_stop (GstBaseTransform *trans)
{
  gst_detect_canvas_stop (&GST_DETECT_OVERLAY (trans)->canvas);
  return GST_BASE_TRANSFORM_CLASS (gst_detect_overlay_parent_class)
      ->stop (trans);
}

static gboolean
gst_detect_overlay_start (GstBaseTransform *trans)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (trans);

  det_annotator_free (self->annotator);
  self->annotator = det_annotator_new (self->canvas.cpu);
  gst_detect_hider_free (self->hider);
  self->hider = gst_detect_hider_new (GST_DETECT_DELAY (self));
  return GST_BASE_TRANSFORM_CLASS (gst_detect_overlay_parent_class)
      ->start (trans);
}

static void
set_labels (gpointer element, GParamSpec *pspec, const GValue *value)
{
  GstDetectOverlay *self = element;
  const gchar *text = g_value_get_string (value);
  g_auto (GStrv) names = g_strsplit_set (text ? text : "", ",;", -1);
  GArray *labels = g_array_new (FALSE, FALSE, sizeof (GQuark));

  for (gchar **name = names; *name; name++) {
    GQuark label = g_quark_from_string (g_strstrip (*name));

    if (**name)
      g_array_append_val (labels, label);
  }

  GST_OBJECT_LOCK (self);
  gst_detect_property_store (self, pspec, value);
  g_clear_pointer (&self->settings.labels, g_array_unref);
  self->settings.labels = labels;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_detect_overlay_finalize (GObject *object)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (object);

  g_array_unref (self->settings.labels);
  det_annotator_free (self->annotator);
  gst_detect_hider_free (self->hider);
  det_drawing_free (self->drawing);
  gst_detect_canvas_clear (&self->canvas);
  G_OBJECT_CLASS (gst_detect_overlay_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue modes[] = {
    { MODE_DRAW, "Draw the results", "draw" },
    { DET_OBSCURE_BLUR + 1, "Blur the objects", "blur" },
    { DET_OBSCURE_PIXELATE + 1, "Turn the objects into blocks", "pixelate" },
    { DET_OBSCURE_FILL + 1, "Paint the objects black", "fill" },
    { 0, NULL, NULL },
  };

  GST_DETECT_PROPERTY (enum, settings.mode, "mode", "Mode",
      "Whether to draw the results, or how to hide the objects",
      g_enum_register_static ("GstDetectOverlayMode", modes), MODE_DRAW);
  gst_detect_add_property_full (klass, FIELD (labels), set_labels, NULL,
      g_param_spec_string ("labels", "Labels",
          "The labels to hide, such as \"face,person\" (empty: all)", NULL,
          GST_DETECT_PARAM_PLAYING));
  GST_DETECT_PROPERTY (double, settings.margin, "margin", "Margin",
      "How much more to hide on each side, as a fraction of the box", 0, 4,
      0.2);
  GST_DETECT_PROPERTY (double, settings.hold_seconds, "hold-seconds", "Hold",
      "How long an object stays hidden after its last detection", 0, 3600, 1);
  GST_DETECT_PROPERTY (boolean, settings.fail_closed, "fail-closed",
      "Fail closed",
      "Hide the whole frame unless a detector for each label has seen it "
      "(other plugins' detectors show only when they find something)",
      TRUE);
}

static void
gst_detect_overlay_class_init (GstDetectOverlayClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gst_detect_overlay_finalize;
  install_properties (object_class);
  GST_DETECT_PROPERTY (boolean, settings.annotator.show_labels, "show-labels",
      "Show labels", "Write the label and the track id above each box", TRUE);
  GST_DETECT_PROPERTY (boolean, settings.annotator.show_confidence,
      "show-confidence", "Show confidence", "Add the confidence to each label",
      TRUE);
  GST_DETECT_PROPERTY (boolean, settings.annotator.show_zones, "show-zones",
      "Show zones", "Draw the lines, zones and counts of detectzones", TRUE);
  GST_DETECT_PROPERTY (boolean, settings.annotator.show_keypoints,
      "show-keypoints", "Show keypoints",
      "Draw a ring around each keypoint of cudahessian", TRUE);
  GST_DETECT_PROPERTY (boolean, settings.annotator.show_landmarks,
      "show-landmarks", "Show landmarks",
      "Draw a dot on each landmark, such as the eyes of a face", TRUE);
  GST_DETECT_PROPERTY (boolean, settings.annotator.show_grid, "show-grid",
      "Show grid",
      "Draw rulers in fractions of the frame, for writing zones and masks",
      FALSE);
  GST_DETECT_PROPERTY (double, settings.annotator.trail_seconds,
      "trail-seconds", "Trail",
      "How much of each tracked object's path to draw (0: none)", 0, 3600, 2);

  gst_detect_describe_element (klass, "detectoverlay", "Detection overlay",
      "Filter/Effect/Video",
      "Draws objects, tracks, zones and keypoints, or hides objects");

  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_detect_overlay_start;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_detect_overlay_stop;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_caps =
      gst_detect_overlay_transform_caps;
  GST_DETECT_TIMELINE_CLASS (klass)->process = gst_detect_overlay_process;
  GST_DETECT_DELAY_CLASS (klass)->get_hidden_labels =
      gst_detect_overlay_get_hidden_labels;
  GST_DETECT_DELAY_CLASS (klass)->preview = gst_detect_overlay_preview;
  GST_DETECT_DELAY_CLASS (klass)->forget_previews =
      gst_detect_overlay_forget_previews;
}

static void
gst_detect_overlay_init (GstDetectOverlay *self)
{
  gst_detect_canvas_init (&self->canvas, self);
  self->drawing = det_drawing_new ();
  self->annotator = det_annotator_new (self->canvas.cpu);
  self->hider = gst_detect_hider_new (GST_DETECT_DELAY (self));
  gst_detect_init_properties (self);
}
