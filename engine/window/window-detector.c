#include "engine/detect/detector.h"

#include "engine/base/limits.h"
#include "engine/base/arrays.h"
#include "engine/window/gate.h"
#include "engine/base/box.h"
#include "engine/window/group.h"
#include "engine/window/hits.h"
#include "engine/detect/mask.h"
#include "engine/window/plan.h"
#include "engine/window/window-settings.h"

/* All that collecting a frame needs, whatever has been submitted since. */
typedef struct {
  DetFrame *frame;
  DetSize size;
  DetSettings settings;
  GArray *areas; /* DetBox: each region of the plan, in the frame */
  GArray *parents; /* gint: the id that each area came from, or DET_NONE */
  DetPlan plan;
  GArray *level_map; /* for the motion gate */
} Job;

struct DetDetector {
  DetDevice *device;
  DetModel *model;
  DetScanner *scanner;
  DetGate *gate;
  Job jobs[DET_MAX_IN_FLIGHT];
  guint n_jobs;
  gint in_flight; /* atomic */

  /* Of the thread that submits. */
  guint next_job;
  DetSettings settings;
  DetPlan plan; /* its serial is 0 while it is out of date */
  DetSize planned_size;
  GArray *planned_areas;
  guint64 last_serial;
  DetCover *cover;
  GArray *selected; /* DetPatch: what the mask or the gate leave of a plan */

  /* Of the thread that collects. */
  guint oldest_job;
  GArray *hits, *spare_hits, *groups;
  DetGrouper *grouper;
};

static void
assign_settings (DetSettings *settings, const DetSettings *from)
{
  DetMask *old_mask = settings->mask;

  *settings = *from;
  if (settings->mask)
    det_mask_ref (settings->mask);
  if (old_mask)
    det_mask_unref (old_mask);
}

DetDetector *
det_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error)
{
  if (max_in_flight < 1 || max_in_flight > DET_MAX_IN_FLIGHT) {
    g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
        "%u frames in flight are outside the limits of 1 to %d", max_in_flight,
        DET_MAX_IN_FLIGHT);
    return NULL;
  }

  DetScanner *scanner =
      device->ops->scanner_new (device, model, max_in_flight, error);
  if (!scanner)
    return NULL;

  DetDetector *self = g_new0 (DetDetector, 1);
  self->device = det_device_ref (device);
  self->model = det_model_ref (model);
  self->scanner = scanner;
  self->gate = det_gate_new (model);
  self->n_jobs = max_in_flight;
  for (Job *job = self->jobs; job < self->jobs + self->n_jobs; job++) {
    job->areas = g_array_new (FALSE, FALSE, sizeof (DetBox));
    job->parents = g_array_new (FALSE, FALSE, sizeof (gint));
    job->level_map = g_array_new (FALSE, FALSE, sizeof (gint));
    det_plan_init (&job->plan);
  }
  self->settings = det_settings_for_model (model);
  det_plan_init (&self->plan);
  self->planned_areas = g_array_new (FALSE, FALSE, sizeof (DetBox));
  self->cover = det_cover_new (model->window);
  self->selected = g_array_new (FALSE, FALSE, sizeof (DetPatch));
  self->hits = g_array_new (FALSE, FALSE, sizeof (DetHit));
  self->spare_hits = g_array_new (FALSE, FALSE, sizeof (DetHit));
  self->groups = g_array_new (FALSE, FALSE, sizeof (DetGroup));
  self->grouper = det_grouper_new (model->kind);
  return self;
}

void
det_detector_free (DetDetector *self)
{
  self->scanner->ops->free (self->scanner);
  for (Job *job = self->jobs; job < self->jobs + self->n_jobs; job++) {
    g_clear_pointer (&job->settings.mask, det_mask_unref);
    g_array_unref (job->areas);
    g_array_unref (job->parents);
    g_array_unref (job->level_map);
    det_plan_clear (&job->plan);
  }
  g_clear_pointer (&self->settings.mask, det_mask_unref);
  det_plan_clear (&self->plan);
  g_array_unref (self->planned_areas);
  det_cover_free (self->cover);
  g_array_unref (self->selected);
  det_gate_free (self->gate);
  g_array_unref (self->hits);
  g_array_unref (self->spare_hits);
  g_array_unref (self->groups);
  det_grouper_free (self->grouper);
  det_model_unref (self->model);
  det_device_unref (self->device);
  g_free (self);
}

gboolean
det_detector_configure (
    DetDetector *self, const DetSettings *settings, GError **error)
{
  if (det_settings_equal (settings, &self->settings))
    return TRUE;
  if (!det_settings_check (settings, self->model, error))
    return FALSE;

  assign_settings (&self->settings, settings);
  self->plan.serial = 0;
  det_gate_reset (self->gate);
  return TRUE;
}

void
det_detector_reset (DetDetector *self)
{
  det_gate_reset (self->gate);
}

void
det_detector_settle (DetDetector *self)
{
  if (self->scanner->ops->settle)
    self->scanner->ops->settle (self->scanner);
}

static void
add_area (Job *job, DetBox box, gint parent)
{
  if (det_box_clip (
          &box, &(DetBox){ 0, 0, job->size.width, job->size.height })) {
    g_array_append_val (job->areas, box);
    g_array_append_val (job->parents, parent);
  }
}

static void
choose_areas (Job *job, const GArray *parents)
{
  g_array_set_size (job->areas, 0);
  g_array_set_size (job->parents, 0);
  if (!parents)
    add_area (
        job, (DetBox){ 0, 0, job->size.width, job->size.height }, DET_NONE);
  for (guint i = 0; parents && i < parents->len; i++) {
    const DetObject *parent = &g_array_index (parents, DetObject, i);

    add_area (job, parent->box, parent->id);
  }
}

static gboolean
update_plan (DetDetector *self, const Job *job, GError **error)
{
  if (self->plan.serial != 0 &&
      det_size_equal (self->planned_size, job->size) &&
      det_array_equal (self->planned_areas, job->areas))
    return TRUE;

  self->plan.serial = 0;
  if (!det_plan_build (&self->plan, self->model, &self->settings, job->size,
          job->areas, error))
    return FALSE;
  if (self->settings.mask) {
    det_mask_select (&self->settings, &self->plan, self->model->window,
        job->size, self->cover, self->selected);
    det_array_assign (self->plan.patches, self->selected);
  }

  self->plan.serial = ++self->last_serial;
  self->planned_size = job->size;
  det_array_assign (self->planned_areas, job->areas);
  return TRUE;
}

static gboolean
apply_gate (DetDetector *self, Job *job, GError **error)
{
  if (!det_gate_select (self->gate, job->frame, &self->plan, self->selected,
          job->level_map, error))
    return FALSE;

  if (!det_array_equal (job->plan.patches, self->selected)) {
    det_array_assign (job->plan.patches, self->selected);
    job->plan.serial = ++self->last_serial;
  }
  return TRUE;
}

static gboolean
start_job (DetDetector *self, Job *job, GError **error)
{
  if (!update_plan (self, job, error))
    return FALSE;
  if (job->plan.serial != self->plan.serial)
    det_plan_copy (&job->plan, &self->plan);
  if (job->settings.motion_gate && !apply_gate (self, job, error))
    return FALSE;

  return job->plan.patches->len == 0 ||
      self->scanner->ops->submit (
          self->scanner, self->next_job, job->frame, &job->plan, error);
}

gboolean
det_detector_submit (
    DetDetector *self, DetFrame *frame, const GArray *parents, GError **error)
{
  Job *job = &self->jobs[self->next_job];

  g_return_val_if_fail (
      g_atomic_int_get (&self->in_flight) < (gint) self->n_jobs, FALSE);

  job->frame = frame;
  job->size = (DetSize){ frame->gray.width, frame->gray.height };
  assign_settings (&job->settings, &self->settings);
  choose_areas (job, parents);
  if (!start_job (self, job, error)) {
    det_gate_reset (self->gate);
    return FALSE;
  }

  self->next_job = (self->next_job + 1) % self->n_jobs;
  g_atomic_int_inc (&self->in_flight);
  return TRUE;
}

static gboolean
is_masked_out (const Job *job, const DetBox *box)
{
  return job->settings.mask &&
      !det_mask_contains (job->settings.mask,
          (DetPoint){ (box->x + box->width / 2.0) / job->size.width,
              (box->y + box->height / 2.0) / job->size.height });
}

/* Reports the groups of the region that @level belongs to. */
static void
add_objects (const DetDetector *self, const Job *job, const DetLevel *level,
    GArray *objects)
{
  const DetBox *area = &g_array_index (job->areas, DetBox, level->region);
  DetModelKind kind = self->model->kind;

  for (guint i = 0; i < self->groups->len; i++) {
    DetGroup group = g_array_index (self->groups, DetGroup, i);
    gdouble score =
        kind == DET_MODEL_HOG ? group.score : (gdouble) group.neighbors;

    group.box.x += level->source.x;
    group.box.y += level->source.y;
    DetObject object = {
      .parent = g_array_index (job->parents, gint, level->region),
      .box = det_plan_report_box (
          &job->plan, &job->settings, job->size, &group.box),
      .confidence = det_confidence (kind, score),
      .score = score,
      .neighbors = group.neighbors,
      .track = DET_NONE,
    };

    if (det_box_clip (&object.box, area) && !is_masked_out (job, &object.box))
      g_array_append_val (objects, object);
  }
}

static void
group_hits (DetDetector *self, const Job *job, GArray *objects)
{
  const DetLevel *levels = (const DetLevel *) job->plan.levels->data;
  const DetHit *hits = (const DetHit *) self->hits->data;
  guint end = 0;

  det_hits_sort (self->hits, self->spare_hits);
  while (end < self->hits->len) {
    const DetLevel *level = &levels[hits[end].level];
    guint first = end;

    while (end < self->hits->len &&
        levels[hits[end].level].region == level->region)
      end++;

    g_array_set_size (self->groups, end - first);
    for (guint i = first; i < end; i++)
      g_array_index (self->groups, DetGroup, i - first) = (DetGroup){
        det_hit_box (&hits[i], &levels[hits[i].level], self->model->kind),
        hits[i].score, 1
      };
    det_grouper_run (self->grouper, self->groups, job->settings.min_neighbors);
    add_objects (self, job, level, objects);
  }
}

static guint
count_reused_levels (const Job *job)
{
  guint count = 0;

  for (guint i = 0; i < job->plan.levels->len; i++) {
    const DetPlane *plane = det_plan_find_level (
        &job->plan, &g_array_index (job->plan.levels, DetLevel, i), job->frame);

    count += plane && plane != &job->frame->gray;
  }
  return count;
}

gboolean
det_detector_collect (
    DetDetector *self, GArray *objects, DetScanReport *report, GError **error)
{
  const Job *job = &self->jobs[self->oldest_job];

  g_return_val_if_fail (g_atomic_int_get (&self->in_flight) > 0, FALSE);

  g_array_set_size (objects, 0);
  g_array_set_size (self->hits, 0);
  /* Even with nothing to scan, the picture may still be on its way up. */
  gboolean ok = job->plan.patches->len > 0
      ? self->scanner->ops->collect (
            self->scanner, self->oldest_job, self->hits, error)
      : job->frame->ops->wait (job->frame, error);

  if (job->settings.motion_gate)
    det_gate_merge (self->gate, job->plan.patches, job->level_map, self->hits);
  if (ok)
    group_hits (self, job, objects);
  else
    det_gate_reset (self->gate);
  if (report)
    *report = (DetScanReport){ det_plan_count_windows (&job->plan),
      self->hits->len, count_reused_levels (job) };

  self->oldest_job = (self->oldest_job + 1) % self->n_jobs;
  g_atomic_int_add (&self->in_flight, -1);
  return ok;
}
