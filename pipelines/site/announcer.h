/* What the broker retains about a camera: whether it works, its counts, and
 * how Home Assistant finds them. It never waits, and is not locked. */

#pragma once

#include "list.h"

#define ANNOUNCER_STATUS_SUFFIX "/camera/status"

typedef struct Announcer Announcer;

/* Returns NULL if the camera announces nothing, which the calls below take.
 * @entry and the started @publisher, which may be NULL, must last. */
Announcer *announcer_new (const CameraEntry *entry, GstElement *publisher);
void announcer_free (Announcer *self);

void announcer_set_online (Announcer *self, gboolean online);

/* @counts are those of detectzones, or NULL. Names that are gone are deleted.
 */
void announcer_set_counts (Announcer *self, const GstStructure *counts);

/* Deletes the counts, and takes the camera out of Home Assistant. */
void announcer_withdraw (Announcer *self);
