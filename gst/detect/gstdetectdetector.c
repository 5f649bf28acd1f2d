#include "gst/detect/gstdetectdetector.h"

#include "engine/base/box.h"
#include "gst/detect/gstdetectmessages.h"
#include "gst/results/gstdetectresults.h"

/* What a frame in flight was given when it came in. */
typedef struct {
  GstDetectSetup *setup;
  gboolean scanned;
  GArray *parents; /* DetObject */
} Request;

typedef struct {
  /* Under the object lock. There is a setup only while the element runs. */
  GstDetectOptions options;
  gboolean options_changed, model_set;
  GstDetectSetup *latest;
  /* Held while a setup is made, which may take long. */
  GMutex setup_lock;

  /* Of the streaming thread. */
  GstDetectSetup *current;
  guint frames_to_skip;
  DetResults *earlier;
  gboolean parents_checked;

  /* Changed only while no frame is in flight. */
  DetModel *model;

  DetDetector *detector;
  Request requests[DET_MAX_IN_FLIGHT];
  GArray *objects; /* DetObject: of the last scan that was collected */
} GstDetectDetectorPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectDetector, gst_detect_detector, GST_TYPE_DETECT_FILTER)
#define parent_class gst_detect_detector_parent_class

static GstDetectDetectorPrivate *
private_of (gpointer self)
{
  return gst_detect_detector_get_instance_private (self);
}

/* Takes @setup. */
static void
replace_setup (GstDetectSetup **place, GstDetectSetup *setup)
{
  g_clear_pointer (place, gst_detect_setup_unref);
  *place = setup;
}

/* Makes the properties apply to the next frame. While the element runs, a
 * failure puts them back as they were. */
static gboolean
apply_options (GstDetectDetector *self, gboolean starting, GError **error)
{
  GstDetectDetectorPrivate *priv = private_of (self);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&priv->setup_lock);
  GstDetectOptions options = { 0 };

  GST_OBJECT_LOCK (self);
  gboolean needed = starting || (priv->latest && priv->options_changed);
  /* Setting the same name again reads the file again. */
  const GstDetectSetup *earlier = priv->model_set ? NULL : priv->latest;

  if (needed)
    gst_detect_options_copy (&options, &priv->options);
  priv->options_changed = priv->model_set = FALSE;
  GST_OBJECT_UNLOCK (self);
  if (!needed)
    return TRUE;

  GstDetectSetup *setup = gst_detect_setup_new (
      GST_DETECT_DETECTOR_GET_CLASS (self)->kind, &options, earlier, error);
  gst_detect_options_clear (&options);

  GST_OBJECT_LOCK (self);
  if (setup)
    replace_setup (&priv->latest, setup);
  else if (priv->latest)
    gst_detect_options_copy (&priv->options, &priv->latest->options);
  GST_OBJECT_UNLOCK (self);
  return setup != NULL;
}

static void
gst_detect_detector_before_transform (
    GstBaseTransform *trans, GstBuffer *buffer)
{
  GstDetectDetectorPrivate *priv = private_of (trans);

  GST_OBJECT_LOCK (trans);
  g_autoptr (GstDetectSetup) latest = gst_detect_setup_ref (priv->latest);
  GST_OBJECT_UNLOCK (trans);

  if (latest == priv->current)
    return;
  if (!priv->model ||
      strcmp (latest->model->digest, priv->model->digest) != 0) {
    if (!gst_detect_filter_close (GST_DETECT_FILTER (trans)))
      return;
    g_clear_pointer (&priv->model, det_model_unref);
    priv->model = det_model_ref (latest->model);
  }
  if (!priv->current || priv->current->within != latest->within)
    priv->parents_checked = FALSE;
  priv->frames_to_skip = 0;
  replace_setup (&priv->current, g_steal_pointer (&latest));
}

static gboolean
gst_detect_detector_open (
    GstDetectFilter *filter, DetDevice *device, guint slots, GError **error)
{
  GstDetectDetectorPrivate *priv = private_of (filter);

  priv->detector = det_detector_new (device, priv->model, slots, error);
  return priv->detector != NULL;
}

static void
gst_detect_detector_close (GstDetectFilter *filter)
{
  g_clear_pointer (&private_of (filter)->detector, det_detector_free);
}

static void
gst_detect_detector_reset (GstDetectFilter *filter)
{
  GstDetectDetectorPrivate *priv = private_of (filter);

  priv->frames_to_skip = 0;
  if (priv->detector)
    det_detector_reset (priv->detector);
}

static gboolean
was_searched (const DetResults *results, GQuark label)
{
  for (guint i = 0; i < results->searched->len; i++) {
    if (g_array_index (results->searched, GQuark, i) == label)
      return TRUE;
  }
  return FALSE;
}

static void
find_parents (GstDetectFilter *filter, const GstDetectJob *job, GArray *parents)
{
  GstDetectDetectorPrivate *priv = private_of (filter);
  GQuark label = priv->current->within;

  gst_detect_results_read (job->buffer, &job->info, priv->earlier);
  g_array_set_size (parents, 0);
  for (guint i = 0; i < priv->earlier->objects->len; i++) {
    const DetObject *object =
        &g_array_index (priv->earlier->objects, DetObject, i);

    if (object->label == label)
      g_array_append_vals (parents, object, 1);
  }

  if (!priv->parents_checked && parents->len == 0 &&
      !was_searched (priv->earlier, label))
    GST_ELEMENT_WARNING (filter, RESOURCE, SETTINGS,
        ("within=%s finds nothing until an element upstream reports objects "
         "with that label, and none has looked for them so far",
            g_quark_to_string (label)),
        (NULL));
  priv->parents_checked = TRUE;
}

static void
gst_detect_detector_prepare (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectDetectorPrivate *priv = private_of (filter);
  Request *request = &priv->requests[job->slot];

  replace_setup (&request->setup, gst_detect_setup_ref (priv->current));
  request->scanned = priv->frames_to_skip == 0;
  priv->frames_to_skip = request->scanned ? priv->current->options.interval - 1
                                          : priv->frames_to_skip - 1;
  if (priv->current->within)
    find_parents (filter, job, request->parents);
  job->needs_frame =
      request->scanned && (!priv->current->within || request->parents->len > 0);
}

static gboolean
gst_detect_detector_submit (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectDetectorPrivate *priv = private_of (filter);
  const Request *request = &priv->requests[job->slot];

  return det_detector_configure (
             priv->detector, &request->setup->settings, error) &&
      det_detector_submit (priv->detector, job->frame,
          request->setup->within ? request->parents : NULL, error);
}

static gboolean
gst_detect_detector_collect (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectDetectorPrivate *priv = private_of (filter);
  DetScanReport report;

  if (!det_detector_collect (priv->detector, priv->objects, &report, error))
    return FALSE;
  job->reused_levels = report.reused_levels;
  job->windows = report.windows;
  return TRUE;
}

/* Of the smallest among the parents that cover the most of @box. */
static gint
find_parent_id (const DetBox *box, const GArray *parents)
{
  gint64 best_cover = 0, best_area = 0;
  gint id = DET_NONE;

  for (guint i = 0; i < parents->len; i++) {
    const DetObject *parent = &g_array_index (parents, DetObject, i);
    gint64 area = (gint64) parent->box.width * parent->box.height;
    DetBox covered = parent->box;

    if (!det_box_clip (&covered, box))
      continue;

    gint64 cover = (gint64) covered.width * covered.height;
    if (cover > best_cover || (cover == best_cover && area < best_area)) {
      best_cover = cover;
      best_area = area;
      id = parent->id;
    }
  }
  return id;
}

/* Ids last for one frame, so repeated objects need this frame's parents. */
static void
relink_objects (GArray *objects, const GArray *parents)
{
  guint kept = 0;

  for (guint i = 0; i < objects->len; i++) {
    DetObject object = g_array_index (objects, DetObject, i);

    object.parent = find_parent_id (&object.box, parents);
    if (object.parent != DET_NONE)
      g_array_index (objects, DetObject, kept++) = object;
  }
  g_array_set_size (objects, kept);
}

static void
gst_detect_detector_finish (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectDetectorPrivate *priv = private_of (filter);
  const Request *request = &priv->requests[job->slot];
  const GstDetectSetup *setup = request->setup;
  GArray *objects = priv->objects;

  if (setup->within && !job->needs_frame)
    relink_objects (objects, request->parents);
  for (guint i = 0; i < objects->len; i++)
    g_array_index (objects, DetObject, i).label = setup->label;

  gst_detect_results_mark_searched (
      job->buffer, setup->label, request->scanned);
  gst_detect_results_add_objects (
      job->buffer, &job->info, (DetObject *) objects->data, objects->len);
  gst_detect_post_objects (GST_BASE_TRANSFORM (filter), setup->options.messages,
      job->buffer, objects, request->scanned);
}

static gboolean
gst_detect_detector_stop (GstBaseTransform *trans)
{
  GstDetectDetectorPrivate *priv = private_of (trans);
  gboolean stopped = GST_BASE_TRANSFORM_CLASS (parent_class)->stop (trans);

  g_mutex_lock (&priv->setup_lock);
  GST_OBJECT_LOCK (trans);
  replace_setup (&priv->latest, NULL);
  GST_OBJECT_UNLOCK (trans);
  g_mutex_unlock (&priv->setup_lock);

  replace_setup (&priv->current, NULL);
  for (guint i = 0; i < DET_MAX_IN_FLIGHT; i++)
    replace_setup (&priv->requests[i].setup, NULL);
  g_clear_pointer (&priv->model, det_model_unref);
  return stopped;
}

static gboolean
gst_detect_detector_start (GstBaseTransform *trans)
{
  g_autoptr (GError) error = NULL;

  if (!apply_options (GST_DETECT_DETECTOR (trans), TRUE, &error))
    gst_detect_post_error (GST_ELEMENT (trans), error);
  else if (GST_BASE_TRANSFORM_CLASS (parent_class)->start (trans))
    return TRUE;
  gst_detect_detector_stop (trans);
  return FALSE;
}

static void
gst_detect_detector_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstDetectDetectorPrivate *priv = private_of (object);

  GST_OBJECT_LOCK (object);
  gst_detect_options_set (&priv->options, id, value, pspec);
  priv->options_changed = TRUE;
  priv->model_set |= id == GST_DETECT_OPTION (model);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_detect_detector_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  gst_detect_options_get (&private_of (object)->options, id, value);
  GST_OBJECT_UNLOCK (object);
}

static gboolean
is_option (const GParamSpec *pspec)
{
  return g_type_is_a (pspec->owner_type, GST_TYPE_DETECT_DETECTOR);
}

void
gst_detect_detector_set_defaults (GstDetectDetector *self)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (self), &count);

  for (guint i = 0; i < count; i++) {
    if (is_option (pspecs[i]))
      g_object_set_property (G_OBJECT (self), pspecs[i]->name,
          g_param_spec_get_default_value (pspecs[i]));
  }
}

static gboolean
has_option (guint n_pspecs, GParamSpec **pspecs)
{
  for (guint i = 0; i < n_pspecs; i++) {
    if (is_option (pspecs[i]))
      return TRUE;
  }
  return FALSE;
}

/* Runs once for all the properties of a g_object_set(), so that they apply
 * together, and on the caller's thread, so that the video does not wait. */
static void
gst_detect_detector_dispatch_properties_changed (
    GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  g_autoptr (GError) error = NULL;

  if (has_option (n_pspecs, pspecs) &&
      !apply_options (GST_DETECT_DETECTOR (object), FALSE, &error)) {
    g_prefix_error (&error, "keeping the previous model and settings: ");
    gst_detect_post_warning (GST_ELEMENT (object), error);
  }
  G_OBJECT_CLASS (parent_class)
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

static void
gst_detect_detector_finalize (GObject *object)
{
  GstDetectDetectorPrivate *priv = private_of (object);

  gst_detect_options_clear (&priv->options);
  g_mutex_clear (&priv->setup_lock);
  det_results_free (priv->earlier);
  g_array_unref (priv->objects);
  for (guint i = 0; i < DET_MAX_IN_FLIGHT; i++)
    g_array_unref (priv->requests[i].parents);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
store_properties (GObjectClass *klass)
{
  klass->set_property = gst_detect_detector_set_property;
  klass->get_property = gst_detect_detector_get_property;
}

void
gst_detect_detector_class_set_kind (
    GstDetectDetectorClass *klass, DetModelKind kind)
{
  klass->kind = kind;
  store_properties (G_OBJECT_CLASS (klass));
}

static void
gst_detect_detector_class_init (GstDetectDetectorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstDetectFilterClass *filter_class = GST_DETECT_FILTER_CLASS (klass);

  store_properties (object_class);
  object_class->dispatch_properties_changed =
      gst_detect_detector_dispatch_properties_changed;
  object_class->finalize = gst_detect_detector_finalize;
  gst_detect_options_install_shared (object_class);

  transform_class->start = gst_detect_detector_start;
  transform_class->stop = gst_detect_detector_stop;
  transform_class->before_transform = gst_detect_detector_before_transform;

  filter_class->open = gst_detect_detector_open;
  filter_class->close = gst_detect_detector_close;
  filter_class->reset = gst_detect_detector_reset;
  filter_class->prepare = gst_detect_detector_prepare;
  filter_class->submit = gst_detect_detector_submit;
  filter_class->collect = gst_detect_detector_collect;
  filter_class->finish = gst_detect_detector_finish;
}

static void
gst_detect_detector_init (GstDetectDetector *self)
{
  GstDetectDetectorPrivate *priv = private_of (self);

  g_mutex_init (&priv->setup_lock);
  priv->earlier = det_results_new ();
  priv->objects = g_array_new (FALSE, FALSE, sizeof (DetObject));
  for (guint i = 0; i < DET_MAX_IN_FLIGHT; i++)
    priv->requests[i].parents = g_array_new (FALSE, FALSE, sizeof (DetObject));
}
