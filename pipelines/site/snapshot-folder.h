/* The folder of snapshots, from which the oldest go. Only files that are named
 * as snapshots are ever counted or deleted. Any thread may use it. */

#pragma once

#include <glib.h>

typedef struct SnapshotFolder SnapshotFolder;

/* Makes it if it is missing. A limit of 0 is none. */
SnapshotFolder *snapshot_folder_open (
    const gchar *path, GTimeSpan max_age, guint64 max_bytes, GError **error);
void snapshot_folder_free (SnapshotFolder *self);

/* CAMERA_TIME_INDEX_TYPE.jpg, with @time in UTC. */
gchar *snapshot_folder_make_name (
    const gchar *camera, GDateTime *time, guint index, const gchar *type);

/* The file appears whole, or not at all. */
gboolean snapshot_folder_save (
    SnapshotFolder *self, const gchar *name, GBytes *jpeg, GError **error);

/* Deletes what is beyond the limits. */
void snapshot_folder_prune (SnapshotFolder *self);
