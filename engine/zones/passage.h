/* Follows one object past one line, or through one zone. Jitter and single
 * stray boxes change nothing. */

#pragma once

#include "engine/base/results.h"
#include "engine/zones/shapes.h"

/* A box of an object. Points are in fractions of the frame. */
typedef struct {
  DetPoint from, to; /* the last place and this one; the same at first */
  DetSize frame;
  gdouble margin; /* in pixels */
} DetMovement;

/* Starts as zeros. */
typedef struct {
  /* Where the object counts as being: 1 is right of a line or inside a zone, -1
   * is left of a line, and 0 is outside a zone or not yet known. */
  gint8 side;
  gboolean was_clear; /* of the line by the margin, on this side */
  guint8 dissent; /* boxes in a row that were elsewhere */
  gint through; /* moves to the right through the segment, less the others */
} DetPassage;

typedef enum {
  DET_PASSAGE_OUT = -1,
  DET_PASSAGE_NOTHING,
  DET_PASSAGE_IN,
} DetPassageChange;

DetPassageChange det_passage_step (
    DetPassage *passage, const DetShape *shape, const DetMovement *step);

/* The object is gone: it leaves a zone, and if it was last seen just across a
 * line, it has crossed it. */
DetPassageChange det_passage_end (DetPassage *passage, const DetShape *shape);
