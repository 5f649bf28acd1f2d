#include "gst/base/gstdetectbackend.h"

#include "gst/base/gstdetectcudamemory.h"
#include "gst/results/gstdetectresults.h"

#define MAX_THREADS 1024

typedef enum {
  BACKEND_AUTO,
  BACKEND_CUDA,
  BACKEND_CPU,
} BackendKind;

enum {
  PROP_BACKEND = 1,
  PROP_ACTIVE_BACKEND,
  PROP_CUDA_DEVICE_ID,
  PROP_THREADS,
  PROP_LAST,
};

G_STATIC_ASSERT (PROP_LAST == GST_DETECT_BACKEND_PROP_LAST);

typedef struct {
  BackendKind kind;
  gint device_id;
  guint threads;
} Choice;

struct GstDetectBackend {
  GstElement *element;

  /* Under the element's object lock. */
  Choice wanted;
  BackendKind active;

  GRecMutex lock;
  Choice chosen;
  gboolean gpu_failed;
  DetDevice *device;
};

static GType
backend_kind_get_type (void)
{
  static const GEnumValue values[] = {
    { BACKEND_AUTO, "The GPU if it works, else the CPU", "auto" },
    { BACKEND_CUDA, "An NVIDIA GPU", "cuda" },
    { BACKEND_CPU, "The CPU", "cpu" },
    { 0, NULL, NULL },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_enum_register_static ("GstDetectBackendKind", values));
  return type;
}

GstDetectBackend *
gst_detect_backend_new (GstElement *element)
{
  GstDetectBackend *self = g_new0 (GstDetectBackend, 1);

  self->element = element;
  self->wanted.device_id = -1;
  g_rec_mutex_init (&self->lock);
  return self;
}

void
gst_detect_backend_free (GstDetectBackend *self)
{
  gst_detect_backend_stop (self);
  g_rec_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_detect_backend_install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_BACKEND,
      g_param_spec_enum ("backend", "Back end",
          "Where the work is done; results are the same. If the GPU is missing "
          "or fails, auto warns once and goes on, and cuda is an error",
          backend_kind_get_type (), BACKEND_AUTO, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_ACTIVE_BACKEND,
      g_param_spec_enum ("active-backend", "Active back end",
          "The back end in use (auto until the element first starts)",
          backend_kind_get_type (), BACKEND_AUTO,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_CUDA_DEVICE_ID,
      g_param_spec_int ("cuda-device-id", "CUDA device",
          "The GPU for frames in system memory (-1 = the first). Frames in "
          "CUDA memory stay on the GPU that holds them",
          -1, G_MAXINT, -1, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_THREADS,
      g_param_spec_uint ("threads", "Threads",
          "The most threads that the CPU back end takes from the pool that all "
          "elements share (0 = one for each core that the process may use)",
          0, MAX_THREADS, 0, GST_DETECT_PARAM_PLAYING));
}

void
gst_detect_backend_set_property (
    GstDetectBackend *self, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (self->element);
  switch (id) {
    case PROP_BACKEND:
      self->wanted.kind = g_value_get_enum (value);
      break;
    case PROP_CUDA_DEVICE_ID:
      self->wanted.device_id = g_value_get_int (value);
      break;
    case PROP_THREADS:
      self->wanted.threads = g_value_get_uint (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (self->element, id, pspec);
  }
  GST_OBJECT_UNLOCK (self->element);
}

void
gst_detect_backend_get_property (
    GstDetectBackend *self, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (self->element);
  switch (id) {
    case PROP_BACKEND:
      g_value_set_enum (value, self->wanted.kind);
      break;
    case PROP_ACTIVE_BACKEND:
      g_value_set_enum (value, self->active);
      break;
    case PROP_CUDA_DEVICE_ID:
      g_value_set_int (value, self->wanted.device_id);
      break;
    case PROP_THREADS:
      g_value_set_uint (value, self->wanted.threads);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (self->element, id, pspec);
  }
  GST_OBJECT_UNLOCK (self->element);
}

static gboolean
wants_gpu (const GstDetectBackend *self)
{
  return self->chosen.kind != BACKEND_CPU && !self->gpu_failed;
}

static void
publish_active (GstDetectBackend *self)
{
  BackendKind active = wants_gpu (self) ? BACKEND_CUDA : BACKEND_CPU;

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
  Choice wanted = self->wanted;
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
      : det_cuda_device_open (MAX (self->chosen.device_id, 0), &error);
  if (!self->device)
    return gst_detect_backend_fall_back (self, error);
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
      self->chosen.kind == BACKEND_CUDA) {
    gst_detect_post_error (self->element, error);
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
  gst_detect_post_warning (self->element, warning);
  return TRUE;
}
