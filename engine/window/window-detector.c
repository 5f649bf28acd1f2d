/* Plans which windows to scan, has a back end scan them, and groups the hits
 * into objects. */

#include "engine/window/window-detector.h"

#include "engine/base/arrays.h"
#include "engine/base/box.h"
#include "engine/base/log.h"
#include "engine/window/area-groups.h"
#include "engine/window/footing.h"
#include "engine/window/gate.h"
#include "engine/window/masking.h"
#include "engine/window/plan.h"
#include "engine/window/surveyor.h"

typedef struct {
  DetDetector parent;
  const DetWindowModel *model;
  DetScanner *scanner;
  DetGate *gate;
  DetSurveyor *surveyor;

  /* Of the thread that submits. */
  DetPlan plan; /* its serial is 0 while it is out of date */
  DetWindowSettings planned_settings;
  DetSize planned_size;
  GArray *planned_areas;
  guint64 last_serial;
  DetCover *cover;
  GArray *selected; /* DetPatch: what the mask leaves of a plan */
  DetPlan narrow_plan; /* what a perspective leaves of it; likewise */
  DetPerspective planned_perspective;

  /* Of the thread that collects. */
  GArray *hits;
  DetAreaGrouper *grouper;
} WindowDetector;

typedef struct {
  DetSearch parent;
  DetPlan plan;
  DetGateVisit visit;
  DetSurvey survey;
  gboolean ruled_out;
  DetScan *scan;
  gboolean in_flight;
} WindowSearch;

static const DetWindowSettings *
settings_of (const WindowSearch *search)
{
  return (const DetWindowSettings *) search->parent.settings;
}

static gboolean
follow_settings (
    WindowDetector *self, const DetWindowSettings *settings, GError **error)
{
  const DetModel *model = self->parent.model;
  DetSettings *planned = &self->planned_settings.parent;

  if (det_window_settings_equal (settings, &self->planned_settings))
    return TRUE;
  if (!model->kind->check_settings (model, &settings->parent, error))
    return FALSE;

  /* Masks are compared by address, which a reference keeps from being reused.
   */
  g_clear_pointer (&planned->mask, det_mask_unref);
  self->planned_settings = *settings;
  if (planned->mask)
    det_mask_ref (planned->mask);
  self->plan.serial = 0;
  det_gate_reset (self->gate);
  det_surveyor_restart (self->surveyor);
  return TRUE;
}

static gboolean
update_plan (WindowDetector *self, const DetSearch *search, GError **error)
{
  const DetWindowSettings *settings = &self->planned_settings;

  if (self->plan.serial != 0 &&
      det_size_equal (self->planned_size, search->size) &&
      det_array_equal (self->planned_areas, search->areas))
    return TRUE;

  self->plan.serial = self->narrow_plan.serial = 0;
  if (!det_plan_build (&self->plan, self->model, settings, search->size,
          search->areas, error))
    return FALSE;
  if (settings->parent.mask) {
    det_mask_select (settings, &self->plan, self->model->window, search->size,
        self->cover, self->selected);
    det_array_assign (self->plan.patches, self->selected);
  }
  self->plan.serial = ++self->last_serial;
  self->planned_size = search->size;
  det_array_assign (self->planned_areas, search->areas);

  DET_DEBUG (DET_LOG_ENGINE,
      "plan for %u areas of a %dx%d frame, scanned as %dx%d: %u levels, %u "
      "patches, %" G_GUINT64_FORMAT " windows of %dx%d",
      search->areas->len, search->size.width, search->size.height,
      self->plan.base.width, self->plan.base.height, self->plan.levels->len,
      self->plan.patches->len, det_plan_count_windows (&self->plan),
      self->model->window.width, self->model->window.height);
  return TRUE;
}

static DetFooting
footing_of (const WindowDetector *self, const WindowSearch *search)
{
  return (DetFooting){ &search->survey.perspective, self->model,
    settings_of (search) };
}

static DetSurvey
begin_survey (WindowDetector *self, const DetWindowSettings *settings)
{
  gboolean is_given = settings->perspective_mode == DET_PERSPECTIVE_GIVEN;

  if (settings->perspective_mode == DET_PERSPECTIVE_AUTO)
    return det_surveyor_begin (self->surveyor);
  return (DetSurvey){ .narrow = is_given,
    .trusted = is_given,
    .perspective = settings->perspective };
}

static const DetPlan *
narrow_plan (WindowDetector *self, const WindowSearch *search)
{
  DetFooting footing = footing_of (self, search);

  if (self->narrow_plan.serial != 0 &&
      det_perspective_equal (&self->planned_perspective, footing.perspective))
    return &self->narrow_plan;

  det_plan_copy (&self->narrow_plan, &self->plan);
  det_footing_trim (&footing, &self->plan, self->narrow_plan.patches);
  self->narrow_plan.serial = ++self->last_serial;
  self->planned_perspective = *footing.perspective;
  return &self->narrow_plan;
}

static gboolean
start_scan (WindowDetector *self, WindowSearch *search, GError **error)
{
  if (!follow_settings (self, settings_of (search), error) ||
      !update_plan (self, &search->parent, error))
    return FALSE;

  search->survey = begin_survey (self, settings_of (search));

  const DetPlan *plan =
      search->survey.narrow ? narrow_plan (self, search) : &self->plan;

  search->ruled_out = plan->patches->len == 0 && self->plan.patches->len > 0;
  if (search->plan.serial != plan->serial)
    det_plan_copy (&search->plan, plan);

  DetFrame *frame = search->parent.frame;

  *search->scan = (DetScan){ frame, &search->plan, NULL };
  if (plan->patches->len == 0) {
    det_gate_reset (self->gate);
    return TRUE;
  }
  if (search->parent.settings->motion_gate) {
    if (!det_gate_enter (self->gate, &search->visit, frame, plan, error))
      return FALSE;
    search->scan->look = search->visit.look;
  }
  return self->scanner->ops->submit (self->scanner, search->scan, error);
}

static gboolean
submit (DetSearch *search, GError **error)
{
  WindowDetector *self = (WindowDetector *) search->detector;
  WindowSearch *own = (WindowSearch *) search;

  own->in_flight = start_scan (self, own, error);
  if (!own->in_flight)
    det_gate_reset (self->gate);
  return own->in_flight;
}

static void
group_hits (WindowDetector *self, const WindowSearch *search, GArray *objects)
{
  const DetWindowSettings *settings = settings_of (search);
  const GArray *groups = det_area_grouper_run (
      self->grouper, &search->plan, settings->min_neighbors, self->hits);
  GQuark label = g_quark_from_string (self->parent.model->labels[0]);

  for (guint i = 0; i < groups->len; i++) {
    const DetAreaGroup *found = &g_array_index (groups, DetAreaGroup, i);
    DetObject object = {
      .parent = g_array_index (search->parent.parents, gint, found->area),
      .label = label,
      .box = det_plan_report_box (
          &search->plan, settings, search->parent.size, &found->group.box),
      .score = found->group.score,
      .neighbors = found->group.neighbors,
      .track = DET_NONE,
    };

    det_window_model_rate (self->model, &object);
    if (det_box_clip (&object.box,
            &g_array_index (search->parent.areas, DetBox, found->area)))
      g_array_append_val (objects, object);
  }
}

/* A scan that checks a perspective reports the same as the others, unless it
 * finds fault with it. */
static gboolean
find_objects (
    WindowDetector *self, WindowSearch *search, GArray *objects, GError **error)
{
  DetFooting footing = footing_of (self, search);

  if (search->survey.narrow)
    det_footing_filter (&footing, &search->plan, self->hits);
  group_hits (self, search, objects);
  if (settings_of (search)->perspective_mode != DET_PERSPECTIVE_AUTO)
    return TRUE;
  if (!det_surveyor_finish (
          self->surveyor, &search->survey, &search->parent, objects, error))
    return FALSE;
  if (!search->survey.narrow && search->survey.trusted) {
    det_footing_filter (&footing, &search->plan, self->hits);
    group_hits (self, search, g_array_set_size (objects, 0));
  }
  return TRUE;
}

static guint
count_reused_levels (const DetPlan *plan, const DetFrame *frame)
{
  guint count = 0;

  for (guint i = 0; i < plan->levels->len; i++) {
    const DetPlane *plane = det_plan_find_level (
        plan, &g_array_index (plan->levels, DetLevel, i), frame);

    count += plane && plane != &frame->gray;
  }
  return count;
}

static gboolean
collect (
    DetSearch *search, GArray *objects, DetSearchReport *report, GError **error)
{
  WindowDetector *self = (WindowDetector *) search->detector;
  WindowSearch *own = (WindowSearch *) search;

  own->in_flight = FALSE;
  g_array_set_size (self->hits, 0);

  /* Even with nothing to scan, the picture may still be on its way up. */
  gboolean ok = own->plan.patches->len > 0
      ? self->scanner->ops->collect (
            self->scanner, own->scan, self->hits, error)
      : search->frame->ops->wait (search->frame, error);

  const DetLook *look = own->scan->look;

  ok = ok &&
      (!look ||
          det_gate_leave (
              self->gate, &own->visit, &own->plan, self->hits, error)) &&
      find_objects (self, own, objects, error);
  if (!ok)
    det_gate_forget (self->gate);

  *report = (DetSearchReport){ look ? look->n_due
                                    : det_plan_count_windows (&own->plan),
    self->hits->len, count_reused_levels (&own->plan, search->frame) };
  return ok;
}

const DetPerspective *
det_window_search_get_learnt (const DetSearch *search)
{
  const DetSurvey *survey = &((const WindowSearch *) search)->survey;

  return survey->known ? &survey->perspective : NULL;
}

gboolean
det_window_search_is_ruled_out (const DetSearch *search)
{
  const WindowSearch *own = (const WindowSearch *) search;

  return own->ruled_out && !own->survey.known &&
      g_array_index (search->parents, gint, 0) == DET_NONE;
}

static DetSearch *
search_new (DetDetector *detector, GError **error)
{
  DetScanner *scanner = ((WindowDetector *) detector)->scanner;
  DetScan *scan = scanner->ops->scan_new (scanner, error);

  if (!scan)
    return NULL;

  WindowSearch *search = g_new0 (WindowSearch, 1);
  det_plan_init (&search->plan);
  search->scan = scan;
  return &search->parent;
}

static void
search_free (DetSearch *search)
{
  WindowDetector *self = (WindowDetector *) search->detector;
  WindowSearch *own = (WindowSearch *) search;

  /* The gate counts on hits that will never come. */
  if (own->in_flight)
    det_gate_forget (self->gate);
  self->scanner->ops->scan_free (self->scanner, own->scan);
  det_gate_clear_visit (self->gate, &own->visit);
  det_plan_clear (&own->plan);
  g_free (own);
}

static void
reset (DetDetector *detector)
{
  det_gate_reset (((WindowDetector *) detector)->gate);
}

static void
settle (DetDetector *detector)
{
  DetScanner *scanner = ((WindowDetector *) detector)->scanner;

  if (scanner->ops->settle)
    scanner->ops->settle (scanner);
}

static void
clear (DetDetector *detector)
{
  WindowDetector *self = (WindowDetector *) detector;

  self->scanner->ops->free (self->scanner);
  det_gate_free (self->gate);
  det_surveyor_free (self->surveyor);
  det_plan_clear (&self->plan);
  det_plan_clear (&self->narrow_plan);
  g_clear_pointer (&self->planned_settings.parent.mask, det_mask_unref);
  g_array_unref (self->planned_areas);
  det_cover_free (self->cover);
  g_array_unref (self->selected);
  g_array_unref (self->hits);
  det_area_grouper_free (self->grouper);
}

DetDetector *
det_window_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error)
{
  static const DetDetectorOps ops = { search_new, submit, collect, search_free,
    reset, settle, clear };
  const DetWindowKind *kind = det_window_kind_of (DET_WINDOW_MODEL (model));
  DetScanner *scanner =
      kind->scanner_new (device, DET_WINDOW_MODEL (model), error);

  if (!scanner)
    return NULL;

  WindowDetector *self = det_detector_alloc (sizeof *self, &ops, device, model);
  self->model = DET_WINDOW_MODEL (model);
  self->scanner = scanner;
  self->gate = det_gate_new (device, self->model);
  self->surveyor = det_surveyor_new (max_in_flight);

  det_plan_init (&self->plan);
  det_plan_init (&self->narrow_plan);
  self->planned_settings = det_window_settings_for_model (self->model);
  self->planned_areas = g_array_new (FALSE, FALSE, sizeof (DetBox));
  self->cover = det_cover_new (self->model->window, det_patch_pixels);
  self->selected = g_array_new (FALSE, FALSE, sizeof (DetPatch));

  self->hits = g_array_new (FALSE, FALSE, sizeof (DetHit));
  self->grouper = det_area_grouper_new (kind->precision);
  return &self->parent;
}
