#include "gst/base/gstdetectcudamemory.h"

#include <dlfcn.h>

/* What libgstcuda has kept the same since GStreamer 1.22. */
#define LIBRARY "libgstcuda-1.0.so.0"
#define MEMORY_TYPE "gst.cuda.memory"
#define MAP_CUDA (GST_MAP_FLAG_LAST << 1)

typedef struct {
  GstMemory memory;
  GstObject *context;
} CudaMemory;

typedef struct {
  gpointer (*context_get_handle) (GstObject *context);
  void (*memory_sync) (GstMemory *memory); /* from 1.24 */
} Library;

/* Only for callers that hold CUDA memory, which shows that it is loaded. */
static const Library *
get_library (void)
{
  static Library library;
  static gsize looked_up;

  if (g_once_init_enter (&looked_up)) {
    void *handle = dlopen (LIBRARY, RTLD_LAZY | RTLD_NOLOAD);

    /* A static build of GStreamer has the symbols in the program. */
    if (!handle)
      handle = RTLD_DEFAULT;
    library.context_get_handle = dlsym (handle, "gst_cuda_context_get_handle");
    library.memory_sync = dlsym (handle, "gst_cuda_memory_sync");
    g_once_init_leave (&looked_up, TRUE);
  }
  return &library;
}

gpointer
gst_detect_cuda_memory_context (GstMemory *memory)
{
  if (!gst_memory_is_type (memory, MEMORY_TYPE) ||
      !get_library ()->context_get_handle)
    return NULL;
  return get_library ()->context_get_handle (((CudaMemory *) memory)->context);
}

DetDevice *
gst_detect_cuda_memory_open_device (GstMemory *memory, GError **error)
{
  return det_cuda_device_wrap (gst_detect_cuda_memory_context (memory),
      gst_object_ref (((CudaMemory *) memory)->context), gst_object_unref,
      error);
}

gboolean
gst_detect_cuda_memory_map (GstMemory *memory, GstMapInfo *map)
{
  if (!gst_memory_map (memory, map, GST_MAP_READ | MAP_CUDA))
    return FALSE;

  /* After the map, which may itself start an upload on the memory's stream.
   * Before 1.24 producers wait before they push. */
  if (get_library ()->memory_sync)
    get_library ()->memory_sync (memory);
  return TRUE;
}
