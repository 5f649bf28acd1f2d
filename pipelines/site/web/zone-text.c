#include "zone-text.h"

#include "engine/base/keyfile.h"

const gchar *const zone_keys[ZONE_N_KEYS] = { "points", "labels",
  "loiter-seconds" };

/* Whatever could end a header or a value, or begin another. */
static gboolean
check_edit (const ZoneEdit *edit, GError **error)
{
  const gchar *cause = NULL;

  if (g_strcmp0 (edit->kind, "line") != 0 &&
      g_strcmp0 (edit->kind, "zone") != 0)
    cause = "this is neither a line nor a zone";
  if (strpbrk (edit->name, "]\r\n"))
    cause = "a name has no ] and no line break";
  for (guint i = 0; i < ZONE_N_KEYS; i++) {
    if (edit->values[i] && strpbrk (edit->values[i], "#\r\n"))
      cause = "a value has no # and no line break";
  }
  if (cause)
    g_set_error (
        error, DET_ERROR, DET_ERROR_FORMAT, "%s: %s", edit->name, cause);
  return !cause;
}

/* The lines below are those of the text. One that is NULL is removed. */
static void
remove_line (GPtrArray *lines, guint number)
{
  g_clear_pointer (&lines->pdata[number - 1], g_free);
}

/* Takes @content, and keeps the comment that follows @last_mark in the line. */
static void
replace_line (GPtrArray *lines, guint number, gchar *content, gchar last_mark)
{
  g_autofree gchar *old = lines->pdata[number - 1];
  const gchar *comment = strchr (strchr (old, last_mark), '#');

  while (comment && g_ascii_isspace (comment[-1]))
    comment--;
  lines->pdata[number - 1] = g_strconcat (content, comment, NULL);
  g_free (content);
}

static void
add_key (gchar **text, const gchar *key, const gchar *value)
{
  g_autofree gchar *old = *text;

  *text = g_strdup_printf ("%s\n%s=%s", old, key, value);
}

static void
edit_group (GPtrArray *lines, const DetKeyGroup *group, const ZoneEdit *edit)
{
  guint last = group->line;

  if (!g_str_equal (group->name, edit->name) ||
      !g_str_equal (group->kind, edit->kind))
    replace_line (lines, group->line,
        g_strdup_printf ("[%s %s]", edit->kind, edit->name), ']');
  for (guint i = 0; i < ZONE_N_KEYS; i++) {
    const DetKeyEntry *entry = det_key_group_find (group, zone_keys[i]);
    const gchar *value = edit->values[i];

    if (!entry) {
      if (value && *value)
        add_key ((gchar **) &lines->pdata[last - 1], zone_keys[i], value);
    } else if (value && !*value) {
      remove_line (lines, entry->line);
    } else {
      if (value)
        replace_line (lines, entry->line,
            g_strconcat (zone_keys[i], "=", value, NULL), '=');
      last = entry->line;
    }
  }
}

static void
remove_group (GPtrArray *lines, const DetKeyGroup *group)
{
  guint last = group->line;

  remove_line (lines, last);
  for (guint i = 0; i < group->entries->len; i++) {
    last = g_array_index (group->entries, DetKeyEntry, i).line;
    remove_line (lines, last);
  }
  if (last < lines->len && g_str_equal (lines->pdata[last], ""))
    remove_line (lines, last + 1);
}

static void
append_group (GString *text, const ZoneEdit *edit)
{
  if (text->len > 0)
    g_string_append_c (text, '\n');
  g_string_append_printf (text, "[%s %s]\n", edit->kind, edit->name);
  for (guint i = 0; i < ZONE_N_KEYS; i++) {
    if (edit->values[i] && *edit->values[i])
      g_string_append_printf (text, "%s=%s\n", zone_keys[i], edit->values[i]);
  }
}

static GPtrArray *
split_lines (const gchar *text)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar **parts = g_strsplit (text, "\n", -1);

  for (gchar **part = parts; *part; part++)
    g_ptr_array_add (lines, *part);
  return lines;
}

/* Without blank lines at the end. */
static GString *
join_lines (const GPtrArray *lines)
{
  GString *text = g_string_new (NULL);
  gsize length = 0;

  for (guint i = 0; i < lines->len; i++) {
    const gchar *line = lines->pdata[i];

    if (line)
      g_string_append_printf (text, "%s\n", line);
    if (line && *line)
      length = text->len;
  }
  return g_string_truncate (text, length);
}

gchar *
zone_text_edit (const gchar *text, const GArray *edits, GError **error)
{
  g_autofree gchar *parsed = g_strdup (text);
  g_autoptr (GArray) groups = det_key_file_parse (parsed, error);
  g_autoptr (GPtrArray) lines = split_lines (text);
  g_autoptr (GHashTable) kept = g_hash_table_new (g_str_hash, g_str_equal);
  const ZoneEdit *list = (ZoneEdit *) edits->data;
  guint n_missing = 0;

  if (!groups)
    return NULL;
  for (guint i = 0; i < edits->len; i++) {
    if (!check_edit (&list[i], error))
      return NULL;
    if (list[i].was)
      g_hash_table_insert (kept, (gpointer) list[i].was, (gpointer) &list[i]);
    n_missing += list[i].was != NULL;
  }

  for (guint i = 0; i < groups->len; i++) {
    const DetKeyGroup *group = &g_array_index (groups, DetKeyGroup, i);
    const ZoneEdit *edit = g_hash_table_lookup (kept, group->name);

    /* A site takes a file without groups, but not one with [frame] alone. */
    if (g_str_equal (group->kind, "frame") && edits->len > 0)
      continue;
    if (edit)
      edit_group (lines, group, edit);
    else
      remove_group (lines, group);
    n_missing -= edit != NULL;
  }
  if (n_missing != 0) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "a line or zone to be changed is not in the file, or is named twice");
    return NULL;
  }

  GString *result = join_lines (lines);
  for (guint i = 0; i < edits->len; i++) {
    if (!list[i].was)
      append_group (result, &list[i]);
  }
  return g_string_free (result, FALSE);
}
