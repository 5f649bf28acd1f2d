/* The CPU time that 20 tracked objects cost on a 1080p frame: to attach, to
 * write as JSON, to draw and to hide.
 *
 * usage: meson devenv -C BUILD_DIR tests/output/bench-output */

#include <gst/check/gstharness.h>
#include <time.h>

#include "tests/support/buffers.h"

#define N_OBJECTS 20
#define N_FRAMES 600

static gdouble
thread_milliseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

/* People of 80 x 200 pixels who walk 75 pixels a second. */
static void
attach (GstBuffer *frame, const GstVideoInfo *info, gint number)
{
  DetObject objects[N_OBJECTS];

  for (gint i = 0; i < N_OBJECTS; i++) {
    objects[i] =
        make_object ("person", 20 + i % 5 * 300 + 3 * ABS (number % 400 - 200),
            40 + i / 5 * 250, 80, 200);
    objects[i].confidence = g_random_double ();
    objects[i].score = 3 * objects[i].confidence;
    objects[i].track = i;
  }
  gst_detect_results_mark_searched (frame, objects[0].label, TRUE);
  gst_detect_results_add_objects (frame, info, objects, N_OBJECTS);
}

/* The median. Without an @element, that of attaching the objects. */
static gdouble
measure (const gchar *element, const gchar *format)
{
  GstVideoInfo info = video_info (format, 1920, 1080);
  GstHarness *harness = element ? gst_harness_new_parse (element) : NULL;
  gdouble times[N_FRAMES];

  if (harness)
    gst_harness_set_src_caps (harness, gst_video_info_to_caps (&info));
  for (gint i = 0; i < N_FRAMES; i++) {
    GstBuffer *frame = new_frame (&info, 128, i);
    gdouble start = thread_milliseconds ();

    attach (frame, &info, i);
    if (harness) {
      start = thread_milliseconds ();
      frame = gst_harness_push_and_pull (harness, frame);
    }
    times[i] = thread_milliseconds () - start;
    gst_buffer_unref (frame);
  }
  g_clear_pointer (&harness, gst_harness_teardown);
  qsort (times, N_FRAMES, sizeof *times, compare_times);
  return times[N_FRAMES / 2];
}

int
main (int argc, char **argv)
{
  const gchar *steps[] = { NULL, "detectjson", "overlay",
    "overlay trail-seconds=0", "overlay mode=fill", "overlay mode=pixelate",
    "overlay mode=blur" };

  gst_init (&argc, &argv);
  g_print ("| ms a frame | NV12 | I420 | BGRx |\n|---|---|---|---|\n");
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    g_print ("| %s | %.3f | %.3f | %.3f |\n",
        steps[i] ? steps[i] : "attaching the metas", measure (steps[i], "NV12"),
        measure (steps[i], "I420"), measure (steps[i], "BGRx"));
  return 0;
}
