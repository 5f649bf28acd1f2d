/* What GArray lacks for reusing its memory from frame to frame. */

#pragma once

#include <glib.h>
#include <string.h>

static inline void
det_array_assign (GArray *array, const GArray *from)
{
  g_array_set_size (array, 0);
  g_array_append_vals (array, from->data, from->len);
}

/* For elements without padding. */
static inline gboolean
det_array_equal (GArray *a, const GArray *b)
{
  return a->len == b->len &&
      (a->len == 0 ||
          memcmp (a->data, b->data,
              (gsize) a->len * g_array_get_element_size (a)) == 0);
}
