/* What every detector takes. Each kind's own settings begin with these. */

#pragma once

#include "engine/detect/mask.h"

typedef struct {
  GQuark label; /* for all objects; 0 for the model's own */
  gdouble min_confidence;
  DetSize min_size, max_size; /* of reported boxes; 0 is no limit */
  DetMask *mask; /* or NULL */
  gboolean motion_gate;
} DetSettings;

gboolean det_settings_allow_size (const DetSettings *settings, DetSize size);

/* Fails with a message about the setting @name. */
gboolean det_check_range (const gchar *name, gdouble value, gdouble least,
    gdouble most, GError **error);

/* Fails if the size limits exclude each other. */
gboolean det_check_size_limits (const DetSettings *settings, GError **error);
