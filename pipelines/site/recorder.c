#include "recorder.h"

#include <gst/cudadetect/results.h>

#define HOLD_HISTORY(self) \
  G_GNUC_UNUSED g_autoptr (GRWLockReaderLocker) holder = \
      g_rw_lock_reader_locker_new (&(self)->lock)

/* What detectjson writes. No text can look like these, since its quotes are
 * escaped. */
#define TIME_START "\"time\":\""
#define EVENTS_START "\"events\":["
#define EVENT_START "{\"type\":\""

/* Returns 0 for a line without a time. */
static gint64
read_time (const gchar *line)
{
  const gchar *start = strstr (line, TIME_START);

  if (!start)
    return 0;
  start += strlen (TIME_START);

  g_autofree gchar *text = g_strndup (start, strcspn (start, "\""));
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (text, NULL);
  return time ? g_date_time_to_unix (time) * G_USEC_PER_SEC +
          g_date_time_get_microsecond (time)
              : 0;
}

/* Each name follows its event's type, and has nothing in it to escape. */
static GString *
insert_names (const gchar *line, const GPtrArray *names)
{
  GString *result = g_string_new (NULL);
  const gchar *place = strstr (line, EVENTS_START);

  for (guint i = 0;
       i < names->len && place && (place = strstr (place, EVENT_START)); i++) {
    place += strlen (EVENT_START);
    place += strcspn (place, "\"") + 1;
    g_string_append_len (result, line, place - line);
    if (names->pdata[i])
      g_string_append_printf (
          result, ",\"snapshot\":\"%s\"", (gchar *) names->pdata[i]);
    line = place;
  }
  return g_string_append (result, line);
}

static void
replace_text (GstBuffer **line, GString *text)
{
  gsize size = text->len;
  gchar *data = g_string_free (text, FALSE);

  *line = gst_buffer_make_writable (*line);
  gst_buffer_replace_all_memory (
      *line, gst_memory_new_wrapped (0, data, size, 0, size, data, g_free));
}

static void
add_to_history (Recorder *self, const gchar *camera, gint64 time,
    const GValue *events, const GPtrArray *names)
{
  HOLD_HISTORY (self);

  for (guint i = 0; self->history && i < gst_value_array_get_size (events);
       i++) {
    const GstStructure *fields =
        gst_value_get_structure (gst_value_array_get_value (events, i));
    HistoryEvent event = {
      .time = time,
      .camera = camera,
      .type = gst_structure_get_string (fields, "type"),
      .name = gst_structure_get_string (fields, "name"),
      .direction = gst_structure_get_string (fields, "direction"),
      .label = gst_structure_get_string (fields, "label"),
      .track = -1,
      .snapshot = names ? names->pdata[i] : NULL,
    };

    /* The kind of tampering is all that such an event says. */
    if (!event.name)
      event.name = gst_structure_get_string (fields, "kind");
    gst_structure_get_int64 (fields, "track", &event.track);
    history_add_event (self->history, &event);
  }
}

void
recorder_add_events (Recorder *self, const gchar *camera, const Still *frame,
    GstBuffer **line, const gint *hurry)
{
  const GstStructure *results = gst_detect_get_results (frame->buffer);
  const GValue *events = results
      ? gst_structure_get_value (results, GST_DETECT_FIELD_EVENTS)
      : NULL;
  g_autoptr (GPtrArray) names = NULL;

  if (!events)
    return;

  gsize size = gst_buffer_get_size (*line);
  g_autofree gchar *text = g_malloc0 (size + 1);
  gst_buffer_extract (*line, 0, text, size);

  if (self->snapshots && hurry)
    snapshots_wait_for_room (self->snapshots, hurry);
  if (self->snapshots)
    names = snapshots_add (self->snapshots, camera, frame, events);
  if (names)
    replace_text (line, insert_names (text, names));
  add_to_history (self, camera, read_time (text), events, names);
}

void
recorder_camera_up (Recorder *self, const gchar *camera)
{
  HOLD_HISTORY (self);

  if (self->history)
    history_camera_up (self->history, camera);
}

void
recorder_camera_down (
    Recorder *self, const gchar *camera, const gchar *why, GTimeSpan silence)
{
  HOLD_HISTORY (self);

  if (self->history)
    history_camera_down (self->history, camera, why, silence);
}

void
recorder_close_history (Recorder *self)
{
  g_rw_lock_writer_lock (&self->lock);
  History *history = g_steal_pointer (&self->history);
  g_rw_lock_writer_unlock (&self->lock);

  if (history)
    history_close (history);
}
