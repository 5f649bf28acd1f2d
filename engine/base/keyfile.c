#include "engine/base/keyfile.h"

/* More than any kind of group has, which keeps their search short. */
#define MAX_KEYS 128
#define MAX_NAME_BYTES 256

gboolean
det_key_fail (const DetKeyGroup *group, const DetKeyEntry *entry,
    GError **error, const gchar *format, ...)
{
  g_autofree gchar *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
      "line %u, group [%s%s%s]%s%s: %s", entry ? entry->line : group->line,
      group->kind, *group->name ? " " : "", group->name, entry ? ", key " : "",
      entry ? entry->key : "", cause);
  return FALSE;
}

static gboolean
fail_line (guint line, const gchar *cause, GError **error)
{
  g_set_error (error, DET_ERROR, DET_ERROR_FORMAT, "line %u: %s", line, cause);
  return FALSE;
}

static gchar *
to_lower (gchar *text)
{
  for (gchar *c = text; *c; c++)
    *c = g_ascii_tolower (*c);
  return text;
}

/* Text that was pasted from a web page has spaces beyond ASCII's. */
static void
unify_spaces (gchar *text)
{
  gchar *out = text;

  for (const gchar *in = text, *next; *in; in = next) {
    next = g_utf8_next_char (in);
    if (g_unichar_isspace (g_utf8_get_char (in))) {
      if (out == text || out[-1] != ' ')
        *out++ = ' ';
    } else {
      memmove (out, in, next - in);
      out += next - in;
    }
  }
  *out = '\0';
}

static gchar *
strip_comment (gchar *text)
{
  gchar *comment = strstr (text, " #");

  if (comment)
    *comment = '\0';
  return g_strstrip (text);
}

static gboolean
parse_header (gchar *text, guint line, GArray *groups, GError **error)
{
  gchar *close = strchr (text, ']');
  DetKeyGroup group = { .line = line };
  gchar *name;

  if (!close || *strip_comment (close + 1) != '\0')
    return fail_line (
        line, "a group's header stands alone, as in \"[line door]\"", error);
  if (close - text > MAX_NAME_BYTES)
    return fail_line (line,
        "the header is longer than " G_STRINGIFY (MAX_NAME_BYTES) " bytes",
        error);

  *close = '\0';
  text = g_strstrip (text + 1);
  name = text + strcspn (text, " ");
  if (*name)
    *name++ = '\0';
  group.kind = to_lower (text);
  group.name = name;
  group.entries = g_array_new (FALSE, FALSE, sizeof (DetKeyEntry));
  g_array_append_val (groups, group);
  return TRUE;
}

static gboolean
parse_entry (gchar *text, guint line, GArray *groups, GError **error)
{
  gchar *equals = strchr (text, '=');
  const DetKeyEntry *earlier;
  DetKeyGroup *group;
  DetKeyEntry entry;

  if (!equals || equals == text || equals - text > MAX_NAME_BYTES)
    return fail_line (line,
        "this is neither a [group], nor key=value, nor a # comment", error);
  if (groups->len == 0)
    return fail_line (line, "a key stands before the first [group]", error);

  *equals = '\0';
  entry = (DetKeyEntry){ to_lower (g_strstrip (text)),
    strip_comment (equals + 1), line };
  group = &g_array_index (groups, DetKeyGroup, groups->len - 1);
  if ((earlier = det_key_group_find (group, entry.key)))
    return det_key_fail (
        group, &entry, error, "line %u already sets it", earlier->line);
  if (group->entries->len == MAX_KEYS)
    return det_key_fail (group, &entry, error, "the group has too many keys");
  g_array_append_val (group->entries, entry);
  return TRUE;
}

static void
clear_group (gpointer group)
{
  g_array_unref (((DetKeyGroup *) group)->entries);
}

GArray *
det_key_file_parse (gchar *text, GError **error)
{
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (DetKeyGroup));

  g_array_set_clear_func (groups, clear_group);
  for (guint line = 1; text; line++) {
    gchar *content = strsep (&text, "\n");

    unify_spaces (content);
    g_strstrip (content);
    if (*content == '\0' || *content == '#' || *content == ';')
      continue;
    if (!(*content == '[' ? parse_header : parse_entry) (
            content, line, groups, error))
      return NULL;
  }
  return g_steal_pointer (&groups);
}

const DetKeyEntry *
det_key_group_find (const DetKeyGroup *group, const gchar *key)
{
  for (guint i = 0; i < group->entries->len; i++) {
    const DetKeyEntry *entry = &g_array_index (group->entries, DetKeyEntry, i);

    if (g_str_equal (entry->key, key))
      return entry;
  }
  return NULL;
}

const DetKeyEntry *
det_key_group_require (
    const DetKeyGroup *group, const gchar *key, GError **error)
{
  const DetKeyEntry *entry = det_key_group_find (group, key);

  if (!entry)
    det_key_fail (group, NULL, error, "the key %s is missing", key);
  return entry;
}

gboolean
det_key_group_allow (
    const DetKeyGroup *group, const gchar *const *keys, GError **error)
{
  for (guint i = 0; i < group->entries->len; i++) {
    const DetKeyEntry *entry = &g_array_index (group->entries, DetKeyEntry, i);

    if (!g_strv_contains (keys, entry->key)) {
      g_autofree gchar *known = g_strjoinv (", ", (gchar **) keys);

      return det_key_fail (
          group, entry, error, "unknown key; this group takes %s", known);
    }
  }
  return TRUE;
}

gchar *
det_name_fold (const gchar *name)
{
  g_autofree gchar *valid = g_utf8_make_valid (name, -1);
  g_autofree gchar *folded = g_utf8_casefold (valid, -1);

  return g_utf8_normalize (folded, -1, G_NORMALIZE_DEFAULT);
}
