#include "gst/base/gstdetectbackend.h"

#include "gst/base/gstdetectcudamemory.h"
#include "gst/base/gstdetectelement.h"
#include "gst/base/gstdetectproperties.h"

#define MAX_THREADS 1024

#define GST_CAT_DEFAULT gst_detect_category_of (self->element)
#define FIELD(name) (offset + G_STRUCT_OFFSET (GstDetectBackend, name))

static GType
backend_kind_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_DETECT_BACKEND_AUTO, "The GPU if it works, else the CPU", "auto" },
    { GST_DETECT_BACKEND_CUDA, "An NVIDIA GPU", "cuda" },
    { GST_DETECT_BACKEND_CPU, "The CPU", "cpu" },
    { 0, NULL, NULL },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_enum_register_static ("GstDetectBackendKind", values));
  return type;
}

void
gst_detect_backend_init (GstDetectBackend *self, gpointer element)
{
  self->element = element;
  g_rec_mutex_init (&self->lock);
}

void
gst_detect_backend_clear (GstDetectBackend *self)
{
  gst_detect_backend_stop (self);
  g_rec_mutex_clear (&self->lock);
}

void
gst_detect_backend_add_properties (gpointer klass, glong offset)
{
  GST_DETECT_PROPERTY (enum, wanted.kind, "backend", "Back end",
      "Where the work is done; results are the same. If the GPU is missing "
      "or fails, auto warns once and goes on, and cuda is an error",
      backend_kind_get_type (), GST_DETECT_BACKEND_AUTO);
  gst_detect_add_property (klass, FIELD (active),
      g_param_spec_enum ("active-backend", "Active back end",
          "The back end in use (auto until the element first starts)",
          backend_kind_get_type (), GST_DETECT_BACKEND_AUTO,
          GST_DETECT_PARAM_READ_ONLY));
  GST_DETECT_PROPERTY (int, wanted.device_id, "cuda-device-id", "CUDA device",
      "The GPU for frames in system memory (-1 = the first). Frames in "
      "CUDA memory stay on the GPU that holds them",
      -1, G_MAXINT, -1);
  GST_DETECT_PROPERTY (uint, wanted.threads, "threads", "Threads",
      "The most threads that the CPU back end takes from the pool that all "
      "elements share (0 = one for each core that the process may use)",
      0, MAX_THREADS, 0);
}

static gboolean
wants_gpu (const GstDetectBackend *self)
{
  return self->chosen.kind != GST_DETECT_BACKEND_CPU && !self->gpu_failed;
}

static void
publish_active (GstDetectBackend *self)
{
  GstDetectBackendKind active =
      wants_gpu (self) ? GST_DETECT_BACKEND_CUDA : GST_DETECT_BACKEND_CPU;

  GST_OBJECT_LOCK (self->element);
  gboolean changed = self->active != active;
  self->active = active;
  GST_OBJECT_UNLOCK (self->element);

  if (changed)
    g_object_notify (G_OBJECT (self->element), "active-backend");
}

static void
follow_properties (GstDetectBackend *self)
{
  GST_OBJECT_LOCK (self->element);
  GstDetectBackendChoice wanted = self->wanted;
  GST_OBJECT_UNLOCK (self->element);

  gboolean other_gpu = wanted.kind != self->chosen.kind ||
      wanted.device_id != self->chosen.device_id;

  if (other_gpu)
    self->gpu_failed = FALSE;
  if (other_gpu || wanted.threads != self->chosen.threads)
    g_clear_pointer (&self->device, det_device_unref);
  self->chosen = wanted;
}

/* Leaves no device if the CPU is to take over. */
static gboolean
open_gpu (GstDetectBackend *self, GstMemory *cuda_memory)
{
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&self->device, det_device_unref);
  self->device = cuda_memory
      ? gst_detect_cuda_memory_open_device (cuda_memory, &error)
      : gst_detect_cuda_open_shared_device (
            self->element, MAX (self->chosen.device_id, 0), &error);
  if (!self->device)
    return gst_detect_backend_fall_back (self, error);
  GST_INFO_OBJECT (self->element, "chose %s, in %s", self->device->description,
      cuda_memory ? "the context that holds the frames"
                  : "the pipeline's context or its primary one, as the frames "
                    "are in system memory");
  publish_active (self);
  return TRUE;
}

gboolean
gst_detect_backend_start (GstDetectBackend *self)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&self->lock);

  self->gpu_failed = FALSE;
  follow_properties (self);

  /* A GPU that exists is opened later: a decoder may bring its own context,
   * and a second one would cost hundreds of megabytes. */
  if (wants_gpu (self) &&
      (guint) MAX (self->chosen.device_id, 0) >= det_cuda_device_count ())
    return open_gpu (self, NULL);
  publish_active (self);
  return TRUE;
}

void
gst_detect_backend_stop (GstDetectBackend *self)
{
  g_rec_mutex_lock (&self->lock);
  g_clear_pointer (&self->device, det_device_unref);
  g_rec_mutex_unlock (&self->lock);
}

DetDevice *
gst_detect_backend_get_device (GstDetectBackend *self, GstBuffer *buffer)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&self->lock);

  follow_properties (self);
  if (wants_gpu (self)) {
    GstMemory *memory = buffer && gst_buffer_n_memory (buffer) > 0
        ? gst_buffer_peek_memory (buffer, 0)
        : NULL;
    gpointer context = memory ? gst_detect_cuda_memory_context (memory) : NULL;

    if ((!self->device || (context && context != self->device->cuda_context)) &&
        !open_gpu (self, context ? memory : NULL))
      return NULL;
  }
  if (!self->device) {
    self->device = det_cpu_device_open (self->chosen.threads);
    GST_INFO_OBJECT (self->element, "chose %s, because %s",
        self->device->description,
        self->gpu_failed ? "the GPU is missing or has failed" : "backend=cpu");
    publish_active (self);
  }
  return det_device_ref (self->device);
}

gboolean
gst_detect_backend_fall_back (GstDetectBackend *self, const GError *error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&self->lock);

  if (!g_error_matches (error, DET_ERROR, DET_ERROR_DEVICE) ||
      self->chosen.kind == GST_DETECT_BACKEND_CUDA) {
    GST_DETECT_POST_ERROR (self->element, error);
    return FALSE;
  }
  /* Work that was still on the GPU when the CPU took over. */
  if (!wants_gpu (self))
    return TRUE;

  g_autoptr (GError) warning = g_error_copy (error);

  self->gpu_failed = TRUE;
  g_clear_pointer (&self->device, det_device_unref);
  publish_active (self);
  g_prefix_error (&warning, "using the CPU instead of the GPU: ");
  GST_DETECT_POST_WARNING (self->element, warning);
  return TRUE;
}
