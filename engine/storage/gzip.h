/* FileStorage compresses a file whose name ends in ".gz". */

#pragma once

#include "engine/base/error.h"

/* What @bytes unpack to, or @bytes themselves if they are not gzip. Stops as
 * soon as that is more than @max_size bytes. */
GBytes *det_gzip_unpack (GBytes *bytes, gsize max_size, GError **error);
