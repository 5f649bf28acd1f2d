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

#include <gst/cudadetect/pyramid.h>

#include "engine/draw/annotator.h"
#include "engine/draw/leads.h"
#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectdrawing.h"
#include "gst/output/gstdetectdelay.h"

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

  DetDevice *cpu;
  DetDrawing *drawing;
  DetAnnotator *annotator;
  DetPrivacy *privacy;
  DetLeads *leads;
  DetResults *previewed;
  gboolean warned, warned_of_room;
};

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectOverlay, name)

G_DEFINE_TYPE (GstDetectOverlay, gst_detect_overlay, GST_TYPE_DETECT_DELAY)
GST_ELEMENT_REGISTER_DEFINE (
    detectoverlay, "detectoverlay", GST_RANK_NONE, GST_TYPE_DETECT_OVERLAY);
GST_ELEMENT_REGISTER_DEFINE (
    overlay, "overlay", GST_RANK_NONE, GST_TYPE_DETECT_OVERLAY);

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

static void
warn_of_early_frame (GstDetectOverlay *self)
{
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("Hiding whole frames, because there is no room to delay them for "
       "lead-seconds."),
      ("At most 4 GiB can wait, at 240 frames a second or twice the rate in "
       "the caps."));
  self->warned_of_room = TRUE;
}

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

static DetPrivacySettings
privacy_of (const OverlaySettings *settings)
{
  return (DetPrivacySettings){ (const GQuark *) settings->labels->data,
    settings->labels->len, settings->margin, settings->hold_seconds,
    settings->mode - 1 };
}

static void
hide (GstDetectOverlay *self, const OverlaySettings *settings,
    const GstDetectMoment *moment, const GstDetectDeparture *departure)
{
  DetPrivacySettings privacy = privacy_of (settings);
  DetDrawing *drawing = self->drawing;
  GQuark missing;
  gboolean unseen = settings->fail_closed &&
      !det_privacy_was_searched (&privacy, moment->results, &missing);
  gboolean whole = unseen || departure->is_early;

  if (unseen && !self->warned)
    warn_of_unseen_frame (self, missing);
  if (departure->is_early && !self->warned_of_room)
    warn_of_early_frame (self);
  gst_detect_results_grow_to_detections (
      moment->buffer, moment->results->objects);
  whole |= !det_privacy_hide (self->privacy, &privacy, moment->results,
      (gdouble) moment->tick.time / GST_SECOND, drawing);
  if (departure->was_previewed)
    whole |=
        !det_leads_hide (self->leads, &privacy, departure->seconds, drawing);
  if (whole) {
    g_array_set_size (drawing->operations, 0);
    det_drawing_obscure (drawing,
        (DetBox){ 0, 0, drawing->width, drawing->height }, privacy.style);
  }
}

/* In every mode, since that may change while the frame waits. */
static void
gst_detect_overlay_preview (GstDetectDelay *delay, GstBuffer *buffer,
    const GstVideoInfo *info, gdouble seconds)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (delay);
  OverlaySettings settings = get_settings (self);
  DetPrivacySettings privacy = privacy_of (&settings);

  gst_detect_results_read (buffer, info, self->previewed);
  gst_detect_results_grow_to_detections (buffer, self->previewed->objects);
  det_leads_preview (self->leads, &privacy, self->previewed,
      (DetSize){ info->width, info->height }, seconds);
  g_array_unref (settings.labels);
}

static void
gst_detect_overlay_forget_previews (GstDetectDelay *delay)
{
  det_leads_forget (GST_DETECT_OVERLAY (delay)->leads);
}

static GstFlowReturn
gst_detect_overlay_process (
    GstDetectTimeline *timeline, const GstDetectMoment *moment)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (timeline);
  DetSize size = { moment->info->width, moment->info->height };
  const GstDetectDeparture *departure =
      gst_detect_delay_get_departure (GST_DETECT_DELAY (self));
  OverlaySettings settings = get_settings (self);
  G_GNUC_UNUSED g_autoptr (GArray) labels = settings.labels;
  g_autoptr (GError) error = NULL;

  if (departure->is_photograph)
    det_privacy_forget (self->privacy);
  if (moment->tick.afresh)
    det_annotator_forget_trails (self->annotator);
  /* A pyramid never gets past this element, even if nothing is drawn. */
  gst_detect_pyramid_remove (moment->buffer);

  /* In every mode, or an alarm that ends meanwhile would be drawn for ever. */
  det_annotator_update (self->annotator, &settings.annotator, moment->results,
      size, (gdouble) moment->tick.time / GST_SECOND);

  gst_detect_drawing_begin (self->drawing, moment->info);
  if (settings.mode == MODE_DRAW)
    det_annotator_draw (
        self->annotator, &settings.annotator, moment->results, self->drawing);
  else
    hide (self, &settings, moment, departure);
  if (departure->was_previewed)
    det_leads_pass (self->leads, departure->seconds);
  if (gst_detect_drawing_run (
          self->drawing, self->cpu, moment->buffer, moment->info, &error))
    return GST_FLOW_OK;
  GST_DETECT_POST_ERROR (self, error);
  return GST_FLOW_ERROR;
}

static gboolean
gst_detect_overlay_start (GstBaseTransform *trans)
{
  GstDetectOverlay *self = GST_DETECT_OVERLAY (trans);

  det_annotator_free (self->annotator);
  self->annotator = det_annotator_new (self->cpu);
  det_privacy_forget (self->privacy);
  self->warned = self->warned_of_room = FALSE;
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
  det_privacy_free (self->privacy);
  det_leads_free (self->leads);
  det_results_free (self->previewed);
  det_drawing_free (self->drawing);
  det_device_unref (self->cpu);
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

  gst_detect_add_pad_templates (
      klass, GST_DETECT_HOST_CAPS, GST_DETECT_HOST_CAPS);
  gst_detect_describe_element (klass, "detectoverlay", "Detection overlay",
      "Filter/Effect/Video",
      "Draws objects, tracks, zones and keypoints, or hides objects");

  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_detect_overlay_start;
  GST_DETECT_TIMELINE_CLASS (klass)->process = gst_detect_overlay_process;
  GST_DETECT_DELAY_CLASS (klass)->preview = gst_detect_overlay_preview;
  GST_DETECT_DELAY_CLASS (klass)->forget_previews =
      gst_detect_overlay_forget_previews;
}

static void
gst_detect_overlay_init (GstDetectOverlay *self)
{
  self->cpu = det_cpu_device_open (1);
  self->drawing = det_drawing_new ();
  self->annotator = det_annotator_new (self->cpu);
  self->privacy = det_privacy_new ();
  self->leads = det_leads_new ();
  self->previewed = det_results_new ();
  gst_detect_init_properties (self);
}
