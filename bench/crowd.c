/* The CPU time of the elements that follow objects, for 400 and for 4,000 small
 * ones in several layouts. The first frames, on which tracks start, count too.
 *
 * usage: meson devenv -C BUILD_DIR bench/bench-crowd */

#include <glib/gstdio.h>
#include <gst/check/gstharness.h>
#include <math.h>
#include <time.h>

#include "tests/support/buffers.h"

#define N_FRAMES 12
#define N_RUNS 3
#define N_ELEMENTS 3
#define ZONE_FILE \
  "[line a]\npoints=0,0; 1,1\n[zone b]\npoints=0,0; 1,0; 1,1; 0,1\n"

typedef enum {
  GRID,
  COLUMN,
  ROW,
  SCATTERED,
  FLICKERING,
  N_LAYOUTS
} Layout;

static const gchar *const layout_names[] = { "Grid", "One column", "One row",
  "Scattered and moving", "Somewhere else every third frame" };

static gdouble
thread_milliseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static DetObject
place (Layout layout, gint i, gint frame, GRand *random)
{
  gint x = g_rand_int_range (random, 30, 1880);
  gint y = g_rand_int_range (random, 30, 1040);

  switch (layout) {
    case GRID:
      return make_object ("a", i % 100 * 12 + frame, i / 100 * 14, 8, 10);
    case COLUMN:
      return make_object ("a", frame / 2, 4 * i, 3, 3);
    case ROW:
      return make_object ("a", 4 * i, frame / 2, 3, 3);
    case SCATTERED:
      return make_object (
          "a", x + (i % 5 - 2) * frame, y + (i % 3 - 1) * frame, 8, 10);
    default:
      return make_object ("a", x, y, 8, 10);
  }
}

static GstBuffer *
new_crowd (const GstVideoInfo *info, Layout layout, gint n_objects, gint number)
{
  g_autoptr (GRand) random =
      g_rand_new_with_seed (layout == FLICKERING ? number / 3 : 0);
  g_autofree DetObject *objects = g_new (DetObject, n_objects);
  GstBuffer *frame = gst_buffer_new ();

  GST_BUFFER_PTS (frame) = number * FRAME_DURATION;
  for (gint i = 0; i < n_objects; i++) {
    objects[i] = place (layout, i, number, random);
    objects[i].confidence = 0.9;
  }
  gst_detect_results_mark_searched (
      frame, &(GQuark){ objects[0].label }, 1, TRUE);
  gst_detect_results_add_objects (frame, info, objects, n_objects);
  return frame;
}

/* Lowers each of @best to its element's mean time for a frame. */
static void
run (const gchar *const *elements, Layout layout, gint n_objects, gdouble *best)
{
  GstVideoInfo info = video_info (
      "GRAY8", layout == ROW ? 16384 : 1920, layout == COLUMN ? 16384 : 1080);
  GstHarness *harnesses[N_ELEMENTS];
  gdouble sums[N_ELEMENTS] = { 0 };

  for (gint i = 0; i < N_ELEMENTS; i++) {
    harnesses[i] = gst_harness_new_parse (elements[i]);
    gst_harness_set_src_caps (harnesses[i], gst_video_info_to_caps (&info));
  }
  for (gint number = 0; number < N_FRAMES; number++) {
    GstBuffer *frame = new_crowd (&info, layout, n_objects, number);

    for (gint i = 0; i < N_ELEMENTS; i++) {
      gdouble start = thread_milliseconds ();

      frame = gst_harness_push_and_pull (harnesses[i], frame);
      sums[i] += thread_milliseconds () - start;
    }
    gst_buffer_unref (frame);
  }
  for (gint i = 0; i < N_ELEMENTS; i++) {
    gst_harness_teardown (harnesses[i]);
    best[i] = fmin (best[i], sums[i] / N_FRAMES);
  }
}

int
main (int argc, char **argv)
{
  g_autofree gchar *path = NULL;

  gst_init (&argc, &argv);
  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  if (!path || !g_file_set_contents (path, ZONE_FILE, -1, NULL))
    g_error ("cannot write a zone file");

  g_autofree gchar *zones = g_strdup_printf ("detectzones config=\"%s\"", path);
  const gchar *elements[N_ELEMENTS] = { "detecttrack", zones, "detectjson" };

  g_print ("| ms a frame | detecttrack | detectzones | detectjson |\n"
           "|---|---|---|---|\n");
  for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
    gdouble few[N_ELEMENTS] = { INFINITY, INFINITY, INFINITY };
    gdouble many[N_ELEMENTS] = { INFINITY, INFINITY, INFINITY };

    for (gint i = 0; i < N_RUNS; i++) {
      run (elements, layout, 400, few);
      run (elements, layout, 4000, many);
    }
    g_print ("| %s |", layout_names[layout]);
    for (gint i = 0; i < N_ELEMENTS; i++)
      g_print (" %.2f to %.1f, x%.0f |", few[i], many[i], many[i] / few[i]);
    g_print ("\n");
  }
  return g_unlink (path) != 0;
}
