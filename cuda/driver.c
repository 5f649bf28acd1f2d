#include "cuda/driver.h"

#include <dlfcn.h>

#include "engine/base/log.h"

DetCudaDriver det_cuda_driver;

gboolean
det_cuda_check (CUresult result, const gchar *call, GError **error)
{
  const gchar *name = NULL, *meaning = NULL;

  if (G_LIKELY (result == CUDA_SUCCESS))
    return TRUE;

  det_cuda_driver.cuGetErrorName (result, &name);
  det_cuda_driver.cuGetErrorString (result, &meaning);
  g_autofree gchar *message = g_strdup_printf ("%s failed with %s (%d): %s",
      call, name ? name : "an unknown error", result, meaning ? meaning : "");

  DET_WARNING (DET_LOG_DRIVER, "%s", message);
  g_set_error_literal (error, DET_ERROR, DET_ERROR_DEVICE, message);
  return FALSE;
}

/* Returns why it could not, or NULL. The library stays loaded for good. */
static gpointer
load_driver (gpointer unused)
{
  gpointer library = dlopen ("libcuda.so.1", RTLD_NOW);

  if (!library)
    return g_strdup_printf ("no NVIDIA driver is installed (%s)", dlerror ());

#define LOOK_UP(name) \
  if (!(det_cuda_driver.name = dlsym (library, G_STRINGIFY (name)))) \
    return g_strdup ( \
        "the NVIDIA driver is too old: it has no " G_STRINGIFY (name));
  DET_CUDA_CALLS (LOOK_UP)
  return NULL;
}

gboolean
det_cuda_driver_open (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const gchar *failure = g_once (&once, load_driver, NULL);

  if (failure) {
    DET_DEBUG (DET_LOG_DRIVER, "%s", failure);
    g_set_error_literal (error, DET_ERROR, DET_ERROR_DEVICE, failure);
    return FALSE;
  }
  return DET_CU (error, cuInit, 0);
}
