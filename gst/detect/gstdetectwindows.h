/* The properties that the window detectors share. */

#pragma once

#include "engine/window/window-model.h"

/* For instances that have their DetWindowSettings at @offset. */
void gst_detect_add_window_properties (
    gpointer klass, glong offset, const DetWindowKind *kind);
