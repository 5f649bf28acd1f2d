/* The engine's error domain. Messages are written for the end user. */

#pragma once

#include <glib.h>

#define DET_ERROR (det_error_quark ())

typedef enum {
  DET_ERROR_FILE, /* a file cannot be found, read or written */
  DET_ERROR_FORMAT, /* its content is wrong */
  DET_ERROR_SETTINGS,
  DET_ERROR_LIMIT,
  DET_ERROR_DEVICE, /* the GPU failed; the CPU may still do the job */
} DetError;

GQuark det_error_quark (void);
