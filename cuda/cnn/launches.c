#include "cuda/cnn/launches.h"

extern const guint8 det_cnn_dense_fatbin[], det_cnn_separable_fatbin[],
    det_cnn_mixing_fatbin[];

#define WARPS_PER_BLOCK (DET_CNN_THREADS / DET_WARP)

/* With this many warps for each multiprocessor, a layer is no longer bound by
 * latency, and gains from warps that use their weights for two tiles. */
#define BUSY_WARPS 16

typedef struct {
  const guint8 *image;
  gchar name[32];
  gint blocks, threads, shared_bytes;
} KernelChoice;

G_GNUC_PRINTF (3, 4)
static KernelChoice
kernel (const guint8 *image, gint blocks, const gchar *format, ...)
{
  KernelChoice choice = { image, "", blocks, DET_CNN_THREADS, 0 };
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (choice.name, sizeof choice.name, format, arguments);
  va_end (arguments);
  return choice;
}

static KernelChoice
choose_stem (const DetStep *step, const DetHalfTensor *output)
{
  gint warps = det_divide_up (output->width, DET_STEM_TILES * DET_MMA_PIXELS) *
      output->height;
  gint size = step->dense.size;

  return kernel (det_cnn_dense_fatbin, det_divide_up (warps, WARPS_PER_BLOCK),
      "stem_%d_%d",
      MIN (det_cuda_rounded_channels (step, step->dense.outputs),
          DET_WIDE_CHANNELS),
      size == 3 || size == 6 ? size : 0);
}

static KernelChoice
choose_dense (const DetCudaDevice *device, const DetFilter *filter, gint pixels)
{
  gint groups = det_divide_up (filter->outputs, DET_WIDE_CHANNELS);
  gint tiles = det_divide_up (pixels, DET_MMA_PIXELS);
  gint per_warp =
      tiles * groups >= BUSY_WARPS * device->multiprocessors ? 2 : 1;
  gboolean pointwise =
      filter->size == 1 && filter->stride == 1 && filter->padding == 0;

  return kernel (det_cnn_dense_fatbin,
      det_divide_up (det_divide_up (tiles, per_warp) * groups, WARPS_PER_BLOCK),
      "%s_%d", pointwise ? "pointwise" : "dense", per_warp);
}

static KernelChoice
choose_depth_point (gint channels, gint pixels)
{
  gint per_block = det_depth_point_tiles (channels) * DET_MMA_PIXELS;

  return (KernelChoice){ det_cnn_separable_fatbin, "depth_point",
    det_divide_up (pixels, per_block), DET_DEPTH_POINT_THREADS,
    2 * per_block * det_depth_point_pitch (channels) * sizeof (guint16) };
}

static KernelChoice
choose_point_depth (const DetStep *step, const DetHalfTensor *input)
{
  KernelChoice choice = kernel (det_cnn_separable_fatbin,
      det_divide_up (input->width, DET_POINT_DEPTH_SIDE) *
          det_divide_up (input->height, DET_POINT_DEPTH_SIDE),
      "point_depth_%d_%d", det_cuda_rounded_channels (step, step->dense.inputs),
      det_cuda_rounded_channels (step, step->dense.outputs));

  choice.threads = DET_POINT_DEPTH_THREADS;
  return choice;
}

static KernelChoice
choose (const DetCudaDevice *device, const DetStep *step,
    const DetStepArguments *arguments)
{
  const DetHalfTensor *input = &arguments->input, *output = &arguments->output;
  gint pixels = output->width * output->height;
  gint groups = pixels * (output->channels / DET_CHANNEL_GROUP);

  switch (step->kind) {
    case DET_STEP_STEM:
      return choose_stem (step, output);
    case DET_STEP_DENSE:
      return choose_dense (device, &step->dense, pixels);
    case DET_STEP_DEPTH_POINT:
      return choose_depth_point (input->channels, pixels);
    case DET_STEP_POINT_DEPTH:
      return choose_point_depth (step, input);
    case DET_STEP_DEPTHWISE:
      return kernel (det_cnn_separable_fatbin,
          det_divide_up (groups, DET_CNN_THREADS), "depthwise");
    case DET_STEP_MAX_POOL:
      return kernel (det_cnn_mixing_fatbin,
          det_divide_up (
              groups * det_pool_team (step->pool.size), DET_CNN_THREADS),
          "max_pool");
    case DET_STEP_COMBINE:
      return kernel (det_cnn_mixing_fatbin,
          det_divide_up (groups, DET_CNN_THREADS), "combine");
    default:
      return kernel (det_cnn_mixing_fatbin,
          det_divide_up (pixels * step->attention.heads, WARPS_PER_BLOCK),
          "attention");
  }
}

gboolean
det_cuda_choose_launch (DetDevice *device, const DetStep *step,
    const DetStepArguments *arguments, DetCudaLaunch *launch, GError **error)
{
  KernelChoice choice = choose (DET_CUDA_DEVICE (device), step, arguments);

  *launch = (DetCudaLaunch){ NULL, choice.blocks, choice.threads,
    choice.shared_bytes };
  return det_cuda_find_kernel (
      device, choice.image, choice.name, &launch->kernel, error);
}
