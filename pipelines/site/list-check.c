#include "list-check.h"

#include <stdlib.h>

#include "announcer.h"
#include "engine/base/error.h"
#include "engine/zones/tally.h"
#include "roles.h"

typedef struct {
  const ListRules *rules;
  GHashTable *owners; /* from what only one camera may have, to its entry */
  GHashTable *started; /* the settings with which an element has started */
} Checker;

/* @thing, with the place where it lives, is this camera's alone. */
static gboolean
claim (Checker *self, const CameraEntry *entry, const gchar *key,
    const gchar *what, const gchar *thing, GError **error)
{
  gchar *id = g_strconcat (what, "\n", thing, NULL);
  const CameraEntry *owner = g_hash_table_lookup (self->owners, id);

  g_hash_table_insert (self->owners, id, (gpointer) entry);
  return !owner ||
      entry_fail (entry, key, error,
          "[camera %s] of line %u has the same %s, and each needs its own",
          owner->name, owner->line, what);
}

/* The same for all ways to spell a file that may not exist yet. */
static gchar *
resolve (const gchar *path)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *name = g_path_get_basename (path);
  g_autofree gchar *real_folder = realpath (folder, NULL);
  gchar *real = realpath (path, NULL);

  if (real)
    return real;
  return real_folder ? g_build_filename (real_folder, name, NULL)
                     : g_canonicalize_filename (path, NULL);
}

static gboolean
claim_at_broker (Checker *self, const CameraEntry *entry, const gchar *key,
    const gchar *what, const gchar *name, GError **error)
{
  const gchar *port = entry_get (entry, "mqtt.port", "0");
  g_autofree gchar *host =
      g_ascii_strdown (entry_get (entry, "mqtt.host", ""), -1);
  gboolean usual =
      g_strv_contains ((const gchar *[]){ "0", "1883", "8883", NULL }, port);
  g_autofree gchar *thing =
      g_strjoin ("\n", host, usual ? "" : port, name, NULL);

  return !*host || !*name || claim (self, entry, key, what, thing, error);
}

static gboolean
claim_all (Checker *self, const CameraEntry *entry, GError **error)
{
  const gchar *state = entry_get (entry, "zones.state-file", NULL);
  const ListValue *status =
      g_hash_table_lookup (entry->keys, "mqtt.status-topic");
  g_autofree gchar *usual_status = entry_make_topic (entry, "/status");
  g_autofree gchar *own_status =
      entry_make_topic (entry, ANNOUNCER_STATUS_SUFFIX);
  g_autofree gchar *zones = role_read_zones (entry);
  gboolean counts = zones || entry_get (entry, "zones.config", NULL) ||
      self->rules->zones_may_be_drawn;
  g_autofree gchar *real_state = state && counts ? resolve (state) : NULL;

  return claim (self, entry, NULL, "name", entry->name, error) &&
      (!real_state ||
          claim (self, entry, "zones.state-file", "state file", real_state,
              error)) &&
      (!g_str_has_prefix (entry->address.uri, "v4l2:") ||
          claim (self, entry, "uri", "device", entry->address.uri, error)) &&
      claim_at_broker (self, entry, "mqtt.client-id", "client id",
          entry_get (entry, "mqtt.client-id", ""), error) &&
      claim_at_broker (self, entry, "mqtt.status-topic", "status topic",
          status ? status->text : usual_status, error) &&
      claim_at_broker (self, entry, NULL, "status topic", own_status, error);
}

/* An element does not say which property it refuses, but it names that, or its
 * value. */
static gboolean
blame (const CameraEntry *entry, const gchar *role, const gchar *message,
    GError **error)
{
  g_autoptr (GList) keys = role_list_keys (entry, role);
  const gchar *culprit = role;
  gsize longest = 2;

  for (GList *key = keys; key; key = key->next) {
    const gchar *clues[] = { strchr (key->data, '.') + 1,
      entry_get (entry, key->data, "") };

    for (guint i = 0; i < G_N_ELEMENTS (clues); i++) {
      if (strlen (clues[i]) > longest && strstr (message, clues[i])) {
        longest = strlen (clues[i]);
        culprit = key->data;
      }
    }
  }
  return entry_fail (entry, culprit, error, "%s", message);
}

/* Many cameras have one model, which need not be read for each. */
static gboolean
is_first_start (Checker *self, const CameraEntry *entry, const gchar *role)
{
  g_autoptr (GList) keys = role_list_keys (entry, role);
  GString *settings = g_string_new (role_get_factory (entry, role));

  for (GList *key = keys; key; key = key->next)
    g_string_append_printf (settings, "\n%s=%s", (gchar *) key->data,
        entry_get (entry, key->data, ""));
  return g_hash_table_add (self->started, g_string_free (settings, FALSE));
}

static gboolean
try_to_start (const CameraEntry *entry, const gchar *role, GstElement *element,
    GError **error)
{
  g_autoptr (GstBus) bus = gst_bus_new ();

  gst_element_set_bus (element, bus);
  gboolean failed = gst_element_set_state (element, GST_STATE_PAUSED) ==
      GST_STATE_CHANGE_FAILURE;
  g_autofree gchar *message = failed ? role_pop_error (bus) : NULL;

  gst_element_set_state (element, GST_STATE_NULL);
  gst_element_set_bus (element, NULL);
  return !failed || blame (entry, role, message, error);
}

static gboolean
check_state_file (const CameraEntry *entry, GError **error)
{
  const gchar *path = entry_get (entry, "zones.state-file", NULL);
  g_autoptr (GError) cause = NULL;
  G_GNUC_UNUSED g_autoptr (DetTally) tally =
      path ? det_tally_load (path, &cause) : NULL;

  return !cause ||
      entry_fail (entry, "zones.state-file", error, "%s", cause->message);
}

static gboolean
check_zones (Checker *self, const CameraEntry *entry, GstElement *element,
    GError **error)
{
  const gchar *path = entry_get (entry, "zones.config", NULL);
  g_autofree gchar *text = role_read_zones (entry);
  g_autofree gchar *folder = path ? g_path_get_dirname (path) : NULL;

  if (!text &&
      (!path ||
          (self->rules->zones_may_be_drawn &&
              g_file_test (folder, G_FILE_TEST_IS_DIR)) ||
          g_file_test (path, G_FILE_TEST_EXISTS)))
    return TRUE;

  /* The element would write it, perhaps while the site is running. */
  g_object_set (element, "state-file", NULL, NULL);
  return try_to_start (entry, "zones", element, error) &&
      (!self->rules->is_strict || check_state_file (entry, error));
}

static gchar *
find_fault (GstElement *publisher)
{
  gchar *fault = NULL;

  g_signal_emit_by_name (publisher, "check-settings", &fault);
  return fault;
}

static gboolean
check_publisher (const CameraEntry *entry, GstElement *element, GError **error)
{
  const gchar *discovery = entry_get (entry, "discovery-prefix", NULL);
  g_autofree gchar *fault = find_fault (element);

  if (fault)
    return blame (entry, "mqtt", fault, error);
  if (!discovery)
    return TRUE;
  g_object_set (element, "topic", discovery, NULL);
  fault = find_fault (element);
  return !fault || entry_fail (entry, "discovery-prefix", error, "%s", fault);
}

static gboolean
passes_video (GstElement *element)
{
  g_autoptr (GstElementFactory) tracker =
      gst_element_factory_find ("detecttrack");
  g_autoptr (GstPad) input = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) output = gst_element_get_static_pad (element, "src");
  g_autoptr (GstCaps) caps =
      output ? gst_pad_get_pad_template_caps (output) : NULL;

  return input && caps &&
      (!tracker || gst_element_factory_can_sink_any_caps (tracker, caps));
}

static gboolean
check_role (Checker *self, const CameraEntry *entry, const gchar *role,
    gboolean runs_here, GError **error)
{
  g_autoptr (GList) keys = role_list_keys (entry, role);
  gboolean is_sink = g_str_equal (role, "mqtt");

  /* A camera may turn off a detector or a broker of [defaults]. */
  if (!role_get_factory (entry, role))
    return !keys || g_hash_table_contains (entry->keys, role) ||
        entry_fail (entry, keys->data, error, "the key %s is missing", role);
  if (is_sink && !entry_get (entry, "mqtt.host", NULL)) {
    g_autoptr (GstElementFactory) sink =
        gst_element_factory_find (role_get_factory (entry, role));

    if (!sink)
      return TRUE;
    runs_here = FALSE;
  }

  g_autoptr (GstElement) element = role_make_element (entry, role, -1, error);
  if (!element)
    return FALSE;
  if (g_strv_contains (detector_roles, role) && !passes_video (element))
    return entry_fail (entry, role, error, "this element is no detector");
  if (!runs_here)
    return TRUE;

  if (is_sink)
    return check_publisher (entry, element, error);
  if (g_str_equal (role, "zones"))
    return check_zones (self, entry, element, error);
  return !is_first_start (self, entry, role) ||
      try_to_start (entry, role, element, error);
}

static gboolean
check_camera (
    Checker *self, const CameraEntry *entry, gboolean runs_here, GError **error)
{
  static const gchar *const other_roles[] = { "track", "zones", "json", "mqtt",
    NULL };
  const gchar *const *groups[] = { detector_roles, other_roles };
  g_autoptr (GError) cause = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (groups); i++) {
    for (const gchar *const *role = groups[i]; *role; role++) {
      if (!check_role (self, entry, *role, runs_here, error))
        return FALSE;
    }
  }
  if (runs_here && self->rules->is_strict &&
      !address_check_file (&entry->address, &cause))
    return entry_fail (entry, "uri", error, "%s", cause->message);
  return claim_all (self, entry, error);
}

GPtrArray *
list_load_checked (const gchar *path, const ListRules *rules, GError **error)
{
  g_autoptr (GPtrArray) entries = list_load (path, error);
  g_autoptr (GHashTable) owners =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) started =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Checker checker = { rules, owners, started };

  if (!entries)
    return NULL;
  for (guint i = 0; i < entries->len; i++) {
    gboolean runs_here = i % rules->n_shards == rules->shard;

    if (!check_camera (&checker, entries->pdata[i], runs_here, error)) {
      det_error_name_file (error, path);
      return NULL;
    }
  }
  return g_steal_pointer (&entries);
}
