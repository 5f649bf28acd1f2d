/* The bound on every wait in a test. Only a fault reaches it: a test never
 * depends on how fast the machine is. */

#pragma once

#include <glib.h>

#define PATIENCE_SECONDS 60

/* For @condition, which another thread or process makes true. */
#define WAIT_UNTIL(condition) \
  G_STMT_START \
  { \
    gint64 deadline_ = patience_deadline (); \
    while (!(condition)) { \
      if (g_get_monotonic_time () > deadline_) \
        g_error ("%s: waited in vain for %s", G_STRLOC, #condition); \
      g_usleep (G_TIME_SPAN_MILLISECOND); \
    } \
  } \
  G_STMT_END

/* On the clock of g_get_monotonic_time(). */
static inline gint64
patience_deadline (void)
{
  return g_get_monotonic_time () + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
}
