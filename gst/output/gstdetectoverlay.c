/**
 * SECTION:element-detectoverlay
 * @title: detectoverlay
 *
 * Draws boxes, labels, tracks, zones, keypoints and the tamper alarm on the
 * video, or hides objects. It is also registered as `overlay`.
 *
 * Hiding fails closed: a frame that no detector for the chosen labels has seen
 * is hidden whole.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahaar ! \
 *     overlay mode=blur labels=face ! videoconvert ! autovideosink
 * ]|
 */

#include <gst/base/gstbasetransform.h>
#include <gst/cudadetect/pyramid.h>

#include "engine/draw/annotator.h"
#include "engine/draw/obscure.h"
#include "engine/draw/privacy.h"
#include "gst/base/gstdetectcanvas.h"
#include "gst/results/gstdetectresults.h"

/* The other modes are the values of DetObscureStyle, plus one. */
#define MODE_DRAW 0
#define FALLBACK_FRAME_DURATION (GST_SECOND / 25)
#define PARAM_FLAGS \
  (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS | \
      GST_PARAM_MUTABLE_PLAYING)

#define GST_TYPE_DETECT_OVERLAY (gst_detect_overlay_get_type ())
G_DECLARE_FINAL_TYPE (
    GstDetectOverlay, gst_detect_overlay, GST, DETECT_OVERLAY, GstBaseTransform)

typedef struct {
  gint mode;
  GArray *labels; /* GQuark; replaced, never changed */
  gdouble margin, hold_seconds;
  gboolean fail_closed;
  DetAnnotatorSettings drawing;
} OverlaySettings;

struct _GstDetectOverlay {
  GstBaseTransform parent;

  /* Under the object lock. */
  OverlaySettings settings;
  gchar *labels;

  GstVideoInfo info;
  DetResults *results;
  DetAnnotator *annotator;
  DetPrivacy *privacy;
  GstClockTime last_pts, elapsed;
  gboolean warned;
};

enum {
  PROP_0,
  PROP_MODE,
  PROP_LABELS,
  PROP_MARGIN,
  PROP_HOLD_SECONDS,
  PROP_FAIL_CLOSED,
  PROP_SHOW_LABELS,
  PROP_SHOW_CONFIDENCE,
  PROP_SHOW_ZONES,
  PROP_SHOW_KEYPOINTS,
  PROP_TRAIL_SECONDS,
};

#define OVERLAY_CAPS GST_VIDEO_CAPS_MAKE ("{ " GST_DETECT_READ_FORMATS " }")
static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (OVERLAY_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (OVERLAY_CAPS));

G_DEFINE_TYPE (GstDetectOverlay, gst_detect_overlay, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DECLARE (detectoverlay);
GST_ELEMENT_REGISTER_DEFINE (
    detectoverlay, "detectoverlay", GST_RANK_NONE, GST_TYPE_DETECT_OVERLAY);
GST_ELEMENT_REGISTER_DECLARE (overlay);
GST_ELEMENT_REGISTER_DEFINE (
    overlay, "overlay", GST_RANK_NONE, GST_TYPE_DETECT_OVERLAY);

/* Seconds that only go forward, across seeks and without timestamps too. A
 * jump counts as one frame, which errs towards hiding for longer. */
static gdouble
advance_clock (GstDetectOverlay *self, GstBuffer *buffer)
{
  GstClockTime pts = GST_BUFFER_PTS (buffer);

  if (GST_CLOCK_TIME_IS_VALID (pts) && pts > self->last_pts)
    self->elapsed += pts - self->last_pts;
  else if (self->info.fps_n > 0)
    self->elapsed += gst_util_uint64_scale_int (
        GST_SECOND, self->info.fps_d, self->info.fps_n);
  else
    self->elapsed += FALLBACK_FRAME_DURATION;
  self->last_pts = pts;
  return (gdouble) self->elapsed / GST_SECOND;
}

static gboolean
map_frame (GstDetectOverlay *self, GstBuffer *buffer, GstVideoFrame *frame)
{
  if (gst_video_frame_map (frame, &self->info, buffer,
          GST_MAP_READWRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return TRUE;
  GST_ELEMENT_ERROR (self, STREAM, FORMAT,
      ("The frame cannot be written to, or is smaller than its caps say."),
      (NULL));
  return FALSE;
}

static GstFlowReturn
draw (
    GstDetectOverlay *self, const OverlaySettings *settings, GstBuffer *buffer)
{
  GstVideoFrame frame;
  DetCanvas canvas;

  if (!map_frame (self, buffer, &frame))
    return GST_FLOW_ERROR;
  canvas = gst_detect_canvas_from_frame (&frame);
  det_annotator_draw (
      self->annotator, &settings->drawing, self->results, &canvas);
  gst_video_frame_unmap (&frame);
  return GST_FLOW_OK;
}

static GstFlowReturn
obscure (GstDetectOverlay *self, GstBuffer *buffer, DetObscureStyle style,
    const DetBox *boxes, guint n_boxes)
{
  GstVideoFrame frame;
  DetCanvas canvas;

  if (n_boxes == 0)
    return GST_FLOW_OK;
  if (!map_frame (self, buffer, &frame))
    return GST_FLOW_ERROR;
  canvas = gst_detect_canvas_from_frame (&frame);
  for (guint i = 0; i < n_boxes; i++)
    det_canvas_obscure (&canvas, boxes[i], style);
  gst_video_frame_unmap (&frame);
  return GST_FLOW_OK;
}

static void
warn_of_unseen_frame (GstDetectOverlay *self, GQuark label)
{
  g_autofree gchar *name =
      g_utf8_make_valid (label ? g_quark_to_string (label) : "objects", -1);

  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("Hiding whole frames, because no detector searched them for %s.", name),
      ("Put a detector with that label before this element, or set "
       "fail-closed=false if it comes from another plugin."));
  self->warned = TRUE;
}

static GstFlowReturn
hide (GstDetectOverlay *self, const OverlaySettings *settings,
    GstBuffer *buffer, gdouble seconds)
{
  DetPrivacySettings privacy = { (const GQuark *) settings->labels->data,
    settings->labels->len, settings->margin, settings->hold_seconds };
  DetBox whole = { 0, 0, self->info.width, self->info.height };
  DetObscureStyle style = settings->mode - 1;
  const GArray *boxes;
  GQuark missing;

  gst_detect_results_grow_to_detections (buffer, self->results->objects);
  boxes = det_privacy_update (self->privacy, &privacy, self->results,
      (DetSize){ whole.width, whole.height }, seconds);
  if (!settings->fail_closed ||
      det_privacy_was_searched (&privacy, self->results, &missing))
    return obscure (
        self, buffer, style, (const DetBox *) boxes->data, boxes->len);
  if (!self->warned)
    warn_of_unseen_frame (self, missing);
  return obscure (self, buffer, style, &whole, 1);
}

static GstFlowReturn
gst_detect_overlay_transform_ip (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (trans);
  DetSize size = { self->info.width, self->info.height };
  gdouble seconds = advance_clock (self, buffer);
  GstFlowReturn flow = GST_FLOW_OK;
  gboolean has_drawing;
  OverlaySettings settings;

  GST_OBJECT_LOCK (self);
  settings = self->settings;
  g_array_ref (settings.labels);
  GST_OBJECT_UNLOCK (self);

  /* Its lock would have the pixels copied, and it shows what we hide. */
  gst_detect_pyramid_remove (buffer);
  gst_detect_results_read (buffer, &self->info, self->results);
  /* In every mode, or an alarm that ends meanwhile would be drawn for ever. */
  has_drawing = det_annotator_update (
      self->annotator, &settings.drawing, self->results, size, seconds);
  if (settings.mode != MODE_DRAW)
    flow = hide (self, &settings, buffer, seconds);
  else if (has_drawing)
    flow = draw (self, &settings, buffer);
  g_array_unref (settings.labels);
  return flow;
}

static gboolean
gst_detect_overlay_set_caps (
    GstBaseTransform *trans, GstCaps *in_caps, GstCaps *out_caps)
{
  return gst_video_info_from_caps (&GST_DETECT_OVERLAY (trans)->info, in_caps);
}

static gboolean
gst_detect_overlay_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  return gst_detect_results_pass_allocation (trans->srcpad, query);
}

static gboolean
gst_detect_overlay_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    det_annotator_forget_trails (self->annotator);
    self->last_pts = GST_CLOCK_TIME_NONE;
  }
  return GST_BASE_TRANSFORM_CLASS (gst_detect_overlay_parent_class)
      ->sink_event (trans, event);
}

static gboolean
gst_detect_overlay_start (GstBaseTransform *trans)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (trans);

  det_annotator_free (self->annotator);
  self->annotator = det_annotator_new ();
  det_privacy_free (self->privacy);
  self->privacy = det_privacy_new ();
  self->last_pts = GST_CLOCK_TIME_NONE;
  self->warned = FALSE;
  return TRUE;
}

static void
set_labels (GstDetectOverlay *self, const gchar *text)
{
  g_auto (GStrv) names = g_strsplit_set (text ? text : "", ",;", -1);

  g_free (self->labels);
  self->labels = g_strdup (text);
  g_clear_pointer (&self->settings.labels, g_array_unref);
  self->settings.labels = g_array_new (FALSE, FALSE, sizeof (GQuark));
  for (gchar **name = names; *name; name++) {
    GQuark label = g_quark_from_string (g_strstrip (*name));

    if (**name)
      g_array_append_val (self->settings.labels, label);
  }
}

/* Where a gboolean or gdouble property is kept. */
static gpointer
find_setting (OverlaySettings *settings, guint id)
{
  gpointer places[] = {
    [PROP_MARGIN] = &settings->margin,
    [PROP_HOLD_SECONDS] = &settings->hold_seconds,
    [PROP_FAIL_CLOSED] = &settings->fail_closed,
    [PROP_SHOW_LABELS] = &settings->drawing.show_labels,
    [PROP_SHOW_CONFIDENCE] = &settings->drawing.show_confidence,
    [PROP_SHOW_ZONES] = &settings->drawing.show_zones,
    [PROP_SHOW_KEYPOINTS] = &settings->drawing.show_keypoints,
    [PROP_TRAIL_SECONDS] = &settings->drawing.trail_seconds,
  };

  return places[id];
}

static void
gst_detect_overlay_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (object);
  gpointer place = find_setting (&self->settings, id);

  GST_OBJECT_LOCK (self);
  if (id == PROP_MODE)
    self->settings.mode = g_value_get_enum (value);
  else if (id == PROP_LABELS)
    set_labels (self, g_value_get_string (value));
  else if (G_IS_PARAM_SPEC_BOOLEAN (pspec))
    *(gboolean *) place = g_value_get_boolean (value);
  else
    *(gdouble *) place = g_value_get_double (value);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_detect_overlay_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (object);
  gpointer place = find_setting (&self->settings, id);

  GST_OBJECT_LOCK (self);
  if (id == PROP_MODE)
    g_value_set_enum (value, self->settings.mode);
  else if (id == PROP_LABELS)
    g_value_set_string (value, self->labels);
  else if (G_IS_PARAM_SPEC_BOOLEAN (pspec))
    g_value_set_boolean (value, *(gboolean *) place);
  else
    g_value_set_double (value, *(gdouble *) place);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_detect_overlay_finalize (GObject *object)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (object);

  g_free (self->labels);
  g_array_unref (self->settings.labels);
  det_results_free (self->results);
  det_annotator_free (self->annotator);
  det_privacy_free (self->privacy);
  G_OBJECT_CLASS (gst_detect_overlay_parent_class)->finalize (object);
}

static void
install_hiding_properties (GObjectClass *klass)
{
  static const GEnumValue modes[] = {
    { MODE_DRAW, "Draw the results", "draw" },
    { DET_OBSCURE_BLUR + 1, "Blur the objects", "blur" },
    { DET_OBSCURE_PIXELATE + 1, "Turn the objects into blocks", "pixelate" },
    { DET_OBSCURE_FILL + 1, "Paint the objects black", "fill" },
    { 0, NULL, NULL },
  };

  g_object_class_install_property (klass, PROP_MODE,
      g_param_spec_enum ("mode", "Mode",
          "Whether to draw the results, or how to hide the objects",
          g_enum_register_static ("GstDetectOverlayMode", modes), MODE_DRAW,
          PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_LABELS,
      g_param_spec_string ("labels", "Labels",
          "The labels to hide, such as \"face,person\" (empty: all)", NULL,
          PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_MARGIN,
      g_param_spec_double ("margin", "Margin",
          "How much more to hide on each side, as a fraction of the box", 0, 4,
          0.2, PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_HOLD_SECONDS,
      g_param_spec_double ("hold-seconds", "Hold",
          "How long an object stays hidden after its last detection", 0, 3600,
          1, PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_FAIL_CLOSED,
      g_param_spec_boolean ("fail-closed", "Fail closed",
          "Hide the whole frame unless a detector for each label has seen it "
          "(other plugins' detectors show only when they find something)",
          TRUE, PARAM_FLAGS));
}

static void
install_drawing_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_SHOW_LABELS,
      g_param_spec_boolean ("show-labels", "Show labels",
          "Write the label and the track id above each box", TRUE,
          PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_SHOW_CONFIDENCE,
      g_param_spec_boolean ("show-confidence", "Show confidence",
          "Add the confidence to each label", TRUE, PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_SHOW_ZONES,
      g_param_spec_boolean ("show-zones", "Show zones",
          "Draw the lines, zones and counts of detectzones", TRUE,
          PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_SHOW_KEYPOINTS,
      g_param_spec_boolean ("show-keypoints", "Show keypoints",
          "Draw a ring around each keypoint of cudahessian", TRUE,
          PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_TRAIL_SECONDS,
      g_param_spec_double ("trail-seconds", "Trail",
          "How much of each tracked object's path to draw (0: none)", 0, 3600,
          2, PARAM_FLAGS));
}

static void
gst_detect_overlay_class_init (GstDetectOverlayClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_detect_overlay_set_property;
  object_class->get_property = gst_detect_overlay_get_property;
  object_class->finalize = gst_detect_overlay_finalize;
  install_hiding_properties (object_class);
  install_drawing_properties (object_class);

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Detection overlay",
      "Filter/Effect/Video",
      "Draws objects, tracks, zones and keypoints, or hides objects",
      GST_DETECT_AUTHOR);

  transform_class->start = gst_detect_overlay_start;
  transform_class->set_caps = gst_detect_overlay_set_caps;
  transform_class->propose_allocation = gst_detect_overlay_propose_allocation;
  transform_class->sink_event = gst_detect_overlay_sink_event;
  transform_class->transform_ip = gst_detect_overlay_transform_ip;
}

static void
gst_detect_overlay_init (GstDetectOverlay *self)
{
  self->results = det_results_new ();
  self->annotator = det_annotator_new ();
  self->privacy = det_privacy_new ();
}
