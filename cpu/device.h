/* The CPU device from the inside. */

#pragma once

#include "cpu/pixels.h"

typedef struct {
  DetDevice parent;
  gint references;
  guint workers;
  DetCpuFlags flags;
  DetPixelRoutines pixels;
  gchar description[48];
} DetCpuDevice;

#define DET_CPU_DEVICE(device) ((const DetCpuDevice *) (device))

/* With exactly this many @workers, however many cores there are. */
DetDevice *det_cpu_device_new (guint workers, DetCpuFlags flags);

DetFrame *det_cpu_frame_new (DetDevice *device, GError **error);

/* Resizes the whole of @source to each of @targets, on all workers. */
void det_cpu_resize (DetDevice *device, const DetPlane *source,
    const DetPlane *targets, guint n_targets);
