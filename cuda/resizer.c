#include "cuda/resizer.h"

#include "cuda/device.h"
#include "cuda/pixels.h"
#include "engine/device/resize.h"

gboolean
det_cuda_resizer_init (
    DetCudaResizer *resizer, DetDevice *device, GError **error)
{
  resizer->jobs = g_array_new (FALSE, TRUE, sizeof (DetResizeJob));
  resizer->outputs = g_array_new (FALSE, FALSE, sizeof (DetPlane *));
  return det_cuda_find_kernel (
      device, det_pixels_fatbin, "resize_planes", &resizer->kernel, error);
}

void
det_cuda_resizer_clear (DetCudaResizer *resizer)
{
  g_clear_pointer (&resizer->jobs, g_array_unref);
  g_clear_pointer (&resizer->outputs, g_array_unref);
  det_cuda_table_clear (&resizer->table);
}

void
det_cuda_resizer_add (
    DetCudaResizer *resizer, const DetPlane *source, DetPlane *output)
{
  DetResizeJob job = {
    .source = *source,
    .ratio_x = det_resize_ratio (source->width, output->width),
    .ratio_y = det_resize_ratio (source->height, output->height),
  };

  output->stride = det_cuda_stride (output->width);
  g_array_append_val (resizer->jobs, job);
  g_array_append_val (resizer->outputs, output);
}

static gboolean
lay_out (DetCudaResizer *resizer, DetCudaBuffer *atlas, DetCudaStream *stream,
    guint *blocks, GError **error)
{
  DetResizeJob *jobs = (DetResizeJob *) resizer->jobs->data;
  DetPlane **outputs = (DetPlane **) resizer->outputs->data;
  guint n_jobs = resizer->jobs->len;
  gsize size = 0;

  for (guint i = 0; i < n_jobs; i++)
    size += (gsize) outputs[i]->stride * outputs[i]->height;
  if (!det_cuda_buffer_reserve (atlas, DET_MEMORY_DEVICE, size, stream, error))
    return FALSE;

  guint8 *next = atlas->data;
  for (guint i = 0; i < n_jobs; i++) {
    outputs[i]->data = next;
    next += (gsize) outputs[i]->stride * outputs[i]->height;
    jobs[i].output = *outputs[i];
    jobs[i].first_block = *blocks;
    *blocks += det_pixels_tiles (outputs[i]);
  }

  return det_cuda_table_set (
      &resizer->table, jobs, n_jobs * sizeof *jobs, stream, error);
}

gboolean
det_cuda_resizer_prepare (DetCudaResizer *resizer, DetCudaBuffer *atlas,
    DetCudaStream *stream, DetCudaLaunch *launch, DetResizeArguments *arguments,
    GError **error)
{
  *launch = (DetCudaLaunch){ resizer->kernel, 0, DET_RESIZE_THREADS, 0 };

  gboolean laid_out = lay_out (resizer, atlas, stream, &launch->blocks, error);

  *arguments = (DetResizeArguments){ .jobs = resizer->table.device.data,
    .n_jobs = resizer->jobs->len };
  g_array_set_size (resizer->jobs, 0);
  g_array_set_size (resizer->outputs, 0);
  return laid_out;
}
