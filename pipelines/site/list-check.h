/* Finds what is wrong with a camera list, without reaching a camera or a broker
 * and without writing a file. */

#pragma once

#include "list.h"

typedef struct {
  guint shard, n_shards;
  gboolean zones_may_be_drawn; /* so their files need not exist yet */
  gboolean is_strict; /* also refuses what would fail only its own camera */
} ListRules;

/* Returns all the entries, once the whole list is found right. Only the
 * shard's files are opened, since the others' may be on other machines. */
GPtrArray *list_load_checked (
    const gchar *path, const ListRules *rules, GError **error);
