/* Tells what a model file is by its content, and reads it. */

#pragma once

#include "engine/detect/model.h"

/* Fills @model, whose kind is set and whose arrays the caller frees in any
 * case. */
gboolean det_format_read (DetModel *model, const gchar *text,
    const DetHogHints *hints, GError **error);

/* Says that @what is for the other detector than that of @wanted. */
void det_format_set_kind_error (
    GError **error, DetModelKind wanted, const gchar *what);
