#include "tests/support/temporary.h"

#include <glib/gstdio.h>
#include <gst/check/gstcheck.h>

static gchar *folder;
static GSList *named_paths;

const gchar *
text_printf (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_intern_string (text);
}

const gchar *
temporary_folder (void)
{
  if (!folder) {
    folder = g_dir_make_tmp ("cudadetect-XXXXXX", NULL);
    fail_unless (folder, "cannot make a temporary folder");
  }
  return folder;
}

const gchar *
temporary_path (const gchar *name)
{
  const gchar *path = text_printf ("%s/%s", temporary_folder (), name);

  if (!g_slist_find (named_paths, path))
    named_paths = g_slist_prepend (named_paths, (gpointer) path);
  return path;
}

const gchar *
temporary_file (const gchar *name, const gchar *content)
{
  const gchar *path = temporary_path (name);

  fail_unless (g_file_set_contents (path, content, -1, NULL));
  return path;
}

void
temporary_clean_up (void)
{
  g_autofree gchar *used = g_steal_pointer (&folder);

  for (GSList *link = named_paths; link; link = link->next)
    g_remove (link->data);
  g_clear_slist (&named_paths, NULL);
  fail_if (used && g_rmdir (used) != 0, "a file was left in %s", used);
}
