/* What the parts of the CPU back end share. */

#pragma once

#include "config.h"

#include "engine/base/pool.h"
#include "engine/device/frame.h"

typedef enum {
  DET_CPU_AVX2 = 1 << 0, /* with FMA and BMI2 */
  DET_CPU_AVX512 = 1 << 1, /* F and DQ; only networks use it */
} DetCpuFlags;

/* What this processor has, up to any GST_DETECT_SIMD in the environment: "none"
 * or "avx2". */
DetCpuFlags det_cpu_flags (void);

/* A table of inner loops exists as NAME_plain, which is the specification, and
 * as NAME_avx2, in a file whose name ends in -avx2.c. */
#ifdef HAVE_AVX2
#define DET_CPU_ROUTINES(name, flags) \
  ((flags) &DET_CPU_AVX2 ? name##_avx2 : name##_plain)
#else
#define DET_CPU_ROUTINES(name, flags) name##_plain
#endif

/* Workers are numbered below this, for scratch memory of their own. */
guint det_cpu_device_workers (const DetDevice *device);

/* det_pool_run() on the device's workers. */
void det_cpu_run (DetDevice *device, DetTask task, gpointer data, guint count);

DetScanner *det_cpu_cascade_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error);
DetScanner *det_cpu_hog_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error);
DetWatcher *det_cpu_watcher_new (DetDevice *device, GError **error);
DetRunner *det_cpu_runner_new (
    DetDevice *device, DetNetwork *network, GError **error);
DetKeypointFinder *det_cpu_keypoint_finder_new (
    DetDevice *device, GError **error);
DetHeatGrid *det_cpu_heat_grid_new (
    DetDevice *device, gint columns, gint rows, GError **error);
