/* Shared by the tests that run on the stand-in driver. */

#pragma once

#include "tests/elements/detect/fixture.h"
#include "tests/support/stand-in/stand-in.h"

/* Call it once every element and buffer is gone. */
static inline void
assert_driver_is_clean (void)
{
  fail_if (stand_in_misuse (), "%s", GST_STR_NULL (stand_in_misuse ()));
  fail_unless_equals_int (stand_in_count_objects (STAND_IN_ANY), 0);
  stand_in_reset ();
}

/* Where the host sees the first pixel. */
static inline gconstpointer
pixels_of (GstBuffer *buffer)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));

  gconstpointer pixels = map.data;
  gst_buffer_unmap (buffer, &map);
  return pixels;
}
