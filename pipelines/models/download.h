#pragma once

#include <glib.h>

/* Fetches a file of exactly @size bytes, and shows the progress on stderr. It
 * goes into memory, so that an interruption leaves nothing to clear up. */
GBytes *download_file (
    GUri *uri, gsize size, guint timeout_seconds, GError **error);
