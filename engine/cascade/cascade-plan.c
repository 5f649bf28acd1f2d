/* The levels and windows that OpenCV scans with a cascade. */

#include "engine/base/box.h"
#include "engine/cascade/cascade-model.h"
#include "engine/window/plan.h"

/* OpenCV cuts a level into one stripe of rows for this many columns. */
#define COLUMNS_PER_STRIPE 32

/* The first level of an area sets @stripes for all. */
static void
add_level (DetPlanner *planner, const DetLevel *level, gint *stripes)
{
  gint places_x = level->size.width - planner->model->window.width + 1;
  gint places_y = level->size.height - planner->model->window.height + 1;
  gint step = level->scale < 2 ? 2 : 1;

  if (places_x <= 0 || places_y <= 0)
    return;
  if (*stripes == 0)
    *stripes = det_divide_up (places_x, COLUMNS_PER_STRIPE);

  /* The stripes may end one row short, which OpenCV then never scans. */
  gint stripe_rows = MAX (1, det_divide_up (places_y / step, *stripes));

  det_planner_add_level (planner, level);
  det_planner_add_patch (planner,
      (DetPatch){ .columns = det_divide_up (places_x, step),
          .rows = MIN (det_divide_up (places_y, step), *stripes * stripe_rows),
          .step_x = step,
          .step_y = step });
}

static gdouble
distance_from_min_size (const DetPlanner *planner, const DetLevel *level)
{
  DetSize size = det_planner_reported_size (planner, level);
  gdouble x = size.width - planner->settings->parent.min_size.width;
  gdouble y = size.height - planner->settings->parent.min_size.height;

  return x * x + y * y;
}

void
det_cascade_plan_area (DetPlanner *planner)
{
  DetSize window = planner->model->window;
  gdouble scale = 1, nearest_scale = 0, least_distance = INFINITY;
  gboolean any_kept = FALSE;
  gint stripes = 0;

  while (rint (window.width * scale) <= planner->source.width &&
      rint (window.height * scale) <= planner->source.height) {
    DetLevel level = det_planner_level_at (planner, scale);
    gdouble distance = distance_from_min_size (planner, &level);

    if (det_planner_wants (planner, &level)) {
      add_level (planner, &level, &stripes);
      any_kept = TRUE;
    } else if (distance < least_distance) {
      least_distance = distance;
      nearest_scale = scale;
    }
    scale *= planner->settings->scale_factor;
  }

  if (!any_kept && nearest_scale > 0) {
    DetLevel level = det_planner_level_at (planner, nearest_scale);

    add_level (planner, &level, &stripes);
  }
}
