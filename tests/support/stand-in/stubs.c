/* The calls that calls.c leaves out. */

#include "cuda/driver.h"
#include "tests/support/stand-in/ledger.h"

#define DEFINE(function, symbol, result) \
  STAND_IN_API CUresult function (void) __asm__(symbol) \
      __attribute__ ((weak)); \
  CUresult function (void) \
  { \
    return result; \
  }

/* The plugin's do nothing, and may be made to fail. */
#define DO_NOTHING(name) \
  DEFINE (stub_##name, G_STRINGIFY (name), ledger_call_in_context (#name))
DET_CUDA_CALLS (DO_NOTHING)

/* GStreamer's library only insists that these exist. */
#define REFUSE(name) DEFINE (refuse_##name, #name, CUDA_ERROR_NOT_SUPPORTED)
/* clang-format off */
REFUSE (cuCtxDisablePeerAccess) REFUSE (cuCtxEnablePeerAccess)
REFUSE (cuCtxGetLimit) REFUSE (cuCtxSetLimit) REFUSE (cuCtxSynchronize)
REFUSE (cuDeviceCanAccessPeer) REFUSE (cuGLGetDevices_v2)
REFUSE (cuGraphicsGLRegisterBuffer) REFUSE (cuGraphicsGLRegisterImage)
REFUSE (cuGraphicsMapResources) REFUSE (cuGraphicsResourceGetMappedPointer_v2)
REFUSE (cuGraphicsResourceSetMapFlags_v2)
REFUSE (cuGraphicsSubResourceGetMappedArray) REFUSE (cuGraphicsUnmapResources)
REFUSE (cuGraphicsUnregisterResource) REFUSE (cuIpcCloseMemHandle)
REFUSE (cuIpcGetEventHandle) REFUSE (cuIpcGetMemHandle)
REFUSE (cuIpcOpenEventHandle) REFUSE (cuIpcOpenMemHandle)
REFUSE (cuMemcpyDtoDAsync_v2) REFUSE (cuMemcpyDtoD_v2)
REFUSE (cuMemcpyDtoH_v2) REFUSE (cuMemcpyHtoD_v2)
REFUSE (cuMemsetD2D8Async) REFUSE (cuMemsetD2D8_v2)
REFUSE (cuMemsetD2D16Async) REFUSE (cuMemsetD2D16_v2)
REFUSE (cuMemsetD2D32Async) REFUSE (cuMemsetD2D32_v2)
REFUSE (cuStreamDestroy) REFUSE (cuTexObjectCreate) REFUSE (cuTexObjectDestroy)
    /* clang-format on */
