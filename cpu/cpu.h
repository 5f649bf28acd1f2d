/* What the parts of the CPU back end share. */

#pragma once

#include "engine/base/pool.h"
#include "engine/window/scanner.h"

typedef enum {
  DET_CPU_AVX2 = 1 << 0, /* with FMA and BMI2 */
} DetCpuFlags;

/* What this processor has, or 0 with GST_DETECT_SIMD=none in the environment.
 */
DetCpuFlags det_cpu_flags (void);

/* Workers are numbered below this, for scratch memory of their own. */
guint det_cpu_device_workers (const DetDevice *device);

/* det_pool_run() on the device's workers. */
void det_cpu_run (DetDevice *device, DetTask task, gpointer data, guint count);

/* The pixels of a plan's levels, made piece by piece as a scan needs them. */
typedef struct DetCpuLevels DetCpuLevels;

DetCpuLevels *det_cpu_levels_new (DetDevice *device);
void det_cpu_levels_free (DetCpuLevels *levels);

/* Makes the plan's base. Call it before each scan. */
void det_cpu_levels_prepare (
    DetCpuLevels *levels, const DetFrame *frame, const DetPlan *plan);

/* The pixels of @part, which lies inside the level. They are the frame's own or
 * in @worker's scratch memory, valid until its next call. */
DetPlane det_cpu_levels_read (
    DetCpuLevels *levels, guint level, const DetBox *part, guint worker);

DetScanner *det_cpu_cascade_scanner_new (DetDevice *device,
    DetWindowModel *model, guint max_in_flight, GError **error);
DetScanner *det_cpu_hog_scanner_new (DetDevice *device, DetWindowModel *model,
    guint max_in_flight, GError **error);
DetKeypointFinder *det_cpu_keypoint_finder_new (
    DetDevice *device, GError **error);
DetHeatGrid *det_cpu_heat_grid_new (
    DetDevice *device, gint columns, gint rows, GError **error);
