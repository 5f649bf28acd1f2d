#include "camera.h"

#include "chain.h"
#include "console.h"
#include "engine/base/lock.h"
#include "feed.h"
#include "roles.h"

#define WATCH_INTERVAL (100 * GST_MSECOND)
#define FIRST_RETRY G_TIME_SPAN_SECOND
#define LONGEST_RETRY (30 * G_TIME_SPAN_SECOND)
#define SILENCE_LIMIT (20 * G_TIME_SPAN_SECOND)
/* For a file's first frame, and for a frame to get through the chain. */
#define STALL_LIMIT (120 * G_TIME_SPAN_SECOND)
#define USUAL_EOS_TIMEOUT_MS 5000
#define STOP_MARGIN (1500 * G_TIME_SPAN_MILLISECOND)

struct Camera {
  CameraEntry *entry;
  Recorder *recorder;
  gboolean is_shown, has_started;
  const Gpu *gpu;
  CameraStatus status;
  gint is_running, is_stopping, is_removed, has_new_zones; /* atomic */
  gint eos_timeout_ms; /* atomic */
  GMutex counts_lock; /* so that older counts never replace newer ones */

  /* The streaming thread's own. */
  gboolean is_losing_lines;

  /* The camera's thread's own. */
  Chain *chain;
  Feed *feed; /* NULL while lost */
  gchar *zones, *last_warning;
  gboolean has_drained;
  guint n_arrived, n_dropped;
  guint64 n_frames, frames_at_connect;
  gint64 arrival_time, frame_time, loss_time;
  GTimeSpan retry_delay;
};

static void
fail (Camera *self, const gchar *why)
{
  camera_status_set_down (&self->status, WEB_CAMERA_FAILED, why);
}

static gboolean
has_failed (Camera *self)
{
  return camera_status_get_state (&self->status) == WEB_CAMERA_FAILED;
}

static void
update_counts (Camera *self)
{
  DET_HOLD (&self->counts_lock);

  camera_status_set_counts (&self->status, chain_get_counts (self->chain));
}

/* A file waits for the reader of its lines, and a live camera loses them. */
static void
print_line (Camera *self, GstBuffer *line, gboolean has_events)
{
  Printer *output = console_get_output ();
  gint failure = printer_get_failure (output);
  GstMapInfo map;

  if (failure) {
    g_autofree gchar *why = g_strdup_printf (
        "Cannot write to the standard output: %s.", g_strerror (failure));

    fail (self, why);
    return;
  }
  if (!self->entry->address.live)
    printer_wait_for_room (output, &self->is_stopping);

  gst_buffer_map (line, &map, GST_MAP_READ);
  gboolean taken = printer_add (output, (const gchar *) map.data, map.size,
      has_events || !self->entry->address.live);
  gst_buffer_unmap (line, &map);

  if (!taken && !self->is_losing_lines)
    console_tell_of (self->entry->name,
        "lines are being dropped, because the standard output is not read");
  if (!taken || printer_count_waiting (output) <= 1)
    self->is_losing_lines = !taken;
}

static void
on_line (const Still *frame, GstBuffer **line, gpointer data)
{
  Camera *self = data;
  gboolean has_events =
      !GST_BUFFER_FLAG_IS_SET (*line, GST_BUFFER_FLAG_DROPPABLE);

  camera_status_add_frame (&self->status, self->is_shown ? frame : NULL);
  if (has_events) {
    recorder_add_events (self->recorder, self->entry->name, frame, line,
        self->entry->address.live ? NULL : &self->is_stopping);
    update_counts (self);
  }
  if (!self->chain->publisher)
    print_line (self, *line, has_events);
}

static void
on_end (gpointer data)
{
  Camera *self = data;

  camera_status_set_down (&self->status, WEB_CAMERA_ENDED,
      g_atomic_int_get (&self->is_stopping) ? "It was stopped."
                                            : "The file has ended.");
}

static void
read_zones (Camera *self, gboolean is_first)
{
  g_autofree gchar *zones = role_read_zones (self->entry);

  if (g_strcmp0 (zones, self->zones) == 0)
    return;
  if (!chain_use_zones (self->chain, zones != NULL)) {
    g_autofree gchar *why =
        role_pop_error (GST_ELEMENT_BUS (self->chain->pipeline));

    if (is_first)
      fail (self, why);
    else
      console_tell_of (self->entry->name, "nothing is counted: %s", why);
    return;
  }
  g_free (self->zones);
  self->zones = g_steal_pointer (&zones);
  update_counts (self);
}

static void
connect_feed (Camera *self)
{
  camera_status_expect_frames (&self->status);
  self->frames_at_connect = camera_status_count_frames (&self->status);
  self->arrival_time = self->frame_time = g_get_monotonic_time ();
  self->feed = feed_start (&self->entry->address, self->gpu,
      self->chain->pipeline, self->chain->input);
}

/* A file would fail in the same way again. */
static void
lose_feed (Camera *self, const gchar *why)
{
  if (!self->entry->address.live) {
    fail (self, why);
  } else if (self->feed) {
    g_clear_pointer (&self->feed, feed_cut);
    camera_status_set_down (&self->status, WEB_CAMERA_OFFLINE, why);
    self->retry_delay =
        CLAMP (2 * self->retry_delay, FIRST_RETRY, LONGEST_RETRY);
    /* The jitter keeps a site's cameras from all coming back at once. */
    self->loss_time = g_get_monotonic_time () -
        g_random_int_range (0, (gint32) (FIRST_RETRY / 2));
  }
}

static void
watch_feed (Camera *self)
{
  guint n_arrived = g_atomic_int_get (&self->chain->n_arrived);
  guint n_dropped = g_atomic_int_get (&self->chain->n_dropped);
  guint64 n_frames = camera_status_count_frames (&self->status);
  gint64 now = g_get_monotonic_time ();
  g_autofree gchar *trouble = self->feed ? feed_get_trouble (self->feed) : NULL;

  if (n_arrived != self->n_arrived)
    self->arrival_time = now;
  if (n_frames != self->n_frames)
    self->frame_time = now;
  camera_status_add_drops (&self->status,
      n_dropped - self->n_dropped +
          (self->feed ? feed_take_skipped (self->feed) : 0));
  self->n_arrived = n_arrived;
  self->n_dropped = n_dropped;
  self->n_frames = n_frames;

  if (!self->feed) {
    if (n_frames != self->frames_at_connect)
      self->retry_delay = FIRST_RETRY;
    if (now > self->loss_time + self->retry_delay) {
      chain_flush (self->chain);
      connect_feed (self);
    }
  } else if (trouble) {
    lose_feed (self, trouble);
  } else if (!self->entry->address.live) {
    if (n_arrived == 0 && now > self->arrival_time + STALL_LIMIT)
      lose_feed (self, "No frames arrive.");
  } else if (now > self->arrival_time + SILENCE_LIMIT) {
    lose_feed (self, "No frames arrive.");
  } else if (now > self->frame_time + STALL_LIMIT) {
    lose_feed (self, "Its frames are not being analysed.");
  }
}

static void
tell_report (Camera *self, GstMessage *message, const gchar *text)
{
  g_autofree gchar *safe = address_hide_in (&self->entry->address, text);

  /* A source would repeat its warning at each attempt. */
  if (!message->src && g_strcmp0 (safe, self->last_warning) == 0)
    return;
  console_tell_of (
      self->entry->name, "%s: %s", GST_MESSAGE_TYPE_NAME (message), safe);
  if (!message->src) {
    g_free (self->last_warning);
    self->last_warning = g_steal_pointer (&safe);
  }
}

/* Returns FALSE once the bus has been silent for a while. */
static gboolean
read_bus (Camera *self)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (self->chain->pipeline), WATCH_INTERVAL,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
          GST_MESSAGE_INFO);
  g_autoptr (GError) error = NULL;

  if (!message)
    return FALSE;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS) {
    self->has_drained = TRUE;
    return TRUE;
  }

  gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL);
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR) {
    tell_report (self, message, error->message);
  } else if (message->src == GST_OBJECT_CAST (self->chain->publisher)) {
    fail (self, error->message);
    self->has_drained = TRUE;
  } else {
    lose_feed (self, error->message);
  }
  return TRUE;
}

static GTimeSpan
get_patience (Camera *self)
{
  return STOP_MARGIN +
      g_atomic_int_get (&self->eos_timeout_ms) * G_TIME_SPAN_MILLISECOND;
}

/* Ends the stream, so that the sink sends what it has left. */
static void
drain (Camera *self)
{
  gint64 deadline = g_get_monotonic_time () + get_patience (self);
  gboolean is_healthy = self->feed && !has_failed (self);

  g_clear_pointer (&self->feed, feed_cut);
  if (g_atomic_int_get (&self->is_removed))
    camera_status_withdraw (&self->status);
  /* A file that has ended by itself is draining already. */
  if (!self->has_drained &&
      camera_status_get_state (&self->status) != WEB_CAMERA_ENDED) {
    if (!is_healthy)
      chain_flush (self->chain);
    gst_pad_send_event (self->chain->input, gst_event_new_eos ());
  }
  while (!self->has_drained && g_get_monotonic_time () < deadline)
    read_bus (self);
}

static gboolean
start_chain (Camera *self)
{
  GstElement *pipeline = self->chain->pipeline;
  guint timeout = USUAL_EOS_TIMEOUT_MS;

  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) ==
      GST_STATE_CHANGE_FAILURE) {
    g_autofree gchar *why = role_pop_error (GST_ELEMENT_BUS (pipeline));

    fail (self, why);
    return FALSE;
  }
  if (self->chain->publisher)
    g_object_get (self->chain->publisher, "eos-timeout", &timeout, NULL);
  g_atomic_int_set (
      &self->eos_timeout_ms, CLAMP (timeout, USUAL_EOS_TIMEOUT_MS, G_MAXINT));
  camera_status_announce (&self->status, self->chain->publisher);
  return TRUE;
}

static void
watch (Camera *self)
{
  read_zones (self, TRUE);
  if (!has_failed (self))
    connect_feed (self);

  while (!self->has_drained && !has_failed (self) &&
      !g_atomic_int_get (&self->is_stopping)) {
    read_bus (self);
    if (g_atomic_int_compare_and_exchange (&self->has_new_zones, TRUE, FALSE))
      read_zones (self, FALSE);
    watch_feed (self);
  }
}

static gpointer
run_camera (gpointer data)
{
  static const ChainHooks hooks = { on_line, on_end };
  g_autoptr (Camera) self = data;
  g_autoptr (GError) error = NULL;

  self->chain = chain_new (self->entry,
      self->gpu ? (gint) self->gpu->number : -1, &hooks, self, &error);
  if (!self->chain) {
    fail (self, error->message);
  } else {
    if (start_chain (self)) {
      watch (self);
      drain (self);
    }
    camera_status_announce (&self->status, NULL);
    chain_free (self->chain);
  }
  on_end (self);
  g_atomic_int_set (&self->is_running, FALSE);
  return NULL;
}

Camera *
camera_new (CameraEntry *entry, Recorder *recorder, gboolean is_shown)
{
  Camera *self = g_atomic_rc_box_new0 (Camera);

  self->entry = entry_ref (entry);
  self->recorder = recorder;
  self->is_shown = is_shown;
  self->eos_timeout_ms = USUAL_EOS_TIMEOUT_MS;
  camera_status_init (&self->status, entry, recorder);
  g_mutex_init (&self->counts_lock);
  return self;
}

Camera *
camera_ref (Camera *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_camera (gpointer data)
{
  Camera *self = data;

  camera_status_clear (&self->status);
  g_mutex_clear (&self->counts_lock);
  entry_unref (self->entry);
  g_free (self->zones);
  g_free (self->last_warning);
}

void
camera_unref (Camera *self)
{
  g_atomic_rc_box_release_full (self, clear_camera);
}

const CameraEntry *
camera_get_entry (const Camera *self)
{
  return self->entry;
}

CameraStatus *
camera_get_status (Camera *self)
{
  return &self->status;
}

void
camera_start (Camera *self, const Gpu *gpu)
{
  self->gpu = gpu;
  self->has_started = TRUE;
  g_atomic_int_set (&self->is_running, TRUE);
  g_thread_unref (g_thread_new ("camera", run_camera, camera_ref (self)));
}

gboolean
camera_has_started (const Camera *self)
{
  return self->has_started;
}

const Gpu *
camera_get_gpu (const Camera *self)
{
  return self->gpu;
}

void
camera_ask_to_read_zones (Camera *self)
{
  g_atomic_int_set (&self->has_new_zones, TRUE);
}

GTimeSpan
camera_ask_to_stop (Camera *self, gboolean is_removed)
{
  if (is_removed)
    g_atomic_int_set (&self->is_removed, TRUE);
  g_atomic_int_set (&self->is_stopping, TRUE);
  return get_patience (self);
}

gboolean
camera_is_running (Camera *self)
{
  return g_atomic_int_get (&self->is_running);
}
