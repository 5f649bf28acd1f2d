/* Chooses the moments of a file that a person should look at. */

#pragma once

#include "findings.h"

/* Below this, an object is faint. */
#define SURE_CONFIDENCE 0.6

typedef struct {
  gdouble seconds;
  gboolean takes_earlier_frame; /* else the first from that time on */
  guint urgency; /* 0 for a mere sample */
  gchar *reason;
  GBytes *picture; /* a JPEG of the output, or NULL */
} Doubt;

/* An array of Doubt by rising time, without pictures. It is never empty. */
GArray *doubts_choose (const Findings *findings);
