#include "web-request.h"

void
web_request_clear (WebRequest *self)
{
  g_free (self->path);
  g_clear_pointer (&self->query, g_hash_table_unref);
  g_bytes_unref (self->form);
  g_bytes_unref (self->answer);
  g_free (self->header_value);
}

void
web_answer (WebRequest *self, const gchar *type, GBytes *answer)
{
  self->status = SOUP_STATUS_OK;
  self->type = type;
  self->answer = answer;
}

void
web_answer_json (WebRequest *self, JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);
  gchar *text = json_to_string (root, FALSE);

  web_answer (self, "application/json", g_bytes_new_take (text, strlen (text)));
}

gboolean
web_refuse (WebRequest *self, SoupStatus status, const gchar *format, ...)
{
  GString *text = g_string_new (NULL);
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
  g_string_append_c (text, '\n');
  web_answer (self, WEB_PLAIN_TEXT, g_string_free_to_bytes (text));
  self->status = status;
  return FALSE;
}

gboolean
web_get_number (
    WebRequest *self, const gchar *key, gint64 min, gint64 max, gint64 *number)
{
  const gchar *text = g_hash_table_lookup (self->query, key);

  return !text || g_ascii_string_to_signed (text, 10, min, max, number, NULL) ||
      web_refuse (self, SOUP_STATUS_BAD_REQUEST,
          "\"%s\" takes a whole number from %" G_GINT64_FORMAT
          " to %" G_GINT64_FORMAT ".",
          key, min, max);
}

static void
clear_camera (gpointer data)
{
  WebCamera *camera = data;

  g_free (camera->name);
  g_free (camera->problem);
  g_free (camera->zone_file);
  gst_clear_structure (&camera->counts);
}

GArray *
web_list_cameras (const WebRequest *self)
{
  GArray *cameras = g_array_new (FALSE, TRUE, sizeof (WebCamera));

  g_array_set_clear_func (cameras, clear_camera);
  self->site->host->list_cameras (cameras, self->site->host_data);
  return cameras;
}

const WebCamera *
web_find_camera (WebRequest *self, const GArray *cameras)
{
  const gchar *name = g_hash_table_lookup (self->query, "camera");

  for (guint i = 0; i < cameras->len; i++) {
    const WebCamera *camera = &g_array_index (cameras, WebCamera, i);

    if (g_strcmp0 (camera->name, name) == 0)
      return camera;
  }
  web_refuse (self, SOUP_STATUS_NOT_FOUND, "There is no such camera.");
  return NULL;
}

const gchar *
web_get_history_path (WebRequest *self)
{
  if (self->site->history)
    return history_get_path (self->site->history);
  web_refuse (self, SOUP_STATUS_NOT_FOUND,
      "Nothing is kept. Start cudadetect-site with --history.");
  return NULL;
}

static JsonBuilder *
name_member (JsonBuilder *json, const gchar *key)
{
  return key ? json_builder_set_member_name (json, key) : json;
}

void
web_json_text (JsonBuilder *json, const gchar *key, const gchar *text)
{
  g_autofree gchar *valid = text ? g_utf8_make_valid (text, -1) : NULL;

  if (valid)
    json_builder_add_string_value (name_member (json, key), valid);
  else
    json_builder_add_null_value (name_member (json, key));
}

void
web_json_integer (JsonBuilder *json, const gchar *key, gint64 number)
{
  json_builder_add_int_value (name_member (json, key), number);
}

void
web_json_boolean (JsonBuilder *json, const gchar *key, gboolean value)
{
  json_builder_add_boolean_value (name_member (json, key), value);
}

void
web_json_begin_array (JsonBuilder *json, const gchar *key)
{
  json_builder_begin_array (name_member (json, key));
}

gchar *
web_format_time (gint64 milliseconds, const gchar *format)
{
  g_autoptr (GDateTime) time =
      g_date_time_new_from_unix_local (milliseconds / 1000);

  return time ? g_date_time_format (time, format) : NULL;
}
