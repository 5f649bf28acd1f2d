/* Being woken by the driver can take as long as a whole scan, 0.25 ms in a
 * virtual machine, and its other ways to wait spin. So a wait that is likely to
 * be short looks between naps. */

#include "cuda/event.h"

#include <sys/prctl.h>

/* In microseconds. */
#define SHORT_WAIT 1200
#define BRIEFEST_NAP 10
#define LONGEST_NAP 80 /* a core that rests longer is slow to wake */
#define PATIENT_NAP 120

/* Waits that lie this far apart are a live camera's, which is in no hurry. */
#define LIVE_PACE_MS 20

gboolean
det_cuda_event_init (DetCudaEvent *event, GError **error)
{
  return DET_CU (error, cuEventCreate, &event->handle,
      CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
}

void
det_cuda_event_clear (DetCudaEvent *event)
{
  if (event->handle)
    DET_CU (NULL, cuEventDestroy, g_steal_pointer (&event->handle));
}

/* The naps get briefer near the expected end. */
static CUresult
look_eagerly (CUevent event, gint64 start, gint expected_wait)
{
  CUresult result = CUDA_ERROR_NOT_READY;
  gint slack = prctl (PR_GET_TIMERSLACK);

  /* By default, Linux lets a sleep run 50 microseconds over. */
  prctl (PR_SET_TIMERSLACK, 1UL);
  for (gint64 waited = 0; waited < SHORT_WAIT && result == CUDA_ERROR_NOT_READY;
       waited = g_get_monotonic_time () - start) {
    g_usleep (
        CLAMP (ABS (expected_wait - waited) / 3, BRIEFEST_NAP, LONGEST_NAP));
    result = det_cuda_driver.cuEventQuery (event);
  }
  prctl (PR_SET_TIMERSLACK, (gulong) slack);
  return result;
}

static CUresult
look_patiently (CUevent event, gint64 start)
{
  CUresult result;

  do {
    g_usleep (PATIENT_NAP);
    result = det_cuda_driver.cuEventQuery (event);
  } while (result == CUDA_ERROR_NOT_READY &&
      g_get_monotonic_time () - start < SHORT_WAIT);
  return result;
}

gboolean
det_cuda_event_wait (DetCudaEvent *event, GError **error)
{
  CUresult result = det_cuda_driver.cuEventQuery (event->handle);

  if (result == CUDA_ERROR_NOT_READY) {
    gint64 start = g_get_monotonic_time ();
    gint expected = g_atomic_int_get (&event->last_wait);
    guint start_ms = start / 1000;
    guint pause_ms = start_ms - g_atomic_int_get (&event->last_start_ms);

    g_atomic_int_set (&event->last_start_ms, start_ms);
    if (expected < SHORT_WAIT)
      result = event->is_patient || pause_ms >= LIVE_PACE_MS
          ? look_patiently (event->handle, start)
          : look_eagerly (event->handle, start, expected);
    if (result == CUDA_ERROR_NOT_READY)
      result = det_cuda_driver.cuEventSynchronize (event->handle);

    gint64 waited = g_get_monotonic_time () - start;
    g_atomic_int_set (&event->last_wait, MIN (waited, SHORT_WAIT));
  }
  return det_cuda_check (result, "waiting for the GPU", error);
}
