#include "cpu/cnn/tiling.h"

/* Multiply-adds: enough to be worth handing to a thread. */
#define TILE_WORK (1 << 20)
/* Values of input: what the second-level cache holds with room to spare. */
#define TILE_INPUT (1 << 14)
/* With fewer pixels, a product waits for its weights to come from memory. */
#define MIN_PRODUCT_PIXELS 48
#define MAX_TILE_WIDTH 96

/* The size of the fewest even parts of @length that are at most about @limit,
 * as a @multiple of something. */
static gint
part_of (gint length, gint64 limit, gint multiple)
{
  gint parts = det_divide_up (length, (gint) CLAMP (limit, 1, length));

  return det_divide_up (det_divide_up (length, parts), multiple) * multiple;
}

/* A tile of about @pixels, with all channels. */
static DetExtent
tile_of_pixels (DetExtent whole, gint64 pixels)
{
  gint width = MIN (
      whole.width, part_of (whole.width, MAX_TILE_WIDTH, DET_BLOCK_PIXELS));

  return (DetExtent){ width,
    part_of (whole.height, (pixels + width - 1) / width, 1), whole.channels };
}

static DetExtent
tile_of_product (DetExtent whole, const DetFilter *filter, gint stride)
{
  gint64 depth = (gint64) filter->size * filter->size * filter->inputs;
  gint64 pixels = MIN (TILE_WORK / (depth * filter->outputs),
      TILE_INPUT / (filter->inputs * stride * stride));

  return tile_of_pixels (whole, MAX (pixels, MIN_PRODUCT_PIXELS));
}

/* Where a few pixels are much work, threads share the channels too. */
static DetExtent
tile_of_dense (DetExtent whole, const DetFilter *filter)
{
  DetExtent tile = tile_of_product (whole, filter, filter->stride);
  gint64 work_for_channel = (gint64) tile.width * tile.height * filter->size *
      filter->size * filter->inputs;

  tile.channels = part_of (whole.channels,
      MAX (4 * (gint64) TILE_WORK / work_for_channel, 64), DET_BLOCK_CHANNELS);
  return tile;
}

/* The rim of a tile is computed twice, so it is as large as the first-level
 * cache allows. Its corner is that of a 2x2 maximum. */
static DetExtent
tile_of_point_depth (DetExtent whole)
{
  return (DetExtent){ part_of (whole.width, 2048 / whole.channels, 2),
    part_of (whole.height, 40, 2), whole.channels };
}

/* Each tile packs all keys and values of its head, which many queries repay. */
static DetExtent
tile_of_attention (DetExtent whole)
{
  DetExtent tile = tile_of_pixels (whole, 256);

  tile.channels = 1;
  return tile;
}

static DetExtent
extent_of (const DetCpuStep *step)
{
  const DetStep *spec = step->spec;
  DetBox box =
      spec->kind == DET_STEP_POINT_DEPTH ? step->input.box : step->output.box;
  gint channels = spec->kind == DET_STEP_ATTENTION ? spec->attention.heads
      : step->dense.weights                        ? step->dense.outputs
                                                   : step->output.channels;

  return (DetExtent){ box.width, box.height, channels };
}

static DetExtent
tile_of (const DetCpuStep *step, DetExtent whole)
{
  switch (step->spec->kind) {
    case DET_STEP_STEM:
      return tile_of_product (whole, &step->dense, step->dense.stride);
    case DET_STEP_DENSE:
      return tile_of_dense (whole, &step->dense);
    case DET_STEP_DEPTH_POINT:
      return tile_of_product (whole, &step->dense, 1);
    case DET_STEP_POINT_DEPTH:
      return tile_of_point_depth (whole);
    case DET_STEP_ATTENTION:
      return tile_of_attention (whole);
    default:
      return tile_of_pixels (whole, TILE_INPUT / whole.channels);
  }
}

DetTiling
det_cpu_cut_step (const DetCpuStep *step)
{
  DetExtent whole = extent_of (step), tile = tile_of (step, whole);

  return (DetTiling){ whole, tile,
    det_divide_up (whole.width, tile.width) *
        det_divide_up (whole.height, tile.height) *
        det_divide_up (whole.channels, tile.channels) };
}

DetStepTile
det_tiling_get (const DetTiling *tiling, guint index)
{
  DetExtent whole = tiling->whole, tile = tiling->tile;
  gint columns = det_divide_up (whole.width, tile.width);
  gint rows = det_divide_up (whole.height, tile.height);
  gint x = (gint) index % columns * tile.width;
  gint y = (gint) index / columns % rows * tile.height;
  gint channel = (gint) index / columns / rows * tile.channels;

  return (DetStepTile){ { x, y, MIN (tile.width, whole.width - x),
                            MIN (tile.height, whole.height - y) },
    channel, MIN (tile.channels, whole.channels - channel) };
}
