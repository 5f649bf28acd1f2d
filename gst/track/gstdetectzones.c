/**
 * SECTION:element-detectzones
 *
 * Counts tracked objects across the lines and in the zones of a key file, and
 * raises the events `line-cross`, `zone-enter`, `zone-leave` and `loiter`.
 *
 * |[
 * [line door]
 * points=0.5,1; 0.5,0
 * [zone yard]
 * points=0.1,0.2; 0.6,0.2; 0.6,0.9; 0.1,0.9
 * labels=person
 * loiter-seconds=30
 * ]|
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahog upscale=2 !
 *     detecttrack ! detectzones config=gate.ini ! overlay ! videoconvert !
 *     autovideosink
 * ]|
 */

#include "engine/zones/saver.h"
#include "engine/zones/shapes.h"
#include "engine/zones/zones.h"
#include "gst/base/gstdetecttimeline.h"

/* Frames with objects after which any tracker would have shown itself. */
#define PATIENCE 10

#define GST_TYPE_DETECT_ZONES (gst_detect_zones_get_type ())
G_DECLARE_FINAL_TYPE (
    GstDetectZones, gst_detect_zones, GST, DETECT_ZONES, GstDetectTimeline)

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectZones, name)

struct _GstDetectZones {
  GstDetectTimeline parent;

  /* Under the object lock. */
  gchar *config, *state_file;
  DetZonesSettings settings;
  gboolean running;
  gboolean reset_at_start; /* asked for while the state file was not in use */
  DetZones *zones; /* stays after a stop, for its counts */
  GArray *status; /* DetZoneStatus */
  DetSize stated_frame; /* of the zone file, until the video is compared */
  DetSaver *saver; /* NULL without a state file */

  guint untracked_frames;
  gboolean tracker_checked;
};

G_DEFINE_TYPE (GstDetectZones, gst_detect_zones, GST_TYPE_DETECT_TIMELINE)
GST_ELEMENT_REGISTER_DEFINE (
    detectzones, "detectzones", GST_RANK_NONE, GST_TYPE_DETECT_ZONES);

static void
save_counts_locked (GstDetectZones *self)
{
  if (self->saver)
    det_saver_submit (
        self->saver, det_tally_format (det_zones_get_tally (self->zones)));
}

static void
check_for_tracker (GstDetectZones *self)
{
  if (!self->tracker_checked && !gst_detect_timeline_has_tracker (self))
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("Nothing is counted, because no object has a track: put detecttrack "
         "before detectzones."),
        (NULL));
  self->tracker_checked = TRUE;
}

static void
watch_for_tracks (GstDetectZones *self, const GArray *objects)
{
  for (guint i = 0; i < objects->len && !self->tracker_checked; i++)
    self->tracker_checked =
        g_array_index (objects, DetObject, i).track != DET_NONE;
  if (objects->len > 0 && ++self->untracked_frames == PATIENCE)
    check_for_tracker (self);
}

static void
use_shapes_locked (GstDetectZones *self, GArray *shapes)
{
  self->stated_frame = g_array_index (shapes, DetShape, 0).frame;
  det_zones_set_shapes (self->zones, shapes);
}

/* A player shows a phone's video upright, and points from it would silently be
 * in the wrong places. */
static void
check_stated_frame (GstDetectZones *self, DetSize frame)
{
  DetSize stated;

  GST_OBJECT_LOCK (self);
  stated = self->stated_frame;
  self->stated_frame = (DetSize){ 0, 0 };
  GST_OBJECT_UNLOCK (self);
  if ((gint64) (stated.width - stated.height) * (frame.width - frame.height) <
      0)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("The zone file is for a frame of %dx%d, but the video is stored as "
         "%dx%d. Take the points from a picture that is not turned.",
            stated.width, stated.height, frame.width, frame.height),
        (NULL));
}

static GstFlowReturn
gst_detect_zones_process (
    GstDetectTimeline *timeline, const GstDetectMoment *moment)
{
  GstDetectZones *self = GST_DETECT_ZONES (timeline);
  DetSize frame = { moment->info->width, moment->info->height };
  GArray *events = moment->results->events;

  check_stated_frame (self, frame);
  GST_OBJECT_LOCK (self);
  if (moment->tick.afresh)
    det_zones_end_all (self->zones);
  det_zones_update (self->zones, &self->settings, frame, moment->tick.seconds,
      moment->results);
  g_array_set_size (events, 0);
  det_zones_take_events (self->zones, events);
  if (events->len > 0)
    save_counts_locked (self);
  det_zones_get_status (self->zones, self->status);
  gst_detect_results_add_zones (
      moment->buffer, (DetZoneStatus *) self->status->data, self->status->len);
  GST_OBJECT_UNLOCK (self);

  gst_detect_results_add_events (GST_ELEMENT (self), moment->buffer,
      (DetEvent *) events->data, events->len);
  watch_for_tracks (self, moment->results->objects);
  return GST_FLOW_OK;
}

/* Nobody leaves a zone because the video ends: the counts stay those of the
 * last frame. */
static void
gst_detect_zones_finish (GstDetectTimeline *timeline)
{
  GstDetectZones *self = GST_DETECT_ZONES (timeline);

  if (self->untracked_frames > 0)
    check_for_tracker (self);
  if (self->saver)
    det_saver_flush (self->saver);
}

static GArray *
load_shapes (const gchar *path, GError **error)
{
  if (path && *path)
    return det_shapes_load (path, error);
  g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
      "There is no zone file: set the property config to its path");
  return NULL;
}

static DetTally *
load_tally (const gchar *path, GError **error)
{
  DetTally *tally = path ? det_tally_load (path, error) : det_tally_new ();

  if (!tally)
    g_prefix_error (error,
        "The state file is left as it is. Mend it, or move it away to count "
        "from 0: ");
  return tally;
}

static void
warn_of_failed_save (const GError *error, gpointer self)
{
  GST_DETECT_POST_WARNING (self, error);
}

static gboolean
gst_detect_zones_start (GstBaseTransform *trans)
{
  GstDetectZones *self = GST_DETECT_ZONES (trans);
  g_autofree gchar *config = NULL, *state_file = NULL;
  g_autoptr (GArray) shapes = NULL;
  g_autoptr (GError) error = NULL;
  DetTally *tally;

  g_object_get (self, "config", &config, "state-file", &state_file, NULL);
  if (!(shapes = load_shapes (config, &error)) ||
      !(tally = load_tally (state_file, &error))) {
    GST_DETECT_POST_ERROR (self, error);
    return FALSE;
  }
  self->untracked_frames = 0;
  self->tracker_checked = FALSE;

  GST_OBJECT_LOCK (self);
  if (self->reset_at_start)
    det_tally_zero (tally);
  self->reset_at_start = FALSE;
  det_zones_free (self->zones);
  self->zones = det_zones_new (tally);
  use_shapes_locked (self, g_steal_pointer (&shapes));
  if (state_file)
    self->saver = det_saver_new (state_file, warn_of_failed_save, self);
  /* Shows at once, not at the first count, if the file cannot be written. */
  save_counts_locked (self);
  self->running = TRUE;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
gst_detect_zones_stop (GstBaseTransform *trans)
{
  GstDetectZones *self = GST_DETECT_ZONES (trans);
  DetSaver *saver;

  GST_OBJECT_LOCK (self);
  self->running = FALSE;
  saver = g_steal_pointer (&self->saver);
  GST_OBJECT_UNLOCK (self);
  g_clear_pointer (&saver, det_saver_free);
  return TRUE;
}

/* Reads the file in the caller's thread, so that the video does not wait. */
static void
set_config (gpointer element, GParamSpec *pspec, const GValue *value)
{
  GstDetectZones *self = element;
  g_autoptr (GError) error = NULL;
  GArray *shapes = NULL;
  gboolean running;

  GST_OBJECT_LOCK (self);
  running = self->running;
  GST_OBJECT_UNLOCK (self);
  if (running && !(shapes = load_shapes (g_value_get_string (value), &error))) {
    g_prefix_error (&error, "The earlier lines and zones stay in use. ");
    GST_DETECT_POST_WARNING (self, error);
    return;
  }

  GST_OBJECT_LOCK (self);
  gst_detect_property_store (self, pspec, value);
  if (shapes)
    use_shapes_locked (self, shapes);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_detect_zones_reset_counts (GstDetectZones *self)
{
  GST_OBJECT_LOCK (self);
  det_tally_zero (det_zones_get_tally (self->zones));
  self->reset_at_start = !self->running;
  save_counts_locked (self);
  GST_OBJECT_UNLOCK (self);
}

static void
get_counts (gpointer element, GParamSpec *pspec, GValue *value)
{
  GstDetectZones *self = element;
  GstStructure *counts = gst_structure_new_empty ("counts");

  det_zones_get_status (self->zones, self->status);
  for (guint i = 0; i < self->status->len; i++) {
    const DetZoneStatus *zone = &g_array_index (self->status, DetZoneStatus, i);
    g_autoptr (GstStructure) count =
        gst_structure_new (zone->is_line ? "line" : "zone", "in", G_TYPE_UINT64,
            zone->in, "out", G_TYPE_UINT64, zone->out, NULL);

    if (!zone->is_line)
      gst_structure_set (
          count, "occupancy", G_TYPE_UINT, zone->occupancy, NULL);
    gst_structure_set (counts, g_quark_to_string (zone->name),
        GST_TYPE_STRUCTURE, count, NULL);
  }
  g_value_take_boxed (value, counts);
}

static void
gst_detect_zones_finalize (GObject *object)
{
  GstDetectZones *self = GST_DETECT_ZONES (object);

  det_zones_free (self->zones);
  g_array_unref (self->status);
  G_OBJECT_CLASS (gst_detect_zones_parent_class)->finalize (object);
}

static void
gst_detect_zones_class_init (GstDetectZonesClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstDetectTimelineClass *timeline_class = GST_DETECT_TIMELINE_CLASS (klass);

  object_class->finalize = gst_detect_zones_finalize;
  gst_detect_add_property_full (klass, FIELD (config), set_config, NULL,
      g_param_spec_string ("config", "Zone file",
          "Path of a key file with groups [line NAME] and [zone NAME], each "
          "with points=X,Y; X,Y... in fractions of the frame, and optionally "
          "labels and loiter-seconds. Setting it while playing reads it again",
          NULL, GST_DETECT_PARAM_PLAYING));
  gst_detect_add_property_full (klass, FIELD (state_file),
      gst_detect_set_optional_text, NULL,
      g_param_spec_string ("state-file", "State file",
          "Path of a file that keeps the counts across restarts, one for each "
          "element (NULL = count from 0 at every start)",
          NULL, GST_DETECT_PARAM_READY));
  GST_DETECT_PROPERTY (double, settings.margin, "margin", "Margin",
      "How far past a line or out of a zone an object must get to count, "
      "as a fraction of its size. Raise it if jitter is counted",
      0, 10, det_zones_defaults.margin);
  GST_DETECT_PROPERTY (double, settings.timeout, "timeout", "Timeout",
      "Seconds after which a track without boxes leaves its zones, unless "
      "a track-end event comes first. Keep it above the tracker's max-age",
      0, 86400, det_zones_defaults.timeout);
  gst_detect_add_property_full (klass, 0, NULL, get_counts,
      g_param_spec_boxed ("counts", "Counts",
          "For the name of each line and zone, a structure with the guint64 "
          "fields in and out and, for a zone, the guint occupancy",
          GST_TYPE_STRUCTURE, GST_DETECT_PARAM_READ_ONLY));

  /**
   * GstDetectZones::reset-counts:
   *
   * Sets every `in` and `out` to 0, in the state file too. While the element is
   * stopped, the file follows at the next start.
   */
  g_signal_new_class_handler ("reset-counts", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_detect_zones_reset_counts), NULL, NULL, NULL, G_TYPE_NONE,
      0);

  gst_detect_describe_element (klass, "detectzones", "Line and zone counter",
      "Filter/Analyzer/Video",
      "Counts tracked objects across lines and in zones, and reports "
      "loitering");

  transform_class->start = gst_detect_zones_start;
  transform_class->stop = gst_detect_zones_stop;
  timeline_class->process = gst_detect_zones_process;
  timeline_class->finish = gst_detect_zones_finish;
}

static void
gst_detect_zones_init (GstDetectZones *self)
{
  self->zones = det_zones_new (det_tally_new ());
  self->status = g_array_new (FALSE, FALSE, sizeof (DetZoneStatus));
  gst_detect_init_properties (self);
}
