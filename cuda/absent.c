/* Stands in for the CUDA back end in a build without nvcc. */

#include "engine/device/device.h"

DetDevice *
det_cuda_device_open (gint ordinal, GError **error)
{
  g_set_error (error, DET_ERROR, DET_ERROR_DEVICE,
      "this build has no CUDA back end: it was made without nvcc");
  return NULL;
}

DetDevice *
det_cuda_device_wrap (
    gpointer context, gpointer owner, GDestroyNotify release, GError **error)
{
  release (owner);
  return det_cuda_device_open (0, error);
}

guint
det_cuda_device_count (void)
{
  return 0;
}
