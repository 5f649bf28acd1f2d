/* What the back ends rely on in any model that loads. */

#pragma once

#include "engine/detect/model.h"

/* Aborts unless @model keeps the promises of cascade.h or hog.h. */
void assert_model_is_sound (const DetModel *model);
