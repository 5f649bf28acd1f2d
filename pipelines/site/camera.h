/* One camera: a pipeline, and a thread that looks after it. */

#pragma once

#include "list.h"

typedef struct Camera Camera;

/* @gpu is -1 for the CPU, and @snapshots a folder or NULL. */
Camera *camera_new (
    const CameraEntry *entry, gint gpu, const gchar *snapshots, GError **error);
void camera_free (Camera *self);

void camera_start (Camera *self);
void camera_ask_to_stop (Camera *self);
gboolean camera_has_ended (Camera *self);

/* Waits for the end; FALSE if that was an error. */
gboolean camera_join (Camera *self);

/* Prints the rate since the last call, which was @seconds ago. */
void camera_print_rate (Camera *self, gdouble seconds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Camera, camera_free)
