/* How many cores a process may use, by its affinity and its cgroup's quota. */

#include "engine/base/cores.h"

#include <glib/gstdio.h>
#include <sched.h>

#include "cpu/cpu.h"

static void
test_pinned (void)
{
  cpu_set_t all, one;

  g_assert_no_errno (sched_getaffinity (0, sizeof all, &all));
  CPU_ZERO (&one);
  CPU_SET (sched_getcpu (), &one);
  g_assert_no_errno (sched_setaffinity (0, sizeof one, &one));

  g_autoptr (DetDevice) unlimited = det_cpu_device_open (0);
  g_autoptr (DetDevice) eight = det_cpu_device_open (8);
  g_assert_cmpuint (det_cpu_device_workers (unlimited), ==, 1);
  g_assert_cmpuint (det_cpu_device_workers (eight), ==, 1);
  g_assert_true (g_str_has_suffix (eight->description, " 1 thread)"));
  g_assert_no_errno (sched_setaffinity (0, sizeof all, &all));

  g_autoptr (DetDevice) unpinned = det_cpu_device_open (0);
  g_autoptr (DetDevice) single = det_cpu_device_open (1);
  g_assert_cmpuint (det_cpu_device_workers (unpinned), ==,
      MIN (det_usable_cores (), DET_MAX_WORKERS));
  g_assert_cmpuint (det_cpu_device_workers (single), ==, 1);
}

static void
test_quota (void)
{
  static const gchar *const files[][2] = {
    { "site/cpu.max", "250000 100000\n" },
    { "site/free/cpu.max", "max 100000\n" },
    { "site/small/cpu.max", "20000 100000\n" },
    { "odd/cpu.max", "100000\n" },
    { "cpu,cpuacct/cpu.cfs_quota_us", "-1\n" },
    { "cpu,cpuacct/cpu.cfs_period_us", "100000\n" },
    { "cpu,cpuacct/box/cpu.cfs_quota_us", "400000\n" },
    { "cpu,cpuacct/box/cpu.cfs_period_us", "100000\n" },
  };
  g_autofree gchar *mount = g_dir_make_tmp ("cgroups-XXXXXX", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree gchar *path = g_build_filename (mount, files[i][0], NULL);
    g_autofree gchar *folder = g_path_get_dirname (path);

    g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
    g_assert_true (g_file_set_contents (path, files[i][1], -1, NULL));
  }
  g_assert_cmpuint (det_cgroup_cores ("0::/site/free\n", mount), ==, 3);
  g_assert_cmpuint (det_cgroup_cores ("0::/site/small\n", mount), ==, 1);
  g_assert_cmpuint (
      det_cgroup_cores ("5:memory:/site\n4:cpu,cpuacct:/box\n", mount), ==, 4);
  g_assert_cmpuint (
      det_cgroup_cores ("4:cpu,cpuacct:/\n", mount), ==, G_MAXUINT);
  g_assert_cmpuint (det_cgroup_cores ("0::/odd\n", mount), ==, G_MAXUINT);
  g_assert_cmpuint (det_cgroup_cores ("", mount), ==, G_MAXUINT);

  for (guint i = G_N_ELEMENTS (files); i-- > 0;) {
    g_autofree gchar *path = g_build_filename (mount, files[i][0], NULL);
    g_autofree gchar *folder = g_path_get_dirname (path);

    g_remove (path);
    g_rmdir (folder);
  }
  g_assert_no_errno (g_rmdir (mount));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cores/pinned", test_pinned);
  g_test_add_func ("/cores/quota", test_quota);
  return g_test_run ();
}
