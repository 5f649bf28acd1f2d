#include "engine/window/plan.h"

#include "engine/base/limits.h"
#include "engine/base/arrays.h"
#include "engine/base/box.h"

void
det_plan_init (DetPlan *plan)
{
  *plan = (DetPlan){
    .levels = g_array_new (FALSE, FALSE, sizeof (DetLevel)),
    .patches = g_array_new (FALSE, FALSE, sizeof (DetPatch)),
  };
}

void
det_plan_clear (DetPlan *plan)
{
  g_clear_pointer (&plan->levels, g_array_unref);
  g_clear_pointer (&plan->patches, g_array_unref);
}

void
det_plan_copy (DetPlan *plan, const DetPlan *from)
{
  det_array_assign (plan->levels, from->levels);
  det_array_assign (plan->patches, from->patches);
  plan->base = from->base;
  plan->hit_threshold = from->hit_threshold;
  plan->serial = from->serial;
}

guint64
det_plan_count_windows (const DetPlan *plan)
{
  guint64 windows = 0;

  for (guint i = 0; i < plan->patches->len; i++) {
    const DetPatch *patch = &g_array_index (plan->patches, DetPatch, i);

    windows += (guint64) patch->columns * patch->rows;
  }
  return windows;
}

static gboolean
grid_holds (gint offset, gint step, gint count)
{
  return offset >= 0 && offset < step * count && offset % step == 0;
}

DetWindowPlace
det_plan_find_window (const DetPlan *plan, const DetHit *hit)
{
  const DetPatch *patches = (const DetPatch *) plan->patches->data;
  guint i = 0, end = plan->patches->len;

  while (i < end) {
    guint middle = (i + end) / 2;

    if (patches[middle].level < hit->level)
      i = middle + 1;
    else
      end = middle;
  }
  while (!grid_holds (
             hit->x - patches[i].x, patches[i].step_x, patches[i].columns) ||
      !grid_holds (hit->y - patches[i].y, patches[i].step_y, patches[i].rows))
    i++;
  return (DetWindowPlace){ (gint) i,
    (hit->x - patches[i].x) / patches[i].step_x,
    (hit->y - patches[i].y) / patches[i].step_y };
}

DetBox
det_plan_report_box (const DetPlan *plan, const DetWindowSettings *settings,
    DetSize frame, const DetBox *window)
{
  gdouble zoom_x = (gdouble) frame.width / plan->base.width;
  gdouble zoom_y = (gdouble) frame.height / plan->base.height;
  gdouble cut_x = settings->margin_x * window->width;
  gdouble cut_y = settings->margin_y * window->height;

  return (DetBox){
    det_round ((window->x + cut_x) * zoom_x),
    det_round ((window->y + cut_y) * zoom_y),
    MAX (1, det_round ((window->width - 2 * cut_x) * zoom_x)),
    MAX (1, det_round ((window->height - 2 * cut_y) * zoom_y)),
  };
}

static DetSize
level_size (DetPrecision precision, DetSize source, gdouble scale)
{
  gdouble divisor = det_narrow (precision, scale);

  return (DetSize){ det_round (det_narrow (precision, source.width / divisor)),
    det_round (det_narrow (precision, source.height / divisor)) };
}

void
det_plan_list_level_sizes (
    DetSize frame, gdouble scale_factor, DetSize smallest, GArray *sizes)
{
  DetSize least = { MAX (smallest.width, 1), MAX (smallest.height, 1) };
  DetSize last = frame;
  gdouble scale = 1;

  g_array_set_size (sizes, 0);
  while (det_size_holds (last, least)) {
    scale *= scale_factor;
    DetSize both[] = { level_size (DET_PRECISION_SINGLE, frame, scale),
      level_size (DET_PRECISION_DOUBLE, frame, scale) };
    gboolean second_is_larger = !det_size_holds (both[0], both[1]);

    for (gint i = 0; i < 2; i++) {
      DetSize size = both[i ^ second_is_larger];

      if (!det_size_equal (size, last) && det_size_holds (size, least))
        g_array_append_val (sizes, size);
      last = size;
    }
  }
}

DetLevel
det_planner_level_at (const DetPlanner *planner, gdouble exact_scale)
{
  DetPrecision precision = det_window_kind_of (planner->model)->precision;
  DetSize source = { planner->source.width, planner->source.height };
  DetSize window = planner->model->window;
  gdouble scale = det_narrow (precision, exact_scale);

  return (DetLevel){
    .source = planner->source,
    .size = level_size (precision, source, scale),
    .scale = scale,
    .box = { det_round (det_narrow (precision, window.width * scale)),
        det_round (det_narrow (precision, window.height * scale)) },
    .area = planner->area,
  };
}

DetSize
det_planner_reported_size (const DetPlanner *planner, const DetLevel *level)
{
  DetBox box = det_plan_report_box (planner->plan, planner->settings,
      planner->frame, &(DetBox){ 0, 0, level->box.width, level->box.height });

  return (DetSize){ box.width, box.height };
}

gboolean
det_planner_wants (const DetPlanner *planner, const DetLevel *level)
{
  return det_settings_allow_size (
      &planner->settings->parent, det_planner_reported_size (planner, level));
}

void
det_planner_add_level (DetPlanner *planner, const DetLevel *level)
{
  g_array_append_vals (planner->plan->levels, level, 1);
  planner->pixels += (gint64) level->size.width * level->size.height;
}

void
det_planner_add_patch (DetPlanner *planner, DetPatch patch)
{
  patch.level = (gint) planner->plan->levels->len - 1;
  g_array_append_val (planner->plan->patches, patch);
  planner->windows += (gint64) patch.columns * patch.rows;
}

static gboolean
check_limits (const DetPlanner *planner, GError **error)
{
  const struct {
    gint64 count, limit;
    const gchar *name;
  } limits[] = {
    { planner->plan->levels->len, DET_MAX_LEVELS, "levels" },
    { planner->pixels, DET_MAX_LEVEL_PIXELS, "pixels in its levels" },
    { planner->windows, DET_MAX_WINDOWS, "windows" },
    { planner->plan->patches->len, DET_MAX_PATCHES, "grids of windows" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (limits); i++) {
    if (limits[i].count > limits[i].limit) {
      g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
          "scanning a frame of %dx%d would take more than the limit of "
          "%" G_GINT64_FORMAT " %s: raise scale-factor, the minimum size or "
          "HOG's stride, lower upscale, or search within fewer objects",
          planner->frame.width, planner->frame.height, limits[i].limit,
          limits[i].name);
      return FALSE;
    }
  }
  return TRUE;
}

static DetBox
area_in_base (const DetBox *area, DetSize frame, DetSize base)
{
  gdouble zoom_x = (gdouble) base.width / frame.width;
  gdouble zoom_y = (gdouble) base.height / frame.height;
  gint x = det_round (area->x * zoom_x), y = det_round (area->y * zoom_y);

  return (DetBox){ x, y, det_round ((area->x + area->width) * zoom_x) - x,
    det_round ((area->y + area->height) * zoom_y) - y };
}

gboolean
det_plan_build (DetPlan *plan, const DetWindowModel *model,
    const DetWindowSettings *settings, DetSize frame, const GArray *areas,
    GError **error)
{
  DetPlanner planner = {
    .plan = plan, .model = model, .settings = settings, .frame = frame
  };

  g_array_set_size (plan->levels, 0);
  g_array_set_size (plan->patches, 0);
  plan->hit_threshold = settings->hit_threshold;
  plan->base.width = MAX (1, det_round (frame.width * settings->upscale));
  plan->base.height = MAX (1, det_round (frame.height * settings->upscale));
  if (!det_frame_check_size (plan->base.width, plan->base.height, error)) {
    g_prefix_error (error, "after upscale, ");
    return FALSE;
  }

  for (; planner.area < areas->len; planner.area++) {
    planner.source = area_in_base (
        &g_array_index (areas, DetBox, planner.area), frame, plan->base);
    if (planner.source.width == 0 || planner.source.height == 0)
      continue;

    det_window_kind_of (model)->plan_area (&planner);
    if (!check_limits (&planner, error))
      return FALSE;
  }
  return TRUE;
}
