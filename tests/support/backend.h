/* Runs one test program on the back end that DETECT_TEST_BACKEND names. */

#pragma once

#include "engine/device/device.h"

/* "cpu" or "cuda", for the elements' `backend` property. */
const gchar *test_backend_name (void);

/* Ends the program as skipped, saying why, if that back end cannot run here.
 * Call it first in main(). */
void test_backend_require (void);

DetDevice *test_backend_open (void);

/* Ends the program as skipped. */
G_NORETURN void test_skip (const gchar *reason);

/* The path of one of OpenCV's samples; skips the program if it is missing. */
gchar *test_sample_path (const gchar *name);
