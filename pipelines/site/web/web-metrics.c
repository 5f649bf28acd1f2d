/* Prometheus's text format, in which the samples of a metric stand together. */

#include "web-counts.h"
#include "web-routes.h"

typedef struct {
  GString *text;
  const gchar *name; /* of the metric that is being written */
  const WebCamera *cameras;
  guint n_cameras;
} WebMetrics;

static void
begin_metric (WebMetrics *self, const gchar *name, const gchar *help)
{
  self->name = name;
  g_string_append_printf (self->text,
      "# HELP cudadetect_%s %s\n# TYPE cudadetect_%s %s\n", name, help, name,
      g_str_has_suffix (name, "_total") ? "counter" : "gauge");
}

static void
append_label (GString *text, const gchar *key, const gchar *value)
{
  g_autofree gchar *valid = g_utf8_make_valid (value, -1);
  g_autoptr (GString) escaped = g_string_new (valid);

  g_string_replace (escaped, "\\", "\\\\", 0);
  g_string_replace (escaped, "\"", "\\\"", 0);
  g_string_replace (escaped, "\n", "\\n", 0);
  g_string_append_printf (text, "%s=\"%s\"", key, escaped->str);
}

/* The labels follow, each as a key and a value. */
static void G_GNUC_NULL_TERMINATED
add_sample (WebMetrics *self, gdouble value, ...)
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];
  guint n_labels = 0;
  va_list labels;

  g_string_append_printf (self->text, "cudadetect_%s", self->name);
  va_start (labels, value);
  for (const gchar *key; (key = va_arg (labels, const gchar *)); n_labels++) {
    g_string_append_c (self->text, n_labels ? ',' : '{');
    append_label (self->text, key, va_arg (labels, const gchar *));
  }
  va_end (labels);
  g_string_append_printf (self->text, "%s %s\n", n_labels ? "}" : "",
      g_ascii_formatd (number, sizeof number, "%.15g", value));
}

static void
add_camera_states (WebMetrics *self)
{
  begin_metric (self, "camera_state", "1 for the state that the camera is in.");
  for (guint i = 0; i < self->n_cameras; i++) {
    for (WebCameraState state = 0; state < WEB_N_CAMERA_STATES; state++)
      add_sample (self, self->cameras[i].state == state, "camera",
          self->cameras[i].name, "state", web_name_state (state), NULL);
  }
}

static void
add_camera_figures (WebMetrics *self)
{
  static const gchar *const metrics[][2] = {
    { "camera_up", "Whether the camera's frames are being analysed." },
    { "camera_frames_per_second", "Frames analysed in a second, of late." },
    { "camera_frames_total", "Frames analysed." },
    { "camera_dropped_frames_total",
        "Frames that the decoder or the detector had no time for." },
    { "camera_outages_total", "Times that the camera was lost." },
  };

  for (guint m = 0; m < G_N_ELEMENTS (metrics); m++) {
    begin_metric (self, metrics[m][0], metrics[m][1]);
    for (guint i = 0; i < self->n_cameras; i++) {
      const WebCamera *camera = &self->cameras[i];
      const gdouble values[] = { camera->state == WEB_CAMERA_ONLINE,
        camera->rate, camera->frames, camera->dropped_frames, camera->outages };

      add_sample (self, values[m], "camera", camera->name, NULL);
    }
  }
}

static void
add_lines (WebMetrics *self)
{
  WebCount count;

  begin_metric (self, "line_crossings_total", "Objects that crossed the line.");
  for (guint i = 0; i < self->n_cameras; i++) {
    const WebCamera *camera = &self->cameras[i];

    for (guint j = 0; web_get_count (camera, j, &count); j++) {
      if (!count.is_line)
        continue;
      add_sample (self, count.in, "camera", camera->name, "line", count.name,
          "direction", "in", NULL);
      add_sample (self, count.out, "camera", camera->name, "line", count.name,
          "direction", "out", NULL);
    }
  }
}

static void
add_zones (WebMetrics *self)
{
  static const gchar *const metrics[][2] = {
    { "zone_entries_total", "Objects that entered the zone." },
    { "zone_exits_total", "Objects that left the zone." },
    { "zone_occupancy", "Objects in the zone." },
  };
  WebCount count;

  for (guint m = 0; m < G_N_ELEMENTS (metrics); m++) {
    begin_metric (self, metrics[m][0], metrics[m][1]);
    for (guint i = 0; i < self->n_cameras; i++) {
      const WebCamera *camera = &self->cameras[i];

      for (guint j = 0; web_get_count (camera, j, &count); j++) {
        const gdouble values[] = { count.in, count.out, count.occupancy };

        if (!count.is_line)
          add_sample (self, values[m], "camera", camera->name, "zone",
              count.name, NULL);
      }
    }
  }
}

static void
add_history (WebMetrics *self, History *history)
{
  HistoryStatus status = history_get_status (history);

  begin_metric (self, "history_up", "Whether the history can be written.");
  add_sample (self, !status.problem, NULL);
  begin_metric (
      self, "history_queued_events", "Events that wait for the disk.");
  add_sample (self, status.queued_events, NULL);
  begin_metric (
      self, "history_lost_events_total", "Events that had no room to wait.");
  add_sample (self, status.lost_events, NULL);
  g_free (status.problem);
}

void
web_get_metrics (WebRequest *request)
{
  g_autoptr (GArray) cameras = web_list_cameras (request);
  WebMetrics metrics = { g_string_new (NULL), NULL, (WebCamera *) cameras->data,
    cameras->len };

  add_camera_figures (&metrics);
  add_camera_states (&metrics);
  add_lines (&metrics);
  add_zones (&metrics);
  if (request->site->history)
    add_history (&metrics, request->site->history);
  web_answer (request, "text/plain; version=0.0.4; charset=utf-8",
      g_string_free_to_bytes (metrics.text));
}
