/* The cameras as they are now. */

#include "web-counts.h"
#include "web-routes.h"

#define MIN_PICTURE_SIDE 64
#define DEFAULT_PICTURE_SIDE 1280
#define MAX_PICTURE_SIDE 1920

static void
add_camera (JsonBuilder *json, const WebCamera *camera)
{
  WebCount count;

  json_builder_begin_object (json);
  web_json_text (json, "name", camera->name);
  web_json_text (json, "state", web_name_state (camera->state));
  web_json_text (json, "problem", camera->problem);
  json_builder_set_member_name (json, "rate");
  json_builder_add_double_value (json, camera->rate);
  web_json_integer (json, "frames", camera->frames);
  web_json_integer (json, "dropped_frames", camera->dropped_frames);
  web_json_integer (json, "outages", camera->outages);
  web_json_begin_array (json, "counts");
  for (guint i = 0; web_get_count (camera, i, &count); i++) {
    json_builder_begin_object (json);
    web_json_text (json, "type", count.is_line ? "line" : "zone");
    web_json_text (json, "name", count.name);
    web_json_integer (json, "in", count.in);
    web_json_integer (json, "out", count.out);
    if (!count.is_line)
      web_json_integer (json, "occupancy", count.occupancy);
    json_builder_end_object (json);
  }
  json_builder_end_array (json);
  json_builder_end_object (json);
}

void
web_get_cameras (WebRequest *request)
{
  g_autoptr (GArray) cameras = web_list_cameras (request);
  g_autoptr (JsonBuilder) json = json_builder_new ();
  History *history = request->site->history;
  g_autofree gchar *problem =
      history ? history_get_status (history).problem : NULL;

  json_builder_begin_object (json);
  web_json_text (json, "history_problem", problem);
  web_json_begin_array (json, "cameras");
  for (guint i = 0; i < cameras->len; i++)
    add_camera (json, &g_array_index (cameras, WebCamera, i));
  json_builder_end_array (json);
  json_builder_end_object (json);
  web_answer_json (request, json);
}

void
web_get_health (WebRequest *request)
{
  const WebSite *site = request->site;

  if (site->host->is_healthy (site->host_data))
    web_answer (request, WEB_PLAIN_TEXT, g_bytes_new_static ("ok\n", 3));
  else
    web_refuse (request, SOUP_STATUS_SERVICE_UNAVAILABLE, "unhealthy");
}

void
web_get_picture (WebRequest *request)
{
  const WebSite *site = request->site;
  g_autoptr (GArray) cameras = web_list_cameras (request);
  const WebCamera *camera = web_find_camera (request, cameras);
  GstVideoOrientationMethod turn = GST_VIDEO_ORIENTATION_IDENTITY;
  gint64 side = DEFAULT_PICTURE_SIDE, plain = FALSE;

  if (!camera ||
      !web_get_number (
          request, "size", MIN_PICTURE_SIDE, MAX_PICTURE_SIDE, &side) ||
      !web_get_number (request, "plain", FALSE, TRUE, &plain))
    return;

  GBytes *picture = site->host->take_picture (
      camera->name, side, !plain, &turn, site->host_data);
  if (!picture) {
    /* Not an error, with which browsers would fill their consoles. */
    request->status = SOUP_STATUS_NO_CONTENT;
    return;
  }

  g_autoptr (GEnumClass) turns =
      g_type_class_ref (GST_TYPE_VIDEO_ORIENTATION_METHOD);
  request->header_name = "Picture-Turn";
  request->header_value = g_strdup (g_enum_get_value (turns, turn)->value_nick);
  web_answer (request, "image/jpeg", picture);
}
