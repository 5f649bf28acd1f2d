/* Checks on a detector's settings. */

#pragma once

#include "engine/detect/detector.h"

gboolean det_settings_check (
    const DetSettings *settings, const DetModel *model, GError **error);
gboolean det_settings_equal (const DetSettings *a, const DetSettings *b);
