/* Reads the text files that users bring: models, zones, camera lists. */

#pragma once

#include "engine/base/error.h"

/* Returns valid UTF-8 without a BOM, with "\n" line ends, from UTF-8, UTF-16
 * or Latin-1. Refuses binary data. */
gchar *det_text_decode (const guint8 *data, gsize size, GError **error);

/* The same for a regular file of at most @max_size bytes. Errors name it. */
gchar *det_text_read_file (const gchar *path, gsize max_size, GError **error);
