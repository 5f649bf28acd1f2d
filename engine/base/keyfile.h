/* Reads the key file syntax. GKeyFile cannot tell a line's number, and silently
 * merges repeated groups and keys, which here are a user's mistakes. */

#pragma once

#include "engine/base/error.h"

typedef struct {
  const gchar *key; /* in lower case */
  gchar *value;
  guint line;
} DetKeyEntry;

/* "[kind name]". */
typedef struct {
  const gchar *kind; /* in lower case */
  const gchar *name; /* may be empty */
  guint line;
  GArray *entries; /* DetKeyEntry */
} DetKeyGroup;

/* Returns the DetKeyGroups, which point into @text, and changes @text. */
GArray *det_key_file_parse (gchar *text, GError **error);

/* The entry, or NULL. */
const DetKeyEntry *det_key_group_find (
    const DetKeyGroup *group, const gchar *key);

/* Fails on a key that is not among the NULL-terminated @keys. */
gboolean det_key_group_allow (
    const DetKeyGroup *group, const gchar *const *keys, GError **error);

/* The entry, or an error. */
const DetKeyEntry *det_key_group_require (
    const DetKeyGroup *group, const gchar *key, GError **error);

/* Sets an error that names the line, the group and, unless @entry is NULL, the
 * key. Returns FALSE. */
gboolean det_key_fail (const DetKeyGroup *group, const DetKeyEntry *entry,
    GError **error, const gchar *format, ...) G_GNUC_PRINTF (4, 5);

/* The same for names that differ only in case or in how accents are encoded. */
gchar *det_name_fold (const gchar *name);
