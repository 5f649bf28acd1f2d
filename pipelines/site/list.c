#include "list.h"

#include <glib/gstdio.h>

#include "engine/base/keyfile.h"
#include "engine/base/text.h"

#define MAX_LIST_BYTES (16 << 20)
#define KNOWN_KEYS \
  "^(uri|camera-time|topic-prefix|announce|discovery-prefix|detector[2-9]?|" \
  "(detector[2-9]?|track|zones|json|mqtt)\\.[a-z0-9-]+)$"

#define FAIL(error, line, format, ...) \
  (g_set_error (error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE, \
       "line %u: " format, line, __VA_ARGS__), \
      FALSE)

static gboolean
matches (const gchar *pattern, const gchar *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_RAW, 0);
}

static void
clear_value (gpointer data)
{
  g_free (((ListValue *) data)->text);
}

static void
release_value (gpointer data)
{
  g_atomic_rc_box_release_full (data, clear_value);
}

static GHashTable *
new_keys (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release_value);
}

static void
clear_entry (gpointer data)
{
  CameraEntry *self = data;

  address_clear (&self->address);
  g_hash_table_unref (self->keys);
  g_free (self->name);
}

CameraEntry *
entry_ref (CameraEntry *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
entry_unref (CameraEntry *self)
{
  g_atomic_rc_box_release_full (self, clear_entry);
}

/* The reader cuts off comments and evens out spaces. But a password may hold
 * anything, and "clip #2.mp4" is a file's name. */
static gchar *
choose_text (const gchar *key, const gchar *tidied, const gchar *line)
{
  g_autofree gchar *whole = g_strstrip (g_strdup (strchr (line, '=') + 1));

  if (!g_str_equal (whole, tidied) &&
      (matches ("^mqtt\\.(password|username|client-id)$", key) ||
          (matches (
               "(labels?|class-names|state-file|topic|prefix|source)$", key) &&
              !matches ("\\s#(\\s|$)", whole)) ||
          g_file_test (whole, G_FILE_TEST_EXISTS)))
    return g_steal_pointer (&whole);
  return g_strdup (tidied);
}

static gboolean
read_keys (
    GHashTable *keys, const DetKeyGroup *group, gchar **lines, GError **error)
{
  for (guint i = 0; i < group->entries->len; i++) {
    const DetKeyEntry *entry = &g_array_index (group->entries, DetKeyEntry, i);
    g_autofree gchar *key = g_strdelimit (g_strdup (entry->key), "_", '-');
    const ListValue *earlier = g_hash_table_lookup (keys, key);

    /* What is not even a word may be a piece of a URL. */
    if (!matches ("^[a-z0-9. -]+$", key))
      return FAIL (error, entry->line, "%s", "this does not begin with a key");
    if (!matches (KNOWN_KEYS, key))
      return FAIL (error, entry->line, "unknown key '%s'", entry->key);
    if (earlier)
      return FAIL (
          error, entry->line, "line %u already sets %s", earlier->line, key);

    ListValue *value = g_atomic_rc_box_new (ListValue);
    value->text = choose_text (key, entry->value, lines[entry->line - 1]);
    value->line = entry->line;
    g_hash_table_insert (keys, g_steal_pointer (&key), value);
  }
  return TRUE;
}

/* A name goes into topics, so its spaces stay as they are written. */
static gchar *
choose_name (const DetKeyGroup *group, gchar **lines)
{
  const gchar *start = strstr (lines[group->line - 1], "[camera ");

  if (!start)
    return g_strdup (group->name);
  start += strlen ("[camera ");
  return g_strstrip (g_strndup (start, strcspn (start, "]")));
}

static gboolean
read_group (GPtrArray *entries, GHashTable *defaults, const DetKeyGroup *group,
    gchar **lines, GError **error)
{
  if (matches (":/|:.*@", group->kind) || matches (":/.*[@=]", group->name))
    return FAIL (error, group->line, "%s",
        "a URL belongs after uri=, and not in a [camera NAME]");
  if (g_str_equal (group->kind, "defaults") && !*group->name)
    return read_keys (defaults, group, lines, error);
  if (!g_str_equal (group->kind, "camera") || !*group->name)
    return FAIL (error, group->line,
        "[%s%s%s] is neither [defaults] nor [camera NAME]", group->kind,
        *group->name ? " " : "", group->name);

  CameraEntry *entry = g_atomic_rc_box_new0 (CameraEntry);
  entry->name = choose_name (group, lines);
  entry->line = group->line;
  entry->keys = new_keys ();
  g_ptr_array_add (entries, entry);
  return read_keys (entry->keys, group, lines, error);
}

static void
inherit (gpointer key, gpointer value, gpointer keys)
{
  if (!g_hash_table_contains (keys, key))
    g_hash_table_insert (keys, g_strdup (key), g_atomic_rc_box_acquire (value));
}

/* Leaves @flag as it is without the key. */
static gboolean
read_flag (
    const CameraEntry *self, const gchar *key, gboolean *flag, GError **error)
{
  const gchar *text = entry_get (self, key, NULL);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!text)
    return TRUE;
  if (!gst_value_deserialize (g_value_init (&value, G_TYPE_BOOLEAN), text))
    return entry_fail (self, key, error, "write true or false");
  *flag = g_value_get_boolean (&value);
  return TRUE;
}

static gboolean
complete_entry (CameraEntry *self, GHashTable *defaults, GError **error)
{
  g_autoptr (GError) cause = NULL;

  g_hash_table_foreach (defaults, inherit, self->keys);
  const gchar *place = entry_get (self, "uri", NULL);
  if (!place)
    return FAIL (error, self->line, "[camera %s] has no uri", self->name);
  if (!address_parse (&self->address, place, &cause))
    return entry_fail (self, "uri", error, "%s", cause->message);
  self->announces = TRUE;
  return read_flag (self, "announce", &self->announces, error) &&
      read_flag (self, "camera-time", &self->address.tells_time, error);
}

static gboolean
parse_list (gchar *text, GPtrArray *entries, GError **error)
{
  g_auto (GStrv) lines = g_strsplit_set (text, "\n", -1);
  g_autoptr (GHashTable) defaults = new_keys ();
  g_autoptr (GArray) groups = det_key_file_parse (text, error);

  if (!groups)
    return FALSE;
  for (guint i = 0; i < groups->len; i++) {
    if (!read_group (entries, defaults, &g_array_index (groups, DetKeyGroup, i),
            lines, error))
      return FALSE;
  }
  for (guint i = 0; i < entries->len; i++) {
    if (!complete_entry (entries->pdata[i], defaults, error))
      return FALSE;
  }
  if (entries->len == 0)
    g_set_error (error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_GROUP_NOT_FOUND,
        "there is no [camera NAME] group");
  return entries->len > 0;
}

/* A list may come through a pipe, which keeps its passwords off the disk. */
static gchar *
read_list (const gchar *path, GError **error)
{
  g_autofree gchar *data = NULL;
  GStatBuf status;
  gsize size;

  if (g_stat (path, &status) != 0 || !S_ISFIFO (status.st_mode))
    return det_text_read_file (path, MAX_LIST_BYTES, error);
  return g_file_get_contents (path, &data, &size, error)
      ? det_text_decode ((const guint8 *) data, size, error)
      : NULL;
}

GPtrArray *
list_load (const gchar *path, GError **error)
{
  g_autoptr (GPtrArray) entries =
      g_ptr_array_new_with_free_func ((GDestroyNotify) entry_unref);
  g_autofree gchar *text = read_list (path, error);

  if (!text)
    return NULL;
  if (parse_list (text, entries, error))
    return g_steal_pointer (&entries);
  det_error_name_file (error, path);
  return NULL;
}

const gchar *
entry_get (const CameraEntry *self, const gchar *key, const gchar *fallback)
{
  const ListValue *value = g_hash_table_lookup (self->keys, key);

  return value && *value->text ? value->text : fallback;
}

gboolean
entry_equal (const CameraEntry *a, const CameraEntry *b)
{
  GHashTableIter iter;
  gpointer key, value;

  g_hash_table_iter_init (&iter, a->keys);
  while (g_hash_table_iter_next (&iter, &key, &value)) {
    const ListValue *other = g_hash_table_lookup (b->keys, key);

    if (!other || !g_str_equal (other->text, ((ListValue *) value)->text))
      return FALSE;
  }
  return g_str_equal (a->name, b->name) &&
      g_hash_table_size (a->keys) == g_hash_table_size (b->keys);
}

gchar *
entry_make_topic (const CameraEntry *self, const gchar *suffix)
{
  const ListValue *prefix = g_hash_table_lookup (self->keys, "topic-prefix");

  return g_strconcat (
      prefix ? prefix->text : "cameras", "/", self->name, suffix, NULL);
}

gchar *
entry_make_zone_path (const CameraEntry *self)
{
  const gchar *path = entry_get (self, "zones.config", NULL);
  g_autofree gchar *safe_name = g_uri_escape_string (self->name, NULL, TRUE);

  return path ? g_strdup (path) : g_strconcat (safe_name, ".drawn.ini", NULL);
}

gboolean
entry_fail (const CameraEntry *self, const gchar *key, GError **error,
    const gchar *format, ...)
{
  const ListValue *value = key ? g_hash_table_lookup (self->keys, key) : NULL;
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return FAIL (error, value ? value->line : self->line, "[camera %s] %s%s%s",
      self->name, value ? key : "", value ? ": " : "", cause);
}
