#include "gst/detect/gstdetectdetector.h"

#include "engine/base/lock.h"
#include "gst/detect/gstdetectchanges.h"
#include "gst/detect/gstdetectmessages.h"
#include "gst/detect/gstdetectparents.h"
#include "gst/detect/gstdetectviews.h"
#include "gst/results/gstdetectresults.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_PRIVATE_OFFSET (GstDetectDetector, name)

typedef struct {
  GstDetectJob parent;
  GstDetectSetup *setup; /* that was the latest when the buffer came in */
  gboolean scanned;
  GArray *parents; /* DetObject */
  GstDetectSearches searches;
} DetectorJob;

typedef struct {
  /* Taken first, and held while a setup is made, which may take long. While the
   * element runs, only its holder writes to a property's field. */
  GMutex setup_lock;

  /* Under the object lock. */
  GstDetectOptions options;
  gboolean running;
  GQueue changes;
  GstDetectSetup *latest;

  GstDetectViews views;

  /* Of the thread that submits. */
  GstDetectSetup *current;
  GstDetectOrientation orientation;
  DetOrientation last_turn;
  gboolean warned_of_doubt;
  guint frames_to_skip;
  DetResults *earlier;
  gboolean parents_checked;

  /* Of the thread that collects. */
  GArray *objects; /* DetObject: of the last frame that was scanned */
  gboolean scan_counts; /* for hiding */
  GstVideoOrientationMethod announced;
  gboolean parser_checked;
} GstDetectDetectorPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectDetector, gst_detect_detector, GST_TYPE_DETECT_FILTER)
#define parent_class gst_detect_detector_parent_class
#define private_of(self) \
  ((GstDetectDetectorPrivate *) gst_detect_detector_get_instance_private ( \
      (gpointer) (self)))

/* Takes @setup. */
static void
replace_setup (GstDetectSetup **place, GstDetectSetup *setup)
{
  g_clear_pointer (place, gst_detect_setup_unref);
  *place = setup;
}

static void
follow_setup (GstDetectFilter *self)
{
  GstDetectDetectorPrivate *priv = private_of (self);

  GST_OBJECT_LOCK (self);
  GstDetectSetup *latest = gst_detect_setup_ref (priv->latest);
  GST_OBJECT_UNLOCK (self);

  if (latest != priv->current)
    priv->frames_to_skip = 0;
  if (!priv->current || priv->current->within != latest->within)
    priv->parents_checked = FALSE;
  replace_setup (&priv->current, latest);
}

static void
find_parents (GstDetectFilter *self, DetectorJob *job)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  GQuark label = job->setup->within;

  if (!job->parents)
    job->parents = g_array_new (FALSE, FALSE, sizeof (DetObject));
  gst_detect_results_read (
      job->parent.buffer, &job->parent.info, priv->earlier);
  if (!gst_detect_find_parents (priv->earlier, label, job->parents) &&
      !priv->parents_checked)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("within=%s finds nothing until an element upstream reports objects "
         "with that label, and none has looked for them so far",
            g_quark_to_string (label)),
        (NULL));
  priv->parents_checked = TRUE;
}

static GstDetectStance
find_stance (GstDetectFilter *self, GstVideoOrientationMethod method)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  GstDetectStance stance;

  if (method == GST_VIDEO_ORIENTATION_AUTO)
    stance = gst_detect_orientation_next (
        &priv->orientation, GST_BASE_TRANSFORM_SINK_PAD (self));
  else
    stance.likely = stance.other = gst_detect_orientation_of (method);

  if (stance.likely != priv->last_turn)
    priv->frames_to_skip = 0;
  priv->last_turn = stance.likely;
  if (stance.other != stance.likely && !priv->warned_of_doubt) {
    priv->warned_of_doubt = TRUE;
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("Scanning each frame two ways up, because its image-orientation tag "
         "may no longer hold. Zones and labels take it as %s. Set orientation "
         "on this element to settle that.",
            stance.likely == DET_UPRIGHT ? "upright" : "tagged"),
        (NULL));
  }
  return stance;
}

static void
gst_detect_detector_prepare (GstDetectFilter *self, GstDetectJob *job)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  DetectorJob *own = (DetectorJob *) job;

  follow_setup (self);
  replace_setup (&own->setup, gst_detect_setup_ref (priv->current));
  job->stance = find_stance (self, own->setup->orientation);
  own->scanned = priv->frames_to_skip == 0;
  priv->frames_to_skip =
      (own->scanned ? own->setup->interval : priv->frames_to_skip) - 1;

  if (own->setup->within)
    find_parents (self, own);
  job->needs = own->setup->model->kind->needs |
      (own->setup->settings->motion_gate ? DET_FRAME_GRAY : 0);
  if (!own->scanned || (own->setup->within && own->parents->len == 0))
    job->needs = 0;
}

static gboolean
gst_detect_detector_submit (
    GstDetectFilter *self, GstDetectJob *job, GError **error)
{
  DetectorJob *own = (DetectorJob *) job;

  return gst_detect_views_submit (&private_of (self)->views, &own->searches,
      job, own->setup, own->setup->within ? own->parents : NULL, error);
}

static gboolean
gst_detect_detector_collect (
    GstDetectFilter *self, GstDetectJob *job, GError **error)
{
  return gst_detect_views_collect (&private_of (self)->views,
      &((DetectorJob *) job)->searches, job, private_of (self)->objects, error);
}

/* Frames that came in earlier have left, so the event is in its place. */
static void
announce_orientation (GstDetectFilter *self, GstVideoOrientationMethod method)
{
  if (private_of (self)->announced != method)
    gst_pad_push_event (GST_BASE_TRANSFORM_SRC_PAD (self),
        gst_detect_orientation_new_event (method));
  private_of (self)->announced = method;
}

/* The decodebin of GStreamer 1.22 leaves jpegparse out. */
static void
warn_if_photograph_may_be_turned (GstDetectFilter *self, const DetectorJob *job)
{
  GstDetectDetectorPrivate *priv = private_of (self);

  if (priv->parser_checked || job->parent.info.fps_n != 0 ||
      job->parent.n_results > 0 || job->setup->within ||
      job->setup->orientation != GST_VIDEO_ORIENTATION_AUTO)
    return;
  priv->parser_checked = TRUE;
  if (gst_detect_orientation_is_unread (GST_BASE_TRANSFORM_SINK_PAD (self)))
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("Found nothing in a JPEG picture, which may be stored on its side. "
         "Put jpegparse before its decoder to read its EXIF orientation."),
        (NULL));
}

static void
add_search (GstDetectFilter *self, const DetectorJob *job)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  const GstDetectSetup *setup = job->setup;
  GstDetectAttempt attempt = {
    .labels = (const GQuark *) setup->labels->data,
    .n_labels = setup->labels->len,
    .within = setup->within,
    .is_masked = setup->settings->mask != NULL,
    .may_repeat = setup->interval > 1,
    .is_repeated = !job->scanned,
    .is_void = !job->scanned && !priv->scan_counts,
  };
  gboolean counts = gst_detect_results_add_search (
      job->parent.buffer, &job->parent.info, &attempt);

  if (job->scanned)
    priv->scan_counts = counts;
}

static void
gst_detect_detector_finish (GstDetectFilter *self, GstDetectJob *job)
{
  const DetectorJob *own = (const DetectorJob *) job;
  const GstDetectSetup *setup = own->setup;
  GArray *objects = private_of (self)->objects;
  GstDetectDetectorClass *klass = GST_DETECT_DETECTOR_GET_CLASS (self);

  announce_orientation (self, setup->orientation);
  if (job->needs && klass->searched)
    klass->searched (GST_DETECT_DETECTOR (self), own->searches.of_view[0]);
  /* Ids last for one frame, so repeated objects need this frame's parents. */
  if (setup->within && !job->needs)
    gst_detect_relink_objects (objects, own->parents);
  job->n_results = objects->len;
  warn_if_photograph_may_be_turned (self, own);

  add_search (self, own);
  gst_detect_results_add_objects (
      job->buffer, &job->info, (DetObject *) objects->data, objects->len);
  gst_detect_post_objects (GST_BASE_TRANSFORM (self), setup->messages,
      job->buffer, objects, own->scanned);
}

static void
gst_detect_detector_close (GstDetectFilter *self, GstDetectJob *job)
{
  gst_detect_views_close (
      &private_of (self)->views, &((DetectorJob *) job)->searches);
}

static void
clear_job (GstDetectJob *job)
{
  DetectorJob *own = (DetectorJob *) job;

  replace_setup (&own->setup, NULL);
  g_clear_pointer (&own->parents, g_array_unref);
}

static void
gst_detect_detector_reset (GstDetectFilter *self)
{
  GstDetectDetectorPrivate *priv = private_of (self);

  priv->frames_to_skip = 0;
  gst_detect_views_reset (&priv->views);
}

static GArray *
gst_detect_detector_get_labels (GstDetectFilter *self, GstDetectReach *reach)
{
  DET_HOLD (GST_OBJECT_GET_LOCK (self));
  const GstDetectSetup *setup = private_of (self)->latest;

  if (!setup)
    return NULL;
  *reach = (GstDetectReach){ setup->within, setup->settings->mask != NULL };
  return g_array_ref (setup->labels);
}

static gboolean
gst_detect_detector_sink_event (GstBaseTransform *self, GstEvent *event)
{
  gst_detect_orientation_follow (&private_of (self)->orientation, event);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (self, event);
}

/* With the setup lock. Makes the properties apply from the next frame on. */
static gboolean
make_setup (gpointer self, gboolean read_model, GError **error)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  GstDetectSetup *setup = gst_detect_options_resolve (&priv->options,
      &GST_DETECT_DETECTOR_GET_CLASS (self)->recipe, self,
      read_model ? NULL : priv->latest, error);

  if (!setup)
    return FALSE;
  GST_INFO_OBJECT (self, "using the model %s", priv->options.model);
  GST_OBJECT_LOCK (self);
  replace_setup (&priv->latest, setup);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
set_running (gpointer self, gboolean running, GError **error)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  DET_HOLD (&priv->setup_lock);

  GST_OBJECT_LOCK (self);
  priv->running = running;
  replace_setup (&priv->latest, NULL);
  GST_OBJECT_UNLOCK (self);
  return !running || make_setup (self, TRUE, error);
}

static gboolean
gst_detect_detector_stop (GstBaseTransform *self)
{
  gboolean stopped = GST_BASE_TRANSFORM_CLASS (parent_class)->stop (self);

  set_running (self, FALSE, NULL);
  replace_setup (&private_of (self)->current, NULL);
  return stopped;
}

static gboolean
gst_detect_detector_start (GstBaseTransform *self)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  g_autoptr (GError) error = NULL;

  priv->orientation = (GstDetectOrientation){ 0 };
  priv->announced = GST_VIDEO_ORIENTATION_AUTO;
  priv->warned_of_doubt = priv->parser_checked = FALSE;
  if (!set_running (self, TRUE, &error))
    GST_DETECT_POST_ERROR (self, error);
  else if (GST_BASE_TRANSFORM_CLASS (parent_class)->start (self))
    return TRUE;
  gst_detect_detector_stop (self);
  return FALSE;
}

void
gst_detect_detector_set_option (
    gpointer self, GParamSpec *pspec, const GValue *value)
{
  GstDetectDetectorPrivate *priv = private_of (self);

  if (G_VALUE_HOLDS_STRING (value) && !g_value_get_string (value))
    value = g_param_spec_get_default_value (pspec);

  GST_OBJECT_LOCK (self);
  if (priv->running || priv->changes.length > 0)
    gst_detect_changes_add (&priv->changes, pspec, value);
  else
    gst_detect_property_store (self, pspec, value);
  GST_OBJECT_UNLOCK (self);
}

void
gst_detect_detector_get_option (gpointer self, GParamSpec *pspec, GValue *value)
{
  const GValue *waiting =
      gst_detect_changes_find (&private_of (self)->changes, pspec);

  if (waiting)
    g_value_copy (waiting, value);
  else
    gst_detect_property_load (self, pspec, value);
}

/* Tries one thread's changes to @pspecs. */
static void
try_changes (GObject *self, GParamSpec **pspecs, guint n_pspecs, GError **error)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  GParamSpec *model =
      g_object_class_find_property (G_OBJECT_GET_CLASS (self), "model");
  GQueue batch = G_QUEUE_INIT;
  DET_HOLD (&priv->setup_lock);

  GST_OBJECT_LOCK (self);
  gboolean any =
      gst_detect_changes_take (&priv->changes, pspecs, n_pspecs, &batch);
  gst_detect_changes_swap (&batch, self);
  GST_OBJECT_UNLOCK (self);

  /* Setting the same name again reads the file again. */
  if (any && priv->latest &&
      !make_setup (
          self, gst_detect_changes_find (&batch, model) != NULL, error)) {
    GST_OBJECT_LOCK (self);
    gst_detect_changes_swap (&batch, self);
    GST_OBJECT_UNLOCK (self);
  }
  gst_detect_changes_clear (&batch);
}

static gboolean
has_changes (GObject *self, GParamSpec **pspecs, guint n_pspecs)
{
  DET_HOLD (GST_OBJECT_GET_LOCK (self));

  for (guint i = 0; i < n_pspecs; i++)
    if (gst_detect_changes_find (&private_of (self)->changes, pspecs[i]))
      return TRUE;
  return FALSE;
}

/* Runs once for all the properties of a g_object_set(), so that they apply
 * together, and on the caller's thread, so that the video does not wait. */
static void
gst_detect_detector_dispatch_properties_changed (
    GObject *self, guint n_pspecs, GParamSpec **pspecs)
{
  while (has_changes (self, pspecs, n_pspecs)) {
    g_autoptr (GError) error = NULL;

    try_changes (self, pspecs, n_pspecs, &error);
    if (error) {
      g_prefix_error (&error, "keeping the previous model and settings: ");
      GST_DETECT_POST_WARNING (self, error);
    }
  }
  G_OBJECT_CLASS (parent_class)
      ->dispatch_properties_changed (self, n_pspecs, pspecs);
}

void
gst_detect_detector_add_model_properties (gpointer klass, const gchar *blurb,
    const gchar *default_model, gdouble default_confidence)
{
  GST_DETECT_PROPERTY (
      string, options.model, "model", "Model", blurb, default_model);
  GST_DETECT_PROPERTY (double, options.settings.min_confidence,
      "min-confidence", "Minimum confidence",
      "Less confident objects are not reported (-1 = the model's own, "
      "which is 0 unless it is a network)",
      -1, 1, default_confidence);
}

static void
gst_detect_detector_finalize (GObject *object)
{
  GstDetectDetectorPrivate *priv = private_of (object);

  g_mutex_clear (&priv->setup_lock);
  gst_detect_changes_clear (&priv->changes);
  gst_detect_views_clear (&priv->views);
  det_results_free (priv->earlier);
  g_array_unref (priv->objects);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_detect_detector_class_init (GstDetectDetectorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstDetectFilterClass *filter_class = GST_DETECT_FILTER_CLASS (klass);

  object_class->dispatch_properties_changed =
      gst_detect_detector_dispatch_properties_changed;
  object_class->finalize = gst_detect_detector_finalize;
  gst_detect_set_accessors (
      klass, gst_detect_detector_set_option, gst_detect_detector_get_option);
  gst_detect_options_add_properties (klass, FIELD (options));

  transform_class->start = gst_detect_detector_start;
  transform_class->stop = gst_detect_detector_stop;
  transform_class->sink_event = gst_detect_detector_sink_event;

  filter_class->reset = gst_detect_detector_reset;
  filter_class->get_labels = gst_detect_detector_get_labels;
  filter_class->job_ops = (GstDetectJobOps){
    .job_size = sizeof (DetectorJob),
    .prepare = gst_detect_detector_prepare,
    .submit = gst_detect_detector_submit,
    .collect = gst_detect_detector_collect,
    .finish = gst_detect_detector_finish,
    .close = gst_detect_detector_close,
    .clear = clear_job,
  };
}

static void
gst_detect_detector_init (GstDetectDetector *self)
{
  GstDetectDetectorPrivate *priv = private_of (self);

  g_mutex_init (&priv->setup_lock);
  gst_detect_views_init (&priv->views);
  priv->earlier = det_results_new ();
  priv->objects = g_array_new (FALSE, FALSE, sizeof (DetObject));
}
