/* Reads a file that a user names, whatever that turns out to be. */

#pragma once

#include "engine/base/error.h"

/* Takes only a regular file of at most @max_size bytes. Errors name it. */
GBytes *det_file_read (const gchar *path, gsize max_size, GError **error);
