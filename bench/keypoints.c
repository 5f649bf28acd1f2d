/* Times keypoints on a raw gray 1080p clip: on the GPU, on the CPU and, where
 * it was installed at build time, with dlib.
 *
 * usage: bench-keypoints CLIP
 */

#include "config.h"

#include <string.h>

#include "engine/keypoints/keypoints.h"
#include "tests/engine/keypoints/dlib-keypoints.h"

#define WIDTH 1920
#define HEIGHT 1080
#define FRAME_BYTES ((gsize) WIDTH * HEIGHT)
#define IN_FLIGHT 4

/* No limit that this clip reaches, so that all do dlib's whole job. */
static const DetKeypointSettings settings = { 26, 4, 8192 };

typedef struct {
  guint8 *pixels;
  guint n_frames;
  DetMemoryKind memory;
} Clip;

typedef struct {
  const Clip *clip;
  DetKeypointFinder *finders[IN_FLIGHT];
  DetFrame *frames[IN_FLIGHT];
  GArray *keypoints;
} Bench;

static gdouble
now_ms (void)
{
  return g_get_monotonic_time () / 1e3;
}

static guint8 *
frame_pixels (const Clip *clip, guint index)
{
  return clip->pixels + index % clip->n_frames * FRAME_BYTES;
}

static gint
compare_times (gconstpointer first, gconstpointer second)
{
  const gdouble *one = first, *other = second;

  return (*one > *other) - (*one < *other);
}

static void
print_latency (const gchar *name, gdouble *times, guint count, guint points)
{
  qsort (times, count, sizeof *times, compare_times);
  g_print ("| %s | %u | %.3f | %.3f | ", name, points, times[count / 2],
      times[count * 99 / 100]);
}

/* Runs @count frames, @depth at a time, and notes when each was collected. */
static gboolean
run (Bench *bench, guint count, guint depth, gdouble *times, GError **error)
{
  gdouble last = now_ms ();

  for (guint i = 0; i < count + depth; i++) {
    guint slot = i % depth;
    DetPicture picture = det_picture_of_gray (
        &(DetPlane){ frame_pixels (bench->clip, i), WIDTH, WIDTH, HEIGHT },
        bench->clip->memory);

    if (i >= depth) {
      if (!det_keypoint_finder_collect (
              bench->finders[slot], bench->keypoints, error))
        return FALSE;
      times[i - depth] = now_ms () - last;
      last += times[i - depth];
    }
    if (i < count &&
        !(det_frame_load (
              bench->frames[slot], &picture, DET_FRAME_GRAY, error) &&
            det_keypoint_finder_submit (
                bench->finders[slot], bench->frames[slot], &settings, error)))
      return FALSE;
  }
  return TRUE;
}

static gboolean
measure (Bench *bench, const gchar *name, guint count, GError **error)
{
  g_autofree gdouble *times = g_new (gdouble, count);

  if (!run (bench, count, IN_FLIGHT, times, error) ||
      !run (bench, count, 1, times, error))
    return FALSE;
  print_latency (name, times, count, bench->keypoints->len);

  gdouble start = now_ms ();
  if (!run (bench, count, IN_FLIGHT, times, error))
    return FALSE;
  g_print ("%.0f |\n", 1e3 * count / (now_ms () - start));
  return TRUE;
}

static gboolean
bench_device (DetDevice *device, const Clip *clip, guint rounds, GError **error)
{
  Bench bench = { clip,
    .keypoints = g_array_new (FALSE, FALSE, sizeof (DetKeypoint)) };
  gboolean done = TRUE;

  for (guint i = 0; done && i < IN_FLIGHT; i++) {
    bench.finders[i] = det_keypoint_finder_new (device, error);
    if (bench.finders[i])
      bench.frames[i] = det_frame_new (device, error);
    done = bench.frames[i] != NULL;
  }
  done = done &&
      measure (&bench, device->description, rounds * clip->n_frames, error);

  for (guint i = 0; i < IN_FLIGHT; i++) {
    g_clear_pointer (&bench.finders[i], det_keypoint_finder_free);
    g_clear_pointer (&bench.frames[i], det_frame_free);
  }
  g_array_unref (bench.keypoints);
  return done;
}

static gboolean
bench_gpu (const Clip *clip, GError **error)
{
  g_autoptr (DetDevice) device = det_cuda_device_open (0, error);
  gsize size = clip->n_frames * FRAME_BYTES;
  Clip pinned = { NULL, clip->n_frames, DET_MEMORY_PINNED };

  if (device)
    pinned.pixels =
        device->ops->input_alloc (device, pinned.memory, size, error);
  if (!pinned.pixels)
    return FALSE;
  memcpy (pinned.pixels, clip->pixels, size);

  gboolean done = bench_device (device, &pinned, 50, error);
  device->ops->input_free (device, pinned.memory, pinned.pixels);
  return done;
}

static gboolean
bench_cpu (const Clip *clip, guint threads, GError **error)
{
  g_autoptr (DetDevice) device = det_cpu_device_open (threads);

  return bench_device (device, clip, 2, error);
}

static void
bench_dlib (const Clip *clip)
{
#ifdef HAVE_DLIB
  g_autofree gdouble *times = g_new (gdouble, clip->n_frames);
  gdouble total = 0;
  guint points = 0;

  for (guint i = 0; i < clip->n_frames; i++) {
    DetPlane picture = { frame_pixels (clip, i), WIDTH, WIDTH, HEIGHT };
    gdouble start = now_ms ();
    g_autoptr (GArray) keypoints =
        dlib_find_keypoints (&picture, settings.threshold, settings.octaves);

    times[i] = now_ms () - start;
    total += times[i];
    points = keypoints->len;
  }
  print_latency ("dlib (1 thread)", times, clip->n_frames, points);
  g_print ("%.0f |\n", 1e3 * clip->n_frames / total);
#endif
}

static gboolean
bench_file (const gchar *path, GError **error)
{
  g_autofree gchar *pixels = NULL;
  gsize size;

  if (!g_file_get_contents (path, &pixels, &size, error))
    return FALSE;
  if (size == 0 || size % FRAME_BYTES != 0) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "%s does not hold whole gray frames of %dx%d", path, WIDTH, HEIGHT);
    return FALSE;
  }

  Clip clip = { (guint8 *) pixels, size / FRAME_BYTES, DET_MEMORY_HOST };
  g_print ("| Finder | Points in the last frame | Median ms | p99 ms | "
           "Frames/s |\n|---|---|---|---|---|\n");
  bench_dlib (&clip);
  return bench_cpu (&clip, 1, error) && bench_cpu (&clip, 0, error) &&
      (det_cuda_device_count () == 0 || bench_gpu (&clip, error));
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc != 2) {
    g_printerr ("usage: %s CLIP (raw gray frames of 1920x1080)\n", argv[0]);
    return 2;
  }
  if (bench_file (argv[1], &error))
    return 0;
  g_printerr ("%s\n", error->message);
  return 1;
}
