/* Whole cascade scans, scalar and SIMD and on any number of threads, against a
 * plain scan that has no tiles and no sieve. */

#include "cpu/cascade/sieve.h"
#include "cpu/device.h"
#include "engine/base/limits.h"
#include "engine/cascade/cascade-layout.h"
#include "tests/cpu/made-up-cascade.h"
#include "tests/engine/common/searches.h"

typedef struct {
  const DetWindowModel *model;
  DetPlacedNode *nodes;
  gint stride, plane;
  guint32 *sums; /* upright, squares and tilted */
} Reference;

/* The tilted integral by Lienhart's recurrence, which needs a margin. */
static void
integrate_tilted (const DetPlane *pixels, guint32 *tilted, gint stride)
{
  gint margin = pixels->height + 1, pitch = pixels->width + 2 * margin;
  g_autofree guint32 *wide = g_new0 (guint32, pitch * (pixels->height + 2));

  for (gint y = 1; y <= pixels->height; y++) {
    guint32 *row = wide + (y + 1) * pitch + margin;

    for (gint x = 1 - margin; x < pixels->width + margin - 1; x++) {
      row[x] = row[x - 1 - pitch] + row[x + 1 - pitch] - row[x - 2 * pitch];
      for (gint above = MAX (y - 2, 0); above < y; above++)
        if (x >= 1 && x <= pixels->width)
          row[x] += det_plane_row (pixels, above)[x - 1];
    }
    memcpy (tilted + y * stride, row, stride * sizeof *row);
  }
}

static Reference
reference_new (const DetWindowModel *model, const DetPlane *pixels)
{
  gint stride = pixels->width + 1, plane = stride * (pixels->height + 1);
  guint32 *sums = g_new0 (guint32, 3 * plane);

  for (gint y = 0; y < pixels->height; y++) {
    for (gint x = 0; x < pixels->width; x++) {
      guint32 value = det_plane_row (pixels, y)[x];
      guint32 *sum = sums + y * stride + x, *square = sum + plane;

      sum[stride + 1] = value + sum[stride] + sum[1] - sum[0];
      square[stride + 1] = value * value + square[stride] + square[1] - *square;
    }
  }
  if (det_cascade_of (model)->has_tilted)
    integrate_tilted (pixels, sums + 2 * plane, stride);
  return (Reference){ model,
    det_cascade_place (det_cascade_of (model),
        &(DetIntegralLayout){ 2, 1, 2 * stride, stride, 2 * plane }),
    stride, plane, sums };
}

static void
reference_clear (Reference *reference)
{
  g_free (reference->nodes);
  g_free (reference->sums);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reference, reference_clear)

typedef enum {
  PASSES,
  FAILS,
  FAILS_FIRST_STAGE,
} Verdict;

static Verdict
judge (const Reference *self, gint x, gint y)
{
  const DetCascade *cascade = det_cascade_of (self->model);
  const guint32 *window = self->sums + y * self->stride + x;
  gint right = self->model->window.width - 1;
  gint bottom = (self->model->window.height - 1) * self->stride;
  guint32 totals[2];

  for (gint i = 0; i < 2; i++)
    totals[i] = det_rect_sum (window + i * self->plane, self->stride + 1,
        self->stride + right, bottom + 1, bottom + right);

  gfloat norm = det_haar_norm (
      (right - 1) * (self->model->window.height - 2), totals[0], totals[1]);
  if (norm == 0 && !cascade->is_lbp)
    return FAILS;

  for (const DetCascadeStage *stage = cascade->stages;;) {
    gint next =
        det_stage_passes (stage, self->nodes, cascade->is_lbp, window, norm)
        ? stage->on_pass
        : stage->on_fail;

    if (next == DET_STAGE_ACCEPT)
      return PASSES;
    if (next == DET_STAGE_REJECT)
      return stage == cascade->stages ? FAILS_FIRST_STAGE : FAILS;
    stage = cascade->stages + next;
  }
}

static void
scan_plainly (const Reference *self, const DetPatch *patch, GArray *hits)
{
  for (gint row = 0; row < patch->rows; row++) {
    for (gint column = 0; column < patch->columns; column++) {
      DetHit hit = { patch->level, patch->x + column * patch->step_x,
        patch->y + row * patch->step_y, 0 };
      Verdict verdict = judge (self, hit.x, hit.y);

      if (verdict == PASSES)
        g_array_append_val (hits, hit);
      column += verdict == FAILS_FIRST_STAGE;
    }
  }
}

static DetPatch
whole_level (gint level, DetSize size, DetSize window, gint step)
{
  return (DetPatch){ level, 0, 0, (size.width - window.width) / step + 1,
    (size.height - window.height) / step + 1, step, step };
}

static DetPlan
plan_new (const DetPlane *picture)
{
  static guint64 serial;

  return (DetPlan){ .base = { picture->width, picture->height },
    .levels = g_array_new (FALSE, FALSE, sizeof (DetLevel)),
    .patches = g_array_new (FALSE, FALSE, sizeof (DetPatch)),
    .serial = ++serial };
}

static void
plan_clear (DetPlan *plan)
{
  g_array_unref (plan->levels);
  g_array_unref (plan->patches);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DetPlan, plan_clear)

/* Adds a level in two patches side by side, and what they should find. */
static void
add_level (DetPlan *plan, const DetWindowModel *model, const DetPlane *picture,
    DetSize size, gint step, GArray *expected)
{
  g_autofree guint8 *data = g_malloc (size.width * size.height);
  DetPlane pixels = { data, size.width, size.width, size.height };
  DetLevel level = { { 0, 0, picture->width, picture->height }, .size = size };
  DetPatch left = whole_level (plan->levels->len, size, model->window, step);
  DetPatch right = left;

  left.columns = g_test_rand_int_range (1, left.columns / 2);
  right.columns -= left.columns;
  right.x += left.columns * step;
  right.y += 1;
  right.rows -= 1;
  g_array_append_val (plan->levels, level);
  g_array_append_val (plan->patches, left);
  g_array_append_val (plan->patches, right);

  det_pixel_routines (0).resize (picture, size, 0, 0, &pixels);
  g_auto (Reference) reference = reference_new (model, &pixels);
  scan_plainly (&reference, &left, expected);
  scan_plainly (&reference, &right, expected);
}

static gint
compare_hits (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (DetHit));
}

static GArray *
scan (DetWindowModel *model, const DetPlane *picture, const DetPlan *plan,
    guint workers, DetCpuFlags flags, GError **error)
{
  g_autoptr (DetDevice) device = det_cpu_device_new (workers, flags);
  GArray *hits = test_scan_plan (device, model, picture, plan, NULL, error);

  g_array_sort (hits, compare_hits);
  return hits;
}

static guint
compare_scans (const MadeUpKind *kind, guint round)
{
  g_autoptr (DetWindowModel) model = made_up_cascade (kind);
  g_autoptr (GArray) expected = g_array_new (FALSE, FALSE, sizeof (DetHit));
  DetSize size = { kind->window.width + g_test_rand_int_range (130, 280),
    kind->window.height + g_test_rand_int_range (100, 150) };
  DetPlane picture = made_up_cascade_picture (size.width, size.height);
  g_auto (DetPlan) plan = plan_new (&picture);
  /* The portable code is slow under sanitizers, so it runs in fewer rounds. */
  const DetCpuFlags flags[] = { det_cpu_flags (), 0 };
  guint variants = flags[0] && round % 4 == 0 ? 2 : 1;

  add_level (&plan, model, &picture, size, 2, expected);
  add_level (&plan, model, &picture,
      (DetSize){ size.width - 100, size.height - 5 }, 1, expected);
  g_array_sort (expected, compare_hits);

  for (guint i = 0; i < variants; i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GArray) hits =
        scan (model, &picture, &plan, round % 2 ? 5 : 1, flags[i], &error);

    g_assert_no_error (error);
    g_assert_cmpuint (hits->len, ==, expected->len);
    g_assert_cmpmem (hits->data, hits->len * sizeof (DetHit), expected->data,
        expected->len * sizeof (DetHit));
  }
  g_free (picture.data);
  return expected->len;
}

/* A random model may find nothing, so this goes on until enough were found. */
static void
test_kind (gconstpointer kind)
{
  guint hits = 0, wanted = g_test_thorough () ? 200000 : 2000;

  for (guint round = 0; round < 3 || hits < wanted; round++) {
    g_assert_cmpuint (round, <, wanted);
    hits += compare_scans (kind, round);
  }
}

/* A sieve that kept everything would give the right hits too, but slowly. */
static void
test_sieve_is_tight (gconstpointer kind)
{
  guint failing = 0, kept = 0;

  for (gint round = 0; round < 8; round++) {
    g_autoptr (DetWindowModel) model = made_up_cascade (kind);
    DetPatch tile = { 0, 0, 0, DET_TILE_COLUMNS, 64, 2, 2 };
    DetBox extent = det_windows_extent (&tile, model->window);
    DetPlane picture = made_up_cascade_picture (extent.width, extent.height);
    g_auto (Reference) reference = reference_new (model, &picture);
    DetSieve *sieve = det_sieve_new (model, det_cpu_flags (), 1);
    DetWindowSet set;

    memset (&set, 0xff, sizeof set);
    det_sieve_run (sieve, &tile, &picture, 0, &set);
    for (gint row = 0; row < tile.rows; row++) {
      for (gint column = 0; column < tile.columns; column++) {
        gboolean fails = judge (&reference, 2 * column, 2 * row) != PASSES;

        failing += fails;
        kept += fails && set.rows[row] >> column & 1;
      }
    }
    det_sieve_free (sieve);
    g_free (picture.data);
  }
  g_test_message ("kept %u of %u", kept, failing);
  g_assert_cmpuint (kept, <, failing / 20);
}

static void
test_too_many_hits (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DetWindowModel) model = test_model_parse (DET_MODEL_CASCADE,
      "<opencv_storage><all><stageType>BOOST</stageType>"
      "<featureType>LBP</featureType><width>4</width><height>4</height>"
      "<featureParams><maxCatCount>256</maxCatCount></featureParams>"
      "<stages><_><stageThreshold>0</stageThreshold><weakClassifiers><_>"
      "<internalNodes>0 -1 0 0 0 0 0 0 0 0 0</internalNodes>"
      "<leafValues>1 1</leafValues></_></weakClassifiers></_></stages>"
      "<features><_><rect>0 0 1 1</rect></_></features></all></opencv_storage>",
      NULL);
  DetSize size = { 2048, DET_MAX_HITS / 2048 + 16 };
  g_autofree guint8 *black = g_malloc0 (size.width * size.height);
  DetPlane picture = { black, size.width, size.width, size.height };
  g_auto (DetPlan) plan = plan_new (&picture);
  DetLevel level = { { 0, 0, size.width, size.height }, .size = size };

  DetPatch patch = whole_level (0, size, model->window, 1);

  g_array_append_val (plan.levels, level);
  g_array_append_val (plan.patches, patch);

  g_autoptr (GArray) hits =
      scan (model, &picture, &plan, 2, det_cpu_flags (), &error);
  g_assert_error (error, DET_ERROR, DET_ERROR_LIMIT);
  g_assert_cmpuint (hits->len, ==, 0);
}

int
main (int argc, char **argv)
{
  static const gchar *const tight[] = { "stumps", "trees", "lbp", NULL };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < made_up_n_kinds; i++) {
    const MadeUpKind *kind = &made_up_kinds[i];
    g_autofree gchar *hits = g_strconcat ("/hits/", kind->name, NULL);
    g_autofree gchar *sieve = g_strconcat ("/tight/", kind->name, NULL);

    g_test_add_data_func (hits, kind, test_kind);
    if (g_strv_contains (tight, kind->name))
      g_test_add_data_func (sieve, kind, test_sieve_is_tight);
  }
  g_test_add_func ("/too-many-hits", test_too_many_hits);
  return g_test_run ();
}
