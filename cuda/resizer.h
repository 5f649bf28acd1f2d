/* Resizes any number of planes in one launch, into one atlas. */

#pragma once

#include "cuda/memory.h"
#include "cuda/pixels.h"

typedef struct {
  CUfunction kernel;
  GArray *jobs, *outputs;
  DetCudaTable table;
} DetCudaResizer;

gboolean det_cuda_resizer_init (
    DetCudaResizer *resizer, DetDevice *device, GError **error);
void det_cuda_resizer_clear (DetCudaResizer *resizer);

/* @output has its size. It gets its pixels from the next launch. */
void det_cuda_resizer_add (
    DetCudaResizer *resizer, const DetPlane *source, DetPlane *output);

/* Gives the outputs their place, and says how to launch what was added, on
 * @stream. The previous launch must have ended. */
gboolean det_cuda_resizer_prepare (DetCudaResizer *resizer,
    DetCudaBuffer *atlas, DetCudaStream *stream, DetCudaLaunch *launch,
    DetResizeArguments *arguments, GError **error);

/* Rows start on a sector of the L2 cache. */
static inline gint
det_cuda_stride (gint row_bytes)
{
  return (row_bytes + 31) & ~31;
}
