/* The threads that every CPU device of the process shares. */

#pragma once

#include "cpu/cpu.h"

#define DET_MAX_WORKERS 64

/* det_cpu_run() on at most @workers threads at a time, the caller included. */
void det_pool_run (guint workers, DetCpuTask task, gpointer data, guint count);
