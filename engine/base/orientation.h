/* Between a picture as it is stored, and as it stands upright. Every @stored is
 * the size of the stored picture: 1 by 1 for points in fractions of it. */

#pragma once

#include "engine/base/plain.h"

/* What sets a stored picture upright: the flips first, then the exchange of x
 * and y. Any combination is an orientation. */
typedef uint8_t DetOrientation;

enum {
  DET_UPRIGHT = 0,
  DET_FLIP_X = 1,
  DET_FLIP_Y = 2,
  DET_TRANSPOSE = 4,
};

#define DET_N_ORIENTATIONS 8

typedef struct {
  double x, y;
} DetPoint;

/* What turns the upright picture into the stored one. */
static inline DetOrientation
det_orientation_invert (DetOrientation turn)
{
  bool flips_one = !(turn & DET_FLIP_X) != !(turn & DET_FLIP_Y);

  return (turn & DET_TRANSPOSE) && flips_one ? turn ^ (DET_FLIP_X | DET_FLIP_Y)
                                             : turn;
}

static inline DetOrientation
det_orientation_chain (DetOrientation first, DetOrientation second)
{
  DetOrientation flips = second & ~DET_TRANSPOSE;

  if (first & DET_TRANSPOSE)
    flips = det_orientation_invert (flips | DET_TRANSPOSE) & ~DET_TRANSPOSE;
  return first ^ flips ^ (second & DET_TRANSPOSE);
}

static inline DetSize
det_size_to_upright (DetSize stored, DetOrientation turn)
{
  return turn & DET_TRANSPOSE ? (DetSize){ stored.height, stored.width }
                              : stored;
}

static inline DetPoint
det_point_to_upright (DetPoint point, DetOrientation turn, DetSize stored)
{
  double x = turn & DET_FLIP_X ? stored.width - point.x : point.x;
  double y = turn & DET_FLIP_Y ? stored.height - point.y : point.y;

  return turn & DET_TRANSPOSE ? (DetPoint){ y, x } : (DetPoint){ x, y };
}

static inline DetPoint
det_point_to_stored (DetPoint point, DetOrientation turn, DetSize stored)
{
  return det_point_to_upright (
      point, det_orientation_invert (turn), det_size_to_upright (stored, turn));
}

static inline DetBox
det_box_to_upright (DetBox box, DetOrientation turn, DetSize stored)
{
  int x = turn & DET_FLIP_X ? stored.width - box.x - box.width : box.x;
  int y = turn & DET_FLIP_Y ? stored.height - box.y - box.height : box.y;

  return turn & DET_TRANSPOSE ? (DetBox){ y, x, box.height, box.width }
                              : (DetBox){ x, y, box.width, box.height };
}

static inline DetBox
det_box_to_stored (DetBox box, DetOrientation turn, DetSize stored)
{
  return det_box_to_upright (
      box, det_orientation_invert (turn), det_size_to_upright (stored, turn));
}

/* Where an object stands: the middle of the side of its stored @box that is the
 * bottom once the picture is upright. */
static inline DetPoint
det_box_foot (const DetBox *box, DetOrientation turn)
{
  double x = box->x, y = box->y;

  if (turn & DET_TRANSPOSE)
    return (DetPoint){ turn & DET_FLIP_X ? x : x + box->width,
      y + box->height / 2.0 };
  return (DetPoint){ x + box->width / 2.0,
    turn & DET_FLIP_Y ? y : y + box->height };
}
