/* Arithmetic on boxes. */

#pragma once

#include <glib.h>
#include <math.h>

#include "engine/base/plain.h"

/* To the nearest, ties to even, as OpenCV rounds. */
static inline gint
det_round (gdouble value)
{
  return (gint) lrint (value);
}

static inline gboolean
det_size_equal (DetSize a, DetSize b)
{
  return a.width == b.width && a.height == b.height;
}

static inline gboolean
det_size_holds (DetSize outer, DetSize inner)
{
  return inner.width <= outer.width && inner.height <= outer.height;
}

static inline gboolean
det_box_equal (const DetBox *a, const DetBox *b)
{
  return a->x == b->x && a->y == b->y && a->width == b->width &&
      a->height == b->height;
}

/* The least box that holds both. An empty one is left out. */
static inline DetBox
det_box_hull (DetBox a, DetBox b)
{
  gint left = MIN (a.x, b.x), top = MIN (a.y, b.y);

  if (a.width == 0 || a.height == 0)
    return b;
  if (b.width == 0 || b.height == 0)
    return a;
  return (DetBox){ left, top, MAX (a.x + a.width, b.x + b.width) - left,
    MAX (a.y + a.height, b.y + b.height) - top };
}

/* Cuts @box to @bounds. Returns FALSE, and leaves it, if nothing remains. */
static inline gboolean
det_box_clip (DetBox *box, const DetBox *bounds)
{
  gint left = MAX (box->x, bounds->x), top = MAX (box->y, bounds->y);
  gint64 right = MIN ((gint64) box->x + box->width, bounds->x + bounds->width);
  gint64 bottom =
      MIN ((gint64) box->y + box->height, bounds->y + bounds->height);

  if (right <= left || bottom <= top)
    return FALSE;
  *box = (DetBox){ left, top, (gint) (right - left), (gint) (bottom - top) };
  return TRUE;
}
