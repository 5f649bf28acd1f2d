/* The steps that have no weights. */

#include "cuda/cnn/values.cuh"

/* A team of threads shares the rows of a large window. */
extern "C" __global__ void
__launch_bounds__ (DET_CNN_THREADS) max_pool (const DetStepArguments step)
{
  const DetPackedFilter &window = step.depthwise;
  const DetHalfTensor &input = step.input, &output = step.output;
  int team = det_pool_team (window.size), groups = input.channels / 8;
  int index = (blockIdx.x * DET_CNN_THREADS + threadIdx.x) / team,
      member = threadIdx.x % team;
  int pixel = index / groups, channel = index % groups * 8;
  int left = pixel % output.width * window.stride - window.padding;
  int top = pixel / output.width * window.stride - window.padding;
  int right = min (left + window.size, input.width),
      bottom = min (top + window.size, input.height);
  Halves<8> largest;

  for (auto &pair : largest.pairs)
    pair = __float2half2_rn (-INFINITY);
  wait_for_earlier_steps ();
  for (int y = max (top, 0) + member; y < bottom; y += team)
#pragma unroll 8
    for (int x = max (left, 0); x < right; x++)
      keep_larger (largest,
          load_halves<8> (address_of (input, y * input.width + x, channel)));

  for (int distance = 1; distance < team; distance *= 2)
    for (auto &pair : largest.pairs)
      pair = __hmax2 (pair, __shfl_xor_sync (ALL_LANES, pair, distance));
  if (member == 0 && pixel < output.width * output.height)
    store_halves (address_of (output, pixel, channel), largest);
}

extern "C" __global__ void
__launch_bounds__ (DET_CNN_THREADS) combine (const DetStepArguments step)
{
  const DetHalfTensor &output = step.output;
  int index = blockIdx.x * DET_CNN_THREADS + threadIdx.x,
      groups = output.channels / 8;
  int pixel = index / groups, channel = index % groups * 8,
      zoom = step.combine.zoom;
  int source = pixel / output.width / zoom * step.input.width +
      pixel % output.width / zoom;

  wait_for_earlier_steps ();
  if (pixel >= output.width * output.height)
    return;

  Floats<8> result =
      widen (load_halves<8> (address_of (step.input, source, channel)));
  if (step.addend.data) {
    Floats<8> other =
        widen (load_halves<8> (address_of (step.addend, pixel, channel)));

#pragma unroll
    for (int i = 0; i < 8; i++)
      result.values[i] = step.combine.multiply
          ? result.values[i] * other.values[i]
          : result.values[i] + other.values[i];
  }
  activate (step.combine.activation, result);
  store_halves (
      address_of (output, pixel, channel), narrow (result, step.counters));
}

namespace
{

template <typename Join>
__device__ float
join_lanes (float value, Join join)
{
  for (int distance = DET_WARP / 2; distance > 0; distance /= 2)
    value = join (value, __shfl_xor_sync (ALL_LANES, value, distance));
  return value;
}

__device__ float
dot (const uint16_t *first, const uint16_t *second, int channels)
{
  float sum = 0;

#pragma unroll 4
  for (int channel = 0; channel < channels; channel += 8) {
    Floats<8> a = widen (load_halves<8> (first + channel)),
              b = widen (load_halves<8> (second + channel));

#pragma unroll
    for (int i = 0; i < 8; i++)
      sum = fmaf (a.values[i], b.values[i], sum);
  }
  return sum;
}

} // namespace

/* A warp for each pixel and head. It scores 32 keys at a time, a lane each, and
 * then weighs their values, with four channels in each lane. The softmax is
 * rescaled whenever a higher score turns up, so no score is stored. */
extern "C" __global__ void
__launch_bounds__ (DET_CNN_THREADS) attention (const DetStepArguments step)
{
  const DetAttention &shape = step.attention;
  int warp = (blockIdx.x * DET_CNN_THREADS + threadIdx.x) / DET_WARP,
      lane = threadIdx.x % DET_WARP;
  int pixel = warp / shape.heads, head = warp % shape.heads,
      n_pixels = step.input.width * step.input.height;
  int query = head * (2 * shape.key_channels + shape.value_channels);
  int key = query + shape.key_channels,
      value = key + shape.key_channels + 4 * lane;
  bool has_channels = 4 * lane < shape.value_channels;
  float peak = -INFINITY, total = 0;
  Floats<4> sums = {};

  wait_for_earlier_steps ();
  if (pixel >= n_pixels)
    return;

  for (int first = 0; first < n_pixels; first += DET_WARP) {
    float score = first + lane < n_pixels ? shape.scale *
            dot (address_of (step.input, pixel, query),
                address_of (step.input, first + lane, key), shape.key_channels)
                                          : -INFINITY;
    float new_peak = fmaxf (peak, join_lanes (score, fmaxf));
    float weight = __expf (score - new_peak), fade = __expf (peak - new_peak);

    peak = new_peak;
    total = total * fade + weight;
    apply (sums, [=] (float sum) { return sum * fade; });
#pragma unroll 16
    for (int other = 0; other < DET_WARP; other++) {
      float share = __shfl_sync (ALL_LANES, weight, other);
      Floats<4> values =
          widen (load_halves<4> (address_of (step.input, first + other, value),
              has_channels && first + other < n_pixels));

#pragma unroll
      for (int i = 0; i < 4; i++)
        sums.values[i] = fmaf (share, values.values[i], sums.values[i]);
    }
  }

  total = join_lanes (total, [] (float a, float b) { return a + b; });
  apply (sums, [=] (float sum) { return sum / total; });
  if (has_channels)
    store_halves (
        address_of (step.output, pixel, head * shape.value_channels + 4 * lane),
        narrow (sums, step.counters));
}
