/* Plans keep what scanner.h promises the back ends, for random settings. */

#include "engine/base/box.h"
#include "engine/window/tiles.h"
#include "engine/window/plan.h"
#include "tests/engine/common/window-models.h"

static const DetModelKind *const kinds[] = { DET_MODEL_CASCADE, DET_MODEL_HOG };

typedef struct {
  /* A plan reads no weights, so this has none. */
  union {
    DetWindowModel model;
    DetHogModel as_hog;
  };
  DetWindowSettings settings;
  DetSize frame;
  GArray *areas;
  DetPlan plan;
} PlanCase;

static void
case_clear (PlanCase *c)
{
  g_array_unref (c->areas);
  det_plan_clear (&c->plan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlanCase, case_clear)

static PlanCase
case_new (const DetModelKind *kind, DetSize window, DetSize frame)
{
  PlanCase c = { .as_hog.parent = { .parent.kind = kind, .window = window },
    .frame = frame,
    .areas = g_array_new (FALSE, FALSE, sizeof (DetBox)) };

  if (kind == DET_MODEL_HOG)
    c.as_hog.hog = (DetHog){ .block_stride = { 8, 8 }, .max_levels = 64 };
  c.settings = det_window_settings_for_model (&c.model);
  g_array_append_vals (
      c.areas, &(DetBox){ 0, 0, frame.width, frame.height }, 1);
  det_plan_init (&c.plan);
  return c;
}

static gboolean
build (PlanCase *c, GError **error)
{
  return c->model.parent.kind->check_settings (
             &c->model.parent, &c->settings.parent, error) &&
      det_plan_build (
          &c->plan, &c->model, &c->settings, c->frame, c->areas, error);
}

static DetSize
random_size (GRand *rand, gint least, gint most)
{
  gint width = g_rand_int_range (rand, least, most + 1);

  return (DetSize){ width, g_rand_int_range (rand, least, most + 1) };
}

static PlanCase
random_case (GRand *rand)
{
  const DetModelKind *kind = kinds[g_rand_int_range (rand, 0, 2)];
  DetSize window = random_size (rand, 8, 40);
  PlanCase c = case_new (kind, window, random_size (rand, 1, 150));

  c.settings.scale_factor = g_rand_double_range (rand, 1.05, 2);
  if (g_rand_boolean (rand))
    c.settings.upscale = g_rand_double_range (rand, 0.5, 2);
  if (kind == DET_MODEL_HOG) {
    c.as_hog.hog.block_stride = random_size (rand, 1, 12);
    c.settings.stride = g_rand_int_range (rand, 2, 20);
    c.settings.padding = g_rand_int_range (rand, 0, 20);
    c.settings.margin_x = g_rand_double_range (rand, 0, 0.3);
    c.settings.margin_y = g_rand_double_range (rand, 0, 0.3);
  }
  for (gint n = g_rand_int_range (rand, 0, 3); n > 0; n--) {
    DetSize corner = random_size (rand, -20, 100);
    DetBox area = { corner.width, corner.height, 70, 90 };

    if (det_box_clip (&area, &g_array_index (c.areas, DetBox, 0)))
      g_array_append_val (c.areas, area);
  }
  return c;
}

static gpointer
window_key (gint level, gint x, gint y)
{
  return GINT_TO_POINTER (level << 20 | (y + 64) << 10 | (x + 64));
}

/* Returns the set of all windows. */
static GHashTable *
check_patches (const PlanCase *c, const GArray *patches)
{
  GHashTable *windows = g_hash_table_new (NULL, NULL);
  gint last_level = 0;

  for (guint i = 0; i < patches->len; i++) {
    DetPatch p = g_array_index (patches, DetPatch, i);
    DetSize size = g_array_index (c->plan.levels, DetLevel, p.level).size;

    g_assert_true (p.level >= last_level && p.columns > 0 && p.rows > 0);
    last_level = p.level;
    if (c->model.parent.kind == DET_MODEL_HOG) {
      g_assert_cmpint (p.step_x % c->as_hog.hog.block_stride.width, ==, 0);
      g_assert_cmpint (p.step_y % c->as_hog.hog.block_stride.height, ==, 0);
    } else {
      g_assert_true (p.step_x == p.step_y && p.step_x >= 1 && p.step_x <= 2);
      g_assert_true (p.x >= 0 && p.y >= 0);
      g_assert_cmpint (p.x + (p.columns - 1) * p.step_x, <=,
          size.width - c->model.window.width);
      g_assert_cmpint (p.y + (p.rows - 1) * p.step_y, <=,
          size.height - c->model.window.height);
    }
    for (gint n = 0; n < p.columns * p.rows; n++)
      g_assert_true (g_hash_table_add (windows,
          window_key (p.level, p.x + n % p.columns * p.step_x,
              p.y + n / p.columns * p.step_y)));
  }
  return windows;
}

static void
test_random_plans (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  guint n_windows = 0;

  for (gint round = 0; round < 400; round++) {
    g_auto (PlanCase) c = random_case (rand);

    g_assert_true (build (&c, NULL));
    g_autoptr (GHashTable) windows = check_patches (&c, c.plan.patches);
    g_assert_cmpuint (
        g_hash_table_size (windows), ==, det_plan_count_windows (&c.plan));
    n_windows += g_hash_table_size (windows);

    for (guint i = 0; i < c.plan.levels->len; i++) {
      DetBox source = g_array_index (c.plan.levels, DetLevel, i).source;

      g_assert_true (source.x >= 0 && source.y >= 0);
      g_assert_cmpint (source.x + source.width, <=, c.plan.base.width);
      g_assert_cmpint (source.y + source.height, <=, c.plan.base.height);
    }
  }
  g_assert_cmpuint (n_windows, >, 100000);
}

static void
test_random_covers (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  guint64 n_all = 0, n_covered = 0;

  for (gint round = 0; round < 300; round++) {
    g_auto (PlanCase) c = random_case (rand);
    g_autoptr (DetCover) cover =
        det_cover_new (c.model.window, det_patch_pixels);
    g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (DetPatch));

    g_assert_true (build (&c, NULL));
    if (c.plan.patches->len == 0)
      continue;

    DetPatch p = g_array_index (c.plan.patches, DetPatch, 0);
    DetTiling tiling = det_tiling_of (&c.plan, &p, c.model.window, c.frame);
    guint8 *wanted = det_cover_begin (cover, &tiling);
    for (gint i = 0; i < tiling.x.n_tiles * tiling.y.n_tiles; i++)
      wanted[i] = g_rand_int_range (rand, 0, 2 + round % 40) == 0;
    det_cover_finish (cover, parts);

    g_autoptr (GHashTable) windows = check_patches (&c, parts);
    n_all += p.columns * p.rows;
    n_covered += g_hash_table_size (windows);
    for (gint n = 0; n < p.columns * p.rows; n++) {
      gint x = n % p.columns, y = n / p.columns;
      gboolean covered = g_hash_table_remove (windows,
          window_key (p.level, p.x + x * p.step_x, p.y + y * p.step_y));

      g_assert_true (covered ||
          !wanted[y / tiling.y.windows_per_tile * tiling.x.n_tiles +
              x / tiling.x.windows_per_tile]);
    }
    g_assert_cmpuint (g_hash_table_size (windows), ==, 0);
  }
  g_assert_cmpuint (n_covered, <, n_all / 2);
}

static void
test_cover_around_a_hole (void)
{
  g_auto (PlanCase) c =
      case_new (DET_MODEL_CASCADE, (DetSize){ 24, 24 }, (DetSize){ 663, 663 });
  g_autoptr (DetCover) cover = det_cover_new (c.model.window, det_patch_pixels);

  g_assert_true (build (&c, NULL));
  DetTiling tiling = det_tiling_of (
      &c.plan, (DetPatch *) c.plan.patches->data, c.model.window, c.frame);
  guint8 *wanted = det_cover_begin (cover, &tiling);

  g_assert_cmpint (tiling.x.n_tiles, ==, 40);
  for (gint i = 0; i < 40 * 40; i++)
    wanted[i] = MIN (i % 40, i / 40) < 5 || MAX (i % 40, i / 40) >= 35;
  det_cover_finish (cover, g_array_set_size (c.plan.patches, 0));
  g_assert_cmpuint (c.plan.patches->len, ==, 4);
  g_assert_cmpuint (
      det_plan_count_windows (&c.plan), ==, (40 * 40 - 30 * 30) * 8 * 8);
}

static void
test_work_at_1080p (void)
{
  DetSize frame = { 1920, 1080 };
  g_auto (PlanCase) faces =
      case_new (DET_MODEL_CASCADE, (DetSize){ 24, 24 }, frame);
  g_auto (PlanCase) people =
      case_new (DET_MODEL_HOG, (DetSize){ 64, 128 }, frame);

  g_assert_true (build (&faces, NULL) && build (&people, NULL));
  g_assert_cmpuint (faces.plan.levels->len, ==, 40);
  g_assert_cmpuint (det_plan_count_windows (&faces.plan) / 1000, ==, 4514);
  g_assert_cmpuint (people.plan.levels->len, ==, 44);
  g_assert_cmpuint (det_plan_count_windows (&people.plan), ==, 261558);
}

static void
test_size_limits_are_of_reported_boxes (void)
{
  g_auto (PlanCase) c =
      case_new (DET_MODEL_HOG, (DetSize){ 64, 128 }, (DetSize){ 768, 576 });

  c.settings.upscale = 2;
  c.settings.margin_x = 0.25;
  c.settings.margin_y = 0.125;
  c.settings.scale_factor = 1.5;
  /* The boxes are 16x48, 24x72, 36x108, 54x162 and so on. */
  c.settings.parent.min_size.width = 24;
  c.settings.parent.max_size.height = 108;
  g_assert_true (build (&c, NULL));
  g_assert_cmpuint (c.plan.levels->len, ==, 2);
  g_assert_cmpfloat (g_array_index (c.plan.levels, DetLevel, 0).scale, ==, 1.5);

  DetBox box = det_plan_report_box (
      &c.plan, &c.settings, c.frame, &(DetBox){ 100, 200, 96, 192 });
  g_assert_true (det_box_equal (&box, &(DetBox){ 62, 112, 24, 72 }));
}

static void
test_listed_level_sizes (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (DetSize));
  guint n_levels = 0;

  for (gint round = 0; round < 2000; round++) {
    g_auto (PlanCase) c = case_new (
        kinds[round % 2], (DetSize){ 24, 24 }, random_size (rand, 1, 4000));
    guint next = 0;

    c.settings.scale_factor = g_rand_int_range (rand, 102, 200) / 100.0;
    g_assert_true (build (&c, NULL));
    det_plan_list_level_sizes (
        c.frame, c.settings.scale_factor, c.model.window, sizes);
    for (guint i = 1; i < c.plan.levels->len; i++) {
      DetSize size = g_array_index (c.plan.levels, DetLevel, i).size;

      while (next < sizes->len &&
          !det_size_equal (size, g_array_index (sizes, DetSize, next)))
        next++;
      g_assert_cmpuint (next, <, sizes->len);
      n_levels++;
    }
  }
  g_assert_cmpuint (n_levels, >, 10000);
}

static void
assert_refused (PlanCase *c, DetError code, const gchar *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (build (c, &error));
  g_assert_error (error, DET_ERROR, (gint) code);
  g_assert_nonnull (strstr (error->message, cause));
  c->settings = det_window_settings_for_model (&c->model);
}

static void
test_refusals (void)
{
  g_auto (PlanCase) c =
      case_new (DET_MODEL_HOG, (DetSize){ 64, 128 }, (DetSize){ 8192, 8192 });

  c.settings.scale_factor = 1;
  assert_refused (&c, DET_ERROR_SETTINGS, "scale-factor is 1,");
  c.settings.upscale = NAN;
  assert_refused (&c, DET_ERROR_SETTINGS, "upscale");
  c.settings.stride = 0;
  assert_refused (&c, DET_ERROR_SETTINGS, "stride");
  c.settings.parent.min_size.height = 300;
  c.settings.parent.max_size.height = 200;
  assert_refused (&c, DET_ERROR_SETTINGS, "min-size-height is 300");
  c.settings.upscale = 3;
  assert_refused (&c, DET_ERROR_LIMIT, "after upscale, a frame of 24576x24576");
  c.settings.scale_factor = 1.01;
  assert_refused (&c, DET_ERROR_LIMIT, "pixels in its levels");
  c.settings.stride = 1;
  assert_refused (&c, DET_ERROR_LIMIT, " windows:");

  g_array_set_size (c.areas, 0);
  for (gint i = 0; i < 70000; i++)
    g_array_append_vals (c.areas, &(DetBox){ 0, 0, 72, 136 }, 1);
  assert_refused (&c, DET_ERROR_LIMIT, "65536 levels");
  c.settings.stride = 1;
  assert_refused (&c, DET_ERROR_LIMIT, "grids of windows");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/plan/random", test_random_plans);
  g_test_add_func ("/plan/work-at-1080p", test_work_at_1080p);
  g_test_add_func ("/plan/size-limits", test_size_limits_are_of_reported_boxes);
  g_test_add_func ("/plan/listed-level-sizes", test_listed_level_sizes);
  g_test_add_func ("/plan/refusals", test_refusals);
  g_test_add_func ("/cover/random", test_random_covers);
  g_test_add_func ("/cover/around-a-hole", test_cover_around_a_hole);
  return g_test_run ();
}
