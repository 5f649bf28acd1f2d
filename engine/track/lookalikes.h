/* The classes that a network mistakes for each other, and which of them an
 * object is. */

#pragma once

#include "engine/base/results.h"

#define DET_MAX_LOOKALIKES (DET_MAX_ALIASES + 1)

/* The confidence that each class of a group has gathered. */
typedef struct {
  gdouble votes[DET_MAX_LOOKALIKES];
  guint leader;
} DetBallot;

/* The same for all boxes that may be one object. That is the label itself,
 * unless a network gave it and it has lookalikes. */
GQuark det_lookalikes_group_of (const DetObject *object);

/* Counts the vote of @object, and returns the label that leads. */
GQuark det_ballot_cast (DetBallot *ballot, const DetObject *object);
