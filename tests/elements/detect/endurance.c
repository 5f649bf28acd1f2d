/* Many starts, stops, changes and frames: no hang, and no growth in memory. */

#include <dlfcn.h>
#include <malloc.h>

#include "tests/elements/detect/fixture.h"
#include "tests/support/backend.h"

/* Covers the caches of GLib and malloc. One leaked block a cycle is less, but
 * that is what the sanitizer builds find. */
#define HOST_SLACK (256 << 10)
/* The driver takes memory in steps of 2 MiB. */
#define DEVICE_SLACK (8 << 20)

typedef struct {
  gint64 host, device;
} Usage;

static gint64
device_usage (void)
{
  if (g_str_equal (test_backend_name (), "cpu"))
    return 0;

  g_autoptr (DetDevice) device = test_backend_open ();
  void *driver = dlopen ("libcuda.so.1", RTLD_NOW);
  int (*set_context) (void *) = dlsym (driver, "cuCtxSetCurrent");
  int (*get_info) (size_t *, size_t *) = dlsym (driver, "cuMemGetInfo_v2");
  size_t available = 0, total = 0;

  fail_if (set_context (device->cuda_context) ||
      get_info (&available, &total) || set_context (NULL));
  dlclose (driver);
  return (gint64) (total - available);
}

static Usage
usage (void)
{
  struct mallinfo2 heap = mallinfo2 ();

  return (Usage){ (gint64) (heap.uordblks + heap.hblkhd), device_usage () };
}

/* Call it before each of @count steps and after the last. */
static void
watch_memory (Usage *warm, guint step, guint count)
{
  if (step == count / 4)
    *warm = usage ();
  if (step < count)
    return;

  Usage end = usage ();

  g_print ("%u steps: %+" G_GINT64_FORMAT " bytes on the host, "
           "%+" G_GINT64_FORMAT " on the device\n",
      count, end.host - warm->host, end.device - warm->device);
  fail_unless (end.host - warm->host < HOST_SLACK);
  fail_unless (end.device - warm->device < DEVICE_SLACK);
}

static GstElement *
launch_chain (gint frames)
{
  return launch ("videotestsrc pattern=ball num-buffers=%d ! "
                 "video/x-raw,format=I420,width=64,height=48 ! %s ! %s ! %s ! "
                 "fakesink name=out",
      frames, fixture_element ("cudapyramid", ""),
      fixture_detector (HAAR, "name=haar"), fixture_detector (HOG, "name=hog"));
}

/* Another stream keeps the kernels loaded, so that cycles are cheap on a GPU.
 */
static Rig *
start_neighbour (void)
{
  Rig *rig = rig_new (
      "%s ! %s", fixture_detector (HAAR, ""), fixture_detector (HOG, ""));

  rig_process (rig, rig_frame (rig));
  return rig;
}

static void
do_something (GstElement *pipeline, GRand *random)
{
  switch (g_rand_int_range (random, 0, 5)) {
    case 0:
      gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
      gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          g_rand_int_range (random, 0, 10) * GST_SECOND);
      break;
    case 1:
      gst_element_send_event (pipeline, gst_event_new_eos ());
      gst_message_unref (gst_bus_timed_pop_filtered (
          pipeline->bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS));
      break;
    case 2:
      gst_element_set_state (pipeline, GST_STATE_PAUSED);
      break;
    default:
      break;
  }
}

GST_START_TEST (stops_at_any_moment)
{
  G_GNUC_UNUSED g_autoptr (Rig) neighbour = start_neighbour ();
  g_autoptr (GstElement) pipeline = launch_chain (-1);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint cycles = fixture_count (500);
  guint64 frames = 0;
  Usage warm = { 0 };

  for (guint i = 0; i < cycles; i++) {
    watch_memory (&warm, i, cycles);
    fail_if (gst_element_set_state (pipeline, GST_STATE_PLAYING) ==
        GST_STATE_CHANGE_FAILURE);
    g_usleep (g_rand_int_range (random, 0, 3000));
    do_something (pipeline, random);
    g_usleep (g_rand_int_range (random, 0, 1000));
    fail_if (pop_text (pipeline->bus, GST_MESSAGE_ERROR));
    fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_NULL),
        GST_STATE_CHANGE_SUCCESS);
    frames += element_stat (pipeline, "hog", "frames");
  }
  watch_memory (&warm, cycles, cycles);
  fail_unless (frames > 0);
}
END_TEST;

GST_START_TEST (pipelines_leave_nothing_behind)
{
  G_GNUC_UNUSED g_autoptr (Rig) neighbour = start_neighbour ();
  guint count = fixture_count (1000);
  Usage warm = { 0 };

  for (guint i = 0; i < count; i++) {
    watch_memory (&warm, i, count);

    g_autoptr (GstElement) pipeline = launch_chain (2);
    g_free (play_to_text (pipeline));
    fail_unless_equals_int (element_stat (pipeline, "hog", "frames"), 2);
  }
  watch_memory (&warm, count, count);
}
END_TEST;

static GstPadProbeReturn
count_and_drop (GstPad *pad, GstPadProbeInfo *info, gpointer found)
{
  *(guint *) found += gst_buffer_get_n_meta (
      info->data, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (a_million_frames_keep_memory_flat)
{
  g_autoptr (Rig) rig = rig_new ("%s ! %s",
      fixture_element ("cudapyramid", "max-in-flight=1 scale-factor=1.2"),
      fixture_detector (HAAR, "max-in-flight=16"));
  guint count = fixture_count (1000000), found = 0;
  Usage warm = { 0 };

  rig_set_video (rig, "I420", 20, 20, "");

  g_autoptr (GstBuffer) empty = rig_frame (rig);
  g_autoptr (GstBuffer) full = rig_frame (rig);

  paint_target (full, &rig->info, 0, 0, TARGET);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
      count_and_drop, &found, NULL);
  for (guint i = 0; i < count; i++) {
    watch_memory (&warm, i, count);
    if (gst_pad_push (rig->harness->srcpad,
            gst_buffer_ref (i % 10 ? empty : full)) != GST_FLOW_OK)
      fail ("frame %u was refused", i);
  }
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  watch_memory (&warm, count, count);
  fail_unless_equals_int (found, count / 10);
}
END_TEST;

GST_START_TEST (properties_change_beside_the_stream)
{
  G_GNUC_UNUSED g_autoptr (Rig) neighbour = start_neighbour ();
  const gchar *changes[][3] = {
    { "haar", "model", fixture_cascade (20, 0.5) },
    { "haar", "model", fixture_cascade (24, 0.5) },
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
  for (guint i = 0; i < fixture_count (1000); i++) {
    const gchar **change =
        changes[g_rand_int_range (random, 0, G_N_ELEMENTS (changes))];
    g_autoptr (GstElement) element =
        gst_bin_get_by_name (GST_BIN (pipeline), change[0]);

    gst_util_set_object_arg (G_OBJECT (element), change[1], change[2]);
    g_usleep (g_rand_int_range (random, 0, 1000));
  }
  gst_element_send_event (pipeline, gst_event_new_eos ());

  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      pipeline->bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  fail_unless_equals_int (GST_MESSAGE_TYPE (end), GST_MESSAGE_EOS);
  fail_unless_equals_int (element_stat (pipeline, "hog", "frames"),
      element_stat (pipeline, "haar", "frames"));
}
END_TEST;

static Suite *
make_suite (void)
{
  Suite *suite = suite_create ("endurance");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, stops_at_any_moment);
  tcase_add_test (tests, pipelines_leave_nothing_behind);
  tcase_add_test (tests, a_million_frames_keep_memory_flat);
  tcase_add_test (tests, properties_change_beside_the_stream);
  return suite;
}

int
main (int argc, char **argv)
{
  return fixture_run (make_suite, argc, argv);
}
