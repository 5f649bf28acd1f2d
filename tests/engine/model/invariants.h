/* What the back ends rely on in any model that loads. */

#pragma once

#include "tests/engine/common/window-models.h"

/* Aborts unless @model keeps the promises of cascade.h or hog.h. */
void assert_model_is_sound (const DetWindowModel *model);

/* A window model has exactly one. */
const gchar *model_label (const DetWindowModel *model);
