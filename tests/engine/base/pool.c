/* The thread pool. */

#include "engine/base/pool.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define TASKS 500
#define MAX_WAIT G_TIME_SPAN_MINUTE

typedef struct {
  guint workers;
  gint in_use[DET_MAX_WORKERS];
  guint runs[TASKS]; /* not atomic: the pool orders its tasks and its caller */
} TaskCounts;

static void
count_task (gpointer data, guint index, guint worker)
{
  TaskCounts *seen = data;

  g_assert_cmpuint (worker, <, seen->workers);
  g_assert_cmpint (g_atomic_int_add (&seen->in_use[worker], 1), ==, 0);
  seen->runs[index]++;
  if (index % 64 == 0)
    g_thread_yield ();
  g_atomic_int_add (&seen->in_use[worker], -1);
}

static gpointer
run_jobs (gpointer workers)
{
  static const guint counts[] = { 0, 1, 2, 7, TASKS };

  for (guint i = 0; i < 4 * G_N_ELEMENTS (counts); i++) {
    guint count = counts[i % G_N_ELEMENTS (counts)];
    TaskCounts seen = { .workers = GPOINTER_TO_UINT (workers) };

    det_pool_run (seen.workers, count_task, &seen, count);
    for (guint task = 0; task < TASKS; task++)
      g_assert_cmpuint (seen.runs[task], ==, task < count);
  }
  return NULL;
}

static void
test_many_callers (void)
{
  pthread_t callers[8];

  for (guint i = 0; i < G_N_ELEMENTS (callers); i++)
    g_assert_cmpint (
        pthread_create (&callers[i], NULL, run_jobs, GUINT_TO_POINTER (i + 1)),
        ==, 0);
  for (guint i = 0; i < G_N_ELEMENTS (callers); i++)
    pthread_join (callers[i], NULL);
}

static void
wait_for_count (const gint *count, gint least)
{
  gint64 deadline = g_get_monotonic_time () + MAX_WAIT;

  while (g_atomic_int_get (count) < least) {
    g_assert_cmpint (g_get_monotonic_time (), <, deadline);
    g_usleep (G_TIME_SPAN_MILLISECOND);
  }
}

typedef struct {
  gint workers, arrived;
} Meeting;

static void
meet_task (gpointer data, guint index, guint worker)
{
  Meeting *meeting = data;

  g_atomic_int_inc (&meeting->arrived);
  wait_for_count (&meeting->arrived, meeting->workers);
}

/* Fails unless that many tasks run at once. */
static void
meet (gint workers)
{
  Meeting meeting = { .workers = workers };

  det_pool_run (workers, meet_task, &meeting, workers);
  g_assert_cmpint (meeting.arrived, ==, workers);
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

#define LATE_WORKERS 4

/* A job that holds every thread, and a later one that needs some of them. */
typedef struct {
  gint started; /* tasks of the first job */
  gint released; /* how many of those may end, in the order of their start */
  Meeting late;
} Rivals;

static void
greedy_task (gpointer data, guint index, guint worker)
{
  Rivals *rivals = data;

  wait_for_count (
      &rivals->released, g_atomic_int_add (&rivals->started, 1) + 1);
}

static gpointer
run_greedy (gpointer rivals)
{
  det_pool_run (DET_MAX_WORKERS, greedy_task, rivals, TASKS);
  return NULL;
}

/* Once its job is queued, each thread gets to pick a new task, once. */
static void
late_task (gpointer data, guint index, guint worker)
{
  Rivals *rivals = data;

  g_atomic_int_set (&rivals->released, DET_MAX_WORKERS);
  meet_task (&rivals->late, index, worker);
}

/* A later caller gets threads while an earlier one could use them all. */
static void
test_turns (void)
{
  Rivals rivals = { .late.workers = LATE_WORKERS };
  pthread_t caller;

  g_assert_cmpint (pthread_create (&caller, NULL, run_greedy, &rivals), ==, 0);
  wait_for_count (&rivals.started, DET_MAX_WORKERS);
  det_pool_run (LATE_WORKERS, late_task, &rivals, LATE_WORKERS);
  g_assert_cmpint (g_atomic_int_get (&rivals.started), <, TASKS);

  g_atomic_int_set (&rivals.released, TASKS);
  pthread_join (caller, NULL);
  g_assert_cmpint (rivals.started, ==, TASKS);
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
    alarm (MAX_WAIT / G_TIME_SPAN_SECOND);
    meet (3);
    _exit (0);
  }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  meet (3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pool/many-callers", test_many_callers);
  g_test_add_func ("/pool/threads-are-kept", test_threads_are_kept);
  g_test_add_func ("/pool/turns", test_turns);
  g_test_add_func ("/pool/fork", test_fork);
  return g_test_run ();
}
