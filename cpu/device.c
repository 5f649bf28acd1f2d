#include "config.h"

#include "cpu/device.h"

#include "cpu/conversion.h"
#include "cpu/draw/draw.h"
#include "engine/base/cores.h"
#include "engine/base/pool.h"

DetCpuFlags
det_cpu_flags (void)
{
  const gchar *limit = g_getenv ("GST_DETECT_SIMD");

  if (g_strcmp0 (limit, "none") == 0)
    return 0;
#ifdef HAVE_AVX2
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma") &&
      __builtin_cpu_supports ("bmi2"))
    return __builtin_cpu_supports ("avx512dq") && g_strcmp0 (limit, "avx2") != 0
        ? DET_CPU_AVX2 | DET_CPU_AVX512
        : DET_CPU_AVX2;
#endif
  return 0;
}

guint
det_cpu_device_workers (const DetDevice *device)
{
  return DET_CPU_DEVICE (device)->workers;
}

void
det_cpu_run (DetDevice *device, DetTask task, gpointer data, guint count)
{
  det_pool_run (det_cpu_device_workers (device), task, data, count);
}

static DetDevice *
device_ref (DetDevice *device)
{
  g_atomic_int_inc (&((DetCpuDevice *) device)->references);
  return device;
}

static void
device_unref (DetDevice *device)
{
  if (g_atomic_int_dec_and_test (&((DetCpuDevice *) device)->references))
    g_free (device);
}

static const DetDeviceOps device_ops = {
  .frame_new = det_cpu_frame_new,
  .cascade_scanner_new = det_cpu_cascade_scanner_new,
  .hog_scanner_new = det_cpu_hog_scanner_new,
  .watcher_new = det_cpu_watcher_new,
#ifdef HAVE_CNN
  .runner_new = det_cpu_runner_new,
#endif
#ifdef HAVE_HESSIAN
  .keypoint_finder_new = det_cpu_keypoint_finder_new,
#endif
  .heat_grid_new = det_cpu_heat_grid_new,
  .draw = det_cpu_draw,
  .convert = det_cpu_convert,
  .ref = device_ref,
  .unref = device_unref,
};

static const gchar *
name_of (DetCpuFlags flags)
{
  if (flags & DET_CPU_AVX512)
    return "AVX-512";
  return flags & DET_CPU_AVX2 ? "AVX2" : "scalar";
}

DetDevice *
det_cpu_device_new (guint workers, DetCpuFlags flags)
{
  DetCpuDevice *self = g_new0 (DetCpuDevice, 1);

  self->parent.ops = &device_ops;
  self->parent.description = self->description;
  self->references = 1;
  self->workers = CLAMP (workers, 1, DET_MAX_WORKERS);
  self->flags = flags;
  self->pixels = det_pixel_routines (flags);
  g_snprintf (self->description, sizeof self->description,
      "CPU (%s, %u thread%s)", name_of (flags), self->workers,
      self->workers == 1 ? "" : "s");
  return &self->parent;
}

DetDevice *
det_cpu_device_open (guint threads)
{
  guint cores = det_usable_cores ();

  return det_cpu_device_new (
      threads ? MIN (threads, cores) : cores, det_cpu_flags ());
}
