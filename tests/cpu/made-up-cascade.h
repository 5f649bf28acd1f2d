/* Random cascades of every kind and pictures for them, from GTest's seed. */

#pragma once

#include "tests/engine/common/window-models.h"

typedef struct {
  const gchar *name;
  DetSize window;
  gint trees; /* in a stage */
  gint tree_size; /* at most */
  gboolean lbp, tilted, fractional, stage_tree;
} MadeUpKind;

extern const MadeUpKind made_up_kinds[];
extern const guint made_up_n_kinds;

/* Each of its stages passes about two windows in three. */
DetWindowModel *made_up_cascade (const MadeUpKind *kind);

/* Blocks of noise from flat to black and white, with no padding, so that ASan
 * sees a read beyond it. Free its data with g_free(). */
DetPlane made_up_cascade_picture (gint width, gint height);
