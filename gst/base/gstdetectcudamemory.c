#include "gst/base/gstdetectcudamemory.h"

#include <dlfcn.h>

/* What libgstcuda has kept the same since GStreamer 1.22. */
#define LIBRARY "libgstcuda-1.0.so.0"
#define MEMORY_TYPE "gst.cuda.memory"
#define CONTEXT_TYPE "gst.cuda.context" /* also the name of its field */

typedef struct {
  GstMemory memory;
  GstObject *context;
} CudaMemory;

typedef struct {
  gpointer (*context_get_handle) (GstObject *context);
  /* From 1.24. Before, producers wait before they push. */
  void (*memory_sync) (GstMemory *memory);
  gpointer (*memory_get_stream) (GstMemory *memory);
  gpointer (*stream_get_handle) (gpointer stream);
} Library;

/* Only for callers that hold one of its objects, which shows that it is loaded.
 */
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
    library.memory_get_stream = dlsym (handle, "gst_cuda_memory_get_stream");
    library.stream_get_handle = dlsym (handle, "gst_cuda_stream_get_handle");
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

static DetDevice *
wrap_context (GstObject *context, GError **error)
{
  return det_cuda_device_wrap (get_library ()->context_get_handle (context),
      gst_object_ref (context), gst_object_unref, error);
}

DetDevice *
gst_detect_cuda_memory_open_device (GstMemory *memory, GError **error)
{
  return wrap_context (((CudaMemory *) memory)->context, error);
}

gpointer
gst_detect_cuda_memory_follow (GstMemory *memory)
{
  const Library *library = get_library ();
  gpointer stream = library->memory_get_stream && library->stream_get_handle
      ? library->memory_get_stream (memory)
      : NULL;

  if (stream)
    return library->stream_get_handle (stream);
  if (library->memory_sync)
    library->memory_sync (memory);
  return NULL;
}

/* The GstCudaContext in @context, if there is one and it is on that GPU. */
static GstObject *
unpack_context (const GstContext *context, gint ordinal)
{
  const GValue *field = context
      ? gst_structure_get_value (
            gst_context_get_structure (context), CONTEXT_TYPE)
      : NULL;
  GObject *object =
      field && G_VALUE_HOLDS_OBJECT (field) ? g_value_get_object (field) : NULL;
  guint own_ordinal;

  if (!object || !get_library ()->context_get_handle)
    return NULL;
  g_object_get (object, "cuda-device-id", &own_ordinal, NULL);
  return (gint) own_ordinal == ordinal ? gst_object_ref (object) : NULL;
}

static GstObject *
recall_context (GstElement *element, gint ordinal)
{
  g_autoptr (GstContext) context =
      gst_element_get_context (element, CONTEXT_TYPE);

  return unpack_context (context, ordinal);
}

static GstObject *
ask_peer_for_context (GstElement *element, const gchar *pad_name, gint ordinal)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstQuery) query = gst_query_new_context (CONTEXT_TYPE);
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  return unpack_context (context, ordinal);
}

/* In the order that GstContext prescribes. */
DetDevice *
gst_detect_cuda_open_shared_device (
    GstElement *element, gint ordinal, GError **error)
{
  g_autoptr (GstObject) context = recall_context (element, ordinal);

  if (!context)
    context = ask_peer_for_context (element, "src", ordinal);
  if (!context)
    context = ask_peer_for_context (element, "sink", ordinal);
  if (!context && (guint) ordinal < det_cuda_device_count ()) {
    gst_element_post_message (element,
        gst_message_new_need_context (GST_OBJECT (element), CONTEXT_TYPE));
    context = recall_context (element, ordinal);
  }
  return context ? wrap_context (context, error)
                 : det_cuda_device_open (ordinal, error);
}
