#include "roles.h"

#include "engine/base/keyfile.h"
#include "engine/base/text.h"

#define MAX_ZONE_FILE_BYTES (4 << 20)

const gchar *const detector_roles[] = { "detector", "detector2", "detector3",
  "detector4", "detector5", "detector6", "detector7", "detector8", "detector9",
  NULL };

const gchar *
role_get_factory (const CameraEntry *entry, const gchar *role)
{
  static const gchar *const usual[][2] = { { "detector", "cudahog" },
    { "track", "detecttrack" }, { "zones", "detectzones" },
    { "json", "detectjson" }, { "mqtt", "detectmqttsink" } };

  for (guint i = 0; i < G_N_ELEMENTS (usual); i++) {
    if (g_str_equal (role, usual[i][0]))
      return entry_get (entry, role, usual[i][1]);
  }
  return entry_get (entry, role, NULL);
}

GList *
role_list_keys (const CameraEntry *entry, const gchar *role)
{
  g_autofree gchar *prefix = g_strconcat (role, ".", NULL);
  GList *keys = NULL;
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, entry->keys);
  while (g_hash_table_iter_next (&iter, &key, NULL)) {
    if (g_str_has_prefix (key, prefix))
      keys = g_list_prepend (keys, key);
  }
  return g_list_sort (keys, (GCompareFunc) strcmp);
}

static gboolean
parse_value (GValue *value, GParamSpec *spec, const gchar *text)
{
  g_autofree gchar *lower = g_ascii_strdown (text, -1);

  g_value_init (value, spec->value_type);
  if (G_VALUE_HOLDS_STRING (value)) {
    g_value_set_string (value, text);
    return TRUE;
  }
  return (gst_value_deserialize (value, text) ||
             gst_value_deserialize (value, lower)) &&
      !g_param_value_validate (spec, value);
}

static gboolean
apply_key (const CameraEntry *entry, const gchar *key, GstElement *element,
    GError **error)
{
  const gchar *factory = GST_OBJECT_NAME (gst_element_get_factory (element));
  const gchar *name = strchr (key, '.') + 1;
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!spec || !(spec->flags & G_PARAM_WRITABLE) ||
      spec->owner_type == GST_TYPE_OBJECT)
    return entry_fail (entry, key, error,
        "no such property can be set; see gst-inspect-1.0 %s", factory);
  if (!parse_value (&value, spec, entry_get (entry, key, "")))
    return entry_fail (entry, key, error,
        "the property does not take this value; see gst-inspect-1.0 %s",
        factory);
  g_object_set_property (G_OBJECT (element), name, &value);
  return TRUE;
}

/* What the camera's keys may then override. */
static void
preset (
    const CameraEntry *entry, const gchar *role, gint gpu, GstElement *element)
{
  if (g_str_equal (role, "json")) {
    g_object_set (element, "source", entry->name, NULL);
  } else if (g_str_equal (role, "mqtt")) {
    g_autofree gchar *topic = entry_make_topic (entry, "");
    g_autofree gchar *status = entry_make_topic (entry, "/status");

    g_object_set (element, "async", FALSE, "sync", FALSE, "topic", topic,
        "status-topic", status, NULL);
  } else if (g_object_class_find_property (
                 G_OBJECT_GET_CLASS (element), "cuda-device-id")) {
    g_object_set (element, "cuda-device-id", gpu, NULL);
    if (gpu < 0)
      gst_util_set_object_arg (G_OBJECT (element), "backend", "cpu");
  }
}

GstElement *
role_make_element (
    const CameraEntry *entry, const gchar *role, gint gpu, GError **error)
{
  g_autofree gchar *factory =
      g_ascii_strdown (role_get_factory (entry, role), -1);
  g_autoptr (GstElement) element = gst_element_factory_make (factory, role);
  g_autoptr (GList) keys = role_list_keys (entry, role);

  if (!element) {
    entry_fail (
        entry, role, error, "the element '%s' is not installed", factory);
    return NULL;
  }
  gst_object_ref_sink (element);
  preset (entry, role, gpu, element);
  for (GList *key = keys; key; key = key->next) {
    if (!apply_key (entry, key->data, element, error))
      return NULL;
  }
  if (g_str_equal (role, "zones")) {
    g_autofree gchar *path = entry_make_zone_path (entry);

    g_object_set (element, "config", path, NULL);
  }
  return g_steal_pointer (&element);
}

gchar *
role_read_zones (const CameraEntry *entry)
{
  g_autofree gchar *path = entry_make_zone_path (entry);

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return NULL;

  g_autofree gchar *text = det_text_read_file (path, MAX_ZONE_FILE_BYTES, NULL);
  if (!text)
    return g_strdup ("");

  g_autofree gchar *scratch = g_strdup (text);
  g_autoptr (GArray) groups = det_key_file_parse (scratch, NULL);
  return groups && groups->len == 0 ? NULL : g_steal_pointer (&text);
}

gchar *
role_pop_error (GstBus *bus)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (!message)
    return g_strdup ("an element failed, and gave no reason");
  gst_message_parse_error (message, &error, NULL);
  return g_strdup (error->message);
}
