/* The counts of lines and zones by name, and the state file that holds them.
 * Counts outlive their shape, so that an edit of the zone file loses none. */

#pragma once

#include "engine/base/error.h"

typedef struct DetTally DetTally;

typedef struct {
  guint64 in, out;
} DetCount;

DetTally *det_tally_new (void);
void det_tally_free (DetTally *tally);

/* @text is valid UTF-8, and is changed. */
DetTally *det_tally_parse (gchar *text, GError **error);

/* A file that does not exist yet, or is empty, has no counts. */
DetTally *det_tally_load (const gchar *path, GError **error);

gchar *det_tally_format (const DetTally *tally);

/* A new name starts from 0. The count lives as long as @tally. */
DetCount *det_tally_get (DetTally *tally, gboolean is_line, const gchar *name);

void det_tally_zero (DetTally *tally);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetTally, det_tally_free)
