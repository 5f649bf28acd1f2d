#include "bench/drive.h"

DetDevice *
bench_open_device (const gchar *backend, gint threads)
{
  g_autoptr (GError) error = NULL;
  DetDevice *device = NULL;

  if (g_str_equal (backend, "cpu"))
    device = det_cpu_device_open (MAX (threads, 0));
  else if (g_str_equal (backend, "cuda"))
    device = det_cuda_device_open (0, &error);
  else
    g_set_error (
        &error, DET_ERROR, DET_ERROR_SETTINGS, "the back end is cpu or cuda");
  bench_check (error);
  return device;
}

guint8 *
bench_pin_clip (DetDevice *device, const BenchClip *clip)
{
  g_autoptr (GError) error = NULL;
  gsize size = clip->frame_size * clip->n_frames;

  if (!device->ops->input_alloc)
    return NULL;

  guint8 *pinned =
      device->ops->input_alloc (device, DET_MEMORY_PINNED, size, &error);
  bench_check (error);
  return memcpy (pinned, clip->data, size);
}

/* A token for each frame in flight goes round the two queues. */
typedef struct {
  BenchFrameFunc collect;
  gpointer data;
  guint n_frames;
  GAsyncQueue *idle, *busy;
} Collector;

static gpointer
collect_all (gpointer data)
{
  const Collector *collector = data;

  for (guint i = 0; i < collector->n_frames; i++) {
    gpointer token = g_async_queue_pop (collector->busy);

    collector->collect (collector->data, i);
    g_async_queue_push (collector->idle, token);
  }
  return NULL;
}

gdouble
bench_frames_per_second (BenchFrameFunc submit, BenchFrameFunc collect,
    gpointer data, guint n_frames, guint in_flight)
{
  g_autoptr (GAsyncQueue) idle = g_async_queue_new ();
  g_autoptr (GAsyncQueue) busy = g_async_queue_new ();
  Collector collector = { collect, data, n_frames, idle, busy };

  for (guint i = 0; i < in_flight; i++)
    g_async_queue_push (idle, &collector);

  GThread *thread = g_thread_new ("collector", collect_all, &collector);
  gdouble start = bench_wall_ms ();

  for (guint i = 0; i < n_frames; i++) {
    gpointer token = g_async_queue_pop (idle);

    submit (data, i);
    g_async_queue_push (busy, token);
  }
  g_thread_join (thread);
  return 1e3 * n_frames / (bench_wall_ms () - start);
}
