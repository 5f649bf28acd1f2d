/* One camera: a thread that keeps a feed going into a chain. No call here waits
 * for it. */

#pragma once

#include "camera-status.h"
#include "gpus.h"

typedef struct Camera Camera;

/* It keeps its latest frame only if @is_shown. */
Camera *camera_new (CameraEntry *entry, Recorder *recorder, gboolean is_shown);
Camera *camera_ref (Camera *self);
void camera_unref (Camera *self);

const CameraEntry *camera_get_entry (const Camera *self);
CameraStatus *camera_get_status (Camera *self);

/* @gpu is NULL for the CPU. */
void camera_start (Camera *self, const Gpu *gpu);
gboolean camera_has_started (const Camera *self);
const Gpu *camera_get_gpu (const Camera *self);

/* It reads its zone file again, if that has changed. */
void camera_ask_to_read_zones (Camera *self);

/* It sends what is queued and saves its counts. If it @is_removed, it also
 * takes back what it has announced. Returns how long that may take. */
GTimeSpan camera_ask_to_stop (Camera *self, gboolean is_removed);

/* From its start until its thread has let go of everything. */
gboolean camera_is_running (Camera *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Camera, camera_unref)
