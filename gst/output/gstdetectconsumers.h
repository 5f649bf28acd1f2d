/* Whether frames may stay in CUDA memory behind the overlay.
 *
 * Caps alone do not say: filesink and appsink accept anything, and would then
 * get the padded rows of a GPU's frame where they expect packed ones. */

#pragma once

#include <gst/gst.h>

/* Whether all that follows @srcpad asks for CUDA memory by name, or throws the
 * frames away. */
gboolean gst_detect_consumers_take_cuda (GstPad *srcpad);
