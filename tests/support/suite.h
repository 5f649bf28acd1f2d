/* The main() of an element test, and the assertions that gst-check lacks.
 *
 * GST_END_TEST waits for all streaming threads, and it does so before g_autoptr
 * frees the test's variables. So a test ends with harness_free(), or takes its
 * pipeline to NULL. */

#pragma once

#include <gst/check/gstcheck.h>
#include <math.h>

#include "tests/support/backend.h"
#include "tests/support/patience.h"
#include "tests/support/temporary.h"

/* Runs the tests that @add_tests adds, on the back end that the environment
 * names. Each gets a process of its own, except on a GPU, whose driver does not
 * survive a fork. */
int suite_main (int argc, char **argv, void (*add_tests) (TCase *tests));

#define SUITE_MAIN(add_tests) \
  int main (int argc, char **argv) \
  { \
    return suite_main (argc, argv, add_tests); \
  }

/* For an optional element. If it is missing, this reports the skip. */
gboolean suite_has_element (const gchar *name);

#define assert_contains(text, part) \
  G_STMT_START \
  { \
    const gchar *whole_ = (text), *part_ = (part); \
    fail_unless (whole_ != NULL && strstr (whole_, part_), "no '%s' in '%s'", \
        part_, GST_STR_NULL (whole_)); \
  } \
  G_STMT_END

#define assert_near(value, expected, tolerance) \
  G_STMT_START \
  { \
    gdouble value_ = (value), expected_ = (expected); \
    fail_unless (fabs (value_ - expected_) < (tolerance), \
        "'" #value "' is %.9g, not %.9g", value_, expected_); \
  } \
  G_STMT_END
