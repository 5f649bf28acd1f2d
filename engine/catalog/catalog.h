/* Loads models by path or by name. The one place that lists every kind. */

#pragma once

#include "engine/detect/model.h"

/* Errors name the file and the cause. @hints may be NULL for the defaults. */
DetModel *det_model_load (const DetModelKind *kind, const gchar *name,
    gconstpointer hints, GError **error);

/* The same from a file's text. */
DetModel *det_model_parse (const DetModelKind *kind, const gchar *text,
    gconstpointer hints, GError **error);
