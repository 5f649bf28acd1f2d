/* The thread pool, and how it is sized. */

#include "engine/base/pool.h"

#include <glib/gstdio.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cpu/cpu.h"
#include "engine/base/cores.h"

#define TASKS 500

typedef struct {
  guint workers;
  gint in_use[DET_MAX_WORKERS];
  guint runs[TASKS]; /* not atomic: the pool orders its tasks and its caller */
} Tally;

static void
count_task (gpointer data, guint index, guint worker)
{
  Tally *tally = data;

  g_assert_cmpuint (worker, <, tally->workers);
  g_assert_cmpint (g_atomic_int_add (&tally->in_use[worker], 1), ==, 0);
  tally->runs[index]++;
  if (index % 64 == 0)
    g_thread_yield ();
  g_atomic_int_add (&tally->in_use[worker], -1);
}

static gpointer
run_jobs (gpointer workers)
{
  static const guint counts[] = { 0, 1, 2, 7, TASKS };

  for (guint i = 0; i < 4 * G_N_ELEMENTS (counts); i++) {
    guint count = counts[i % G_N_ELEMENTS (counts)];
    Tally tally = { .workers = GPOINTER_TO_UINT (workers) };

    det_pool_run (tally.workers, count_task, &tally, count);
    for (guint task = 0; task < TASKS; task++)
      g_assert_cmpuint (tally.runs[task], ==, task < count);
  }
  return NULL;
}

static void
test_many_callers (void)
{
  pthread_t callers[8];

  for (guint i = 0; i < G_N_ELEMENTS (callers); i++)
    pthread_create (&callers[i], NULL, run_jobs, GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < G_N_ELEMENTS (callers); i++)
    pthread_join (callers[i], NULL);
}

static void
meet_task (gpointer barrier, guint index, guint worker)
{
  pthread_barrier_wait (barrier);
}

/* Never returns unless that many tasks run at once. */
static void
meet (guint workers)
{
  pthread_barrier_t barrier;

  pthread_barrier_init (&barrier, NULL, workers);
  det_pool_run (workers, meet_task, &barrier, workers);
  pthread_barrier_destroy (&barrier);
}

static guint
count_threads (void)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (tasks))
    count++;
  return count;
}

static void
test_threads_are_kept (void)
{
  meet (DET_MAX_WORKERS);

  guint before = count_threads ();
  for (guint workers = 2; workers <= DET_MAX_WORKERS; workers *= 2)
    meet (workers);
  g_assert_cmpuint (count_threads (), <=, before);
}

typedef struct {
  sem_t running;
  gint others_done, spared;
} Hog;

static void
hog_task (gpointer data, guint index, guint worker)
{
  Hog *hog = data;

  if (index == DET_MAX_WORKERS)
    sem_post (&hog->running);
  if (g_atomic_int_get (&hog->others_done))
    g_atomic_int_inc (&hog->spared);
  else
    g_usleep (20000);
}

static gpointer
run_hog (gpointer hog)
{
  det_pool_run (DET_MAX_WORKERS, hog_task, hog, 50000);
  return NULL;
}

/* A later caller gets threads while an earlier one could use them all. */
static void
test_turns (void)
{
  Hog hog = { 0 };
  pthread_t caller;

  sem_init (&hog.running, 0, 0);
  pthread_create (&caller, NULL, run_hog, &hog);
  sem_wait (&hog.running);
  meet (4);
  g_atomic_int_set (&hog.others_done, TRUE);
  pthread_join (caller, NULL);
  g_assert_cmpint (hog.spared, >, DET_MAX_WORKERS);
  sem_destroy (&hog.running);
}

static void
test_fork (void)
{
  gint status;

#ifdef __SANITIZE_THREAD__
  g_test_skip ("ThreadSanitizer allows no threads after such a fork");
  return;
#endif
  if (g_getenv ("QEMU_LD_PREFIX")) {
    g_test_skip ("qemu-user cannot start threads after such a fork");
    return;
  }
  meet (3);
  pid_t child = fork ();
  if (child == 0) {
    alarm (60);
    meet (3);
    _exit (0);
  }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  meet (3);
}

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
remove_tree (const gchar *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const gchar *name; folder && (name = g_dir_read_name (folder));) {
    g_autofree gchar *child = g_build_filename (path, name, NULL);

    remove_tree (child);
  }
  g_assert_no_errno (g_remove (path));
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
  g_autofree gchar *mount = g_dir_make_tmp (NULL, NULL);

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
  remove_tree (mount);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pool/many-callers", test_many_callers);
  g_test_add_func ("/pool/threads-are-kept", test_threads_are_kept);
  g_test_add_func ("/pool/turns", test_turns);
  g_test_add_func ("/pool/fork", test_fork);
  g_test_add_func ("/cores/pinned", test_pinned);
  g_test_add_func ("/cores/quota", test_quota);
  return g_test_run ();
}
