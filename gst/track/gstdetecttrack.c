/**
 * SECTION:element-detecttrack
 *
 * Gives the objects of any detector identities that last from frame to frame.
 * It removes duplicate boxes, predicts those that the detector missed, and
 * raises the events `track-start` and `track-end`.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahog upscale=2 !
 *     detecttrack ! overlay ! videoconvert ! autovideosink
 * ]|
 */

#include "engine/track/tracker.h"
#include "gst/base/gstdetecttimeline.h"

#define GST_TYPE_DETECT_TRACK (gst_detect_track_get_type ())
G_DECLARE_FINAL_TYPE (
    GstDetectTrack, gst_detect_track, GST, DETECT_TRACK, GstDetectTimeline)

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectTrack, name)

struct _GstDetectTrack {
  GstDetectTimeline parent;

  DetTrackerSettings settings; /* under the object lock */
  DetTracker *tracker;
  gboolean warned_of_limits, warned_of_neglect;
};

G_DEFINE_TYPE (GstDetectTrack, gst_detect_track, GST_TYPE_DETECT_TIMELINE)
GST_ELEMENT_REGISTER_DEFINE (
    detecttrack, "detecttrack", GST_RANK_NONE, GST_TYPE_DETECT_TRACK);

static void
check_for_neglect (GstDetectTrack *self, gboolean at_end)
{
  GST_OBJECT_LOCK (self);
  guint min_hits = self->settings.min_hits;
  GST_OBJECT_UNLOCK (self);

  const DetNeglectedLabel *neglected = det_neglect_find (
      det_tracker_get_neglect (self->tracker), min_hits, at_end);
  gchar best[G_ASCII_DTOSTR_BUF_SIZE];

  if (!neglected || self->warned_of_neglect)
    return;
  self->warned_of_neglect = TRUE;

  g_autofree gchar *label =
      g_utf8_make_valid (g_quark_to_string (neglected->label), -1);

  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("Boxes labelled '%s' keep coming, but none has started a track. Their "
       "best confidence is %s. If they are real objects, lower detecttrack's "
       "start-confidence or min-hits.",
          label,
          g_ascii_formatd (best, sizeof best, "%.2f", neglected->confidence)),
      (NULL));
}

static GstFlowReturn
gst_detect_track_process (
    GstDetectTimeline *timeline, const GstDetectMoment *moment)
{
  GstDetectTrack *self = GST_DETECT_TRACK (timeline);
  DetSize frame = { moment->info->width, moment->info->height };
  GArray *objects = moment->results->objects;
  GArray *events = moment->results->events;
  DetTrackerSettings settings;

  GST_OBJECT_LOCK (self);
  settings = self->settings;
  GST_OBJECT_UNLOCK (self);

  if (events->len > 0)
    gst_detect_results_remove_track_events (moment->buffer);
  g_array_set_size (events, 0);
  if (moment->tick.afresh)
    det_tracker_end_all (self->tracker, events);
  if (moment->tick.doubted)
    det_tracker_doubt_time (self->tracker);
  if (!det_tracker_update (self->tracker, &settings, frame,
          moment->tick.seconds, moment->results) &&
      !self->warned_of_limits) {
    self->warned_of_limits = TRUE;
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("Some objects go untracked: the limits are %d boxes in a frame and %d "
         "tracks.",
            DET_TRACKER_MAX_OBJECTS, DET_TRACKER_MAX_TRACKS),
        (NULL));
  }
  check_for_neglect (self, FALSE);
  gst_detect_results_replace_objects (
      moment->buffer, moment->info, (DetObject *) objects->data, objects->len);
  gst_detect_results_add_events (GST_ELEMENT (self), moment->buffer,
      (DetEvent *) events->data, events->len);
  return GST_FLOW_OK;
}

/* No frame is left to carry these events, so only the bus has them. */
static void
end_tracks (GstDetectTrack *self)
{
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (DetEvent));

  det_tracker_end_all (self->tracker, events);
  gst_detect_results_add_events (
      GST_ELEMENT (self), NULL, (DetEvent *) events->data, events->len);
}

static void
gst_detect_track_finish (GstDetectTimeline *timeline)
{
  check_for_neglect (GST_DETECT_TRACK (timeline), TRUE);
  end_tracks (GST_DETECT_TRACK (timeline));
}

static gboolean
gst_detect_track_stop (GstBaseTransform *trans)
{
  GstDetectTrack *self = GST_DETECT_TRACK (trans);

  end_tracks (self);
  *det_tracker_get_neglect (self->tracker) = (DetNeglect){ 0 };
  self->warned_of_limits = self->warned_of_neglect = FALSE;
  return TRUE;
}

static void
gst_detect_track_finalize (GObject *object)
{
  det_tracker_free (GST_DETECT_TRACK (object)->tracker);
  G_OBJECT_CLASS (gst_detect_track_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  const DetTrackerSettings *defaults = &det_tracker_defaults;

  GST_DETECT_PROPERTY (double, settings.start_confidence, "start-confidence",
      "Start confidence",
      "The mean confidence that starts a track; half of it is enough for a "
      "moving object. Raise it against false tracks, and lower it if "
      "objects get no track",
      0, 1, defaults->start_confidence);
  GST_DETECT_PROPERTY (uint, settings.min_hits, "min-hits", "Minimum hits",
      "How many boxes an object needs before it gets a track; doubtful "
      "boxes need more",
      1, 1000, defaults->min_hits);
  GST_DETECT_PROPERTY (double, settings.max_age, "max-age", "Maximum age",
      "Seconds for which a track waits for its hidden object before it "
      "ends",
      0, 3600, defaults->max_age);
  GST_DETECT_PROPERTY (double, settings.max_prediction, "max-prediction",
      "Maximum prediction",
      "Seconds for which a missed object gets a predicted box, at most "
      "(0 = none)",
      0, 3600, defaults->max_prediction);
  GST_DETECT_PROPERTY (double, settings.max_overlap, "max-overlap",
      "Maximum overlap",
      "Of two boxes with one label whose intersection over union is "
      "larger, the less confident is removed as a duplicate (1 = keep all)",
      0.1, 1, defaults->max_overlap);
  GST_DETECT_PROPERTY (boolean, settings.smooth, "smooth", "Smooth",
      "Replace the detector's boxes by steadier ones from the motion model",
      defaults->smooth);
  GST_DETECT_PROPERTY (boolean, settings.drop_untracked, "drop-untracked",
      "Drop untracked",
      "Remove boxes that have no track, or none yet. An overlay that fails "
      "closed still hides them",
      defaults->drop_untracked);
}

static void
gst_detect_track_class_init (GstDetectTrackClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstDetectTimelineClass *timeline_class = GST_DETECT_TIMELINE_CLASS (klass);

  object_class->finalize = gst_detect_track_finalize;
  install_properties (object_class);

  gst_detect_describe_element (klass, "detecttrack", "Object tracker",
      "Filter/Analyzer/Video",
      "Gives detected objects identities that last from frame to frame");

  transform_class->stop = gst_detect_track_stop;
  timeline_class->gives_tracks = TRUE;
  timeline_class->process = gst_detect_track_process;
  timeline_class->finish = gst_detect_track_finish;
}

static void
gst_detect_track_init (GstDetectTrack *self)
{
  self->tracker = det_tracker_new ();
  gst_detect_init_properties (self);
}
