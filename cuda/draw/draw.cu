/* Draws, and hides, with the same pixels as cpu/draw/. */

#include "cuda/draw/draw-arguments.h"
#include "engine/device/resize.h"

namespace
{

constexpr int TILE = DET_DRAW_TILE, THREADS = DET_DRAW_THREADS;

/* What a kernel needs of the parcel, for one round. */
struct Round : DetDrawRound {
  const DetPicture &picture;
  const uint8_t *parcel;
  float *means;
  const DetDrawTile *tiles;
  const DetDrawPart *parts;
  const int32_t *numbers, *obscuring;

  __device__
  Round (const DetDrawArguments &args, const DetDrawContents &contents)
      : DetDrawRound (args.round < contents.n_rounds
                ? ((const DetDrawRound *) (args.parcel +
                      contents.rounds))[args.round]
                : DetDrawRound{}),
        picture (contents.picture), parcel (args.parcel), means (args.means),
        tiles ((const DetDrawTile *) (parcel + contents.tiles) + first_tile),
        parts ((const DetDrawPart *) (parcel + contents.parts)),
        numbers ((const int32_t *) (parcel + contents.numbers)),
        obscuring (
            (const int32_t *) (parcel + contents.obscuring) + first_obscuring)
  {
  }

  __device__ const DetDrawPart &
  part (int number, int component) const
  {
    return parts[number * picture.format.n_components + component];
  }
};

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
  Brush (const Round &round, const DetDrawTile &tile, int component)
      : round (round), component (component),
        format (round.picture.format.components[component]),
        samples (det_samples_of (&round.picture, component)),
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
  const Round &round;
  const int component;
  const DetComponent format;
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
        round.parcel + part.copy.offset + (x - part.box.x) * samples.step;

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
    const DetInk *inks = (const DetInk *) (round.parcel + layer.inks);
    DetTap across = det_resize_tap (layer.ratio_x,
        (x << format.x_shift) - layer.pixels.x, layer.grid.width);
    auto level_in_row = [&] (int row) {
      const uint8_t *left =
          round.parcel + layer.levels + row * layer.grid.width + across.index;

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
    const float *means = round.means + part.obscure.first_mean;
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

/* A warp's work. */
__device__ void
measure_cell (
    const Round &round, const DetDrawPart &part, int component, int cell)
{
  const DetSize cells = part.obscure.cells;

  if (cell >= cells.width * cells.height)
    return;

  const DetSamples samples = det_samples_of (&round.picture, component);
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
    round.means[part.obscure.first_mean + cell] =
        det_cell_mean (column_means, right - left);
}

} // namespace

/* A block of one warp takes each cell that a box may have, in each component.
 */
extern "C" __global__ void
__launch_bounds__ (DET_WARP) measure_cells (const DetDrawArguments args)
{
  const Round round (args, *(const DetDrawContents *) args.parcel);
  int n_components = round.picture.format.n_components;

  for (int i = blockIdx.x;
       i < round.n_obscuring * n_components * DET_DRAW_CELLS; i += gridDim.x) {
    int component = i / DET_DRAW_CELLS % n_components,
        number = round.obscuring[i / DET_DRAW_CELLS / n_components];

    measure_cell (
        round, round.part (number, component), component, i % DET_DRAW_CELLS);
  }
}

/* A block takes each tile, in each component. */
extern "C" __global__ void
__launch_bounds__ (THREADS) paint_tiles (const DetDrawArguments args)
{
  const Round round (args, *(const DetDrawContents *) args.parcel);
  int n_components = round.picture.format.n_components;

  for (int i = blockIdx.x; i < round.n_tiles * n_components; i += gridDim.x) {
    const DetDrawTile tile = round.tiles[i / n_components];
    const Brush brush (round, tile, i % n_components);

    for (int place = tile.first; place < tile.end; place++)
      brush.apply (round.part (round.numbers[place], i % n_components));
  }
}
