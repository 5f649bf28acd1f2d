/* Watches a site's cameras: detects, tracks, counts and publishes. */

#include <errno.h>
#include <glib-unix.h>
#include <locale.h>

#include "camera.h"
#include "gpus.h"

#define RATE_SECONDS 5

typedef struct {
  guint64 shard, n_shards;
  gchar *snapshots;
  GPtrArray *entries, *cameras;
} Site;

static gboolean
parse_shard (
    const gchar *option, const gchar *text, gpointer data, GError **error)
{
  Site *site = data;
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);

  if (g_strv_length (parts) == 2 &&
      g_ascii_string_to_unsigned (
          parts[1], 10, 1, G_MAXINT, &site->n_shards, NULL) &&
      g_ascii_string_to_unsigned (
          parts[0], 10, 0, site->n_shards - 1, &site->shard, NULL))
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "--shard takes I/N, with I from 0 to N - 1");
  return FALSE;
}

static gboolean
read_arguments (Site *site, int argc, char **argv, GError **error)
{
  const GOptionEntry options[] = {
    { "shard", 0, 0, G_OPTION_ARG_CALLBACK, parse_shard,
        "Run every Nth camera, starting with number I (from 0)", "I/N" },
    { "snapshots", 0, 0, G_OPTION_ARG_FILENAME, &site->snapshots,
        "Save a picture of each event in this folder", "FOLDER" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("CAMERA_LIST");
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, site, NULL);

  g_option_group_add_entries (group, options);
  g_option_context_set_main_group (context, group);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  if (argc != 2) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
        "Give one camera list; see --help");
    return FALSE;
  }
  if (site->snapshots && g_mkdir_with_parents (site->snapshots, 0750) != 0) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s",
        site->snapshots, g_strerror (errno));
    return FALSE;
  }

  site->entries = list_load (argv[1], error);
  g_prefix_error (error, "%s: ", argv[1]);
  return site->entries != NULL;
}

static gboolean
make_cameras (Site *site, GError **error)
{
  guint n_gpus = gpus_count ();

  gpus_prefer_decoders ();
  for (guint64 i = site->shard; i < site->entries->len; i += site->n_shards) {
    const CameraEntry *entry = site->entries->pdata[i];
    gint gpu = n_gpus ? (gint) (site->cameras->len % n_gpus) : -1;
    Camera *camera = camera_new (entry, gpu, site->snapshots, error);

    if (!camera) {
      g_prefix_error (error, "[camera %s] ", entry->name);
      return FALSE;
    }
    g_ptr_array_add (site->cameras, camera);
  }
  g_printerr ("Running %u of %u cameras, on %u GPUs\n", site->cameras->len,
      site->entries->len, n_gpus);
  return TRUE;
}

static gboolean
on_signal (gpointer data)
{
  Site *site = data;

  for (guint i = 0; i < site->cameras->len; i++)
    camera_ask_to_stop (site->cameras->pdata[i]);
  return G_SOURCE_REMOVE;
}

static gboolean
all_have_ended (const Site *site)
{
  for (guint i = 0; i < site->cameras->len; i++) {
    if (!camera_has_ended (site->cameras->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

static gboolean
run (Site *site)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  gboolean ended = FALSE, ok = TRUE;

  g_unix_signal_add (SIGINT, on_signal, site);
  g_unix_signal_add (SIGTERM, on_signal, site);
  for (guint i = 0; i < site->cameras->len; i++)
    camera_start (site->cameras->pdata[i]);

  while (!ended) {
    g_usleep (100 * G_TIME_SPAN_MILLISECOND);
    g_main_context_iteration (NULL, FALSE);
    ended = all_have_ended (site);

    gdouble seconds = g_timer_elapsed (timer, NULL);
    if (ended || seconds >= RATE_SECONDS) {
      g_timer_start (timer);
      for (guint i = 0; i < site->cameras->len; i++)
        camera_print_rate (site->cameras->pdata[i], seconds);
    }
  }

  for (guint i = 0; i < site->cameras->len; i++)
    ok &= camera_join (site->cameras->pdata[i]);
  return ok;
}

int
main (int argc, char **argv)
{
  Site site = { .n_shards = 1,
    .cameras = g_ptr_array_new_with_free_func ((GDestroyNotify) camera_free) };
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  gboolean ok = read_arguments (&site, argc, argv, &error) &&
      make_cameras (&site, &error) && run (&site);
  if (error)
    g_printerr ("%s\n", error->message);

  g_ptr_array_unref (site.cameras);
  g_clear_pointer (&site.entries, g_ptr_array_unref);
  g_free (site.snapshots);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
