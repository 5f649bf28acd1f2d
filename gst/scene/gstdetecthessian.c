/**
 * SECTION:element-cudahessian
 *
 * Finds fast-Hessian keypoints. With `tamper=true` it learns those that stay
 * put, and raises a `tamper` event when the camera is moved, covered or
 * defocused, and another when the view is back.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin !
 *     cudahessian tamper=true ! overlay ! videoconvert ! autovideosink
 * ]|
 */

#include "engine/keypoints/tamper.h"
#include "gst/base/gstdetectfilter.h"
#include "gst/results/gstdetectresults.h"

#define DEFAULT_THRESHOLD 26
#define DEFAULT_OCTAVES 4
#define DEFAULT_MAX_POINTS 1000

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectHessian, name)

typedef struct {
  DetKeypointSettings keypoints;
  gboolean watch;
  DetTamperSettings tamper;
  guint view; /* counts the relearn signals */
} HessianSettings;

#define GST_TYPE_DETECT_HESSIAN (gst_detect_hessian_get_type ())
G_DECLARE_FINAL_TYPE (
    GstDetectHessian, gst_detect_hessian, GST, DETECT_HESSIAN, GstDetectFilter)

struct _GstDetectHessian {
  GstDetectFilter parent;

  /* Under the object lock. */
  HessianSettings settings; /* but for the threshold, a float there */
  gdouble threshold;

  /* Of the thread that collects. */
  GArray *keypoints;
  DetThumbnail thumbnail;
  DetTamper *tamper;
  guint view;
};

typedef struct {
  GstDetectJob parent;
  HessianSettings settings;
  DetKeypointFinder *finder;
} HessianJob;

G_DEFINE_TYPE (GstDetectHessian, gst_detect_hessian, GST_TYPE_DETECT_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudahessian, "cudahessian", GST_RANK_NONE, GST_TYPE_DETECT_HESSIAN);

static void
gst_detect_hessian_prepare (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (filter);
  HessianSettings *settings = &((HessianJob *) job)->settings;

  GST_OBJECT_LOCK (self);
  *settings = self->settings;
  settings->keypoints.threshold = self->threshold;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_detect_hessian_submit (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  HessianJob *own = (HessianJob *) job;
  DetKeypointSettings search = own->settings.watch
      ? det_tamper_widen (&own->settings.keypoints)
      : own->settings.keypoints;

  if (!own->finder)
    own->finder = det_keypoint_finder_new (job->device, error);
  return own->finder &&
      det_keypoint_finder_submit (own->finder, job->frame, &search, error);
}

static gboolean
gst_detect_hessian_collect (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (filter);
  HessianJob *own = (HessianJob *) job;

  return det_keypoint_finder_collect (own->finder, self->keypoints, error) &&
      (!own->settings.watch ||
          det_thumbnail_take (&self->thumbnail, job->frame, error));
}

static void
gst_detect_hessian_close (GstDetectFilter *filter, GstDetectJob *job)
{
  g_clear_pointer (&((HessianJob *) job)->finder, det_keypoint_finder_free);
}

/* Returns TRUE if it filled in @event. The view outlasts seeks and new streams,
 * since a camera may well be turned while it is cut off. */
static gboolean
watch_view (GstDetectHessian *self, GstDetectJob *job,
    const HessianSettings *settings, DetEvent *event)
{
  if (settings->view != self->view)
    det_tamper_relearn (self->tamper);
  self->view = settings->view;

  gboolean was_blind = det_tamper_is_blind (self->tamper);
  gboolean has_event = det_tamper_update (self->tamper, self->keypoints,
      &self->thumbnail, job->tick.seconds, &settings->tamper, event);

  if (!was_blind && det_tamper_is_blind (self->tamper))
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("Tampering would go unnoticed: the %dx%d view has too little steady "
         "detail to learn.",
            job->info.width, job->info.height),
        (NULL));
  return has_event;
}

static void
gst_detect_hessian_finish (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (filter);
  const HessianSettings *settings = &((HessianJob *) job)->settings;
  DetEvent event;

  if (settings->watch ? watch_view (self, job, settings, &event)
                      : det_tamper_stand_down (self->tamper, &event))
    gst_detect_results_add_events (GST_ELEMENT (self), job->buffer, &event, 1);
  det_keypoints_narrow (self->keypoints, &settings->keypoints);
  job->n_results = self->keypoints->len;
  gst_detect_results_set_keypoints (job->buffer, &job->info,
      (DetKeypoint *) self->keypoints->data, self->keypoints->len);
}

static gboolean
gst_detect_hessian_start (GstBaseTransform *trans)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (trans);

  det_tamper_free (self->tamper);
  self->tamper = det_tamper_new ();
  return GST_BASE_TRANSFORM_CLASS (gst_detect_hessian_parent_class)
      ->start (trans);
}

static void
gst_detect_hessian_relearn (GstDetectHessian *self)
{
  GST_OBJECT_LOCK (self);
  self->settings.view++;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_detect_hessian_finalize (GObject *object)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (object);

  g_array_unref (self->keypoints);
  det_tamper_free (self->tamper);
  G_OBJECT_CLASS (gst_detect_hessian_parent_class)->finalize (object);
}

static void
gst_detect_hessian_class_init (GstDetectHessianClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstDetectFilterClass *filter_class = GST_DETECT_FILTER_CLASS (klass);

  object_class->finalize = gst_detect_hessian_finalize;
  GST_DETECT_PROPERTY (double, threshold, "threshold", "Threshold",
      "The least response of a keypoint, which goes with the square of its "
      "contrast. Lower it to get fainter points",
      0, 1e5, DEFAULT_THRESHOLD);
  GST_DETECT_PROPERTY (uint, settings.keypoints.octaves, "octaves", "Octaves",
      "Each further octave finds blobs twice as large", 1,
      DET_HESSIAN_MAX_OCTAVES, DEFAULT_OCTAVES);
  GST_DETECT_PROPERTY (uint, settings.keypoints.max_points, "max-points",
      "Maximum points",
      "Only this many of a frame's keypoints are kept, the strongest first", 1,
      DET_MAX_KEYPOINTS, DEFAULT_MAX_POINTS);
  GST_DETECT_PROPERTY (boolean, settings.watch, "tamper", "Watch for tampering",
      "Learn the view of a fixed camera, and raise a tamper event when it "
      "is moved, covered or defocused, and when it is restored",
      FALSE);
  GST_DETECT_PROPERTY (double, settings.tamper.seconds, "tamper-seconds",
      "Tamper seconds",
      "For how long the view must be lost, or back, before an event. Raise "
      "it if things pass close to the lens",
      0, 86400, DET_TAMPER_DEFAULT_SECONDS);
  GST_DETECT_PROPERTY (double, settings.tamper.loss, "tamper-loss",
      "Tamper loss",
      "The part of the view that must have lost its keypoints for an alarm",
      0.2, 0.95, DET_TAMPER_DEFAULT_LOSS);

  /**
   * GstDetectHessian::relearn:
   *
   * Accepts what the camera sees now as its right view. A standing alarm ends
   * once that has been learnt.
   */
  g_signal_new_class_handler ("relearn", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_detect_hessian_relearn), NULL, NULL, NULL, G_TYPE_NONE,
      0);

  gst_detect_describe_element (klass, "cudahessian",
      "Keypoint and tamper detector", "Filter/Analyzer/Video",
      "Finds fast-Hessian keypoints, and tells when the camera is moved, "
      "covered or defocused");

  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_detect_hessian_start;
  filter_class->job_ops = (GstDetectJobOps){
    .job_size = sizeof (HessianJob),
    .prepare = gst_detect_hessian_prepare,
    .submit = gst_detect_hessian_submit,
    .collect = gst_detect_hessian_collect,
    .finish = gst_detect_hessian_finish,
    .close = gst_detect_hessian_close,
  };
}

static void
gst_detect_hessian_init (GstDetectHessian *self)
{
  self->keypoints = g_array_new (FALSE, FALSE, sizeof (DetKeypoint));
  self->tamper = det_tamper_new ();
  gst_detect_init_properties (self);
}
