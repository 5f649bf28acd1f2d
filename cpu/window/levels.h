/* The pixels of a plan's levels, made piece by piece as a scan needs them. */

#pragma once

#include "cpu/cpu.h"
#include "engine/window/scanner.h"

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
