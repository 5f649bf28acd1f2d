/* Keeps the most confident of boxes that overlap, in time that grows with their
 * number and not with its square. */

#pragma once

#include <glib.h>

#include "engine/cnn/heads.h"

/* A candidate that stays, and how many it stands for. */
typedef struct {
  guint candidate, count;
} DetSurvivor;

/* Holds the working memory. */
typedef struct DetSuppressor DetSuppressor;

DetSuppressor *det_suppressor_new (void);
void det_suppressor_free (DetSuppressor *suppressor);

/* Goes through the candidates, which come most confident first and lie about
 * @bounds. One goes if its intersection over union with an earlier survivor of
 * the same label is above @max_overlap. @labels has each class's, or is NULL if
 * all have one. Lends the DetSurvivors. */
const GArray *det_suppressor_run (DetSuppressor *suppressor,
    const DetCandidate *candidates, guint count, const GQuark *labels,
    const DetBox *bounds, gfloat max_overlap);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetSuppressor, det_suppressor_free)
