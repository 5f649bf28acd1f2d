/* Not a GThreadPool: that allocates for every task, cannot take turns between
 * callers and does not survive a fork. */

#include "engine/base/pool.h"

#include <pthread.h>

#include "engine/base/cores.h"

/* One call of det_pool_run(), on its caller's stack. */
typedef struct {
  GList link;
  DetTask task;
  gpointer data;
  guint next, count, unfinished;
  guint64 free_workers; /* a bit for each worker number */
  pthread_cond_t finished;
} PoolJob;

static struct {
  pthread_mutex_t lock;
  pthread_cond_t wake;
  GQueue jobs; /* those with tasks to hand out, next in turn first */
  guint threads, cores;
  guint wanted; /* the threads that the running jobs could use together */
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER,
  .wake = PTHREAD_COND_INITIALIZER };

static void
lock_pool (void)
{
  pthread_mutex_lock (&pool.lock);
}

static void
unlock_pool (void)
{
  pthread_mutex_unlock (&pool.lock);
}

static void
forget_threads (void)
{
  pthread_cond_init (&pool.wake, NULL);
  g_queue_init (&pool.jobs);
  pool.threads = pool.wanted = 0;
  unlock_pool ();
}

static void
set_up (void)
{
  pool.cores = MIN (det_usable_cores (), DET_MAX_WORKERS);
  pthread_atfork (lock_pool, unlock_pool, forget_threads);
}

guint
det_pool_cores (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, set_up);
  return pool.cores;
}

/* Called with the lock, which it drops meanwhile. */
static void
run_next_task (PoolJob *job, guint worker)
{
  guint64 bit = G_GUINT64_CONSTANT (1) << worker;
  guint index = job->next++;

  g_queue_unlink (&pool.jobs, &job->link);
  if (job->next < job->count)
    g_queue_push_tail_link (&pool.jobs, &job->link);
  job->free_workers &= ~bit;

  unlock_pool ();
  job->task (job->data, index, worker);
  lock_pool ();

  if (worker != 0)
    job->free_workers |= bit;
  if (--job->unfinished == 0)
    pthread_cond_signal (&job->finished);
}

static PoolJob *
find_job (void)
{
  for (GList *link = pool.jobs.head; link; link = link->next) {
    PoolJob *job = link->data;

    if (job->free_workers)
      return job;
  }
  return NULL;
}

static gpointer
serve (gpointer data)
{
  guint own = GPOINTER_TO_UINT (data);

  pthread_setname_np (pthread_self (), "detect-worker");
  lock_pool ();
  for (;;) {
    PoolJob *job = find_job ();

    /* The same worker number each time keeps its scratch memory in the cache.
     */
    if (!job)
      pthread_cond_wait (&pool.wake, &pool.lock);
    else if (job->free_workers >> own & 1)
      run_next_task (job, own);
    else
      run_next_task (job, __builtin_ctzll (job->free_workers));
  }
  return NULL;
}

/* If the system refuses a thread, the others do its share. */
static void
grow (guint threads)
{
  pthread_t thread;

  while (pool.threads < threads &&
      pthread_create (
          &thread, NULL, serve, GUINT_TO_POINTER (pool.threads + 1)) == 0) {
    pthread_detach (thread);
    pool.threads++;
  }
}

static void
run_shared (guint workers, DetTask task, gpointer data, guint count)
{
  PoolJob job = { .link.data = &job,
    .task = task,
    .data = data,
    .count = count,
    .unfinished = count,
    .free_workers = G_MAXUINT64 >> (DET_MAX_WORKERS - workers),
    .finished = PTHREAD_COND_INITIALIZER };
  guint cores = det_pool_cores ();

  lock_pool ();
  pool.wanted += workers - 1;
  grow (MIN (pool.wanted, MAX (cores, workers) - 1));
  g_queue_push_tail_link (&pool.jobs, &job.link);
  for (guint i = 1; i < MIN (workers, count); i++)
    pthread_cond_signal (&pool.wake);

  while (job.next < job.count)
    run_next_task (&job, 0);
  while (job.unfinished > 0)
    pthread_cond_wait (&job.finished, &pool.lock);
  pool.wanted -= workers - 1;
  unlock_pool ();
  pthread_cond_destroy (&job.finished);
}

void
det_pool_run (guint workers, DetTask task, gpointer data, guint count)
{
  if (workers > 1 && count > 1) {
    run_shared (workers, task, data, count);
    return;
  }
  for (guint i = 0; i < count; i++)
    task (data, i, 0);
}
