#include "engine/catalog/model-search.h"

#include <string.h>

#define PATH_VARIABLE "GST_DETECT_MODEL_PATH"
#define HAAR_PREFIX "haarcascade_"
#define LBP_PREFIX "lbpcascade_"

static const gchar *const extensions[] = { ".xml", ".yml", ".yaml", ".json",
  ".txt", ".onnx", ".xml.gz", ".yml.gz", ".yaml.gz", ".json.gz", ".txt.gz" };

static void
add_opencv_folders (GPtrArray *folders, const gchar *data_dir)
{
  static const gchar *const packages[] = { "opencv4", "opencv5", "opencv",
    "OpenCV" };

  for (gsize i = 0; i < G_N_ELEMENTS (packages); i++) {
    g_ptr_array_add (folders,
        g_build_filename (data_dir, packages[i], "haarcascades", NULL));
    g_ptr_array_add (
        folders, g_build_filename (data_dir, packages[i], "lbpcascades", NULL));
  }
}

static void
add_data_folders (GPtrArray *folders, const gchar *data_dir, gboolean of_opencv)
{
  if (of_opencv)
    add_opencv_folders (folders, data_dir);
  else
    g_ptr_array_add (
        folders, g_build_filename (data_dir, "cudadetect", "models", NULL));
}

/* In the order of the search. */
static GPtrArray *
list_folders (gboolean with_opencv)
{
  GPtrArray *folders = g_ptr_array_new_with_free_func (g_free);
  const gchar *variable = g_getenv (PATH_VARIABLE);
  g_auto (GStrv) own =
      g_strsplit (variable ? variable : "", G_SEARCHPATH_SEPARATOR_S, -1);

  for (gchar **folder = own; *folder; folder++)
    if (**folder)
      g_ptr_array_add (folders, g_strdup (*folder));
  for (gint of_opencv = 0; of_opencv <= with_opencv; of_opencv++) {
    add_data_folders (folders, g_get_user_data_dir (), of_opencv);
    for (const gchar *const *dir = g_get_system_data_dirs (); *dir; dir++)
      add_data_folders (folders, *dir, of_opencv);
    /* XDG_DATA_DIRS often leaves these out, as in a conda environment. */
    add_data_folders (folders, "/usr/local/share", of_opencv);
    add_data_folders (folders, "/usr/share", of_opencv);
  }
  return folders;
}

static gboolean
is_network (const DetModelKind *kind)
{
  return kind->downloads != NULL;
}

/* Files of other kinds are found too, so that the error can name their element.
 */
static gchar *
find_in_folder (
    const DetModelKind *kind, const gchar *folder, const gchar *name)
{
  static const gchar *const prefixes[] = { "", HAAR_PREFIX };
  g_autofree gchar *network =
      g_strconcat (folder, G_DIR_SEPARATOR_S, name, ".onnx", NULL);

  /* Its class names or its training settings often lie beside it. */
  if (is_network (kind) && g_file_test (network, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&network);

  for (gsize p = 0; p < G_N_ELEMENTS (prefixes); p++) {
    for (gsize e = 0; e <= G_N_ELEMENTS (extensions); e++) {
      g_autofree gchar *path = g_strconcat (folder, G_DIR_SEPARATOR_S,
          prefixes[p], name, e > 0 ? extensions[e - 1] : "", NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }
  }
  return NULL;
}

static const gchar *
skip_prefix (const gchar *text, const gchar *prefix)
{
  return g_str_has_prefix (text, prefix) ? text + strlen (prefix) : text;
}

static void
add_short_names (GHashTable *names, const gchar *folder, gboolean networks)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const gchar *file;

  while (dir && (file = g_dir_read_name (dir))) {
    const gchar *name = skip_prefix (file, HAAR_PREFIX);

    for (gsize e = 0; e < G_N_ELEMENTS (extensions); e++)
      if (g_str_has_suffix (name, extensions[e]) &&
          g_str_has_suffix (name, ".onnx") == networks)
        g_hash_table_add (names,
            g_utf8_make_valid (name, strlen (name) - strlen (extensions[e])));
  }
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const gchar *const *) a, *(const gchar *const *) b);
}

static gchar *
list_known_names (const DetModelKind *kind)
{
  g_autoptr (GPtrArray) folders = list_folders (kind->comes_with_opencv);
  g_autoptr (GHashTable) names =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint n_names;

  for (gsize i = 0; kind->builtins && kind->builtins[i]; i++)
    g_hash_table_add (names, g_strdup (kind->builtins[i]));
  for (gsize i = 0; kind->downloads && kind->downloads[i]; i++)
    g_hash_table_add (names, g_strdup (kind->downloads[i]));
  for (guint i = 0; i < folders->len; i++)
    add_short_names (names, folders->pdata[i], is_network (kind));

  g_autofree gpointer *sorted =
      g_hash_table_get_keys_as_array (names, &n_names);

  qsort (sorted, n_names, sizeof *sorted, compare_names);
  return g_strjoinv (", ", (gchar **) sorted);
}

/* What else the file of @name may be called. */
static gchar *
respell (const gchar *name, gboolean is_download)
{
  GString *other = g_string_new (name);

  /* A network's authors write underscores, and OpenCV has renamed a cascade. */
  if (is_download)
    g_string_replace (other, "-", "_", 0);
  else if (!g_string_replace (other, "licence_plate", "license_plate", 1))
    g_string_replace (other, "license_plate", "licence_plate", 1);
  return g_string_free (other, FALSE);
}

gchar *
det_catalog_find_file (
    const DetModelKind *kind, const gchar *name, GError **error)
{
  if (strchr (name, G_DIR_SEPARATOR) ||
      g_file_test (name, G_FILE_TEST_IS_REGULAR))
    return g_strdup (name);

  g_autoptr (GPtrArray) folders = list_folders (TRUE);
  gboolean is_download =
      kind->downloads && g_strv_contains (kind->downloads, name);
  g_autofree gchar *respelt = respell (name, is_download);

  for (guint i = 0; i < folders->len && *name; i++) {
    gchar *path = find_in_folder (kind, folders->pdata[i], name);

    if (!path && !g_str_equal (respelt, name))
      path = find_in_folder (kind, folders->pdata[i], respelt);
    if (path)
      return path;
  }
  if (is_download) {
    g_set_error (error, DET_ERROR, DET_ERROR_NOT_FOUND,
        "the model %s is not here yet. Fetch it with: cudadetect-models get %s",
        name, name);
    return NULL;
  }
  if (g_str_equal (name, "yunet")) {
    g_set_error (error, DET_ERROR, DET_ERROR_NOT_FOUND,
        "the model yunet was left out of this build. Build with -Dcnn=enabled "
        "-Dyunet=true, or give cudacnn the path of an ONNX file");
    return NULL;
  }

  g_autofree gchar *shown = g_filename_display_name (name);
  g_autofree gchar *known = list_known_names (kind);

  g_set_error (error, DET_ERROR, DET_ERROR_NOT_FOUND,
      "'%s' is neither a file nor the name of a model. %s%s", shown,
      *known ? "The known names are: "
             : "No cascades are installed: install OpenCV's (the package "
               "opencv-data), or set " PATH_VARIABLE " to their folder",
      known);
  return NULL;
}

gchar *
det_catalog_label (const gchar *name)
{
  static const struct {
    const gchar *first_word, *label;
  } known[] = {
    { "frontalface", "face" },
    { "profileface", "face" },
    { "eye", "eye" },
    { "lefteye", "eye" },
    { "righteye", "eye" },
    { "fullbody", "person" },
  };
  g_autofree gchar *stem = g_filename_display_basename (name);

  if (g_str_has_suffix (stem, ".gz") && strlen (stem) > strlen (".gz"))
    *strrchr (stem, '.') = '\0';

  gchar *dot = strrchr (stem, '.');

  if (dot && dot > stem)
    *dot = '\0';

  const gchar *subject =
      skip_prefix (skip_prefix (stem, HAAR_PREFIX), LBP_PREFIX);
  g_autofree gchar *first_word = g_strndup (subject, strcspn (subject, "_"));

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (first_word, known[i].first_word))
      return g_strdup (known[i].label);
  return g_steal_pointer (&stem);
}
