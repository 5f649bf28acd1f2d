/* Changes a zone file's text line by line, so that its comments, its order and
 * the spelling of everything else stay as their author left them. */

#pragma once

#include <glib.h>

#define ZONE_N_KEYS 3

/* "points", "labels" and "loiter-seconds". */
extern const gchar *const zone_keys[ZONE_N_KEYS];

/* A line or zone that the file is to have. */
typedef struct {
  const gchar *was; /* its name in the file, or NULL if it is new */
  const gchar *kind, *name;
  /* NULL leaves a key as it is, and an empty text removes it. */
  const gchar *values[ZONE_N_KEYS];
} ZoneEdit;

/* Returns the new text, which the caller still has to check as a zone file.
 * Lines and zones that no ZoneEdit names are removed. */
gchar *zone_text_edit (const gchar *text, const GArray *edits, GError **error);
