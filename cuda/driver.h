/* The CUDA driver, opened at run time so that the plugin loads without one. */

#pragma once

#include <cuda.h>

#include "engine/base/error.h"

/* cuda.h turns some of these into versioned names, which are what is looked
 * up. None is newer than the toolkit's major version. */
/* clang-format off */
#define DET_CUDA_CALLS(CALL) \
  CALL (cuInit) CALL (cuGetErrorName) CALL (cuGetErrorString) \
  CALL (cuDeviceGet) CALL (cuDeviceGetCount) CALL (cuDeviceGetName) \
  CALL (cuDeviceGetAttribute) \
  CALL (cuDevicePrimaryCtxRetain) CALL (cuDevicePrimaryCtxRelease) \
  CALL (cuCtxPushCurrent) CALL (cuCtxPopCurrent) CALL (cuCtxGetDevice) \
  CALL (cuModuleLoadData) CALL (cuModuleUnload) CALL (cuModuleGetFunction) \
  CALL (cuFuncGetAttribute) CALL (cuFuncSetAttribute) CALL (cuLaunchKernel) \
  CALL (cuMemAlloc) CALL (cuMemAllocManaged) CALL (cuMemFree) \
  CALL (cuMemHostAlloc) CALL (cuMemFreeHost) \
  CALL (cuMemcpyHtoDAsync) CALL (cuMemcpyDtoHAsync) CALL (cuMemcpy2DAsync) \
  CALL (cuMemsetD32Async) \
  CALL (cuStreamCreateWithPriority) CALL (cuStreamDestroy) CALL (cuStreamWaitEvent) \
  CALL (cuEventCreate) CALL (cuEventDestroy) CALL (cuEventRecord) \
  CALL (cuEventQuery) CALL (cuEventSynchronize) \
  CALL (cuGraphCreate) CALL (cuGraphDestroy) CALL (cuGraphAddKernelNode) \
  CALL (cuGraphAddDependencies) CALL (cuGraphInstantiateWithFlags) \
  CALL (cuGraphLaunch) CALL (cuGraphExecDestroy)
/* clang-format on */

typedef struct {
#define DET_CUDA_MEMBER(name) __typeof__ (name) *(name);
  DET_CUDA_CALLS (DET_CUDA_MEMBER)
} DetCudaDriver;

/* Filled by det_cuda_driver_open(), and constant from then on. */
extern DetCudaDriver det_cuda_driver;

gboolean det_cuda_driver_open (GError **error);

gboolean det_cuda_check (CUresult result, const gchar *call, GError **error);

/* Calls the driver. On failure it logs and returns FALSE, with the driver's own
 * words in @error, which may be NULL. */
#define DET_CU(error, name, ...) \
  det_cuda_check (det_cuda_driver.name (__VA_ARGS__), #name, error)

/* Device addresses are kept as pointers, which is how kernels take them. */
static inline CUdeviceptr
det_cuda_address (gconstpointer data)
{
  return (CUdeviceptr) (guintptr) data;
}
