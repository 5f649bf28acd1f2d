/**
 * SECTION:element-cudaheatmap
 *
 * Sums where tracked objects stay and which way they move, and blends that over
 * the video. It saves the map as a picture and as numbers at the end of the
 * stream, and on the `save` action signal.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahog upscale=2 !
 *     detecttrack ! cudaheatmap arrows=true png-location=heat.png !
 *     videoconvert ! autovideosink
 * ]|
 */

#include "engine/heat/footprints.h"
#include "gst/base/gstdetectbackend.h"
#include "gst/base/gstdetectdrawing.h"
#include "gst/base/gstdetecttimeline.h"
#include "gst/scene/gstdetectheatfiles.h"

#define DEFAULT_COLUMNS 96
#define DEFAULT_OPACITY 0.65

/* Someone else's tracker may take a few frames to confirm an object. */
#define UNTRACKED_FRAMES_BEFORE_WARNING 30

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectHeatMap, name)

typedef struct {
  guint columns;
  gdouble half_life;
  DetHeatStyle style;
} HeatMapSettings;

#define GST_TYPE_DETECT_HEAT_MAP (gst_detect_heat_map_get_type ())
G_DECLARE_FINAL_TYPE (GstDetectHeatMap, gst_detect_heat_map, GST,
    DETECT_HEAT_MAP, GstDetectTimeline)

struct _GstDetectHeatMap {
  GstDetectTimeline parent;
  GstDetectBackend backend;

  /* Under the object lock. */
  HeatMapSettings settings;
  gchar *label, *png_location, *csv_location;
  gboolean wants_reset;

  /* Changed under this lock, since `save` reads them from any thread. */
  GMutex map_lock;
  DetHeatMap *map; /* NULL before the first frame */
  DetSize picture_size; /* of the video, in square pixels */

  /* Of the streaming thread. */
  DetDevice *device; /* that the map is on */
  DetFootprints *footprints;
  GstDetectCanvas canvas;
  DetDrawing *drawing;
  DetHeatPainter *painter;
  gboolean has_seen_track;
  guint untracked_frames;
};

G_DEFINE_TYPE (GstDetectHeatMap, gst_detect_heat_map, GST_TYPE_DETECT_TIMELINE)
GST_ELEMENT_REGISTER_DEFINE (
    cudaheatmap, "cudaheatmap", GST_RANK_NONE, GST_TYPE_DETECT_HEAT_MAP);
#define parent_class gst_detect_heat_map_parent_class

static void
replace_map (GstDetectHeatMap *self, DetHeatMap *map)
{
  g_mutex_lock (&self->map_lock);
  g_clear_pointer (&self->map, det_heat_map_free);
  self->map = map;
  g_mutex_unlock (&self->map_lock);
  g_clear_pointer (&self->device, det_device_unref);
  g_clear_pointer (&self->footprints, det_footprints_free);
}

/* The grid is in fractions of the frame, so it outlives a change of size. */
static void
begin_map (GstDetectHeatMap *self, const GstVideoInfo *info, guint columns)
{
  gdouble aspect = (gdouble) info->par_n / info->par_d;
  DetSize size = { MAX (info->width * CLAMP (aspect, 0.25, 4), 1),
    info->height };
  DetSize grid = det_heat_map_fit (columns, size);

  g_mutex_lock (&self->map_lock);
  self->picture_size = size;
  g_mutex_unlock (&self->map_lock);
  replace_map (self, det_heat_map_new (grid));
  self->footprints = det_footprints_new (grid);
}

static void
keep_label (GArray *objects, GQuark label)
{
  for (guint i = objects->len; label && i > 0; i--)
    if (g_array_index (objects, DetObject, i - 1).label != label)
      g_array_remove_index_fast (objects, i - 1);
}

static void
warn_if_untracked (GstDetectHeatMap *self, const GArray *objects)
{
  for (guint i = 0; i < objects->len; i++)
    self->has_seen_track |=
        g_array_index (objects, DetObject, i).track != DET_NONE;

  if (!self->has_seen_track && objects->len > 0 &&
      ++self->untracked_frames == UNTRACKED_FRAMES_BEFORE_WARNING &&
      !gst_detect_timeline_has_tracker (self))
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("The heat map stays empty, because no object has a track: put "
         "detecttrack before cudaheatmap."),
        (NULL));
}

/* Returns FALSE with an error on the bus. */
static gboolean
accumulate (GstDetectHeatMap *self, const GstDetectMoment *moment,
    const GArray *particles, gdouble half_life)
{
  for (;;) {
    g_autoptr (GError) error = NULL;
    DetDevice *device =
        gst_detect_backend_get_device (&self->backend, moment->buffer);
    gboolean moves = device != self->device;

    g_clear_pointer (&self->device, det_device_unref);
    self->device = device;
    if (!device)
      return FALSE;

    g_mutex_lock (&self->map_lock);
    gboolean done =
        (!moves || det_heat_map_set_device (self->map, device, &error)) &&
        det_heat_map_advance (
            self->map, particles, moment->tick.seconds, half_life, &error);
    g_mutex_unlock (&self->map_lock);
    if (done)
      return TRUE;

    g_clear_pointer (&self->device, det_device_unref);
    if (!gst_detect_backend_fall_back (&self->backend, error))
      return FALSE;
  }
}

static gboolean
draw (GstDetectHeatMap *self, const GstDetectMoment *moment,
    const DetHeatStyle *style)
{
  gst_detect_drawing_begin (self->drawing, moment->info);
  self->drawing->orientation = moment->results->orientation;
  det_heat_painter_draw (self->painter, self->drawing, self->map, style);
  return gst_detect_canvas_draw (&self->canvas, self->drawing, moment->buffer,
      moment->info, self->device->cuda_context != NULL);
}

static GstFlowReturn
gst_detect_heat_map_process (
    GstDetectTimeline *timeline, const GstDetectMoment *moment)
{
  GstDetectHeatMap *self = GST_DETECT_HEAT_MAP (timeline);
  DetSize frame = { moment->info->width, moment->info->height };
  GArray *objects = moment->results->objects;

  GST_OBJECT_LOCK (self);
  HeatMapSettings settings = self->settings;
  GQuark label = g_quark_from_string (self->label);
  gboolean begins = self->wants_reset;
  self->wants_reset = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (begins)
    begin_map (self, moment->info, settings.columns);
  if (moment->tick.afresh)
    det_footprints_forget (self->footprints);
  keep_label (objects, label);
  warn_if_untracked (self, objects);

  const GArray *particles = det_footprints_follow (self->footprints, objects,
      frame, moment->results->orientation, moment->tick.seconds);
  gboolean done = accumulate (self, moment, particles, settings.half_life) &&
      draw (self, moment, &settings.style);
  return done ? GST_FLOW_OK : GST_FLOW_ERROR;
}

/* Works on a copy, so that a slow disk does not hold up the video. One file
 * that fails does not keep the other from being written. */
static gboolean
save_files (GstDetectHeatMap *self, GError **error)
{
  g_autofree gchar *png = NULL, *csv = NULL;

  GST_OBJECT_LOCK (self);
  DetHeatStyle style = self->settings.style;
  png = g_strdup (self->png_location);
  csv = g_strdup (self->csv_location);
  GST_OBJECT_UNLOCK (self);

  g_mutex_lock (&self->map_lock);
  g_autoptr (DetHeatMap) map = self->map ? det_heat_map_copy (self->map) : NULL;
  DetSize size = self->picture_size;
  g_mutex_unlock (&self->map_lock);

  if (!map || (!png && !csv)) {
    g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
        "cannot save the heat map: %s",
        map ? "neither png-location nor csv-location is set"
            : "no frame has come yet");
    return FALSE;
  }

  style.opacity = 1;
  gboolean saved = !csv || gst_detect_heat_save_csv (map, csv, error);
  return (!png ||
             gst_detect_heat_save_png (
                 map, size, &style, png, saved ? error : NULL)) &&
      saved;
}

static void
gst_detect_heat_map_finish (GstDetectTimeline *timeline)
{
  g_autoptr (GError) error = NULL;

  if (!save_files (GST_DETECT_HEAT_MAP (timeline), &error) &&
      error->code != DET_ERROR_SETTINGS)
    GST_DETECT_POST_ERROR (timeline, error);
}

static gboolean
gst_detect_heat_map_save (GstDetectHeatMap *self)
{
  g_autoptr (GError) error = NULL;

  if (!save_files (self, &error))
    GST_DETECT_POST_WARNING (self, error);
  return !error;
}

static void
gst_detect_heat_map_reset (GstDetectHeatMap *self)
{
  GST_OBJECT_LOCK (self);
  self->wants_reset = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_detect_heat_map_start (GstBaseTransform *trans)
{
  GstDetectHeatMap *self = GST_DETECT_HEAT_MAP (trans);
  g_autofree gchar *png = NULL, *csv = NULL;
  g_autoptr (GError) error = NULL;

  /* Report a bad location now, not when the stream ends. */
  g_object_get (self, "png-location", &png, "csv-location", &csv, NULL);
  if ((png && !gst_detect_heat_check_location (png, &error)) ||
      (csv && !gst_detect_heat_check_location (csv, &error))) {
    GST_DETECT_POST_ERROR (self, error);
    return FALSE;
  }

  replace_map (self, NULL);
  gst_detect_heat_map_reset (self);
  self->has_seen_track = FALSE;
  self->untracked_frames = 0;
  return gst_detect_backend_start (&self->backend);
}

/* Keeps the heat, without its device, so that it can still be saved. */
static gboolean
gst_detect_heat_map_stop (GstBaseTransform *trans)
{
  GstDetectHeatMap *self = GST_DETECT_HEAT_MAP (trans);

  replace_map (self, self->map ? det_heat_map_copy (self->map) : NULL);
  gst_detect_canvas_stop (&self->canvas);
  gst_detect_backend_stop (&self->backend);
  return TRUE;
}

static void
gst_detect_heat_map_finalize (GObject *object)
{
  GstDetectHeatMap *self = GST_DETECT_HEAT_MAP (object);

  replace_map (self, NULL);
  g_mutex_clear (&self->map_lock);
  det_heat_painter_free (self->painter);
  det_drawing_free (self->drawing);
  gst_detect_canvas_clear (&self->canvas);
  gst_detect_backend_clear (&self->backend);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  gst_detect_backend_add_properties (klass, FIELD (backend));
  gst_detect_add_property (klass, FIELD (settings.columns),
      g_param_spec_uint ("columns", "Columns",
          "Cells across the frame; the rows follow from its shape. Fewer give "
          "a smoother map",
          1, DET_MAX_HEAT_SIDE, DEFAULT_COLUMNS, GST_DETECT_PARAM_READY));
  GST_DETECT_PROPERTY (double, settings.half_life, "half-life", "Half-life",
      "Seconds of video in which old heat fades to half (0 = it stays)", 0, 1e9,
      0);
  gst_detect_add_property_full (klass, FIELD (label),
      gst_detect_set_optional_text, NULL,
      g_param_spec_string ("label", "Label",
          "Only objects with this label, such as person, count (empty = all)",
          NULL, GST_DETECT_PARAM_PLAYING));
  GST_DETECT_PROPERTY (double, settings.style.opacity, "opacity", "Opacity",
      "Of the colours over the video (0 = neither colours nor legend)", 0, 1,
      DEFAULT_OPACITY);
  GST_DETECT_PROPERTY (boolean, settings.style.legend, "legend", "Legend",
      "Show how much time in a cell each colour stands for", TRUE);
  GST_DETECT_PROPERTY (boolean, settings.style.arrows, "arrows", "Arrows",
      "Show the mean velocity as arrows, the longest for the fastest", FALSE);
  gst_detect_add_property_full (klass, FIELD (png_location),
      gst_detect_set_optional_text, NULL,
      g_param_spec_string ("png-location", "PNG location",
          "File for a picture of the map, written at the end of the stream and "
          "on the save signal",
          NULL, GST_DETECT_PARAM_PLAYING));
  gst_detect_add_property_full (klass, FIELD (csv_location),
      gst_detect_set_optional_text, NULL,
      g_param_spec_string ("csv-location", "CSV location",
          "File for each cell's seconds and mean velocity, written at the end "
          "of the stream and on the save signal",
          NULL, GST_DETECT_PARAM_PLAYING));
}

static void
install_signals (GType type)
{
  const GSignalFlags action = G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION;

  /**
   * GstDetectHeatMap::save:
   *
   * Writes the files now, in the calling thread.
   *
   * Returns: %FALSE if that failed, with a warning on the bus that says why
   */
  g_signal_new_class_handler ("save", type, action,
      G_CALLBACK (gst_detect_heat_map_save), NULL, NULL, NULL, G_TYPE_BOOLEAN,
      0);

  /**
   * GstDetectHeatMap::reset:
   *
   * Starts an empty map with the next frame.
   */
  g_signal_new_class_handler ("reset", type, action,
      G_CALLBACK (gst_detect_heat_map_reset), NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
gst_detect_heat_map_class_init (GstDetectHeatMapClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstDetectTimelineClass *timeline_class = GST_DETECT_TIMELINE_CLASS (klass);

  object_class->finalize = gst_detect_heat_map_finalize;
  install_properties (object_class);
  install_signals (G_TYPE_FROM_CLASS (klass));

  gst_detect_describe_element (klass, "cudaheatmap", "Heat map",
      "Filter/Analyzer/Effect/Video",
      "Shows where tracked objects stay, and which way they move");

  transform_class->start = gst_detect_heat_map_start;
  transform_class->stop = gst_detect_heat_map_stop;
  timeline_class->process = gst_detect_heat_map_process;
  timeline_class->finish = gst_detect_heat_map_finish;
}

static void
gst_detect_heat_map_init (GstDetectHeatMap *self)
{
  gst_detect_backend_init (&self->backend, self);
  gst_detect_canvas_init (&self->canvas, self);
  self->drawing = det_drawing_new ();
  self->painter = det_heat_painter_new (self->canvas.cpu);
  g_mutex_init (&self->map_lock);
  gst_detect_init_properties (self);
}
