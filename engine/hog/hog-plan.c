/* The levels and windows that OpenCV scans with HOG. */

#include "engine/base/box.h"
#include "engine/hog/hog-model.h"
#include "engine/window/plan.h"

/* HOG's windows along one axis. Those a whole number of block strides apart
 * share their blocks, and so form one phase. */
typedef struct {
  gint first, stride, count, phases;
} HogAxis;

static gint
greatest_common_divisor (gint a, gint b)
{
  return b == 0 ? a : greatest_common_divisor (b, a % b);
}

static HogAxis
hog_axis (const DetWindowSettings *settings, gint length, gint window,
    gint block_stride)
{
  gint stride = (gint) settings->stride;
  gint pitch = greatest_common_divisor (stride, block_stride);
  gint padding = det_divide_up ((gint) settings->padding, pitch) * pitch;
  gint room = length + 2 * padding - window;

  return (HogAxis){ -padding, stride, room < 0 ? 0 : room / stride + 1,
    block_stride / pitch };
}

static void
add_hog_level (DetPlanner *planner, const DetLevel *level)
{
  const DetWindowModel *model = planner->model;
  HogAxis x = hog_axis (planner->settings, level->size.width,
      model->window.width, det_hog_of (model)->block_stride.width);
  HogAxis y = hog_axis (planner->settings, level->size.height,
      model->window.height, det_hog_of (model)->block_stride.height);

  if (x.count == 0 || y.count == 0 ||
      planner->plan->patches->len > DET_MAX_PATCHES)
    return;

  det_planner_add_level (planner, level);
  for (gint row = 0; row < MIN (y.phases, y.count); row++)
    for (gint column = 0; column < MIN (x.phases, x.count); column++)
      det_planner_add_patch (planner,
          (DetPatch){ .x = x.first + column * x.stride,
              .y = y.first + row * y.stride,
              .columns = det_divide_up (x.count - column, x.phases),
              .rows = det_divide_up (y.count - row, y.phases),
              .step_x = x.phases * x.stride,
              .step_y = y.phases * y.stride });
}

void
det_hog_plan_area (DetPlanner *planner)
{
  gdouble scale = 1;

  for (gint i = 0; i < MAX (1, det_hog_of (planner->model)->max_levels); i++) {
    DetLevel level = det_planner_level_at (planner, scale);

    if (i > 0 && !det_size_holds (level.size, planner->model->window))
      break;
    if (det_planner_wants (planner, &level))
      add_hog_level (planner, &level);
    scale *= planner->settings->scale_factor;
  }
}
