#include "engine/base/cores.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

/* The @index-th word of a file as a number; 0 for "max" or a missing file. */
static gint64
read_number (const gchar *folder, const gchar *name, guint index)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  g_autofree gchar *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return 0;

  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  return index < g_strv_length (words)
      ? g_ascii_strtoll (words[index], NULL, 10)
      : 0;
}

static guint
group_quota (const gchar *folder, gboolean unified)
{
  gint64 quota =
      read_number (folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
  gint64 period = unified ? read_number (folder, "cpu.max", 1)
                          : read_number (folder, "cpu.cfs_period_us", 0);

  if (quota <= 0 || period <= 0)
    return G_MAXUINT;
  return MIN ((quota - 1) / period + 1, G_MAXUINT);
}

/* Every ancestor of a group limits it too. Shortens @group to nothing. */
static guint
branch_quota (const gchar *mount, const gchar *controllers, gchar *group)
{
  guint cores = G_MAXUINT;

  for (;;) {
    g_autofree gchar *folder =
        g_build_filename (mount, controllers, group, NULL);
    guint quota = group_quota (folder, *controllers == '\0');
    gchar *slash = strrchr (group, '/');

    cores = MIN (cores, quota);
    if (!slash)
      return cores;
    *slash = '\0';
  }
}

guint
det_cgroup_cores (const gchar *membership, const gchar *mount)
{
  g_auto (GStrv) lines = g_strsplit (membership, "\n", -1);
  guint cores = G_MAXUINT;

  for (guint i = 0; lines[i]; i++) {
    g_auto (GStrv) fields = g_strsplit (lines[i], ":", 3);

    if (g_strv_length (fields) == 3) {
      guint quota = branch_quota (mount, fields[1], fields[2]);

      cores = MIN (cores, quota);
    }
  }
  return cores;
}

guint
det_usable_cores (void)
{
  g_autofree gchar *membership = NULL;
  guint quota = G_MAXUINT;
  cpu_set_t allowed;
  guint cores = sched_getaffinity (getpid (), sizeof allowed, &allowed) == 0
      ? (guint) CPU_COUNT (&allowed)
      : g_get_num_processors ();

  if (g_file_get_contents ("/proc/self/cgroup", &membership, NULL, NULL))
    quota = det_cgroup_cores (membership, "/sys/fs/cgroup");
  return MIN (cores, quota);
}
