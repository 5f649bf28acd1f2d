/* Saves pictures of events, from threads of its own. */

#pragma once

#include "still.h"

typedef struct {
  gchar *folder;
  gchar **types; /* of the events that get one; NULL for all */
  gdouble days, megabytes; /* 0 is no limit */
  gboolean box, hide_faces;
} SnapshotSettings;

typedef struct Snapshots Snapshots;

/* Fails if pictures cannot be made as @settings ask. Writes nothing. */
gboolean snapshots_check (const SnapshotSettings *settings, GError **error);

/* @settings must last. */
Snapshots *snapshots_new (const SnapshotSettings *settings, GError **error);

/* Saves those that wait. */
void snapshots_free (Snapshots *self);

/* Waits until few frames are waiting, or the atomic @hurry is set. */
void snapshots_wait_for_room (Snapshots *self, const gint *hurry);

/* Never waits. Returns, for each of the frame's @events, the name that its file
 * is about to have, or NULL. Returns NULL itself if no event gets a file. */
GPtrArray *snapshots_add (Snapshots *self, const gchar *camera,
    const Still *frame, const GValue *events);

/* The frames whose pictures are not saved yet. */
guint snapshots_count_waiting (Snapshots *self);
