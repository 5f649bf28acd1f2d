#include "engine/window/plan.h"

#include "engine/base/limits.h"
#include "engine/base/arrays.h"
#include "engine/base/box.h"

/* OpenCV cuts a level into one stripe of rows for this many columns. */
#define COLUMNS_PER_STRIPE 32

typedef struct {
  DetPlan *plan;
  const DetModel *model;
  const DetSettings *settings;
  DetSize frame;
  DetBox source;
  guint region;
  gint64 pixels, windows;
} Planner;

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

DetBox
det_plan_report_box (const DetPlan *plan, const DetSettings *settings,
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

/* Cascades compute this in single precision, and HOG in double. */
static DetSize
level_size (DetModelKind kind, DetSize source, gdouble scale)
{
  if (kind == DET_MODEL_CASCADE)
    return (DetSize){ det_round ((gfloat) source.width / (gfloat) scale),
      det_round ((gfloat) source.height / (gfloat) scale) };
  return (DetSize){ det_round (source.width / scale),
    det_round (source.height / scale) };
}

static gboolean
size_holds (DetSize outer, DetSize inner)
{
  return inner.width <= outer.width && inner.height <= outer.height;
}

void
det_plan_list_level_sizes (
    DetSize frame, gdouble scale_factor, DetSize smallest, GArray *sizes)
{
  DetSize least = { MAX (smallest.width, 1), MAX (smallest.height, 1) };
  DetSize last = frame;
  gdouble scale = 1;

  g_array_set_size (sizes, 0);
  while (size_holds (last, least)) {
    scale *= scale_factor;
    DetSize both[] = { level_size (DET_MODEL_CASCADE, frame, scale),
      level_size (DET_MODEL_HOG, frame, scale) };
    gboolean second_is_larger = !size_holds (both[0], both[1]);

    for (gint i = 0; i < 2; i++) {
      DetSize size = both[i ^ second_is_larger];

      if (!det_size_equal (size, last) && size_holds (size, least))
        g_array_append_val (sizes, size);
      last = size;
    }
  }
}

static DetLevel
level_at (const Planner *planner, gdouble scale)
{
  DetSize source = { planner->source.width, planner->source.height };
  DetSize window = planner->model->window;
  DetLevel level = {
    .source = planner->source,
    .size = level_size (planner->model->kind, source, scale),
    .scale = scale,
    .box = { det_round (window.width * scale),
        det_round (window.height * scale) },
    .region = planner->region,
  };

  if (planner->model->kind == DET_MODEL_CASCADE) {
    level.scale = (gfloat) scale;
    level.box.width = det_round ((gfloat) window.width * (gfloat) scale);
    level.box.height = det_round ((gfloat) window.height * (gfloat) scale);
  }
  return level;
}

static DetSize
reported_size (const Planner *planner, const DetLevel *level)
{
  DetBox box = det_plan_report_box (planner->plan, planner->settings,
      planner->frame, &(DetBox){ 0, 0, level->box.width, level->box.height });

  return (DetSize){ box.width, box.height };
}

static gboolean
within_size_limits (const Planner *planner, const DetLevel *level)
{
  DetSize size = reported_size (planner, level);
  DetSize max = planner->settings->max_size;

  return size_holds (size, planner->settings->min_size) &&
      (max.width == 0 || size.width <= max.width) &&
      (max.height == 0 || size.height <= max.height);
}

static void
add_level (Planner *planner, const DetLevel *level)
{
  g_array_append_vals (planner->plan->levels, level, 1);
  planner->pixels += (gint64) level->size.width * level->size.height;
}

/* To the last level. */
static void
add_patch (Planner *planner, DetPatch patch)
{
  patch.level = (gint) planner->plan->levels->len - 1;
  g_array_append_val (planner->plan->patches, patch);
  planner->windows += (gint64) patch.columns * patch.rows;
}

/* The first level of a region sets @stripes for all. */
static void
add_cascade_level (Planner *planner, const DetLevel *level, gint *stripes)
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

  add_level (planner, level);
  add_patch (planner,
      (DetPatch){ .columns = det_divide_up (places_x, step),
          .rows = MIN (det_divide_up (places_y, step), *stripes * stripe_rows),
          .step_x = step,
          .step_y = step });
}

static gdouble
distance_from_min_size (const Planner *planner, const DetLevel *level)
{
  DetSize size = reported_size (planner, level);
  gdouble x = size.width - planner->settings->min_size.width;
  gdouble y = size.height - planner->settings->min_size.height;

  return x * x + y * y;
}

static void
add_cascade_region (Planner *planner)
{
  DetSize window = planner->model->window;
  gdouble scale = 1, nearest_scale = 0, least_distance = INFINITY;
  gboolean any_kept = FALSE;
  gint stripes = 0;

  while (rint (window.width * scale) <= planner->source.width &&
      rint (window.height * scale) <= planner->source.height) {
    DetLevel level = level_at (planner, scale);
    gdouble distance = distance_from_min_size (planner, &level);

    if (within_size_limits (planner, &level)) {
      add_cascade_level (planner, &level, &stripes);
      any_kept = TRUE;
    } else if (distance < least_distance) {
      least_distance = distance;
      nearest_scale = scale;
    }
    scale *= planner->settings->scale_factor;
  }

  if (!any_kept && nearest_scale > 0) {
    DetLevel level = level_at (planner, nearest_scale);

    add_cascade_level (planner, &level, &stripes);
  }
}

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
hog_axis (
    const DetSettings *settings, gint length, gint window, gint block_stride)
{
  gint stride = (gint) settings->stride;
  gint pitch = greatest_common_divisor (stride, block_stride);
  gint padding = det_divide_up ((gint) settings->padding, pitch) * pitch;
  gint room = length + 2 * padding - window;

  return (HogAxis){ -padding, stride, room < 0 ? 0 : room / stride + 1,
    block_stride / pitch };
}

static void
add_hog_level (Planner *planner, const DetLevel *level)
{
  const DetModel *model = planner->model;
  HogAxis x = hog_axis (planner->settings, level->size.width,
      model->window.width, model->hog.block_stride.width);
  HogAxis y = hog_axis (planner->settings, level->size.height,
      model->window.height, model->hog.block_stride.height);

  if (x.count == 0 || y.count == 0 ||
      planner->plan->patches->len > DET_MAX_PATCHES)
    return;

  add_level (planner, level);
  for (gint row = 0; row < MIN (y.phases, y.count); row++)
    for (gint column = 0; column < MIN (x.phases, x.count); column++)
      add_patch (planner,
          (DetPatch){ .x = x.first + column * x.stride,
              .y = y.first + row * y.stride,
              .columns = det_divide_up (x.count - column, x.phases),
              .rows = det_divide_up (y.count - row, y.phases),
              .step_x = x.phases * x.stride,
              .step_y = y.phases * y.stride });
}

static void
add_hog_region (Planner *planner)
{
  gdouble scale = 1;

  for (gint i = 0; i < MAX (1, planner->model->hog.max_levels); i++) {
    DetLevel level = level_at (planner, scale);

    if (i > 0 && !size_holds (level.size, planner->model->window))
      break;
    if (within_size_limits (planner, &level))
      add_hog_level (planner, &level);
    scale *= planner->settings->scale_factor;
  }
}

static gboolean
check_limits (const Planner *planner, GError **error)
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
det_plan_build (DetPlan *plan, const DetModel *model,
    const DetSettings *settings, DetSize frame, const GArray *areas,
    GError **error)
{
  Planner planner = {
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

  for (; planner.region < areas->len; planner.region++) {
    planner.source = area_in_base (
        &g_array_index (areas, DetBox, planner.region), frame, plan->base);
    if (planner.source.width == 0 || planner.source.height == 0)
      continue;

    if (model->kind == DET_MODEL_CASCADE)
      add_cascade_region (&planner);
    else
      add_hog_region (&planner);
    if (!check_limits (&planner, error))
      return FALSE;
  }
  return TRUE;
}
