#include "cpu/cnn/tiling.h"

/* Multiply-adds: enough to be worth handing to a thread. */
#define TILE_WORK (1 << 22)
/* Values in a row of a tile, so that a few rows fit the second-level cache.
 * Narrower tiles would fit the first, but memory is faster in long stretches.
 */
#define ROW_VALUES (1 << 13)
/* Values that a tile copies before it convolves them. */
#define PATCH_VALUES (1 << 16)
/* With fewer, a product waits for its weights to come from memory. */
#define MIN_PRODUCT_PIXELS 48
#define MIN_PRODUCT_CHANNELS 64
/* Of a tile whose neighbours compute the rows at its rim again. */
#define MIN_RIMMED_ROWS 8
#define MAX_RIMMED_ROWS 48
/* So that the converted pixels of a tile fit the second-level cache. */
#define STEM_WIDTH 320
#define STEM_HEIGHT 20
/* Each tile packs all keys and values of its head, which many queries repay. */
#define MIN_QUERIES 128

/* What a tile would best be. */
typedef struct {
  gint max_width, min_pixels, max_pixels, max_channels;
  gint multiple; /* of its height */
} TileLimits;

static TileLimits
limits_of_product (const DetFilter *filter)
{
  gint depth = filter->size * filter->size * filter->inputs;
  gint values = filter->inputs * filter->stride; /* in an input row */
  gint pixels = TILE_WORK / depth / filter->outputs;

  if (filter->size > 1)
    pixels = MIN (pixels, PATCH_VALUES / (values * filter->stride));
  return (TileLimits){
    .max_width = MAX (ROW_VALUES / values / filter->size, MIN_PRODUCT_PIXELS),
    .min_pixels = MIN_PRODUCT_PIXELS,
    .max_pixels = MAX (pixels, MIN_PRODUCT_PIXELS),
    .max_channels = filter->outputs,
    .multiple = 1,
  };
}

static TileLimits
limits_of (const DetCpuStep *step, DetExtent whole)
{
  const DetFilter *dense = &step->spec->dense;
  TileLimits limits = { .max_width = MAX (ROW_VALUES / whole.channels, 1),
    .min_pixels = 1,
    .max_pixels = 4 * ROW_VALUES / whole.channels,
    .max_channels = whole.channels,
    .multiple = 1 };

  switch (step->spec->kind) {
    case DET_STEP_STEM:
      limits.max_width = STEM_WIDTH;
      limits.min_pixels = MIN_RIMMED_ROWS * MIN (STEM_WIDTH, whole.width);
      limits.max_pixels = STEM_WIDTH * STEM_HEIGHT;
      return limits;
    case DET_STEP_DEPTH_POINT:
      return limits_of_product (dense);
    case DET_STEP_DENSE:
      /* Where a few pixels are much work, threads share the channels too. */
      limits = limits_of_product (dense);
      limits.max_channels = MAX (MIN_PRODUCT_CHANNELS,
          2 * TILE_WORK /
              (limits.max_pixels * dense->size * dense->size * dense->inputs));
      return limits;
    case DET_STEP_POINT_DEPTH:
      limits.max_width = ROW_VALUES / MAX (dense->inputs, dense->outputs);
      limits.min_pixels = MIN_RIMMED_ROWS * MIN (limits.max_width, whole.width);
      limits.max_pixels = MAX_RIMMED_ROWS * MIN (limits.max_width, whole.width);
      limits.multiple = 2; /* for the 2x2 maxima */
      return limits;
    case DET_STEP_ATTENTION:
      return (
          TileLimits){ 4 * MIN_QUERIES, MIN_QUERIES, 4 * MIN_QUERIES, 1, 1 };
    default:
      return limits;
  }
}

static DetExtent
extent_of (const DetCpuStep *step)
{
  const DetStep *spec = step->spec;
  DetBox box =
      spec->kind == DET_STEP_POINT_DEPTH ? step->input.box : step->output.box;
  DetExtent whole = { box.width, box.height, step->output.channels };

  if (spec->kind == DET_STEP_ATTENTION)
    whole.channels = spec->attention.heads;
  else if (step->dense.weights)
    whole.channels = step->dense.outputs;
  return whole;
}

static gint
round_up (gint value, gint multiple)
{
  return det_divide_up (value, multiple) * multiple;
}

static gint
count_parts (gint length, gint max_part)
{
  return det_divide_up (length, CLAMP (max_part, 1, length));
}

/* The size of one of @count even parts, as a @multiple if there are several. */
static gint
part_size (gint length, gint count, gint multiple)
{
  return count == 1 ? length
                    : round_up (det_divide_up (length, count), multiple);
}

DetStepTiling
det_cpu_cut_step (const DetCpuStep *step, guint n_workers)
{
  DetExtent whole = extent_of (step), tile;
  TileLimits limits = limits_of (step, whole);

  tile.width = part_size (whole.width,
      count_parts (whole.width, limits.max_width), DET_BLOCK_PIXELS);
  tile.channels = part_size (whole.channels,
      count_parts (whole.channels, limits.max_channels),
      step->dense.weights ? DET_BLOCK_CHANNELS : 1);

  /* As many bands for each worker, unless that makes them too small. */
  gint fewest = count_parts (whole.height, limits.max_pixels / tile.width);
  gint most =
      count_parts (whole.height, det_divide_up (limits.min_pixels, tile.width));
  tile.height = part_size (whole.height,
      MIN (round_up (fewest, (gint) n_workers), most), limits.multiple);

  return (DetStepTiling){ whole, tile,
    det_divide_up (whole.width, tile.width) *
        det_divide_up (whole.height, tile.height) *
        det_divide_up (whole.channels, tile.channels) };
}

DetStepTile
det_tiling_get (const DetStepTiling *tiling, guint index)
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
