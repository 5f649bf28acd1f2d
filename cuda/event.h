/* A CUDA event that a thread can wait for promptly, yet without spinning. */

#pragma once

#include "cuda/driver.h"

typedef struct {
  CUevent handle;
  gint last_wait; /* in microseconds; atomic */
  guint last_start_ms; /* atomic */
  gboolean is_patient; /* waits take less of the CPU, and end later */
} DetCudaEvent;

gboolean det_cuda_event_init (DetCudaEvent *event, GError **error);
/* It may be zeroed. */
void det_cuda_event_clear (DetCudaEvent *event);

gboolean det_cuda_event_wait (DetCudaEvent *event, GError **error);
