/* Draws, and hides, with the same pixels as cpu/draw/. */

#include "cuda/draw/draw-arguments.h"
#include "engine/device/resize.h"

namespace
{

constexpr int TILE = DET_DRAW_TILE, THREADS = DET_DRAW_THREADS;

/* Which of @count cells along @length samples has the one at @place. */
struct Slice {
  int index, start, length;

  __device__
  Slice (int all, int count, int place)
      : index (((place + 1) * count - 1) / all),
        start (det_cell_start (all, index, count)),
        length (det_cell_start (all, index + 1, count) - start)
  {
  }
};

/* A thread's column of samples in a tile, of which it has every few rows. */
class Brush
{
public:
  __device__
  Brush (const DetDrawArguments &args, const DetDrawTile &tile, int component)
      : args (args), component (component),
        format (args.picture.format.components[component]),
        samples (det_samples_of (&args.picture, component)),
        width (TILE >> format.x_shift), height (TILE >> format.y_shift),
        x (tile.column * width + threadIdx.x % width), top (tile.row * height)
  {
  }

  __device__ void
  apply (const DetDrawPart &part) const
  {
    if (x < part.box.x || x >= part.box.x + part.box.width)
      return;

    switch (part.kind) {
      case DET_OPERATION_FILL:
        return for_each_row (part, [&] (uint8_t *at, int) {
          det_sample_set (&samples, at, part.value);
        });
      case DET_OPERATION_LINE:
        return draw_line (part);
      case DET_OPERATION_COPY:
        return copy (part);
      case DET_OPERATION_LAYER:
        return draw_layer (part);
      default:
        return obscure (part);
    }
  }

private:
  const DetDrawArguments &args;
  const int component;
  const DetComponent &format;
  const DetSamples samples;
  const int width, height, x, top;

  template <typename Paint>
  __device__ void
  for_each_row (const DetDrawPart &part, Paint paint) const
  {
    int end = min (top + height, part.box.y + part.box.height);

    for (int y = top + threadIdx.x / width; y < end; y += THREADS / width) {
      if (y >= part.box.y)
        paint (det_samples_at (&samples, x, y), y);
    }
  }

  __device__ void
  draw_line (const DetDrawPart &part) const
  {
    for_each_row (part, [&] (uint8_t *at, int y) {
      DetStrokeRun run =
          det_stroke_run (&part.stroke, part.stroke.is_flat ? x : y);
      int start = 256 * (part.stroke.is_flat ? y : x);
      int covered = min (run.high, start + 256) - max (run.low, start);

      if (covered > 0)
        det_sample_blend (&samples, at, part.value, covered * part.weight >> 8);
    });
  }

  __device__ void
  copy (const DetDrawPart &part) const
  {
    const uint8_t *column =
        args.parcel + part.copy.offset + (x - part.box.x) * samples.step;

    for_each_row (part, [&] (uint8_t *at, int y) {
      det_sample_set (&samples, at,
          det_sample_get (&samples,
              column + (int64_t) (y - part.box.y) * part.copy.stride));
    });
  }

  __device__ void
  draw_layer (const DetDrawPart &part) const
  {
    const auto &layer = part.layer;
    const DetInk *inks = (const DetInk *) (args.parcel + layer.inks);
    DetTap across = det_resize_tap (layer.ratio_x,
        (x << format.x_shift) - layer.pixels.x, layer.grid.width);
    auto level_in_row = [&] (int row) {
      const uint8_t *left =
          args.parcel + layer.levels + row * layer.grid.width + across.index;

      return det_resize_blend (
          left[0], left[across.weight != 0], across.weight);
    };

    for_each_row (part, [&] (uint8_t *at, int y) {
      DetTap down = det_resize_tap (layer.ratio_y,
          (y << format.y_shift) - layer.pixels.y, layer.grid.height);
      const DetInk &ink =
          inks[det_resize_round (det_resize_blend (level_in_row (down.index),
              level_in_row (down.index + (down.weight != 0)), down.weight))];

      if (ink.weight)
        det_sample_blend (&samples, at, ink.samples[component], ink.weight);
    });
  }

  __device__ void
  obscure (const DetDrawPart &part) const
  {
    const DetSize cells = part.obscure.cells;
    const float *means = args.means + part.obscure.first_mean;
    const Slice column (part.box.width, cells.width, x - part.box.x);
    auto blur_band = [&] (int band) {
      return det_blur_along (
          means + min (max (band, 0), cells.height - 1) * cells.width,
          cells.width, column.index, x - part.box.x - column.start,
          column.length);
    };

    for_each_row (part, [&] (uint8_t *at, int y) {
      const Slice band (part.box.height, cells.height, y - part.box.y);

      det_sample_set (&samples, at,
          part.kind == DET_OPERATION_PIXELATE
              ? (int) means[band.index * cells.width + column.index]
              : det_blend_bands (
                    det_band_weights (y - part.box.y - band.start, band.length),
                    blur_band (band.index - 1), blur_band (band.index),
                    blur_band (band.index + 1)) >>
                  8);
    });
  }
};

} // namespace

/* A block of one warp for each cell that a box may have, in each component. */
extern "C" __global__ void
__launch_bounds__ (DET_WARP)
    measure_cells (const __grid_constant__ DetDrawArguments args)
{
  int n_components = args.picture.format.n_components;
  int cell = blockIdx.x % DET_DRAW_CELLS,
      component = blockIdx.x / DET_DRAW_CELLS % n_components;
  const DetDrawPart &part =
      args.parts[args.obscuring[blockIdx.x / DET_DRAW_CELLS / n_components] *
              n_components +
          component];
  const DetSize cells = part.obscure.cells;

  if (cell >= cells.width * cells.height)
    return;

  const DetSamples samples = det_samples_of (&args.picture, component);
  int column = cell % cells.width, band = cell / cells.width;
  int left = det_cell_start (part.box.width, column, cells.width),
      right = det_cell_start (part.box.width, column + 1, cells.width);
  int top = det_cell_start (part.box.height, band, cells.height),
      bottom = det_cell_start (part.box.height, band + 1, cells.height);
  int column_means = 0;

  for (int x = left + threadIdx.x; x < right; x += DET_WARP) {
    int sum = 0;

#pragma unroll 8
    for (int y = top; y < bottom; y++)
      sum += det_sample_get (
          &samples, det_samples_at (&samples, part.box.x + x, part.box.y + y));
    column_means += det_column_mean (sum, bottom - top);
  }
  column_means = warp_sum (column_means);
  if (threadIdx.x == 0)
    args.means[part.obscure.first_mean + cell] =
        det_cell_mean (column_means, right - left);
}

/* A block for each tile and component. */
extern "C" __global__ void
__launch_bounds__ (THREADS)
    paint_tiles (const __grid_constant__ DetDrawArguments args)
{
  int n_components = args.picture.format.n_components,
      component = blockIdx.x % n_components;
  const DetDrawTile tile = args.tiles[blockIdx.x / n_components];
  const Brush brush (args, tile, component);

  for (int i = tile.first; i < tile.end; i++)
    brush.apply (args.parts[args.numbers[i] * n_components + component]);
}
