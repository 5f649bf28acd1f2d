#include "config.h"

#include "cuda/device.h"

#include "cuda/pixels.h"
#include "cuda/memory.h"
#include "engine/base/lock.h"
#include "engine/base/log.h"

/* One device for each context, so that its streams share what it has loaded.
 * The lock also guards the reference counts. */
static GList *devices;
G_LOCK_DEFINE_STATIC (devices);

DetCudaScope *
det_cuda_enter (DetDevice *device, GError **error)
{
  if (!DET_CU (error, cuCtxPushCurrent, device->cuda_context))
    return NULL;
  return (DetCudaScope *) device;
}

void
det_cuda_leave (DetCudaScope *scope)
{
  CUcontext left;

  DET_CU (NULL, cuCtxPopCurrent, &left);
}

gboolean
det_cuda_find_kernel (DetDevice *device, const guint8 *image, const gchar *name,
    CUfunction *kernel, GError **error)
{
  DetCudaDevice *self = DET_CUDA_DEVICE (device);
  DET_HOLD (&self->lock);
  CUmodule module = g_hash_table_lookup (self->modules, image);

  if (!module) {
    if (!DET_CU (error, cuModuleLoadData, &module, image))
      return FALSE;
    g_hash_table_insert (self->modules, (gpointer) image, module);
  }
  return DET_CU (error, cuModuleGetFunction, kernel, module, name);
}

static void
unload_module (gpointer module)
{
  DET_CU (NULL, cuModuleUnload, module);
}

static void
device_free (DetCudaDevice *self)
{
  DetCudaScope *scope = det_cuda_enter (&self->parent, NULL);

  g_async_queue_unref (self->idle_easels);
  g_hash_table_unref (self->modules);
  g_clear_pointer (&scope, det_cuda_leave);
  self->release_owner (self->owner);
  g_mutex_clear (&self->lock);
  g_free ((gchar *) self->parent.description);
  g_free (self);
}

static DetDevice *
device_ref (DetDevice *device)
{
  G_LOCK (devices);
  DET_CUDA_DEVICE (device)->references++;
  G_UNLOCK (devices);
  return device;
}

static void
device_unref (DetDevice *device)
{
  G_LOCK (devices);
  gboolean was_last = --DET_CUDA_DEVICE (device)->references == 0;
  if (was_last)
    devices = g_list_remove (devices, device);
  G_UNLOCK (devices);

  if (was_last)
    device_free (DET_CUDA_DEVICE (device));
}

/* On a Jetson, upstream would crash if it filled one managed frame while
 * another is scanned. Kernels read pinned memory in place just as well there.
 */
static DetMemoryKind
safe_kind (DetDevice *device, DetMemoryKind kind)
{
  return DET_CUDA_DEVICE (device)->shares_managed ? kind : DET_MEMORY_PINNED;
}

static gpointer
input_alloc (DetDevice *device, DetMemoryKind kind, gsize size, GError **error)
{
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);

  return scope ? det_cuda_alloc (safe_kind (device, kind), size, error) : NULL;
}

static void
input_free (DetDevice *device, DetMemoryKind kind, gpointer data)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope = det_cuda_enter (device, NULL);

  det_cuda_free (safe_kind (device, kind), data);
}

static const DetDeviceOps device_ops = {
  .frame_new = det_cuda_frame_new,
  .cascade_scanner_new = det_cuda_cascade_scanner_new,
  .hog_scanner_new = det_cuda_hog_scanner_new,
  .watcher_new = det_cuda_watcher_new,
#ifdef HAVE_CNN
  .runner_new = det_cuda_runner_new,
#endif
#ifdef HAVE_HESSIAN
  .keypoint_finder_new = det_cuda_keypoint_finder_new,
#endif
  .heat_grid_new = det_cuda_heat_grid_new,
  .draw = det_cuda_draw,
  .input_alloc = input_alloc,
  .input_free = input_free,
  .ref = device_ref,
  .unref = device_unref,
};

static gboolean
device_probe (DetCudaDevice *self, GError **error)
{
  g_autoptr (DetCudaScope) scope = det_cuda_enter (&self->parent, error);
  gchar name[128];
  CUdevice gpu;
  CUfunction kernel;

  if (!scope || !DET_CU (error, cuCtxGetDevice, &gpu) ||
      !DET_CU (error, cuDeviceGetName, name, sizeof name, gpu) ||
      !DET_CU (error, cuDeviceGetAttribute, &self->shares_managed,
          CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, gpu) ||
      !DET_CU (error, cuDeviceGetAttribute, &self->compute_major,
          CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu) ||
      !DET_CU (error, cuDeviceGetAttribute, &self->multiprocessors,
          CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu) ||
      !DET_CU (error, cuDeviceGetAttribute, &self->shared_per_multiprocessor,
          CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, gpu) ||
      !DET_CU (error, cuDeviceGetAttribute, &self->shared_per_block,
          CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu))
    return FALSE;
  self->parent.description = g_strdup (name);
  self->parent.cuda_ordinal = gpu;
  DET_DEBUG (DET_LOG_DRIVER,
      "context %p is on GPU %d, %s: compute capability %d.x, %d "
      "multiprocessors",
      self->parent.cuda_context, gpu, name, self->compute_major,
      self->multiprocessors);

  /* A card that this build has no code for fails here, before any frame. */
  if (det_cuda_find_kernel (
          &self->parent, det_pixels_fatbin, "convert_luma", &kernel, error))
    return TRUE;
  g_prefix_error (error, "cannot load kernels on the %s: ", name);
  return FALSE;
}

static DetCudaDevice *
find_device (gpointer context)
{
  for (GList *link = devices; link; link = link->next) {
    if (((DetDevice *) link->data)->cuda_context == context)
      return link->data;
  }
  return NULL;
}

DetDevice *
det_cuda_device_wrap (
    gpointer context, gpointer owner, GDestroyNotify release, GError **error)
{
  if (!det_cuda_driver_open (error)) {
    release (owner);
    return NULL;
  }

  G_LOCK (devices);
  DetCudaDevice *self = find_device (context);
  if (self) {
    self->references++;
    G_UNLOCK (devices);
    release (owner);
    return &self->parent;
  }

  self = g_new (DetCudaDevice, 1);
  *self = (DetCudaDevice){
    .parent = { .ops = &device_ops, .cuda_context = context },
    .idle_easels =
        g_async_queue_new_full ((GDestroyNotify) det_cuda_easel_free),
    .references = 1,
    .owner = owner,
    .release_owner = release,
    .modules = g_hash_table_new_full (NULL, NULL, NULL, unload_module),
  };
  g_mutex_init (&self->lock);
  gboolean works = device_probe (self, error);
  if (works)
    devices = g_list_prepend (devices, self);
  G_UNLOCK (devices);

  if (works)
    return &self->parent;
  device_free (self);
  return NULL;
}

static void
release_primary_context (gpointer gpu)
{
  DET_CU (NULL, cuDevicePrimaryCtxRelease, GPOINTER_TO_INT (gpu));
}

DetDevice *
det_cuda_device_open (gint ordinal, GError **error)
{
  CUcontext context;
  CUdevice gpu;

  if (!det_cuda_driver_open (error))
    return NULL;
  if (!DET_CU (error, cuDeviceGet, &gpu, ordinal) ||
      !DET_CU (error, cuDevicePrimaryCtxRetain, &context, gpu)) {
    g_prefix_error (error, "cannot open GPU %d: ", ordinal);
    return NULL;
  }
  return det_cuda_device_wrap (
      context, GINT_TO_POINTER (gpu), release_primary_context, error);
}

guint
det_cuda_device_count (void)
{
  gint count;

  return det_cuda_driver_open (NULL) && DET_CU (NULL, cuDeviceGetCount, &count)
      ? count
      : 0;
}
