#include "list.h"

#define CAMERA_PREFIX "camera "
#define KNOWN_KEYS \
  "^(uri|detector|topic-prefix|(detector|track|zones|mqtt)\\..+)$"

#define FAIL(error, ...) \
  (g_set_error ( \
       error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE, __VA_ARGS__), \
      FALSE)

static void
entry_free (gpointer data)
{
  CameraEntry *self = data;

  g_hash_table_unref (self->keys);
  g_free (self->name);
  g_free (self);
}

static gboolean
read_group (
    CameraEntry *self, GKeyFile *file, const gchar *group, GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (file, group, NULL, NULL);

  for (gchar **key = keys; key && *key; key++) {
    if (!g_regex_match_simple (KNOWN_KEYS, *key, G_REGEX_RAW, 0))
      return FAIL (error, "[%s] has the unknown key '%s'", group, *key);
    g_hash_table_insert (self->keys, g_strdup (*key),
        g_strstrip (g_key_file_get_value (file, group, *key, NULL)));
  }
  return TRUE;
}

static gboolean
add_camera (
    GPtrArray *entries, GKeyFile *file, const gchar *group, GError **error)
{
  if (!g_str_has_prefix (group, CAMERA_PREFIX))
    return FAIL (error, "[%s] is neither [defaults] nor [camera NAME]", group);

  CameraEntry *entry = g_new0 (CameraEntry, 1);
  entry->name = g_strstrip (g_strdup (group + strlen (CAMERA_PREFIX)));
  entry->keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_ptr_array_add (entries, entry);

  return read_group (entry, file, "defaults", error) &&
      read_group (entry, file, group, error) &&
      (*entry_get (entry, "uri", "") || FAIL (error, "[%s] has no uri", group));
}

GPtrArray *
list_load (const gchar *path, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (entry_free);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree gchar *text = NULL;
  gsize size;

  if (!g_file_get_contents (path, &text, &size, error))
    return NULL;
  gsize bom = g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0;
  if (!g_key_file_load_from_data (file, text + bom, size - bom, 0, error))
    return NULL;

  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);
  for (gchar **group = groups; *group; group++) {
    if (!g_str_equal (*group, "defaults") &&
        !add_camera (entries, file, *group, error))
      return NULL;
  }
  if (entries->len == 0 && !FAIL (error, "there is no [camera NAME] group"))
    return NULL;
  return g_steal_pointer (&entries);
}

const gchar *
entry_get (const CameraEntry *self, const gchar *key, const gchar *fallback)
{
  const gchar *value = g_hash_table_lookup (self->keys, key);

  return value ? value : fallback;
}

static gboolean
set_property (GstElement *element, const gchar *name, const gchar *text)
{
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!spec || !(spec->flags & G_PARAM_WRITABLE) ||
      spec->owner_type == GST_TYPE_OBJECT)
    return FALSE;

  g_value_init (&value, spec->value_type);
  if (G_VALUE_HOLDS_STRING (&value))
    g_value_set_string (&value, text);
  else if (!gst_value_deserialize (&value, text) ||
      g_param_value_validate (spec, &value))
    return FALSE;
  g_object_set_property (G_OBJECT (element), name, &value);
  return TRUE;
}

gboolean
entry_configure (const CameraEntry *self, GstElement *element, GError **error)
{
  g_autofree gchar *role = g_strconcat (GST_OBJECT_NAME (element), ".", NULL);
  GHashTableIter iter;
  gpointer key, value;

  g_hash_table_iter_init (&iter, self->keys);
  while (g_hash_table_iter_next (&iter, &key, &value)) {
    if (g_str_has_prefix (key, role) &&
        !set_property (element, (gchar *) key + strlen (role), value))
      return FAIL (error,
          "%s: no such property or value; see gst-inspect-1.0 %s",
          (gchar *) key, GST_OBJECT_NAME (gst_element_get_factory (element)));
  }
  return TRUE;
}
