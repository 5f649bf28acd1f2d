#include "camera-status.h"

#include "console.h"
#include "engine/base/lock.h"

void
camera_status_init (
    CameraStatus *self, const CameraEntry *entry, Recorder *recorder)
{
  *self = (CameraStatus){ .entry = entry,
    .recorder = recorder,
    .state = WEB_CAMERA_CONNECTING,
    .rate_time = g_get_monotonic_time () };
  g_mutex_init (&self->lock);
}

void
camera_status_clear (CameraStatus *self)
{
  g_mutex_clear (&self->lock);
  gst_clear_structure (&self->counts);
  still_clear (&self->picture);
  g_free (self->problem);
}

void
camera_status_announce (CameraStatus *self, GstElement *publisher)
{
  DET_HOLD (&self->lock);

  g_clear_pointer (&self->announcer, announcer_free);
  self->announcer = announcer_new (self->entry, publisher);
}

void
camera_status_withdraw (CameraStatus *self)
{
  DET_HOLD (&self->lock);

  announcer_set_online (self->announcer, FALSE);
  announcer_withdraw (self->announcer);
  g_clear_pointer (&self->announcer, announcer_free);
}

void
camera_status_expect_frames (CameraStatus *self)
{
  DET_HOLD (&self->lock);

  self->expects_frames = TRUE;
}

static void
set_online_locked (CameraStatus *self)
{
  if (self->state == WEB_CAMERA_OFFLINE)
    console_tell_of (self->entry->name, "online again");
  self->state = WEB_CAMERA_ONLINE;
  self->expects_frames = FALSE;
  g_clear_pointer (&self->problem, g_free);
  recorder_camera_up (self->recorder, self->entry->name);
  announcer_set_online (self->announcer, TRUE);
}

void
camera_status_add_frame (CameraStatus *self, const Still *picture)
{
  /* It is released after the lock, since it goes back to its decoder. */
  g_auto (Still) previous = { 0 };
  DET_HOLD (&self->lock);

  self->frames++;
  self->frame_time = g_get_monotonic_time ();
  if (self->expects_frames)
    set_online_locked (self);
  if (picture) {
    still_copy (&self->picture, &previous);
    still_copy (picture, &self->picture);
  }
}

void
camera_status_add_drops (CameraStatus *self, guint n_frames)
{
  DET_HOLD (&self->lock);

  self->dropped_frames += n_frames;
}

void
camera_status_set_counts (CameraStatus *self, GstStructure *counts)
{
  DET_HOLD (&self->lock);

  gst_clear_structure (&self->counts);
  self->counts = counts;
  announcer_set_counts (self->announcer, counts);
}

void
camera_status_set_down (
    CameraStatus *self, WebCameraState state, const gchar *why)
{
  g_autofree gchar *safe = address_hide_in (&self->entry->address, why);
  DET_HOLD (&self->lock);
  GTimeSpan silence = self->state == WEB_CAMERA_ONLINE
      ? g_get_monotonic_time () - self->frame_time
      : 0;

  self->expects_frames = FALSE;
  if (self->state == WEB_CAMERA_FAILED ||
      (self->state == state && g_strcmp0 (self->problem, safe) == 0))
    return;
  if (state != WEB_CAMERA_ENDED)
    console_tell_of (self->entry->name, "%s: %s",
        state == WEB_CAMERA_FAILED ? "failed" : "lost, trying again", safe);
  self->outages += state == WEB_CAMERA_OFFLINE && self->state != state;
  self->state = state;
  recorder_camera_down (self->recorder, self->entry->name, safe, silence);
  announcer_set_online (self->announcer, FALSE);
  g_free (self->problem);
  self->problem = state == WEB_CAMERA_ENDED ? NULL : g_steal_pointer (&safe);
}

WebCameraState
camera_status_get_state (CameraStatus *self)
{
  DET_HOLD (&self->lock);

  return self->state;
}

guint64
camera_status_count_frames (CameraStatus *self)
{
  DET_HOLD (&self->lock);

  return self->frames;
}

static gdouble
measure_rate_locked (const CameraStatus *self, gint64 now)
{
  return (gdouble) (self->frames - self->frames_at_rate) * G_USEC_PER_SEC /
      (gdouble) MAX (now - self->rate_time, 1);
}

void
camera_status_describe (CameraStatus *self, WebCamera *description)
{
  DET_HOLD (&self->lock);
  gdouble rate = self->rate > 0
      ? self->rate
      : measure_rate_locked (self, g_get_monotonic_time ());

  *description = (WebCamera){
    .name = g_strdup (self->entry->name),
    .state = self->state,
    .problem = g_strdup (self->problem),
    .rate = self->state == WEB_CAMERA_ONLINE ? rate : 0,
    .frames = self->frames,
    .dropped_frames = self->dropped_frames,
    .outages = self->outages,
    .zone_file = entry_make_zone_path (self->entry),
    .counts = self->counts ? gst_structure_copy (self->counts) : NULL,
  };
}

gboolean
camera_status_get_picture (CameraStatus *self, Still *picture)
{
  DET_HOLD (&self->lock);

  still_copy (&self->picture, picture);
  return picture->buffer != NULL;
}

void
camera_status_print_rate (CameraStatus *self)
{
  DET_HOLD (&self->lock);
  gint64 now = g_get_monotonic_time ();
  g_autofree gchar *drops = self->dropped_frames
      ? g_strdup_printf (
            ", %" G_GUINT64_FORMAT " dropped", self->dropped_frames)
      : NULL;

  self->rate = measure_rate_locked (
      self, self->state == WEB_CAMERA_ENDED ? self->frame_time : now);
  self->rate_time = now;
  self->frames_at_rate = self->frames;
  console_tell_of (self->entry->name,
      "%.1f frames/s, %" G_GUINT64_FORMAT " frames%s", self->rate, self->frames,
      drops ? drops : "");
}
