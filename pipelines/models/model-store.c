#include "model-store.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>

static gchar *
models_folder_in (const gchar *data_folder)
{
  return g_build_filename (data_folder, "cudadetect", "models", NULL);
}

/* The order is cudacnn's. */
static GPtrArray *
list_search_folders (const gchar *only)
{
  GPtrArray *folders = g_ptr_array_new_with_free_func (g_free);

  if (only) {
    g_ptr_array_add (folders, g_strdup (only));
    return folders;
  }

  const gchar *variable = g_getenv ("GST_DETECT_MODEL_PATH");
  g_auto (GStrv) named =
      g_strsplit (variable ? variable : "", G_SEARCHPATH_SEPARATOR_S, 0);

  for (gchar **folder = named; *folder; folder++) {
    if (**folder)
      g_ptr_array_add (folders, g_strdup (*folder));
  }
  g_ptr_array_add (folders, models_folder_in (g_get_user_data_dir ()));
  for (const gchar *const *data = g_get_system_data_dirs (); *data; data++)
    g_ptr_array_add (folders, models_folder_in (*data));
  return folders;
}

gchar *
model_store_get_path (const KnownModel *model, const gchar *folder)
{
  g_autofree gchar *own = models_folder_in (g_get_user_data_dir ());
  g_autofree gchar *name = g_strconcat (model->name, ".onnx", NULL);

  return g_build_filename (folder ? folder : own, name, NULL);
}

gchar *
model_store_find (const KnownModel *model, const gchar *folder)
{
  g_autoptr (GPtrArray) folders = list_search_folders (folder);

  for (guint i = 0; i < folders->len; i++) {
    g_autofree gchar *saved = model_store_get_path (model, folders->pdata[i]);
    g_autofree gchar *published =
        g_build_filename (folders->pdata[i], model->published_name, NULL);

    if (g_file_test (saved, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer (&saved);
    if (g_file_test (published, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer (&published);
  }
  return NULL;
}

static gboolean
check_sha256 (const KnownModel *model, GBytes *contents, GError **error)
{
  g_autofree gchar *sha256 =
      g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, contents);

  if (g_str_equal (sha256, model->sha256))
    return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
      "The server sent another file, whose SHA-256 is %s", sha256);
  return FALSE;
}

gboolean
model_store_is_intact (const KnownModel *model, const gchar *path)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0 || (guint64) status.st_size != model->size)
    return FALSE;

  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) contents = g_file_load_bytes (file, NULL, NULL, NULL);

  return contents && check_sha256 (model, contents, NULL);
}

gboolean
model_store_prepare (const gchar *path, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);

  if (g_mkdir_with_parents (folder, 0755) == 0 &&
      g_access (folder, W_OK | X_OK) == 0)
    return TRUE;

  int code = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code),
      "Cannot write to %s: %s. Choose another folder with --folder.", folder,
      g_strerror (code));
  return FALSE;
}

gboolean
model_store_save (const KnownModel *model, const gchar *path, GBytes *contents,
    GError **error)
{
  static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGXFSZ };
  const struct sigaction ignore = { .sa_handler = SIG_IGN };
  struct sigaction before[G_N_ELEMENTS (signals)];

  if (!check_sha256 (model, contents, error))
    return FALSE;

  /* Dying in this moment would leave GLib's temporary file behind. */
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    sigaction (signals[i], &ignore, &before[i]);
  gboolean ok = g_file_set_contents_full (path,
      g_bytes_get_data (contents, NULL), g_bytes_get_size (contents),
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0644,
      error);
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    sigaction (signals[i], &before[i], NULL);
  return ok;
}
