/* How a camera is doing. It passes each change on to the history and the
 * broker. Any thread may use it, and none waits in it for a pipeline. */

#pragma once

#include "announcer.h"
#include "recorder.h"
#include "web.h"

typedef struct {
  /*< private >*/
  const CameraEntry *entry;
  Recorder *recorder;

  GMutex lock;
  Announcer *announcer;
  WebCameraState state;
  gchar *problem;
  gboolean expects_frames; /* so the next one brings it online */
  guint64 frames, dropped_frames, outages;
  gint64 frame_time;
  GstStructure *counts;
  Still picture;

  gdouble rate;
  guint64 frames_at_rate;
  gint64 rate_time;
} CameraStatus;

/* @entry and @recorder must last. */
void camera_status_init (
    CameraStatus *self, const CameraEntry *entry, Recorder *recorder);
void camera_status_clear (CameraStatus *self);

/* @publisher has started, or is NULL to let go of it. */
void camera_status_announce (CameraStatus *self, GstElement *publisher);
void camera_status_withdraw (CameraStatus *self);

void camera_status_expect_frames (CameraStatus *self);

/* Keeps @picture for the page, unless it is NULL. */
void camera_status_add_frame (CameraStatus *self, const Still *picture);
void camera_status_add_drops (CameraStatus *self, guint n_frames);

/* Takes @counts, which may be NULL. */
void camera_status_set_counts (CameraStatus *self, GstStructure *counts);

/* @state is offline, ended or failed, and the last of these is for good. */
void camera_status_set_down (
    CameraStatus *self, WebCameraState state, const gchar *why);

WebCameraState camera_status_get_state (CameraStatus *self);
guint64 camera_status_count_frames (CameraStatus *self);
void camera_status_describe (CameraStatus *self, WebCamera *description);

/* FALSE if no frame has been kept. */
gboolean camera_status_get_picture (CameraStatus *self, Still *picture);

/* Prints the rate since the last call. */
void camera_status_print_rate (CameraStatus *self);
