/* The models that users can name without a path. */

#pragma once

#include "engine/detect/model.h"

/* A HOG model with the standard geometry that is compiled in. */
typedef struct {
  const gchar *name, *label;
  DetHogHints hints;
  gdouble margin_x, margin_y;
  const gfloat *weights; /* and then the bias */
  gint n_weights;
} DetBuiltinModel;

/* NULL if there is none of this name. */
const DetBuiltinModel *det_catalog_find_builtin (const gchar *name);

/* The file that a path or a short name stands for. The error for an unknown
 * name lists the known ones of @kind. */
gchar *det_catalog_find_file (
    DetModelKind kind, const gchar *name, GError **error);

/* What the model at a path, or of a short name, finds. */
gchar *det_catalog_label (const gchar *name);
