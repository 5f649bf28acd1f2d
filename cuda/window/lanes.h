/* The large memory of scans. It belongs to the device, so it does not grow with
 * the number of cameras. */

#pragma once

#include "cuda/memory.h"

/* A scan ends with a few busy blocks, beside which the next one can start. */
#define DET_CUDA_LANES 4

/* A stream with the memory that its scans use one after the other. */
typedef struct {
  DetCudaStream stream;
  DetCudaBuffer base, atlas;
  DetCudaBuffer scratch; /* for the kind of scan to use */
  GMutex lock; /* of all that, while a scan is queued */
} DetCudaLane;

typedef struct DetCudaLanes DetCudaLanes;

/* The caller keeps @device alive. The memory goes with the last reference. */
DetCudaLanes *det_cuda_lanes_get (DetDevice *device, GError **error);
void det_cuda_lanes_unref (DetCudaLanes *lanes);

/* Gives each of the first @n_usable lanes in turn. A scan stays with its lane,
 * so that its tables and its graph remain valid. */
DetCudaLane *det_cuda_lanes_next (DetCudaLanes *lanes, guint n_usable);
