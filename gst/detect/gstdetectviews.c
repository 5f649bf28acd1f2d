#include "gst/detect/gstdetectviews.h"

#include "engine/detect/turned-objects.h"

void
gst_detect_views_init (GstDetectViews *self)
{
  self->upright_parents = g_array_new (FALSE, FALSE, sizeof (DetObject));
  self->other_objects = g_array_new (FALSE, FALSE, sizeof (DetObject));
}

void
gst_detect_views_clear (GstDetectViews *self)
{
  g_array_unref (self->upright_parents);
  g_array_unref (self->other_objects);
}

static guint
count_views (const GstDetectJob *job)
{
  return job->other_frame ? 2 : 1;
}

static DetOrientation
turn_of (const GstDetectJob *job, guint view)
{
  return view ? job->stance.other : job->stance.likely;
}

static DetSize
stored_size (const GstDetectJob *job)
{
  return (DetSize){ job->info.width, job->info.height };
}

/* After a change of model, the frames in flight keep the old detector. */
static gboolean
renew_search (DetDetector **detector, DetSearch **search,
    const GstDetectJob *job, DetModel *model, GError **error)
{
  if (*detector && !det_model_equal ((*detector)->model, model))
    g_clear_pointer (detector, det_detector_unref);
  if (*search && (*search)->detector != *detector)
    g_clear_pointer (search, det_search_free);

  if (!*detector)
    *detector = det_detector_new (job->device, model, job->depth, error);
  if (*detector && !*search)
    *search = det_search_new (*detector, error);
  return *search != NULL;
}

static const GArray *
turn_parents (GstDetectViews *self, const GArray *parents, DetOrientation turn,
    DetSize stored)
{
  if (!parents || turn == DET_UPRIGHT)
    return parents;
  g_array_append_vals (
      g_array_set_size (self->upright_parents, 0), parents->data, parents->len);
  det_objects_to_upright (self->upright_parents, turn, stored);
  return self->upright_parents;
}

gboolean
gst_detect_views_submit (GstDetectViews *self, GstDetectSearches *searches,
    const GstDetectJob *job, const GstDetectSetup *setup, const GArray *parents,
    GError **error)
{
  for (guint i = 0; i < count_views (job); i++) {
    DetOrientation turn = turn_of (job, i);

    if (!renew_search (&self->detectors[i], &searches->of_view[i], job,
            setup->model, error))
      return FALSE;
    if (self->turns[i] != turn)
      det_detector_reset (self->detectors[i]);
    self->turns[i] = turn;
    if (!det_search_submit (searches->of_view[i],
            gst_detect_setup_get_settings (setup, turn),
            i ? job->other_frame : job->frame,
            turn_parents (self, parents, turn, stored_size (job)), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_detect_views_collect (GstDetectViews *self, GstDetectSearches *searches,
    GstDetectJob *job, GArray *objects, GError **error)
{
  g_array_set_size (self->other_objects, 0);
  job->reused_levels = job->windows = 0;
  for (guint i = 0; i < count_views (job); i++) {
    GArray *found = i ? self->other_objects : objects;
    DetSearchReport report;

    if (!det_search_collect (searches->of_view[i], found, &report, error))
      return FALSE;
    det_objects_to_stored (found, turn_of (job, i), stored_size (job));
    job->reused_levels += report.reused_levels;
    job->windows += report.windows;
  }
  det_objects_merge (objects, self->other_objects);
  return TRUE;
}

void
gst_detect_views_close (GstDetectViews *self, GstDetectSearches *searches)
{
  for (guint i = 0; i < GST_DETECT_MAX_VIEWS; i++) {
    g_clear_pointer (&searches->of_view[i], det_search_free);
    g_clear_pointer (&self->detectors[i], det_detector_unref);
  }
}

void
gst_detect_views_reset (GstDetectViews *self)
{
  for (guint i = 0; i < GST_DETECT_MAX_VIEWS; i++)
    if (self->detectors[i])
      det_detector_reset (self->detectors[i]);
}
