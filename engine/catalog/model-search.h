/* The model files that users can name without a path. */

#pragma once

#include "engine/detect/model.h"

/* The file that a path or a short name stands for. The error for an unknown
 * name lists the known ones of @kind. */
gchar *det_catalog_find_file (
    const DetModelKind *kind, const gchar *name, GError **error);

/* What the model at a path, or of a short name, finds: "face", "eye", "person",
 * or else the file's stem. */
gchar *det_catalog_label (const gchar *name);
