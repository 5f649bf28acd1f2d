#include "site-options.h"

#include "history.h"

#define MAX_AMOUNT 1e9

#define REFUSE(error, ...) \
  (g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), \
      FALSE)

static gboolean
parse_shard (
    const gchar *option, const gchar *text, gpointer data, GError **error)
{
  ListRules *rules = &((SiteOptions *) data)->rules;
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);
  guint64 shard, n_shards;

  if (g_strv_length (parts) != 2 ||
      !g_ascii_string_to_unsigned (
          parts[1], 10, 1, G_MAXINT, &n_shards, NULL) ||
      !g_ascii_string_to_unsigned (parts[0], 10, 0, n_shards - 1, &shard, NULL))
    return REFUSE (error, "--shard takes I/N, with I from 0 to N - 1");
  rules->shard = shard;
  rules->n_shards = n_shards;
  return TRUE;
}

static gboolean
parse_types (
    const gchar *option, const gchar *text, gpointer data, GError **error)
{
  static const gchar *const known[] = { "track-start", "track-end",
    "line-cross", "zone-enter", "zone-leave", "loiter", "tamper", NULL };
  SnapshotSettings *settings = &((SiteOptions *) data)->snapshots;
  g_autofree gchar *all = g_strjoinv (", ", (gchar **) known);

  g_strfreev (settings->types);
  settings->types = g_strsplit_set (*text ? text : " ", ",;", -1);
  for (gchar **type = settings->types; *type; type++) {
    if (!g_strv_contains (known, g_strstrip (*type)))
      return REFUSE (
          error, "%s takes some of %s, and not '%s'", option, all, *type);
  }
  return TRUE;
}

/* With a decimal point in every locale. */
static gboolean
parse_amount (
    const gchar *option, const gchar *text, gpointer data, GError **error)
{
  SnapshotSettings *settings = &((SiteOptions *) data)->snapshots;
  gboolean is_age = g_str_has_suffix (option, "days");
  gdouble most = is_age ? HISTORY_MAX_DAYS : MAX_AMOUNT;
  gchar *end;
  gdouble amount = g_ascii_strtod (text, &end);

  if (*end || !(amount >= 1e-6 && amount <= most))
    return REFUSE (
        error, "%s takes a number above 0, up to %.0f", option, most);
  *(is_age ? &settings->days : &settings->megabytes) = amount;
  return TRUE;
}

static gboolean
check_options (SiteOptions *self, GError **error)
{
  const SnapshotSettings *snapshots = &self->snapshots;

  if (!self->list)
    return REFUSE (error, "Give one camera list; see --help");
  if (!snapshots->folder &&
      (snapshots->types || snapshots->days > 0 || snapshots->megabytes > 0 ||
          snapshots->box || snapshots->hide_faces))
    return REFUSE (error, "The --snapshot-* options need --snapshots");
  if (self->history_days < 1 || self->history_days > HISTORY_MAX_DAYS)
    return REFUSE (
        error, "--history-days takes a number from 1 to %d", HISTORY_MAX_DAYS);
  if (!self->history && self->history_days != HISTORY_DEFAULT_DAYS)
    return REFUSE (error, "--history-days needs --history");
  if (self->token_file && !self->listen)
    return REFUSE (error, "--token-file needs --listen");
  return TRUE;
}

gboolean
site_options_parse (SiteOptions *self, int argc, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "check", 0, 0, G_OPTION_ARG_NONE, &self->check,
        "Check the list and these options, and start nothing", NULL },
    { "shard", 0, 0, G_OPTION_ARG_CALLBACK, parse_shard,
        "Run every Nth camera, starting with number I (from 0)", "I/N" },
    { "history", 0, 0, G_OPTION_ARG_FILENAME, &self->history,
        "Keep events and outages in this SQLite file", "FILE" },
    { "history-days", 0, 0, G_OPTION_ARG_INT, &self->history_days,
        "Keep them this long (" G_STRINGIFY (HISTORY_DEFAULT_DAYS) ")",
        "DAYS" },
    { "listen", 0, 0, G_OPTION_ARG_STRING, &self->listen,
        "Serve the page, /metrics and /healthz", "ADDRESS:PORT" },
    { "token-file", 0, 0, G_OPTION_ARG_FILENAME, &self->token_file,
        "Ask visitors for the token in this file", "FILE" },
    { "snapshots", 0, 0, G_OPTION_ARG_FILENAME, &self->snapshots.folder,
        "Save a picture of each event in this folder", "FOLDER" },
    { "snapshot-events", 0, 0, G_OPTION_ARG_CALLBACK, parse_types,
        "Only of these events, such as line-cross,loiter", "TYPES" },
    { "snapshot-days", 0, 0, G_OPTION_ARG_CALLBACK, parse_amount,
        "Delete older pictures", "DAYS" },
    { "snapshot-megabytes", 0, 0, G_OPTION_ARG_CALLBACK, parse_amount,
        "Delete the oldest pictures beyond this total", "MB" },
    { "snapshot-box", 0, 0, G_OPTION_ARG_NONE, &self->snapshots.box,
        "Draw the object's box, and the lines and zones", NULL },
    { "snapshot-hide-faces", 0, 0, G_OPTION_ARG_NONE,
        &self->snapshots.hide_faces, "Blur the faces in them", NULL },
    { "version", 0, 0, G_OPTION_ARG_NONE, &self->version, "Print the version",
        NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("CAMERA_LIST");
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, self, NULL);

  *self = (SiteOptions){ .rules.n_shards = 1,
    .history_days = HISTORY_DEFAULT_DAYS };
  g_option_context_set_summary (context,
      "Detects, tracks, counts and publishes for a list of cameras, such "
      "as:\n\n"
      "  [camera gate]\n  uri=rtsp://gate.example/stream1\n"
      "  zones.config=gate.ini");
  g_option_context_set_description (context,
      "SIGHUP reads the list again. \"man cudadetect-site\" has its keys.");
  g_option_group_add_entries (group, entries);
  g_option_context_set_main_group (context, group);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  self->list = argc == 2 ? g_strdup (argv[1]) : NULL;
  self->rules.zones_may_be_drawn = self->listen != NULL;
  self->rules.is_strict = self->check;
  return self->version || check_options (self, error);
}

void
site_options_clear (SiteOptions *self)
{
  g_free (self->list);
  g_free (self->history);
  g_free (self->listen);
  g_free (self->token_file);
  g_free (self->snapshots.folder);
  g_strfreev (self->snapshots.types);
}
