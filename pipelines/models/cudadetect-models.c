/* Lists the models that cudacnn knows by name, and fetches them. */

#include <locale.h>
#include <stdlib.h>

#include "download.h"
#include "model-store.h"

#define DEFAULT_TIMEOUT_SECONDS 30

typedef struct {
  gchar *folder, *mirror;
  gint timeout_seconds;
  gboolean show_version;
} ModelsOptions;

static void
print_field (const gchar *title, const gchar *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", 0);

  for (guint i = 0; lines[i]; i++)
    g_print ("  %-7s %s\n", i == 0 ? title : "", lines[i]);
}

static gchar *
describe_state (const KnownModel *model, const gchar *folder)
{
  if (!model->folder_url)
    return g_strdup (model->is_built_in ? "built in" : "not in this build");

  g_autofree gchar *path = model_store_find (model, folder);

  if (!path)
    return g_strdup_printf (
        "absent; 'cudadetect-models get %s' fetches %.1f MB", model->name,
        (gdouble) model->size / 1e6);
  if (model_store_is_intact (model, path))
    return g_strdup_printf ("present, at %s", path);
  return g_strdup_printf ("damaged or unreadable, at %s", path);
}

static void
list_models (const gchar *folder)
{
  for (const KnownModel *model = known_models; model->name; model++) {
    g_autofree gchar *state = describe_state (model, folder);

    g_print ("%s%s\n", model == known_models ? "" : "\n", model->name);
    print_field ("Finds:", model->finds);
    print_field ("State:", state);
    print_field ("Terms:", model->terms);
  }
}

static const KnownModel *
look_up_model (const gchar *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (const KnownModel *model = known_models; model->name; model++) {
    if (g_str_equal (model->name, name))
      return model;
    g_string_append_printf (names, "%s%s", names->len ? ", " : "", model->name);
  }
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "There is no model '%s'. The known ones are: %s", name, names->str);
  return NULL;
}

static GUri *
make_address (const KnownModel *model, const gchar *mirror, GError **error)
{
  const gchar *folder_url = mirror ? mirror : model->folder_url;
  g_autofree gchar *text =
      g_build_path ("/", folder_url, model->published_name, NULL);
  const gchar *scheme = g_uri_peek_scheme (text);
  g_autoptr (GUri) uri =
      g_uri_parse (text, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED, NULL);

  if (uri && (g_str_equal (scheme, "http") || g_str_equal (scheme, "https")) &&
      g_uri_get_host (uri) && *g_uri_get_host (uri) && !g_uri_get_query (uri) &&
      !g_uri_get_fragment (uri))
    return g_steal_pointer (&uri);
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "--mirror takes the http:// or https:// address of a folder");
  return NULL;
}

static gboolean
fetch_model (const KnownModel *model, const gchar *path,
    const ModelsOptions *options, GError **error)
{
  g_autoptr (GUri) uri = make_address (model, options->mirror, error);

  if (!uri || !model_store_prepare (path, error))
    return FALSE;

  g_autofree gchar *shown = g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO);
  g_autoptr (GError) cause = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_printerr ("%s is damaged or unreadable\n", path);
  g_printerr ("Fetching %s\n", shown);

  g_autoptr (GBytes) contents =
      download_file (uri, model->size, options->timeout_seconds, &cause);

  if (contents && model_store_save (model, path, contents, &cause)) {
    g_print ("Saved %s\n", path);
    print_field ("Terms:", model->terms);
    return TRUE;
  }

  if (cause->domain == G_FILE_ERROR)
    g_set_error (error, cause->domain, cause->code, "Could not save %s: %s",
        path, cause->message);
  else
    g_set_error (error, cause->domain, cause->code,
        "Could not fetch %s: %s\n\n"
        "To install it by hand, download\n  %s/%s\n"
        "whose SHA-256 is\n  %s\nand save it as\n  %s",
        model->name, cause->message, model->folder_url, model->published_name,
        model->sha256, path);
  return FALSE;
}

static gboolean
get_model (const gchar *name, const ModelsOptions *options, GError **error)
{
  const KnownModel *model = look_up_model (name, error);

  if (!model)
    return FALSE;
  if (model->is_built_in) {
    g_print ("%s is built in\n", name);
    return TRUE;
  }
  if (!model->folder_url) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "%s was left out of this build, and cannot be fetched", name);
    return FALSE;
  }

  g_autofree gchar *found = model_store_find (model, options->folder);
  g_autofree gchar *path = model_store_get_path (model, options->folder);

  if (found && model_store_is_intact (model, found)) {
    g_print ("%s is already at %s\n", name, found);
    return TRUE;
  }
  if (!model_store_is_intact (model, path) &&
      !fetch_model (model, path, options, error))
    return FALSE;

  g_autofree gchar *first = model_store_find (model, options->folder);

  if (first && !g_str_equal (first, path) &&
      !model_store_is_intact (model, first)) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
        "%s is at %s, but cudacnn finds %s first, which differs. Remove that "
        "file, or change GST_DETECT_MODEL_PATH.",
        name, path, first);
    return FALSE;
  }
  return TRUE;
}

static gboolean
read_options (ModelsOptions *options, int *argc, char ***argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "folder", 0, 0, G_OPTION_ARG_FILENAME, &options->folder,
        "Look and save in this folder only", "FOLDER" },
    { "mirror", 0, 0, G_OPTION_ARG_STRING, &options->mirror,
        "Fetch from this folder on a web server", "URL" },
    { "timeout", 0, 0, G_OPTION_ARG_INT, &options->timeout_seconds,
        "Give up after this long a silence (default: " G_STRINGIFY (
            DEFAULT_TIMEOUT_SECONDS) ")",
        "SECONDS" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &options->show_version,
        "Print the version", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("COMMAND");

  g_option_context_set_summary (context,
      "Commands:\n"
      "  list      Show the models that cudacnn knows, with their terms\n"
      "  get NAME  Fetch a model into your data folder");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, argc, argv, error))
    return FALSE;
  if (options->timeout_seconds < 1) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "--timeout must be at least 1");
    return FALSE;
  }
  if (options->folder && !*options->folder) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "--folder must not be empty");
    return FALSE;
  }
  return TRUE;
}

static gboolean
run_command (
    const ModelsOptions *options, int argc, char **argv, GError **error)
{
  if (options->show_version) {
    g_print ("cudadetect-models " VERSION "\n");
    return TRUE;
  }
  if (argc == 2 && g_str_equal (argv[1], "list")) {
    list_models (options->folder);
    return TRUE;
  }
  if (argc == 3 && g_str_equal (argv[1], "get"))
    return get_model (argv[2], options, error);
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
      "Give 'list' or 'get NAME'; see --help");
  return FALSE;
}

int
main (int argc, char **argv)
{
  ModelsOptions options = { .timeout_seconds = DEFAULT_TIMEOUT_SECONDS };
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  gboolean ok = read_options (&options, &argc, &argv, &error) &&
      run_command (&options, argc, argv, &error);
  if (error)
    g_printerr ("%s\n", error->message);

  g_free (options.folder);
  g_free (options.mirror);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
