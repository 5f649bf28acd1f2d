/* Notices a label whose boxes keep coming, but never start a track. */

#pragma once

#include "engine/base/results.h"

/* Further labels are not watched. */
#define DET_NEGLECT_MAX_LABELS 32

typedef struct {
  GQuark label; /* of its most confident box */
  gdouble confidence; /* of that */
  gboolean neural; /* a network's classes count as one label */
  gboolean tracked;
  guint64 n_scans; /* with a box */
  gdouble seconds; /* of the frames with one */
  guint64 last_frame;
} DetNeglectedLabel;

/* Starts as zeros. */
typedef struct {
  guint64 n_frames;
  guint n_labels;
  DetNeglectedLabel labels[DET_NEGLECT_MAX_LABELS];
} DetNeglect;

/* Takes a frame whose objects have their tracks. */
void det_neglect_update (
    DetNeglect *neglect, const DetResults *results, gdouble seconds);

/* Such a label, or NULL. A short video shows it only @at_end. No track is
 * expected of fewer boxes than @min_hits. */
const DetNeglectedLabel *det_neglect_find (
    const DetNeglect *neglect, guint min_hits, gboolean at_end);
