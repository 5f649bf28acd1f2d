/* The specification of the sieve's routines. The loops over a group's windows
 * are kept simple enough for compilers to vectorise for any processor. */

#include "cpu/cascade/sieve-routines.h"

#include <string.h>

#include "engine/base/limits.h"

#define MAX_DIAGONALS \
  (DET_SIEVE_MAX_WIDTH + DET_TILE_HEIGHT + DET_MAX_CASCADE_WINDOW)

static void
integrate (const DetSieveLayout *layout, const guint8 *pixels, DetSize size,
    guint16 *sums)
{
  DetIntegralLayout places = det_sieve_integral_layout (layout);
  gint entries = det_sieve_row_entries (size.width);
  guint32 columns[DET_SIEVE_MAX_WIDTH] = { 0 };

  for (gint y = 0; y < size.height; y++, pixels += DET_SIEVE_STRIDE) {
    guint16 *row = sums + (y + 1) * layout->pitch;
    guint32 sum = 0;

    for (gint x = 0; x < entries; sum += pixels[x++]) {
      guint16 *entry = row + det_layout_offset (&places, x, 0);

      *entry = columns[x] += sum;
      if (layout->shift)
        entry[layout->plane] = columns[x] >> layout->shift;
    }
  }
}

/* A tilted entry is the difference of the row sums along two diagonals. What a
 * diagonal holds where it enters the tile cancels in every rectangle. */
static void
integrate_tilted (const DetSieveLayout *layout, DetSize size, guint16 *sums)
{
  DetIntegralLayout places = det_sieve_integral_layout (layout);
  gint entries = det_sieve_row_entries (size.width);
  guint32 rising[MAX_DIAGONALS] = { 0 }, falling[MAX_DIAGONALS] = { 0 };

  for (gint y = 1; y <= size.height; y++) {
    guint32 *up = rising + y, *down = falling + size.height - y;

    for (gint x = 0; x < entries; x++) {
      guint16 *entry = sums + det_layout_offset (&places, x, y);
      guint16 row_sum = *entry - entry[-layout->pitch];

      up[x] += row_sum;
      entry[places.tilted] = up[x] - down[x];
      if (layout->shift)
        entry[places.tilted + layout->plane] =
            (up[x] >> layout->shift) - (down[x] >> layout->shift);
      /* A falling diagonal takes the sum from one column to its left. */
      down[x + 1] += x + 1 < entries ? row_sum : 0;
    }
  }
}

/* From sums of the pixels less 128, which keeps the floats' error small. */
static gint16
deviation (gint32 sum, gint32 squares, gfloat per_pixel)
{
  gfloat mean = (gfloat) sum * per_pixel;
  gfloat variance = (gfloat) squares * per_pixel - mean * mean;

  return (gint16) (256 * sqrtf (MAX (variance, 0)) + 0.5f);
}

typedef struct {
  gint32 sums[DET_SIEVE_MAX_WIDTH], squares[DET_SIEVE_MAX_WIDTH];
} Columns;

static inline void
add_row (Columns *restrict columns, const guint8 *restrict row, gint entries,
    gint sign)
{
  for (gint left = 0; left < entries; left += DET_GROUP_SIZE) {
    for (gint i = 0; i < DET_GROUP_SIZE; i++) {
      gint16 value = row[left + i] - 128, signed_value = sign * value;

      columns->sums[left + i] += signed_value;
      columns->squares[left + i] += signed_value * value;
    }
  }
}

static guint64
measure_row (const DetSieveLayout *layout, const Columns *columns, gint windows,
    gint16 *deviations)
{
  gint width = layout->window.width - 2;
  gfloat per_pixel = 1.0f / (width * (layout->window.height - 2));
  gint32 sum = 0, squares = 0;
  guint64 textured = 0;

  for (gint i = 0, left = 0, right = 0; i < windows; i++) {
    for (; right < i * layout->step + width; right++) {
      sum += columns->sums[right];
      squares += columns->squares[right];
    }
    for (; left < i * layout->step; left++) {
      sum -= columns->sums[left];
      squares -= columns->squares[left];
    }
    deviations[i] = deviation (sum, squares, per_pixel);
    textured |= (guint64) (deviations[i] >= DET_MIN_DEVIATION) << i;
  }
  return textured;
}

static void
measure (const DetSieveLayout *layout, const guint8 *pixels, DetSize grid,
    gint16 *deviations, DetWindowSet *textured)
{
  const guint8 *inner = pixels + DET_SIEVE_STRIDE + 1;
  gint windows = det_whole_groups (grid.width);
  gint entries = (windows - 1) * layout->step + layout->window.width - 2;
  Columns columns = { 0 };

  for (gint row = 0, top = 0, bottom = 0; row < grid.height; row++) {
    for (; bottom < row * layout->step + layout->window.height - 2; bottom++)
      add_row (&columns, inner + bottom * DET_SIEVE_STRIDE, entries, 1);
    for (; top < row * layout->step; top++)
      add_row (&columns, inner + top * DET_SIEVE_STRIDE, entries, -1);
    textured->rows[row] = measure_row (
        layout, &columns, windows, deviations + row * DET_TILE_COLUMNS);
  }
}

/* A value for each window of a group. As a mask, all bits or none. */
typedef struct {
  guint16 of[DET_GROUP_SIZE];
} Lanes;

/* The windows that certainly take each side of a node. */
typedef struct {
  Lanes worse, better;
} Sides;

static inline Sides
test_haar (
    const DetSieveNode *node, const guint16 *sums, const gint16 *deviations)
{
  Lanes feature = { 0 };
  Sides sides;

  for (gint term = 0; term < node->n_terms; term++) {
    const guint16 *corner = sums + node->corners[term];

    for (gint i = 0; i < DET_GROUP_SIZE; i++)
      feature.of[i] += node->weights[term] * corner[i];
  }
  for (gint i = 0; i < DET_GROUP_SIZE; i++) {
    sides.worse.of[i] = -((gint16) (feature.of[i] - node->slack) >
        (gint16) (node->worse * deviations[i] >> 16));
    sides.better.of[i] = -((gint16) (-feature.of[i] - node->slack) >
        (gint16) (node->better * deviations[i] >> 16));
  }
  return sides;
}

static inline Lanes
sum_cell (const DetSieveNode *node, const guint16 *sums, gint cell)
{
  const gint32 *at = node->corners + cell;
  const guint16 *above_left = sums + at[0], *above_right = sums + at[1];
  const guint16 *below_left = sums + at[4], *below_right = sums + at[5];
  Lanes sum;

  for (gint i = 0; i < DET_GROUP_SIZE; i++)
    sum.of[i] = above_left[i] - above_right[i] - below_left[i] + below_right[i];
  return sum;
}

static inline Sides
test_lbp (const DetSieveNode *node, const guint16 *sums)
{
  Lanes centre = sum_cell (node, sums, DET_LBP_CENTRE_CELL), code = { 0 };
  Sides sides;

  for (gint bit = 7; bit >= 0; bit--) {
    Lanes cell = sum_cell (node, sums, det_lbp_cell_of_bit (bit));

    for (gint i = 0; i < DET_GROUP_SIZE; i++)
      code.of[i] = 2 * code.of[i] + (cell.of[i] >= centre.of[i]);
  }
  for (gint i = 0; i < DET_GROUP_SIZE; i++)
    sides.worse.of[i] =
        -(node->worse_codes[code.of[i] / 8] >> code.of[i] % 8 & 1);
  for (gint i = 0; i < DET_GROUP_SIZE; i++)
    sides.better.of[i] = ~sides.worse.of[i];
  return sides;
}

static inline Lanes
both (Lanes first, Lanes second)
{
  for (gint i = 0; i < DET_GROUP_SIZE; i++)
    first.of[i] &= second.of[i];
  return first;
}

static inline guint16
run_group (const DetSieveStage *stage, const guint16 *sums,
    const gint16 *deviations, gboolean is_lbp)
{
  Lanes reach[DET_SIEVE_MAX_TREE], total = { 0 };
  guint16 failed = 0;

  memset (&reach[0], 0xff, sizeof reach[0]);
  for (gint n = 0; n < stage->n_nodes; n++) {
    const DetSieveNode *node = &stage->nodes[n];
    Sides sides =
        is_lbp ? test_lbp (node, sums) : test_haar (node, sums, deviations);
    Lanes worse = both (sides.worse, reach[node->number]);

    for (gint i = 0; i < DET_GROUP_SIZE; i++) {
      guint16 room = DET_SIEVE_FAILED - total.of[i];
      guint16 penalty = worse.of[i] & node->penalty;

      total.of[i] += MIN (penalty, room);
    }
    if (node->if_worse)
      reach[node->if_worse] = worse;
    if (node->if_better)
      reach[node->if_better] = both (sides.better, reach[node->number]);
  }
  for (gint i = 0; i < DET_GROUP_SIZE; i++)
    failed |= (total.of[i] == DET_SIEVE_FAILED) << i;
  return failed;
}

static void
haar_stage (
    const DetSieveStage *stage, const DetSieveGroups *in, guint16 *failed)
{
  for (gint i = 0; i < in->n_groups; i++)
    failed[i] = run_group (stage, in->sums + in->groups[i].corner,
        in->deviations + in->groups[i].window, FALSE);
}

static void
lbp_stage (
    const DetSieveStage *stage, const DetSieveGroups *in, guint16 *failed)
{
  for (gint i = 0; i < in->n_groups; i++)
    failed[i] = run_group (stage, in->sums + in->groups[i].corner, NULL, TRUE);
}

const DetSieveRoutines det_sieve_routines_plain = { integrate, integrate_tilted,
  measure, haar_stage, lbp_stage };
