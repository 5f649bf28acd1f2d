/* Chooses the device that an element works on, and gives the element the
 * properties backend, active-backend, cuda-device-id and threads. */

#pragma once

#include <gst/gst.h>

#include "engine/device/device.h"

/* The property ids below this one are taken. */
#define GST_DETECT_BACKEND_PROP_LAST 5

#define GST_DETECT_PARAM_PLAYING \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)

typedef struct GstDetectBackend GstDetectBackend;

GstDetectBackend *gst_detect_backend_new (GstElement *element);
void gst_detect_backend_free (GstDetectBackend *self);

void gst_detect_backend_install_properties (GObjectClass *klass);

/* For the `default` case of the element's own, without its object lock. */
void gst_detect_backend_set_property (
    GstDetectBackend *self, guint id, const GValue *value, GParamSpec *pspec);
void gst_detect_backend_get_property (
    GstDetectBackend *self, guint id, GValue *value, GParamSpec *pspec);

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
