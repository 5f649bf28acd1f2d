/* The driver's calls that the stand-in carries out. */

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <string.h>

#include "tests/support/stand-in/ledger.h"

#define RETURN_FAILURE(result) \
  G_STMT_START \
  { \
    CUresult result_ = (result); \
    if (result_ != CUDA_SUCCESS) \
      return result_; \
  } \
  G_STMT_END
#define CALL() RETURN_FAILURE (ledger_call (__func__))
#define CALL_IN_CONTEXT() RETURN_FAILURE (ledger_call_in_context (__func__))
#define POINTER(address) ((gpointer) (guintptr) (address))

static CUcontext primary_context;
static guint primary_references;
G_LOCK_DEFINE_STATIC (primary_context);

static CUresult
create (const gchar *call, StandInKind kind, gsize size, gpointer result)
{
  RETURN_FAILURE (ledger_call_in_context (call));
  if (size == 0)
    return CUDA_ERROR_INVALID_VALUE;

  gpointer object = ledger_add (kind, size);
  memcpy (result, &object, sizeof object);
  return CUDA_SUCCESS;
}

/* Even on a failure, as the end of a broken context would. */
static CUresult
destroy (const gchar *call, StandInKind kind, gpointer object)
{
  ledger_remove (call, kind, object);
  return ledger_call_in_context (call);
}

static CUresult
use (const gchar *call, StandInKind kind, gconstpointer object)
{
  if (object || kind != STAND_IN_STREAM)
    ledger_check (call, kind, object, 0);
  return ledger_call_in_context (call);
}

CUresult
cuGetErrorName (CUresult error, const char **name)
{
#define NAME(code) \
  case code: \
    *name = #code; \
    return CUDA_SUCCESS

  switch (error) {
    NAME (CUDA_ERROR_NO_DEVICE);
    NAME (CUDA_ERROR_NO_BINARY_FOR_GPU);
    NAME (CUDA_ERROR_OUT_OF_MEMORY);
    NAME (CUDA_ERROR_ILLEGAL_ADDRESS);
    default:
      *name = NULL;
      return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult
cuGetErrorString (CUresult error, const char **text)
{
  *text = "as the test planned";
  return CUDA_SUCCESS;
}

CUresult
cuInit (unsigned flags)
{
  return ledger_call (__func__);
}

CUresult
cuDriverGetVersion (int *version)
{
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetCount (int *count)
{
  CALL ();
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  CALL ();
  *device = ordinal;
  return ordinal == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult
cuDeviceGetName (char *name, int size, CUdevice device)
{
  CALL ();
  g_strlcpy (name, "stand-in", size);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  CALL ();
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      *value = 64 << 10;
      break;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
      *value = 512;
      break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      *value = 8;
      break;
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
      *value = !g_getenv (STAND_IN_JETSON);
      break;
    default:
      *value = 0;
  }
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *context, CUdevice device)
{
  CALL ();
  G_LOCK (primary_context);
  if (primary_references++ == 0)
    primary_context = ledger_add (STAND_IN_CONTEXT, 1);
  *context = primary_context;
  G_UNLOCK (primary_context);
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRelease (CUdevice device)
{
  G_LOCK (primary_context);
  if (primary_references == 0)
    ledger_note_misuse (__func__, "not retained");
  else if (--primary_references == 0)
    ledger_remove (__func__, STAND_IN_CONTEXT, primary_context);
  G_UNLOCK (primary_context);
  return ledger_call (__func__);
}

/* The version that GStreamer looks up. */
STAND_IN_API CUresult create_context (CUcontext *context, unsigned flags,
    CUdevice device) __asm__("cuCtxCreate_v2");

CUresult
create_context (CUcontext *context, unsigned flags, CUdevice device)
{
  *context = ledger_add (STAND_IN_CONTEXT, 1);
  ledger_push (__func__, *context);
  return CUDA_SUCCESS;
}

CUresult
cuCtxDestroy (CUcontext context)
{
  ledger_remove (__func__, STAND_IN_CONTEXT, context);
  return CUDA_SUCCESS;
}

CUresult
cuCtxPushCurrent (CUcontext context)
{
  CALL ();
  ledger_push (__func__, context);
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent (CUcontext *context)
{
  CUcontext popped = ledger_pop (__func__);

  if (context)
    *context = popped;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetDevice (CUdevice *device)
{
  CALL_IN_CONTEXT ();
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  return create (__func__, STAND_IN_MODULE, 1, module);
}

CUresult
cuModuleUnload (CUmodule module)
{
  return destroy (__func__, STAND_IN_MODULE, module);
}

CUresult
cuModuleGetFunction (CUfunction *function, CUmodule module, const char *name)
{
  RETURN_FAILURE (use (__func__, STAND_IN_MODULE, module));
  *function = (CUfunction) module;
  return CUDA_SUCCESS;
}

CUresult
cuLaunchKernel (CUfunction function, unsigned grid_x, unsigned grid_y,
    unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
    unsigned shared_bytes, CUstream stream, void **parameters, void **extra)
{
  unsigned threads = block_x * block_y * block_z;

  if (!grid_x || !grid_y || !grid_z || !threads || threads > 1024)
    ledger_note_misuse (__func__, "an impossible grid");
  ledger_check (__func__, STAND_IN_MODULE, function, 0);
  return use (__func__, STAND_IN_STREAM, stream);
}

CUresult
cuMemAlloc (CUdeviceptr *address, size_t size)
{
  return create (__func__, STAND_IN_DEVICE_MEMORY, size, address);
}

CUresult
cuMemAllocPitch (CUdeviceptr *address, size_t *pitch, size_t width,
    size_t height, unsigned element_size)
{
  *pitch = (width + 511) / 512 * 512;
  return create (__func__, STAND_IN_DEVICE_MEMORY, *pitch * height, address);
}

CUresult
cuMemAllocManaged (CUdeviceptr *address, size_t size, unsigned flags)
{
  return create (__func__, STAND_IN_MANAGED_MEMORY, size, address);
}

CUresult
cuMemFree (CUdeviceptr address)
{
  gboolean managed =
      stand_in_kind_of (POINTER (address)) == STAND_IN_MANAGED_MEMORY;

  return destroy (__func__,
      managed ? STAND_IN_MANAGED_MEMORY : STAND_IN_DEVICE_MEMORY,
      POINTER (address));
}

CUresult
cuMemHostAlloc (void **data, size_t size, unsigned flags)
{
  return create (__func__, STAND_IN_PINNED_MEMORY, size, data);
}

CUresult
cuMemAllocHost (void **data, size_t size)
{
  return create (__func__, STAND_IN_PINNED_MEMORY, size, data);
}

CUresult
cuMemFreeHost (void *data)
{
  return destroy (__func__, STAND_IN_PINNED_MEMORY, data);
}

CUresult
cuMemcpyHtoDAsync (
    CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
  RETURN_FAILURE (use (__func__, STAND_IN_STREAM, stream));
  if (ledger_check (__func__, STAND_IN_ANY, POINTER (to), size))
    memcpy (POINTER (to), from, size);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpyDtoHAsync (void *to, CUdeviceptr from, size_t size, CUstream stream)
{
  RETURN_FAILURE (use (__func__, STAND_IN_STREAM, stream));
  if (ledger_check (__func__, STAND_IN_ANY, POINTER (from), size))
    memcpy (to, POINTER (from), size);
  return CUDA_SUCCESS;
}

/* Both sides must be the driver's: a copy of pageable memory would block. */
CUresult
cuMemcpy2DAsync (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  const guint8 *from = copy->srcMemoryType == CU_MEMORYTYPE_HOST
      ? copy->srcHost
      : POINTER (copy->srcDevice);
  guint8 *to = copy->dstMemoryType == CU_MEMORYTYPE_HOST
      ? copy->dstHost
      : POINTER (copy->dstDevice);
  gsize last_row = copy->Height - 1, width = copy->WidthInBytes;

  RETURN_FAILURE (use (__func__, STAND_IN_STREAM, stream));
  if (!ledger_check (
          __func__, STAND_IN_ANY, from, last_row * copy->srcPitch + width) ||
      !ledger_check (
          __func__, STAND_IN_ANY, to, last_row * copy->dstPitch + width))
    return CUDA_ERROR_INVALID_VALUE;

  ledger_note_source (from);
  for (gsize y = 0; y <= last_row; y++)
    memcpy (to + y * copy->dstPitch, from + y * copy->srcPitch, width);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpy2D (const CUDA_MEMCPY2D *copy)
{
  return cuMemcpy2DAsync (copy, NULL);
}

CUresult
cuMemsetD32Async (
    CUdeviceptr address, unsigned value, size_t count, CUstream stream)
{
  guint32 *words = POINTER (address);

  RETURN_FAILURE (use (__func__, STAND_IN_STREAM, stream));
  if (ledger_check (__func__, STAND_IN_ANY, words, count * sizeof *words))
    while (count > 0)
      words[--count] = value;
  return CUDA_SUCCESS;
}

CUresult
cuStreamCreateWithPriority (CUstream *stream, unsigned flags, int priority)
{
  return create (__func__, STAND_IN_STREAM, 1, stream);
}

CUresult
cuStreamCreate (CUstream *stream, unsigned flags)
{
  return create (__func__, STAND_IN_STREAM, 1, stream);
}

CUresult
cuStreamDestroy (CUstream stream)
{
  return destroy (__func__, STAND_IN_STREAM, stream);
}

CUresult
cuStreamSynchronize (CUstream stream)
{
  return use (__func__, STAND_IN_STREAM, stream);
}

CUresult
cuStreamWaitEvent (CUstream stream, CUevent event, unsigned flags)
{
  ledger_check (__func__, STAND_IN_EVENT, event, 0);
  return use (__func__, STAND_IN_STREAM, stream);
}

CUresult
cuEventCreate (CUevent *event, unsigned flags)
{
  return create (__func__, STAND_IN_EVENT, 1, event);
}

CUresult
cuEventDestroy (CUevent event)
{
  return destroy (__func__, STAND_IN_EVENT, event);
}

CUresult
cuEventRecord (CUevent event, CUstream stream)
{
  ledger_check (__func__, STAND_IN_EVENT, event, 0);
  return use (__func__, STAND_IN_STREAM, stream);
}

CUresult
cuEventSynchronize (CUevent event)
{
  return use (__func__, STAND_IN_EVENT, event);
}

CUresult
cuEventQuery (CUevent event)
{
  return use (__func__, STAND_IN_EVENT, event);
}

CUresult
cuGraphCreate (CUgraph *graph, unsigned flags)
{
  return create (__func__, STAND_IN_GRAPH, 1, graph);
}

CUresult
cuGraphDestroy (CUgraph graph)
{
  return destroy (__func__, STAND_IN_GRAPH, graph);
}

CUresult
cuGraphInstantiateWithFlags (
    CUgraphExec *exec, CUgraph graph, unsigned long long flags)
{
  ledger_check (__func__, STAND_IN_GRAPH, graph, 0);
  return create (__func__, STAND_IN_GRAPH_EXEC, 1, exec);
}

CUresult
cuGraphLaunch (CUgraphExec exec, CUstream stream)
{
  ledger_check (__func__, STAND_IN_GRAPH_EXEC, exec, 0);
  return use (__func__, STAND_IN_STREAM, stream);
}

CUresult
cuGraphExecDestroy (CUgraphExec exec)
{
  return destroy (__func__, STAND_IN_GRAPH_EXEC, exec);
}
