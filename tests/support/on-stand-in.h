/* For the element tests that run on the stand-in driver. */

#pragma once

#include "tests/support/stand-in/stand-in.h"
#include "tests/support/targets.h"

/* Call it once every element and buffer is gone. */
static inline void
assert_driver_is_clean (void)
{
  fail_if (stand_in_misuse (), "%s", GST_STR_NULL (stand_in_misuse ()));
  assert_equals_int (stand_in_count_objects (STAND_IN_ANY), 0);
  stand_in_reset ();
}

/* As errors and warnings give it. */
static inline const gchar *
driver_error_name (CUresult result)
{
  const gchar *name;

  cuGetErrorName (result, &name);
  return name;
}

/* The call with which @detector starts its work on a frame. */
static inline const gchar *
launch_call_of (Detector detector)
{
  return detector == CNN ? "cuGraphLaunch" : "cuLaunchKernel";
}
