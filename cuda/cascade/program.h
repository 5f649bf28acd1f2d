/* A cascade on one device: its tables and its kernel. Scanners with equal
 * models share one. */

#pragma once

#include "cuda/cascade/cascade-arguments.h"
#include "cuda/device.h"
#include "cuda/memory.h"
#include "engine/cascade/cascade-model.h"

typedef struct {
  DetDeviceCascade cascade;
  DetTileShape shape;
  gboolean tile_is_shared;

  /*< private >*/
  DetDevice *device;
  DetWindowModel *model;
  guint references;
  DetCascade *ordered;
  DetPlacedNode *nodes;
  DetCudaBuffer tables[4];
  CUfunction kernel; /* atomic */
  gint generated_stages;
  GMutex lock;
  gboolean tuning_began;
  GThread *tuner;
  CUmodule generated;
} DetCudaProgram;

/* The caller keeps @device alive. */
DetCudaProgram *det_cuda_program_get (DetDevice *device, DetWindowModel *model,
    DetCudaStream *stream, GError **error);
void det_cuda_program_unref (DetCudaProgram *program);

/* The table-driven kernel at first, and the generated one once it is ready. */
CUfunction det_cuda_program_kernel (DetCudaProgram *program);

/* Compiles the generated kernel in the background, once, unless the environment
 * has GST_DETECT_PTX=off. */
void det_cuda_program_tune (DetCudaProgram *program, gboolean wait);
