/* Finds where a video changes, however slowly. It compares the means of square
 * cells, which evens out noise, with what they were at their last change. */

#pragma once

#include "engine/device/frame.h"

typedef struct {
  DetSize frame;
  gint cell; /* its side in pixels */
  DetSize grid;
  gboolean any_change;
  GArray *sums; /* if so, the integral image of the changed cells */

  /*< private >*/
  gboolean has_reference;
  GByteArray *means, *reference;
} DetChanges;

void det_changes_init (DetChanges *changes);
void det_changes_clear (DetChanges *changes);

/* The next frame, of this size, is one in which nothing has changed. */
void det_changes_restart (DetChanges *changes, DetSize frame, gint cell);

gboolean det_changes_update (
    DetChanges *changes, DetFrame *frame, GError **error);
