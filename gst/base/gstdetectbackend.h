/* Chooses the device that an element works on, and gives the element the
 * properties backend, active-backend, cuda-device-id and threads. */

#pragma once

#include <gst/gst.h>

#include "engine/device/device.h"

typedef enum {
  GST_DETECT_BACKEND_AUTO,
  GST_DETECT_BACKEND_CUDA,
  GST_DETECT_BACKEND_CPU,
} GstDetectBackendKind;

typedef struct {
  GstDetectBackendKind kind;
  gint device_id;
  guint threads;
} GstDetectBackendChoice;

typedef struct {
  /*< private >*/
  GstElement *element;

  /* Under the element's object lock. */
  GstDetectBackendChoice wanted;
  GstDetectBackendKind active;

  GRecMutex lock;
  GstDetectBackendChoice chosen;
  gboolean gpu_failed;
  DetDevice *device;
} GstDetectBackend;

/* For instances that have their GstDetectBackend at @offset. */
void gst_detect_backend_add_properties (gpointer klass, glong offset);

void gst_detect_backend_init (GstDetectBackend *self, gpointer element);
void gst_detect_backend_clear (GstDetectBackend *self);

/* Returns FALSE, with an error on the bus, if the chosen back end is absent. */
gboolean gst_detect_backend_start (GstDetectBackend *self);
void gst_detect_backend_stop (GstDetectBackend *self);

/* A reference to the device for @buffer, which may be NULL; or NULL, with an
 * error on the bus. Cheap enough for every buffer. It gives another device
 * after a fall-back, a change of properties, or a change of CUDA context. */
DetDevice *gst_detect_backend_get_device (
    GstDetectBackend *self, GstBuffer *buffer);

/* Posts @error. Returns TRUE if that was only a warning, because the CPU takes
 * over: get the device again and repeat the work. */
gboolean gst_detect_backend_fall_back (
    GstDetectBackend *self, const GError *error);
