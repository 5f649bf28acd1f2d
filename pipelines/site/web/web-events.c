/* A camera's latest events, and their snapshots. */

#include "engine/base/file.h"
#include "history-query.h"
#include "web-routes.h"

#define DEFAULT_EVENTS 50
#define MAX_EVENTS 1000
#define MAX_SNAPSHOT_SIZE (32 << 20)

static void
add_event (JsonBuilder *json, const HistoryEvent *event, const WebSite *site)
{
  g_autofree gchar *local_time =
      web_format_time (event->time / 1000, "%FT%T%:z");

  json_builder_begin_object (json);
  web_json_integer (json, "time", event->time / 1000);
  web_json_text (json, "local_time", local_time);
  web_json_text (json, "type", event->type);
  web_json_text (json, "name", event->name);
  web_json_text (json, "direction", event->direction);
  web_json_text (json, "label", event->label);
  if (event->track >= 0)
    web_json_integer (json, "track", event->track);
  web_json_text (json, "snapshot", site->snapshots ? event->snapshot : NULL);
  json_builder_end_object (json);
}

void
web_get_events (WebRequest *request)
{
  g_autoptr (GArray) cameras = web_list_cameras (request);
  const WebCamera *camera = web_find_camera (request, cameras);
  const gchar *path = camera ? web_get_history_path (request) : NULL;
  gint64 limit = DEFAULT_EVENTS, with_tracks = FALSE;
  g_autoptr (GError) error = NULL;

  if (!path || !web_get_number (request, "limit", 1, MAX_EVENTS, &limit) ||
      !web_get_number (request, "tracks", FALSE, TRUE, &with_tracks))
    return;

  g_autoptr (GArray) events =
      history_read_events (path, camera->name, with_tracks, limit, &error);
  if (!events) {
    web_refuse (request, SOUP_STATUS_INTERNAL_SERVER_ERROR,
        "The history cannot be read: %s.", error->message);
    return;
  }

  g_autoptr (JsonBuilder) json = json_builder_new ();
  json_builder_begin_array (json);
  for (guint i = 0; i < events->len; i++)
    add_event (json, &g_array_index (events, HistoryEvent, i), request->site);
  json_builder_end_array (json);
  web_answer_json (request, json);
}

/* The folder may hold other files, so only those of events are served. */
static GBytes *
read_snapshot (const WebRequest *request, const gchar *history, gint64 time)
{
  const gchar *camera = g_hash_table_lookup (request->query, "camera");
  const gchar *snapshot = g_hash_table_lookup (request->query, "snapshot");

  if (!request->site->snapshots ||
      !history_names_snapshot (history, camera, time, snapshot))
    return NULL;

  g_autofree gchar *name = g_path_get_basename (snapshot);
  g_autofree gchar *path =
      g_build_filename (request->site->snapshots, name, NULL);
  return det_file_read (path, MAX_SNAPSHOT_SIZE, NULL);
}

void
web_get_snapshot (WebRequest *request)
{
  const gchar *history = web_get_history_path (request);
  gint64 time = 0;

  if (!history || !web_get_number (request, "time", 0, G_MAXINT64, &time))
    return;

  GBytes *picture = read_snapshot (request, history, time);
  if (picture)
    web_answer (request, "image/jpeg", picture);
  else
    web_refuse (request, SOUP_STATUS_NOT_FOUND,
        "There is no such snapshot, or it has been removed.");
}
