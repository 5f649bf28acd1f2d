#include "engine/zones/tally.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "engine/base/text.h"
#include "engine/zones/shapes.h"

#define FORMAT_VERSION 1
#define MAX_FILE_SIZE (16 << 20)

typedef struct {
  DetCount count;
  gchar *header; /* "line door" */
} TallyEntry;

struct DetTally {
  GTree *entries; /* TallyEntry, by folded header */
};

static gint
compare_keys (gconstpointer a, gconstpointer b, gpointer unused)
{
  return strcmp (a, b);
}

static void
free_entry (gpointer entry)
{
  g_free (((TallyEntry *) entry)->header);
  g_free (entry);
}

DetTally *
det_tally_new (void)
{
  DetTally *tally = g_new (DetTally, 1);

  tally->entries = g_tree_new_full (compare_keys, NULL, g_free, free_entry);
  return tally;
}

void
det_tally_free (DetTally *tally)
{
  g_tree_unref (tally->entries);
  g_free (tally);
}

DetCount *
det_tally_get (DetTally *tally, gboolean is_line, const gchar *name)
{
  g_autofree gchar *header =
      g_strconcat (is_line ? "line " : "zone ", name, NULL);
  g_autofree gchar *key = det_name_fold (header);
  TallyEntry *entry = g_tree_lookup (tally->entries, key);

  if (!entry) {
    entry = g_new0 (TallyEntry, 1);
    entry->header = g_steal_pointer (&header);
    g_tree_insert (tally->entries, g_steal_pointer (&key), entry);
  }
  return &entry->count;
}

static gboolean
zero_entry (gpointer key, gpointer entry, gpointer unused)
{
  ((TallyEntry *) entry)->count = (DetCount){ 0, 0 };
  return FALSE;
}

void
det_tally_zero (DetTally *tally)
{
  g_tree_foreach (tally->entries, zero_entry, NULL);
}

static gboolean
format_entry (gpointer key, gpointer value, gpointer text)
{
  const TallyEntry *entry = value;

  g_string_append_printf (text,
      "\n[%s]\nin=%" G_GUINT64_FORMAT "\nout=%" G_GUINT64_FORMAT "\n",
      entry->header, entry->count.in, entry->count.out);
  return FALSE;
}

gchar *
det_tally_format (const DetTally *tally)
{
  GString *text = g_string_new (
      "# The counts of detectzones, which rewrites this file while it runs.\n"
      "[state]\nversion=" G_STRINGIFY (FORMAT_VERSION) "\n");

  g_tree_foreach (tally->entries, format_entry, text);
  return g_string_free (text, FALSE);
}

static gboolean
parse_number (
    const DetKeyGroup *group, const gchar *key, guint64 *number, GError **error)
{
  const DetKeyEntry *entry = det_key_group_require (group, key, error);

  return entry &&
      (g_ascii_string_to_unsigned (
           entry->value, 10, 0, G_MAXUINT64, number, NULL) ||
          det_key_fail (
              group, entry, error, "this takes a whole number from 0 up"));
}

static gboolean
check_version (const GArray *groups, GError **error)
{
  static const gchar *const keys[] = { "version", NULL };
  const DetKeyGroup *group = (const DetKeyGroup *) groups->data;
  guint64 version;

  if (groups->len == 0 || !g_str_equal (group->kind, "state")) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "this is no state file: it does not begin with the group [state]");
    return FALSE;
  }
  if (!parse_number (group, "version", &version, error))
    return FALSE;
  if (version != FORMAT_VERSION)
    return det_key_fail (group, det_key_group_find (group, "version"), error,
        "this release reads version %d, and the file is %s", FORMAT_VERSION,
        version > FORMAT_VERSION ? "from a newer one" : "damaged");
  return det_key_group_allow (group, keys, error);
}

static gboolean
parse_count (DetTally *tally, const DetKeyGroup *group, GError **error)
{
  static const gchar *const keys[] = { "in", "out", NULL };
  gint n_before = g_tree_nnodes (tally->entries);
  gboolean is_line;
  DetCount *count;

  if (!det_shape_parse_header (group, &is_line, error))
    return FALSE;
  count = det_tally_get (tally, is_line, group->name);
  if (g_tree_nnodes (tally->entries) == n_before)
    return det_key_fail (group, NULL, error, "the group is repeated");
  return det_key_group_allow (group, keys, error) &&
      parse_number (group, "in", &count->in, error) &&
      parse_number (group, "out", &count->out, error);
}

DetTally *
det_tally_parse (gchar *text, GError **error)
{
  g_autoptr (GArray) groups = det_key_file_parse (text, error);
  DetTally *tally;

  if (!groups || !check_version (groups, error))
    return NULL;
  tally = det_tally_new ();
  for (guint i = 1; i < groups->len && tally; i++) {
    if (!parse_count (tally, &g_array_index (groups, DetKeyGroup, i), error))
      g_clear_pointer (&tally, det_tally_free);
  }
  return tally;
}

DetTally *
det_tally_load (const gchar *path, GError **error)
{
  g_autofree gchar *text = NULL;
  DetTally *tally;

  if (g_access (path, F_OK) != 0 && errno == ENOENT)
    return det_tally_new ();
  if (!(text = det_text_read_file (path, MAX_FILE_SIZE, error)))
    return NULL;
  tally = *text ? det_tally_parse (text, error) : det_tally_new ();
  if (!tally)
    det_error_name_file (error, path);
  return tally;
}
