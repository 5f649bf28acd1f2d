/* The engine's error domain. Messages are written for the end user. */

#pragma once

#include <glib.h>

#define DET_ERROR (det_error_quark ())

typedef enum {
  DET_ERROR_NOT_FOUND, /* a file or a model */
  DET_ERROR_READ, /* a file is there, but cannot be read */
  DET_ERROR_WRITE, /* to a file or a server */
  DET_ERROR_NO_SPACE,
  DET_ERROR_REFUSED, /* a server does not accept our login, or we not its */
  DET_ERROR_FORMAT, /* a file's content is wrong */
  DET_ERROR_FRAME, /* a video frame is not what its caps say */
  DET_ERROR_SETTINGS,
  DET_ERROR_LIMIT,
  DET_ERROR_DEVICE, /* the GPU failed; the CPU may still do the job */
} DetError;

GQuark det_error_quark (void);

DetError det_error_of_reading (GFileError cause);
DetError det_error_of_writing (GFileError cause);

/* Puts the name of a file before an error's message. */
void det_error_name_file (GError **error, const gchar *path);
