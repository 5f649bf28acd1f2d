#include "job-list.h"

#include <sys/stat.h>

#include "failure.h"
#include "file-types.h"

#define SUFFIX ".redacted"

typedef struct {
  GPtrArray *jobs;
  GHashTable *input_ids;
  gchar *output_folder_id;
} JobLister;

static void
free_job (gpointer data)
{
  RedactJob *job = data;

  g_free (job->input);
  g_free (job->output);
  g_free (job->problem);
  g_free (job);
}

/* The same for every name of a file. NULL if there is none. */
static gchar *
identify (const gchar *path)
{
  struct stat status;

  if (!path || stat (path, &status) != 0)
    return NULL;
  return g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT,
      (guint64) status.st_dev, (guint64) status.st_ino);
}

/* The same for every way to write a name, whether or not a file has it. */
static gchar *
identify_name (const gchar *path)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *name = g_path_get_basename (path);
  g_autofree gchar *folder_id = identify (folder);

  return folder_id ? g_strconcat (folder_id, "/", name, NULL)
                   : g_canonicalize_filename (path, NULL);
}

static RedactJob *
add_job (JobLister *self, const gchar *input, const gchar *output)
{
  RedactJob *job = g_new0 (RedactJob, 1);
  struct stat status;

  job->input = g_strdup (input);
  job->output = g_strdup (output);
  if (stat (input, &status) == 0) {
    job->size = status.st_size;
    /* What others may not read stays so: the sound is all still there. */
    job->mode = (status.st_mode & 0666) | 0600;
    g_hash_table_add (self->input_ids, identify (input));
  }
  g_ptr_array_add (self->jobs, job);
  return job;
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(gchar *const *) a, *(gchar *const *) b);
}

static void
add_folder (JobLister *self, const gchar *folder, const gchar *output_folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GDir) listing = g_dir_open (folder, 0, &error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  const gchar *name;

  if (!listing) {
    add_job (self, folder, output_folder)->problem =
        make_printable (error->message);
    return;
  }
  while ((name = g_dir_read_name (listing)))
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);

  for (guint i = 0; i < names->len; i++) {
    g_autofree gchar *input = g_build_filename (folder, names->pdata[i], NULL);
    g_autofree gchar *output =
        g_build_filename (output_folder, names->pdata[i], NULL);
    g_autofree gchar *id = identify (input);

    if (!g_file_test (input, G_FILE_TEST_IS_DIR)) {
      RedactJob *job = add_job (self, input, output);

      job->is_from_folder = job->is_into_folder = TRUE;
    } else if (g_file_test (input, G_FILE_TEST_IS_SYMLINK)) {
      add_job (self, input, output)->problem =
          g_strdup ("A link to a folder is followed only if it is an input");
    } else if (g_strcmp0 (id, self->output_folder_id) != 0) {
      add_folder (self, input, output);
    }
  }
}

/* Without the slashes at its end, and with a real name for "." and "..". */
static gchar *
name_folder (const gchar *path)
{
  g_autofree gchar *name = g_path_get_basename (path);
  g_autofree gchar *slashed = g_strconcat (path, "/", NULL);

  if (g_str_equal (name, ".") || g_str_equal (name, ".."))
    return g_canonicalize_filename (path, NULL);
  return g_path_get_dirname (slashed);
}

static void
add_input (
    JobLister *self, const gchar *input, const gchar *output, gboolean is_alone)
{
  gboolean is_folder = g_file_test (input, G_FILE_TEST_IS_DIR);
  g_autofree gchar *path = is_folder ? name_folder (input) : g_strdup (input);
  g_autofree gchar *name = g_path_get_basename (path);
  const gchar *extension = is_folder ? "" : find_extension (path);
  gboolean is_into_folder = output &&
      (!is_alone ||
          (!is_folder &&
              (g_str_has_suffix (output, "/") ||
                  g_file_test (output, G_FILE_TEST_IS_DIR))));
  g_autofree gchar *target = NULL;

  if (!output)
    target = g_strdup_printf ("%.*s" SUFFIX "%s",
        (gint) (strlen (path) - strlen (extension)), path, extension);
  else
    target = g_build_filename (output, is_into_folder ? name : NULL, NULL);

  if (is_folder)
    add_folder (self, input, target);
  else
    add_job (self, input, target)->is_into_folder = is_into_folder;
}

static gboolean
is_an_input (const JobLister *self, const gchar *path)
{
  g_autofree gchar *id = identify (path);

  return id && g_hash_table_contains (self->input_ids, id);
}

static void
find_clashes (JobLister *self, const gchar *report)
{
  g_autoptr (GHashTable) taken =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (report)
    g_hash_table_add (taken, identify_name (report));
  for (guint i = 0; i < self->jobs->len; i++) {
    RedactJob *job = self->jobs->pdata[i];
    g_autofree gchar *shown = make_printable (job->output);

    if (job->problem)
      continue;
    if (is_an_input (self, job->output))
      job->problem = g_strdup_printf (
          "The output %s is an input, and those are never changed", shown);
    else if (!g_hash_table_add (taken, identify_name (job->output)))
      job->problem =
          g_strdup_printf ("Another output has the name %s too", shown);
  }
}

GPtrArray *
job_list_new (
    gchar **inputs, const gchar *output, const gchar *report, GError **error)
{
  g_autoptr (GPtrArray) jobs = g_ptr_array_new_with_free_func (free_job);
  g_autoptr (GHashTable) input_ids =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gchar *output_folder_id = identify (output);
  JobLister self = { jobs, input_ids, output_folder_id };

  for (gchar **input = inputs; *input; input++)
    add_input (&self, *input, output, !inputs[1]);
  find_clashes (&self, report);

  if (jobs->len == 0)
    fail (error, "There is no file in that folder");
  else if (is_an_input (&self, report))
    fail (error, "The report would replace an input");
  else
    return g_steal_pointer (&jobs);
  return NULL;
}
