/* The command line. */

#pragma once

#include "list-check.h"
#include "snapshot.h"

typedef struct {
  gchar *list;
  ListRules rules;
  gboolean check, version;
  gchar *history;
  gint history_days;
  gchar *listen, *token_file;
  SnapshotSettings snapshots;
} SiteOptions;

/* Also sets up GStreamer. @self is to be cleared even if it fails. */
gboolean site_options_parse (
    SiteOptions *self, int argc, char **argv, GError **error);
void site_options_clear (SiteOptions *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SiteOptions, site_options_clear)
