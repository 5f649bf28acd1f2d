/* Reads and replaces a camera's zone file for the editor. */

#include <errno.h>
#include <glib/gstdio.h>

#include "engine/base/results.h"
#include "engine/base/text.h"
#include "engine/zones/shapes.h"
#include "web-routes.h"
#include "zone-text.h"

#define MAX_FILE_SIZE (4 << 20)

/* From the reading of a file to its replacement. */
G_LOCK_DEFINE_STATIC (saving);

static const gchar *
find_zone_file (WebRequest *request, const GArray *cameras)
{
  const WebCamera *camera = web_find_camera (request, cameras);

  if (camera && !camera->zone_file)
    web_refuse (
        request, SOUP_STATUS_NOT_FOUND, "This camera has no zone file.");
  return camera ? camera->zone_file : NULL;
}

/* Unlike detectzones, it takes a text that has no line or zone. */
static GArray *
parse_draft (const gchar *text, GError **error)
{
  g_autofree gchar *for_groups = g_strdup (text), *for_shapes = g_strdup (text);
  g_autoptr (GArray) groups = det_key_file_parse (for_groups, NULL);

  if (groups &&
      (groups->len == 0 ||
          (groups->len == 1 &&
              g_str_equal (
                  g_array_index (groups, DetKeyGroup, 0).kind, "frame"))))
    return g_array_new (FALSE, FALSE, sizeof (DetShape));
  return det_shapes_parse (for_shapes, error);
}

/* A file that is not there has an empty text. */
static gchar *
read_zone_file (WebRequest *request, const gchar *path, GArray **shapes)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *text = det_text_read_file (path, MAX_FILE_SIZE, &error);

  if (!text && !g_file_test (path, G_FILE_TEST_EXISTS)) {
    *shapes = parse_draft ("", NULL);
    return g_strdup ("");
  }
  if (text && (*shapes = parse_draft (text, &error)))
    return g_steal_pointer (&text);
  if (text)
    det_error_name_file (&error, path);
  web_refuse (request, SOUP_STATUS_CONFLICT,
      "Mend the zone file by hand first. %s", error->message);
  return NULL;
}

static gchar *
version_of (const gchar *text)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

/* Behind any links, where the file exists. */
static gchar *
resolve (const gchar *path)
{
  gchar *real = realpath (path, NULL);

  return real ? real : g_canonicalize_filename (path, NULL);
}

static gboolean
uses_file (const WebCamera *camera, const gchar *path)
{
  g_autofree gchar *own =
      camera->zone_file ? resolve (camera->zone_file) : NULL;
  g_autofree gchar *other = resolve (path);

  return g_strcmp0 (own, other) == 0;
}

static void
add_shape (JsonBuilder *json, const DetShape *shape)
{
  json_builder_begin_object (json);
  web_json_text (json, "kind", shape->is_line ? "line" : "zone");
  web_json_text (json, "name", shape->name);
  web_json_begin_array (json, "points");
  for (guint i = 0; i < shape->points->len; i++) {
    DetPoint point = g_array_index (shape->points, DetPoint, i);

    json_builder_begin_array (json);
    json_builder_add_double_value (json, point.x);
    json_builder_add_double_value (json, point.y);
    json_builder_end_array (json);
  }
  json_builder_end_array (json);
  web_json_begin_array (json, "labels");
  for (guint i = 0; i < shape->labels->len; i++)
    web_json_text (json, NULL, shape->labels->pdata[i]);
  json_builder_end_array (json);
  json_builder_set_member_name (json, "loiter_seconds");
  json_builder_add_double_value (json, shape->loiter_seconds);
  json_builder_end_object (json);
}

void
web_get_zones (WebRequest *request)
{
  g_autoptr (GArray) cameras = web_list_cameras (request);
  const gchar *path = find_zone_file (request, cameras);
  g_autoptr (GArray) shapes = NULL;
  g_autofree gchar *text =
      path ? read_zone_file (request, path, &shapes) : NULL;

  if (!text)
    return;

  g_autofree gchar *version = version_of (text);
  g_autoptr (JsonBuilder) json = json_builder_new ();
  json_builder_begin_object (json);
  web_json_text (json, "file", path);
  web_json_text (json, "version", version);
  web_json_begin_array (json, "cameras");
  for (guint i = 0; i < cameras->len; i++) {
    const WebCamera *camera = &g_array_index (cameras, WebCamera, i);

    if (uses_file (camera, path))
      web_json_text (json, NULL, camera->name);
  }
  json_builder_end_array (json);
  web_json_begin_array (json, "shapes");
  for (guint i = 0; i < shapes->len; i++)
    add_shape (json, &g_array_index (shapes, DetShape, i));
  json_builder_end_array (json);
  json_builder_end_object (json);
  web_answer_json (request, json);
}

static const gchar *
get_field (GHashTable *form, guint index, const gchar *key)
{
  g_autofree gchar *name = g_strdup_printf ("%u.%s", index, key);

  return g_hash_table_lookup (form, name);
}

/* The edits point into @form. */
static GArray *
list_edits (GHashTable *form)
{
  GArray *edits = g_array_new (FALSE, FALSE, sizeof (ZoneEdit));

  for (guint i = 0; get_field (form, i, "name"); i++) {
    ZoneEdit edit = { .was = get_field (form, i, "was"),
      .kind = get_field (form, i, "kind"),
      .name = get_field (form, i, "name") };

    for (guint key = 0; key < ZONE_N_KEYS; key++)
      edit.values[key] = get_field (form, i, zone_keys[key]);
    g_array_append_val (edits, edit);
  }
  return edits;
}

/* Reads it as the file will be read. */
static gboolean
check_text (const gchar *text, GError **error)
{
  g_autofree gchar *copy =
      det_text_decode ((const guint8 *) text, strlen (text), error);
  g_autoptr (GArray) shapes = copy ? parse_draft (copy, error) : NULL;

  if (shapes && strlen (text) > MAX_FILE_SIZE) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "a zone file has at most %d bytes", MAX_FILE_SIZE);
    return FALSE;
  }
  return shapes != NULL;
}

/* The new file takes the old one's place behind a link, and its permissions. */
static gboolean
replace_file (const gchar *path, const gchar *text, GError **error)
{
  g_autofree gchar *real = resolve (path);
  GStatBuf old;
  gboolean exists = g_stat (real, &old) == 0;

  if (exists && g_access (real, W_OK) != 0) {
    g_set_error (
        error, DET_ERROR, DET_ERROR_WRITE, "%s: %s", path, g_strerror (errno));
    return FALSE;
  }
  if (!g_file_set_contents_full (real, text, -1,
          G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
          exists ? old.st_mode & 0777 : 0666, error))
    return FALSE;
  if (exists) {
    /* Only root may give a file away. */
    G_GNUC_UNUSED int refused = chown (real, old.st_uid, old.st_gid);

    g_chmod (real, old.st_mode & 0777);
  }
  return TRUE;
}

static gboolean
save (WebRequest *request, const gchar *path, GHashTable *form)
{
  g_autoptr (GArray) shapes = NULL, edits = list_edits (form);
  g_autofree gchar *old = read_zone_file (request, path, &shapes);
  g_autofree gchar *version = old ? version_of (old) : NULL;
  g_autoptr (GError) error = NULL;

  if (!old)
    return FALSE;
  if (g_strcmp0 (version, g_hash_table_lookup (form, "version")) != 0)
    return web_refuse (request, SOUP_STATUS_CONFLICT,
        "Not saved, because the zone file was changed in the meantime. Cancel, "
        "and edit it again.");

  g_autofree gchar *text = zone_text_edit (old, edits, &error);
  if (!text || !check_text (text, &error))
    return web_refuse (
        request, SOUP_STATUS_BAD_REQUEST, "Not saved: %s.", error->message);
  return replace_file (path, text, &error) ||
      web_refuse (request, SOUP_STATUS_INTERNAL_SERVER_ERROR, "Not saved: %s.",
          error->message);
}

/* Cameras may spell the path of one file in several ways. */
static void
apply (const WebSite *site, const GArray *cameras, const gchar *path)
{
  g_autoptr (GHashTable) done = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < cameras->len; i++) {
    const WebCamera *camera = &g_array_index (cameras, WebCamera, i);

    if (uses_file (camera, path) && g_hash_table_add (done, camera->zone_file))
      site->host->apply_zones (camera->zone_file, site->host_data);
  }
}

/* A form, because JSON-GLib's parser has no limit on its depth. */
void
web_post_zones (WebRequest *request)
{
  g_autoptr (GArray) cameras = web_list_cameras (request);
  const gchar *path = find_zone_file (request, cameras);
  gsize size;
  const gchar *body = g_bytes_get_data (request->form, &size);
  g_autoptr (GHashTable) form = size > 0
      ? g_uri_parse_params (body, size, "&", G_URI_PARAMS_WWW_FORM, NULL)
      : NULL;

  if (!path)
    return;
  if (!form) {
    web_refuse (request, SOUP_STATUS_BAD_REQUEST,
        "The request is not a URL-encoded form in UTF-8.");
    return;
  }

  G_LOCK (saving);
  gboolean saved = save (request, path, form);
  G_UNLOCK (saving);
  if (saved) {
    apply (request->site, cameras, path);
    request->status = SOUP_STATUS_NO_CONTENT;
  }
}
