/* Tells which earlier box each new one continues, to know how it moves. Unlike
 * a tracker it believes every box, and waits for nothing. */

#pragma once

#include "engine/base/results.h"

/* Along x or y, in fractions of the frame, to outlive a change of size. */
typedef struct {
  gdouble center, size, velocity;
} DetPlaceAxis;

typedef struct {
  GQuark label;
  DetPlaceAxis x, y;
  gdouble seconds; /* when it was seen there */
} DetPlace;

/* @box must not be empty. */
DetPlace det_place_of (
    GQuark label, DetBox box, DetSize frame, gdouble seconds);

/* Where the object may be @age seconds later, or earlier if that is negative,
 * in a frame that has no box for it unless @is_seen. */
DetBox det_place_cover (const DetPlace *place, gdouble margin, gdouble age,
    gboolean is_seen, DetSize frame);

typedef struct {
  DetPlace place;
  guint64 frame; /* in which it was last detected; 0 until it is */
  guint64 mark; /* for the caller */
  gboolean matched; /* in the current frame */
} DetFollowed;

#define DET_MAX_FOLLOWED 4096

typedef struct {
  GArray *followed; /* DetFollowed; may be shortened before each frame */
  guint64 frame;

  /*< private >*/
  DetSize grid;
  GArray *heads, *links;
} DetFollower;

void det_follower_init (DetFollower *self);
void det_follower_clear (DetFollower *self);

void det_follower_begin_frame (DetFollower *self, gdouble seconds);

/* The object that @place continues, still as it was last seen, or else a new
 * one. NULL if there is no room. It lasts until the next call. */
DetFollowed *det_follower_match (DetFollower *self, const DetPlace *place);

/* Moves @object to @place. A box that a detector repeats without a scan is
 * stale, so this returns FALSE for it and does nothing. */
gboolean det_follower_move (DetFollower *self, DetFollowed *object,
    const DetPlace *place, gboolean scanned);
