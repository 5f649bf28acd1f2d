/* Many starts, stops and changes: no hang, and no growth in memory. */

#include "tests/support/memory-gauge.h"
#include "tests/support/targets.h"

/* A sanitizer finds in a few cycles what otherwise takes many. */
static guint
count_cycles (guint full)
{
  return g_getenv ("DETECT_TEST_SANITIZED") ? full / 20 : full;
}

static GstElement *
launch_chain (gint frames)
{
  return playback_new (
      "videotestsrc pattern=ball num-buffers=%d ! "
      "video/x-raw,format=I420,width=64,height=48 ! %s ! %s ! %s ! "
      "fakesink name=out",
      frames, on_backend ("cudapyramid", ""),
      square_detector (HAAR, "name=haar"), square_detector (HOG, "name=hog"));
}

/* A second stream keeps the kernels loaded, so cycles are cheap on a GPU. */
static Harness *
start_neighbour (void)
{
  Harness *h = harness_new (
      "%s ! %s", square_detector (HAAR, ""), square_detector (HOG, ""));

  find_boxes (h, new_ground_frame (h));
  return h;
}

static void
do_something (GstElement *pipeline, GRand *random)
{
  switch (g_rand_int_range (random, 0, 5)) {
    case 0:
      playback_await_preroll (pipeline);
      gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          g_rand_int_range (random, 0, 10) * GST_SECOND);
      break;
    case 1:
      playback_end_stream (pipeline);
      break;
    case 2:
      gst_element_set_state (pipeline, GST_STATE_PAUSED);
      break;
    default:
      break;
  }
}

/* The sleeps vary the moment. No outcome depends on them. */
GST_START_TEST (stops_at_any_moment)
{
  Harness *neighbour = start_neighbour ();
  g_autoptr (GstElement) pipeline = launch_chain (-1);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint cycles = count_cycles (500);
  guint64 frames = 0;
  MemoryGauge warm = { 0 };

  for (guint i = 0; i < cycles; i++) {
    memory_gauge_watch (&warm, i, cycles);
    fail_if (gst_element_set_state (pipeline, GST_STATE_PLAYING) ==
        GST_STATE_CHANGE_FAILURE);
    g_usleep (g_rand_int_range (random, 0, 3000));
    do_something (pipeline, random);
    g_usleep (g_rand_int_range (random, 0, 1000));
    fail_if (gst_bus_pop_filtered (pipeline->bus, GST_MESSAGE_ERROR));
    assert_equals_int (gst_element_set_state (pipeline, GST_STATE_NULL),
        GST_STATE_CHANGE_SUCCESS);
    frames += element_stat (pipeline, "hog", "frames");
  }
  memory_gauge_watch (&warm, cycles, cycles);
  fail_unless (frames > 0);
  harness_free (neighbour);
}
GST_END_TEST;

GST_START_TEST (pipelines_leave_nothing_behind)
{
  Harness *neighbour = start_neighbour ();
  guint count = count_cycles (1000);
  MemoryGauge warm = { 0 };

  for (guint i = 0; i < count; i++) {
    memory_gauge_watch (&warm, i, count);

    g_autoptr (GstElement) pipeline = launch_chain (2);
    g_free (playback_to_text (pipeline));
    assert_equals_int (element_stat (pipeline, "hog", "frames"), 2);
  }
  memory_gauge_watch (&warm, count, count);
  harness_free (neighbour);
}
GST_END_TEST;

GST_START_TEST (properties_change_beside_the_stream)
{
  Harness *neighbour = start_neighbour ();
  const gchar *changes[][3] = {
    { "haar", "model", square_cascade (20, 0.5) },
    { "haar", "model", square_cascade (24, 0.5) },
    { "haar", "model", "/no/such/model.xml" },
    { "haar", "scale-factor", "1.3" },
    { "haar", "scale-factor", "2" },
    { "haar", "detect-interval", "3" },
    { "haar", "detect-interval", "1" },
    { "haar", "motion-gate", "true" },
    { "haar", "motion-gate", "false" },
    { "haar", "max-in-flight", "1" },
    { "haar", "max-in-flight", "5" },
    { "haar", "memory", "system" },
    { "haar", "memory", "pinned" },
    { "hog", "within", "square" },
    { "hog", "within", "" },
    { "hog", "upscale", "1.5" },
    { "hog", "upscale", "1" },
    { "hog", "mask", "0,0; 1,0; 1,1" },
    { "hog", "mask", "" },
    { "hog", "backend", "cpu" },
    { "hog", "backend", test_backend_name () },
    { "hog", "luma-range", "full" },
    { "hog", "luma-range", "auto" },
    { "hog", "gamma", "false" },
    { "hog", "gamma", "true" },
  };
  g_autoptr (GstElement) pipeline = launch_chain (-1);
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < count_cycles (1000); i++) {
    const gchar **change =
        changes[g_rand_int_range (random, 0, G_N_ELEMENTS (changes))];
    GstElement *element = element_named (pipeline, change[0]);

    gst_util_set_object_arg (G_OBJECT (element), change[1], change[2]);
    g_usleep (g_rand_int_range (random, 0, 1000));
    /* On a busy machine the stream might otherwise miss all changes. */
    if (i % 10 == 0) {
      guint64 before = element_stat (pipeline, "hog", "frames");

      WAIT_UNTIL (element_stat (pipeline, "hog", "frames") > before);
    }
  }
  playback_end_stream (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  assert_equals_int (element_stat (pipeline, "hog", "frames"),
      element_stat (pipeline, "haar", "frames"));
  harness_free (neighbour);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, stops_at_any_moment);
  tcase_add_test (tests, pipelines_leave_nothing_behind);
  tcase_add_test (tests, properties_change_beside_the_stream);
}

SUITE_MAIN (add_tests)
