#include "cpu/hog/hog-exact.h"

#include <string.h>

#include "cpu/pixels.h"
#include "engine/base/limits.h"

void
det_hog_exact_model_init (DetHogExactModel *self, const DetWindowModel *model,
    DetHogRoutines routines)
{
  *self = (DetHogExactModel){ det_hog_shape (model),
    det_hog_pixels (det_hog_of (model)), det_hog_of (model)->weights,
    routines };
}

void
det_hog_exact_model_clear (DetHogExactModel *self)
{
  g_free (self->pixels);
}

/* From one window to the next, in blocks. */
static DetSize
window_step (const DetHogShape *shape, const DetHogTile *tile)
{
  return (DetSize){ tile->windows.step_x / shape->block_stride.width,
    tile->windows.step_y / shape->block_stride.height };
}

void
det_hog_exact_cache_reset (DetHogExactCache *cache,
    const DetHogExactModel *model, const DetHogTile *tile)
{
  const DetHogShape *shape = &model->shape;

  cache->columns =
      (tile->windows.columns - 1) * window_step (shape, tile).width +
      shape->window_blocks.width;

  gsize count = (gsize) cache->columns * shape->window_blocks.height;

  det_scratch_reserve (
      &cache->blocks, count * shape->block_values * sizeof (gfloat));
  memset (det_scratch_reserve (&cache->rows, count * sizeof (gint)), -1,
      count * sizeof (gint));
}

void
det_hog_exact_cache_clear (DetHogExactCache *cache)
{
  det_scratch_clear (&cache->blocks);
  det_scratch_clear (&cache->votes);
  det_scratch_clear (&cache->rows);
}

static const DetHogVote *
make_votes (const DetHogExactModel *model, DetHogExactCache *cache,
    const DetHogTile *tile, DetBox box)
{
  DetPlane pixels = det_hog_tile_read (tile, box, 0);
  DetHogVote *votes = det_scratch_reserve (
      &cache->votes, sizeof (DetHogVote) * box.width * box.height);

  for (gint y = 0; y < box.height; y++)
    model->routines.votes (&model->shape, det_plane_row (&pixels, y + 1) + 1,
        pixels.stride, box.width, votes + y * box.width);
  return votes;
}

static void
sum_block (const DetHogExactModel *model, const DetHogVote *votes, gint stride,
    gfloat *block)
{
  const DetHogShape *shape = &model->shape;
  const DetHogPixel *end =
      model->pixels + shape->block.width * shape->block.height;

  memset (block, 0, shape->block_values * sizeof *block);
  for (const DetHogPixel *pixel = model->pixels; pixel < end; pixel++)
    det_hog_add_vote (block, pixel, votes[pixel->y * stride + pixel->x]);
  det_hog_normalize (shape, block);
}

/* Makes what is missing of a @row of blocks from column @first to @last, and
 * returns the row's start. */
static const gfloat *
get_blocks (const DetHogExactModel *model, DetHogExactCache *cache,
    const DetHogTile *tile, gint row, gint first, gint last)
{
  const DetHogShape *shape = &model->shape;
  gsize start = (gsize) (row % shape->window_blocks.height) * cache->columns;
  gint *rows = (gint *) cache->rows.data + start;
  gfloat *blocks = (gfloat *) cache->blocks.data + start * shape->block_values;
  gint pitch = shape->block_stride.width;

  while (first <= last && rows[first] == row)
    first++;
  while (first <= last && rows[last] == row)
    last--;
  if (first > last)
    return blocks;

  DetBox box = { first * pitch, row * shape->block_stride.height,
    (last - first) * pitch + shape->block.width, shape->block.height };
  const DetHogVote *votes = make_votes (model, cache, tile, box);

  for (gint i = first; i <= last; i++) {
    sum_block (model, votes + (i - first) * pitch, box.width,
        blocks + i * shape->block_values);
    rows[i] = row;
  }
  return blocks;
}

void
det_hog_exact_scan (const DetHogExactModel *model, DetHogExactCache *cache,
    const DetHogTile *tile, gint row, gint first, gint count)
{
  const DetHogShape *shape = &model->shape;
  DetSize step = window_step (shape, tile), size = shape->window_blocks;
  const gfloat *rows[DET_MAX_HOG_WINDOW];

  for (gint y = 0; y < size.height; y++)
    rows[y] = get_blocks (model, cache, tile, row * step.height + y,
        first * step.width, (first + count - 1) * step.width + size.width - 1);

  for (gint column = first; column < first + count; column++) {
    const gfloat *weights = model->weights;
    gdouble score = shape->bias;

    for (gint x = 0; x < size.width; x++) {
      gint offset = (column * step.width + x) * shape->block_values;

      for (gint y = 0; y < size.height; y++, weights += shape->block_values)
        score = det_hog_add_block_score (
            score, rows[y] + offset, weights, shape->block_values);
    }
    if (score >= tile->threshold)
      det_hog_tile_add_hit (tile, column, row, score);
  }
}
