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

/* For video that tells neither its times nor its frame rate. */
#define FALLBACK_FRAME_SECONDS (1.0 / 30)

enum {
  PROP_THRESHOLD = 1,
  PROP_OCTAVES,
  PROP_MAX_POINTS,
  PROP_TAMPER,
  PROP_TAMPER_SECONDS,
  PROP_TAMPER_LOSS,
};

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

  HessianSettings settings; /* under the object lock */
  HessianSettings in_flight[DET_MAX_IN_FLIGHT];
  DetKeypointFinder *finder;

  /* Of the thread that collects. */
  GArray *keypoints;
  DetThumbnail thumbnail;
  DetTamper *tamper;
  guint view;
  GstClockTime last_pts;
};

G_DEFINE_TYPE (GstDetectHessian, gst_detect_hessian, GST_TYPE_DETECT_FILTER)
GST_ELEMENT_REGISTER_DECLARE (cudahessian);
GST_ELEMENT_REGISTER_DEFINE (
    cudahessian, "cudahessian", GST_RANK_NONE, GST_TYPE_DETECT_HESSIAN);

static gboolean
gst_detect_hessian_open (
    GstDetectFilter *filter, DetDevice *device, guint slots, GError **error)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (filter);

  self->finder = det_keypoint_finder_new (device, slots, error);
  return self->finder != NULL;
}

static void
gst_detect_hessian_close (GstDetectFilter *filter)
{
  g_clear_pointer (
      &GST_DETECT_HESSIAN (filter)->finder, det_keypoint_finder_free);
}

/* The view is kept: a camera may well be turned while it is cut off. */
static void
gst_detect_hessian_reset (GstDetectFilter *filter)
{
  GST_DETECT_HESSIAN (filter)->last_pts = GST_CLOCK_TIME_NONE;
}

static void
gst_detect_hessian_prepare (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (filter);

  GST_OBJECT_LOCK (self);
  self->in_flight[job->slot] = self->settings;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_detect_hessian_submit (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (filter);
  const HessianSettings *settings = &self->in_flight[job->slot];
  DetKeypointSettings search = settings->watch
      ? det_tamper_widen (&settings->keypoints)
      : settings->keypoints;

  return det_keypoint_finder_submit (
      self->finder, job->slot, job->frame, &search, error);
}

static gboolean
gst_detect_hessian_collect (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectHessian *self = GST_DETECT_HESSIAN (filter);

  return det_keypoint_finder_collect (
             self->finder, job->slot, self->keypoints, error) &&
      (!self->in_flight[job->slot].watch ||
          det_thumbnail_take (&self->thumbnail, job->frame, error));
}

static gdouble
seconds_since_last_frame (GstDetectHessian *self, const GstDetectJob *job)
{
  GstClockTime pts = GST_BUFFER_PTS (job->buffer), last = self->last_pts;

  self->last_pts = pts;
  if (GST_CLOCK_TIME_IS_VALID (pts) && GST_CLOCK_TIME_IS_VALID (last) &&
      pts > last)
    return (gdouble) (pts - last) / GST_SECOND;
  return job->info.fps_n > 0 ? (gdouble) job->info.fps_d / job->info.fps_n
                             : FALLBACK_FRAME_SECONDS;
}

/* Returns TRUE if it filled in @event. */
static gboolean
watch_view (GstDetectHessian *self, GstDetectJob *job,
    const HessianSettings *settings, DetEvent *event)
{
  if (settings->view != self->view)
    det_tamper_relearn (self->tamper);
  self->view = settings->view;

  gboolean was_blind = det_tamper_is_blind (self->tamper);
  gboolean has_event =
      det_tamper_update (self->tamper, self->keypoints, &self->thumbnail,
          seconds_since_last_frame (self, job), &settings->tamper, event);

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
  const HessianSettings *settings = &self->in_flight[job->slot];
  DetEvent event;

  if (settings->watch ? watch_view (self, job, settings, &event)
                      : det_tamper_stand_down (self->tamper, &event))
    gst_detect_results_add_events (GST_ELEMENT (self), job->buffer, &event, 1);
  det_keypoints_narrow (self->keypoints, &settings->keypoints);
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
gst_detect_hessian_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  HessianSettings *settings = &GST_DETECT_HESSIAN (object)->settings;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_THRESHOLD:
      settings->keypoints.threshold = g_value_get_double (value);
      break;
    case PROP_OCTAVES:
      settings->keypoints.octaves = g_value_get_uint (value);
      break;
    case PROP_MAX_POINTS:
      settings->keypoints.max_points = g_value_get_uint (value);
      break;
    case PROP_TAMPER:
      settings->watch = g_value_get_boolean (value);
      break;
    case PROP_TAMPER_SECONDS:
      settings->tamper.seconds = g_value_get_double (value);
      break;
    case PROP_TAMPER_LOSS:
      settings->tamper.loss = g_value_get_double (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_detect_hessian_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const HessianSettings *settings = &GST_DETECT_HESSIAN (object)->settings;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_THRESHOLD:
      g_value_set_double (value, settings->keypoints.threshold);
      break;
    case PROP_OCTAVES:
      g_value_set_uint (value, settings->keypoints.octaves);
      break;
    case PROP_MAX_POINTS:
      g_value_set_uint (value, settings->keypoints.max_points);
      break;
    case PROP_TAMPER:
      g_value_set_boolean (value, settings->watch);
      break;
    case PROP_TAMPER_SECONDS:
      g_value_set_double (value, settings->tamper.seconds);
      break;
    case PROP_TAMPER_LOSS:
      g_value_set_double (value, settings->tamper.loss);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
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
install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_THRESHOLD,
      g_param_spec_double ("threshold", "Threshold",
          "The least response of a keypoint, which goes with the square of its "
          "contrast. Lower it to get fainter points",
          0, 1e5, DEFAULT_THRESHOLD, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_OCTAVES,
      g_param_spec_uint ("octaves", "Octaves",
          "Each further octave finds blobs twice as large", 1,
          DET_HESSIAN_MAX_OCTAVES, DEFAULT_OCTAVES, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_MAX_POINTS,
      g_param_spec_uint ("max-points", "Maximum points",
          "Only this many of a frame's keypoints are kept, the strongest first",
          1, DET_MAX_KEYPOINTS, DEFAULT_MAX_POINTS, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_TAMPER,
      g_param_spec_boolean ("tamper", "Watch for tampering",
          "Learn the view of a fixed camera, and raise a tamper event when it "
          "is moved, covered or defocused, and when it is restored",
          FALSE, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_TAMPER_SECONDS,
      g_param_spec_double ("tamper-seconds", "Tamper seconds",
          "For how long the view must be lost, or back, before an event. Raise "
          "it if things pass close to the lens",
          0, 86400, DET_TAMPER_DEFAULT_SECONDS, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_TAMPER_LOSS,
      g_param_spec_double ("tamper-loss", "Tamper loss",
          "The part of the view that must have lost its keypoints for an alarm",
          0.2, 0.95, DET_TAMPER_DEFAULT_LOSS, GST_DETECT_PARAM_PLAYING));
}

static void
gst_detect_hessian_class_init (GstDetectHessianClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstDetectFilterClass *filter_class = GST_DETECT_FILTER_CLASS (klass);

  object_class->set_property = gst_detect_hessian_set_property;
  object_class->get_property = gst_detect_hessian_get_property;
  object_class->finalize = gst_detect_hessian_finalize;
  install_properties (object_class);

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

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Keypoint and tamper detector", "Filter/Analyzer/Video",
      "Finds fast-Hessian keypoints, and tells when the camera is moved, "
      "covered or defocused",
      GST_DETECT_AUTHOR);

  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_detect_hessian_start;
  filter_class->open = gst_detect_hessian_open;
  filter_class->close = gst_detect_hessian_close;
  filter_class->reset = gst_detect_hessian_reset;
  filter_class->prepare = gst_detect_hessian_prepare;
  filter_class->submit = gst_detect_hessian_submit;
  filter_class->collect = gst_detect_hessian_collect;
  filter_class->finish = gst_detect_hessian_finish;
}

static void
gst_detect_hessian_init (GstDetectHessian *self)
{
  self->settings = (HessianSettings){
    .keypoints = { DEFAULT_THRESHOLD, DEFAULT_OCTAVES, DEFAULT_MAX_POINTS },
    .tamper = { DET_TAMPER_DEFAULT_SECONDS, DET_TAMPER_DEFAULT_LOSS },
  };
  self->keypoints = g_array_new (FALSE, FALSE, sizeof (DetKeypoint));
  self->tamper = det_tamper_new ();
}
