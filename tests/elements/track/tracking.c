/* detecttrack and detectzones, fed with another detector's plain ROI metas. */

#include <glib/gstdio.h>
#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>
#include <gst/cudadetect/results.h>
#include <gst/video/video.h>

#define PERIOD (GST_SECOND / 10)
#define NOBODY (-1)
#define CONFIG \
  "[line door]\npoints=0.5,1; 0.5,0\n" \
  "[zone yard]\npoints=0.7,0; 1,0; 1,1; 0.7,1\nloiter-seconds=2\n"

typedef GstVideoRegionOfInterestMeta Roi;

static gchar *folder, *config, *state;
static GstHarness *harness;
static GstElement *zones;
static GstBus *bus;
static GstClockTime pts;
static GstClockTimeDiff pts_step;
static gint shrink; /* what divides the frame of 800 x 400 */

static void
write_file (const gchar *path, const gchar *text)
{
  fail_unless (g_file_set_contents (path, text, -1, NULL));
}

static void
set_up (void)
{
  folder = g_dir_make_tmp ("track-XXXXXX", NULL);
  config = g_build_filename (folder, "gate.ini", NULL);
  state = g_build_filename (folder, "counts", NULL);
  bus = gst_bus_new ();
  write_file (config, CONFIG);
}

static void
stop (void)
{
  g_clear_pointer (&harness, gst_harness_teardown);
  gst_clear_object (&zones);
}

static void
tear_down (void)
{
  stop ();
  gst_bus_set_flushing (bus, TRUE);
  gst_object_unref (bus);
  g_remove (config);
  g_remove (state);
  g_rmdir (folder);
  g_free (config);
  g_free (state);
  g_free (folder);
}

static void
set_size (const gchar *features, gint divisor)
{
  g_autofree gchar *caps = g_strdup_printf (
      "video/x-raw%s,format=NV12,width=%d,height=%d,framerate=10/1", features,
      800 / divisor, 400 / divisor);

  shrink = divisor;
  gst_harness_set_src_caps_str (harness, caps);
}

static void
start (const gchar *before, const gchar *state_file)
{
  g_autofree gchar *line =
      g_strconcat (before, " ! detectzones name=zones", NULL);
  g_autoptr (GstElement) bin =
      gst_object_ref_sink (gst_parse_bin_from_description (line, TRUE, NULL));

  zones = gst_bin_get_by_name (GST_BIN (bin), "zones");
  g_object_set (zones, "config", config, "state-file", state_file, NULL);
  gst_element_set_bus (bin, bus);
  harness = gst_harness_new_with_element (bin, "sink", "src");
  set_size ("", 1);
  pts = 0;
  pts_step = PERIOD;
}

/* The elements never touch pixels, so a frame needs none. */
static GstBuffer *
new_frame (gint x)
{
  GstBuffer *buffer = gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = pts;
  if (GST_CLOCK_TIME_IS_VALID (pts))
    pts += pts_step;
  if (x != NOBODY)
    gst_buffer_add_video_region_of_interest_meta (buffer, "person",
        (x - 20) / shrink, 100 / shrink, 40 / shrink, 90 / shrink);
  return buffer;
}

static void
push (gint x, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    gst_buffer_unref (gst_harness_push_and_pull (harness, new_frame (x)));
}

static void
walk (gint from, gint to)
{
  for (gint x = from; x != to; x += to > from ? 10 : -10)
    push (x, 1);
}

static void
log_message (GString *log, GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);
  const gchar *direction = gst_structure_get_string (fields, "direction");
  g_autoptr (GError) error = NULL;
  gint64 track;

  if (gst_structure_get_int64 (fields, "track", &track))
    g_string_append_printf (log, "%s %d;",
        direction ? direction : gst_structure_get_string (fields, "type"),
        (gint) track);
  else if (gst_structure_get (fields, "gerror", G_TYPE_ERROR, &error, NULL))
    g_string_append_printf (
        log, "%s: %s;", GST_MESSAGE_TYPE_NAME (message), error->message);
}

/* The events, warnings and errors on the bus since the last call. A filtered
 * pop would free messages under the bus's lock, and a pad that is freed with
 * one posts another. */
static gchar *
read_bus (void)
{
  GString *log = g_string_new ("");
  GstMessage *message;

  while ((message = gst_bus_pop (bus))) {
    if (gst_message_get_structure (message))
      log_message (log, message);
    gst_message_unref (message);
  }
  return g_string_free (log, FALSE);
}

/* @pattern may hold "*". */
#define expect(pattern) \
  G_STMT_START \
  { \
    g_autofree gchar *log = read_bus (); \
    fail_unless ( \
        g_pattern_match_simple (pattern, log), "the bus has \"%s\"", log); \
  } \
  G_STMT_END

static guint64
count (const gchar *name, const gchar *field)
{
  g_autoptr (GstStructure) counts = NULL, entry = NULL;
  g_auto (GValue) number = G_VALUE_INIT;

  g_object_get (zones, "counts", &counts, NULL);
  fail_unless (
      gst_structure_get (counts, name, GST_TYPE_STRUCTURE, &entry, NULL));
  fail_unless (g_value_transform (gst_structure_get_value (entry, field),
      g_value_init (&number, G_TYPE_UINT64)));
  return g_value_get_uint64 (&number);
}

static void
push_segment (GstClockTime from, gdouble rate)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = from;
  segment.rate = rate;
  segment.stop = 1000 * GST_SECOND;
  fail_unless (
      gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

static void
check_whole_visit (void)
{
  walk (100, 700);
  expect ("track-start 1;in 1;zone-enter 1;");
  push (700, 6);
  expect ("");
  push (700, 4);
  expect ("loiter 1;");
  assert_equals_uint64 (count ("yard", "occupancy"), 1);
  walk (700, 300);
  push (NOBODY, 50);
  expect ("zone-leave 1;out 1;track-end 1;");
  assert_equals_uint64 (count ("door", "in"), 1);
  assert_equals_uint64 (count ("door", "out"), 1);
  assert_equals_uint64 (count ("yard", "occupancy"), 0);
}

GST_START_TEST (test_whole_visit)
{
  start ("detecttrack", NULL);
  check_whole_visit ();
}
GST_END_TEST;

GST_START_TEST (test_no_timestamps)
{
  start ("detecttrack", NULL);
  pts = GST_CLOCK_TIME_NONE;
  check_whole_visit ();
}
GST_END_TEST;

GST_START_TEST (test_stuck_timestamps)
{
  start ("detecttrack", NULL);
  pts_step = 0;
  check_whole_visit ();
}
GST_END_TEST;

GST_START_TEST (test_reverse_playback)
{
  start ("detecttrack", NULL);
  push_segment (0, -1);
  pts = 900 * GST_SECOND;
  pts_step = -PERIOD;
  check_whole_visit ();
}
GST_END_TEST;

GST_START_TEST (test_time_follows_timestamps)
{
  start ("detecttrack", NULL);
  pts_step = GST_SECOND;
  push (700, 5);
  expect ("track-start 1;zone-enter 1;loiter 1;");
}
GST_END_TEST;

GST_START_TEST (test_cuda_memory_passes)
{
  g_autoptr (GstBuffer) in = NULL, out = NULL;
  g_autoptr (GstCaps) caps = NULL;
  GstMemory *memory = gst_allocator_alloc (NULL, 16, NULL);

  start ("detecttrack", NULL);
  set_size ("(memory:CUDAMemory)", 1);
  in = new_frame (100);
  gst_buffer_append_memory (in, memory);
  out = gst_harness_push_and_pull (harness, gst_buffer_ref (in));
  fail_unless (out != in && gst_buffer_peek_memory (out, 0) == memory);
  caps = gst_pad_get_current_caps (harness->sinkpad);
  fail_unless (gst_caps_features_contains (
      gst_caps_get_features (caps, 0), "memory:CUDAMemory"));
  check_whole_visit ();
}
GST_END_TEST;

GST_START_TEST (test_resolution_halves)
{
  g_autoptr (GstBuffer) out = NULL;
  const Roi *roi;

  start ("detecttrack", NULL);
  walk (100, 390);
  set_size ("", 2);
  out = gst_harness_push_and_pull (harness, new_frame (NOBODY));
  roi = gst_buffer_get_video_region_of_interest_meta_id (out, 0);
  assert_equals_int (roi->x, (390 - 20) / 2);
  assert_equals_int (roi->h, 45);
  walk (400, 600);
  set_size ("", 1);
  walk (600, 620);
  set_size ("", 2);
  walk (620, 640);
  expect ("track-start 1;in 1;zone-enter 1;");
  assert_equals_uint64 (count ("yard", "occupancy"), 1);
}
GST_END_TEST;

GST_START_TEST (test_seek_and_new_stream)
{
  start ("detecttrack", NULL);
  push (600, 5);
  push_segment (0, 1);
  push (600, 5);
  expect ("track-start 1;zone-enter 1;");

  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  push_segment (0, 1);
  push (390, 5);
  expect ("track-end 1;zone-leave 1;track-start 2;");

  /* None of these jumps over the line is a crossing. */
  gst_harness_push_event (harness, gst_event_new_stream_start ("another"));
  push (420, 5);
  expect ("track-end 2;track-start 3;");
  push_segment (pts, 1);
  push (380, 5);
  expect ("track-end 3;track-start 4;");
  pts = 0;
  push (420, 5);
  expect ("track-end 4;track-start 5;");

  gst_harness_push_event (harness, gst_event_new_eos ());
  expect ("track-end 5;");
  assert_equals_uint64 (count ("yard", "in"), 1);
}
GST_END_TEST;

static Roi *
add_roi (GstBuffer *buffer, const gchar *label, gint id, guint x, guint size)
{
  Roi *roi = gst_buffer_add_video_region_of_interest_meta (
      buffer, label, x, 100, size, size);

  roi->id = id;
  return roi;
}

GST_START_TEST (test_metas)
{
  g_autoptr (GstBuffer) out = NULL;
  const Roi *person, *face;

  start ("detecttrack", NULL);
  for (guint i = 0; i < 5; i++) {
    GstBuffer *buffer = new_frame (NOBODY);

    gst_video_region_of_interest_meta_add_param (
        add_roi (buffer, "person", 5, 104, 80),
        gst_structure_new (
            "detection", "confidence", G_TYPE_DOUBLE, 0.6, NULL));
    add_roi (buffer, "person", 7, 100, 80);
    add_roi (buffer, "face", 9, 120, 20)->parent_id = 5;
    gst_clear_buffer (&out);
    out = gst_harness_push_and_pull (harness, buffer);
  }
  fail_if (gst_buffer_get_video_region_of_interest_meta_id (out, 5));
  face = gst_buffer_get_video_region_of_interest_meta_id (out, 9);
  assert_equals_int (face->parent_id, 7);

  gst_buffer_unref (out);
  out = gst_harness_push_and_pull (harness, new_frame (700));
  person = gst_buffer_get_video_region_of_interest_meta_id (out, 1);
  face = gst_buffer_get_video_region_of_interest_meta_id (out, 2);
  assert_equals_int (person->w, 80);
  assert_equals_int (face->parent_id, person->id);
  fail_unless (
      gst_detect_get_details (gst_detect_get_results (out), face)->predicted);
}
GST_END_TEST;

GST_START_TEST (test_other_tracker)
{
  start ("identity", NULL);
  for (gint x = 300; x < 500; x += 10) {
    GstBuffer *buffer = new_frame (NOBODY);

    gst_video_region_of_interest_meta_add_param (
        add_roi (buffer, "car", 0, x, 50),
        gst_structure_new ("object_id", "id", G_TYPE_INT, 42, NULL));
    gst_buffer_unref (gst_harness_push_and_pull (harness, buffer));
  }
  expect ("in 42;");
}
GST_END_TEST;

/* The first tracker's ids and predictions are not the second one's. */
GST_START_TEST (test_two_trackers)
{
  g_autoptr (GstBuffer) out = NULL;

  start ("detecttrack max-age=0.25 ! detecttrack", NULL);
  push (700, 10);
  out = gst_harness_push_and_pull (harness, new_frame (NOBODY));
  assert_equals_int (
      gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
      1);
  fail_unless (gst_detect_get_details (gst_detect_get_results (out),
      (Roi *) gst_buffer_get_meta (
          out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))
                   ->predicted);
  push (NOBODY, 4);
  push (700, 5);
  assert_equals_uint64 (count ("yard", "in"), 1);
  assert_equals_uint64 (count ("yard", "out"), 0);
}
GST_END_TEST;

GST_START_TEST (test_no_tracker)
{
  start ("detecttrack min-hits=100 ! queue", NULL);
  walk (100, 700);
  expect ("");
  stop ();

  start ("identity", NULL);
  walk (100, 700);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect ("warning: Nothing is counted, because no object has a track: put "
          "detecttrack before detectzones.;");
}
GST_END_TEST;

GST_START_TEST (test_new_config)
{
  start ("detecttrack", NULL);
  walk (300, 380);
  write_file (config, "[line door]\npoints=0,5,1; 0,5,0");
  g_object_set (zones, "config", config, NULL);
  walk (380, 450);
  expect ("track-start 1;warning: *gate.ini: line 2, group [line door], key "
          "points: *;in 1;");

  write_file (config, "[line door]\npoints=0.6,1; 0.6,0");
  g_object_set (zones, "config", config, NULL);
  walk (450, 700);
  expect ("in 1;");
  assert_equals_uint64 (count ("door", "in"), 2);
}
GST_END_TEST;

static gpointer
meddle (gpointer done)
{
  while (!g_atomic_int_get ((gint *) done)) {
    g_object_set (zones, "config", config, "margin", 0.25, NULL);
    count ("door", "in");
    g_usleep (100);
  }
  return NULL;
}

GST_START_TEST (test_config_from_another_thread)
{
  gint done = FALSE;
  GThread *thread;

  start ("detecttrack", state);
  thread = g_thread_new ("meddle", meddle, &done);
  for (guint i = 0; i < 20; i++) {
    walk (300, 700);
    walk (700, 300);
  }
  g_atomic_int_set (&done, TRUE);
  g_thread_join (thread);
  assert_equals_uint64 (count ("door", "out"), 20);
  assert_equals_uint64 (count ("yard", "in"), 20);
}
GST_END_TEST;

GST_START_TEST (test_counts_survive_restart)
{
  write_file (state, "");
  for (guint run = 1; run <= 3; run++) {
    start ("detecttrack", state);
    walk (300, 500);
    assert_equals_uint64 (count ("door", "in"), run);
    if (run == 3)
      g_signal_emit_by_name (zones, "reset-counts");
    stop ();
    expect ("track-start 1;in 1;track-end 1;");
  }
  start ("detecttrack", state);
  assert_equals_uint64 (count ("door", "in"), 0);
}
GST_END_TEST;

GST_START_TEST (test_reset_while_stopped)
{
  start ("detecttrack", state);
  walk (300, 500);
  for (guint resets = 0; resets < 2; resets++) {
    gst_element_set_state (zones, GST_STATE_READY);
    if (resets)
      g_signal_emit_by_name (zones, "reset-counts");
    gst_element_set_state (zones, GST_STATE_PLAYING);
    assert_equals_uint64 (count ("door", "in"), 1 - resets);
  }
}
GST_END_TEST;

GST_START_TEST (test_state_cannot_be_saved)
{
  g_autofree gchar *path = g_build_filename (folder, "absent", "counts", NULL);

  start ("detecttrack", path);
  walk (300, 500);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect ("*warning: *absent/counts cannot be saved*");
  assert_equals_uint64 (count ("door", "in"), 1);
}
GST_END_TEST;

static void
fail_to_start (const gchar *config_file)
{
  g_autoptr (GstElement) element =
      gst_element_factory_make ("detectzones", NULL);

  gst_element_set_bus (element, bus);
  g_object_set (element, "config", config_file, "state-file", state, NULL);
  assert_equals_int (gst_element_set_state (element, GST_STATE_PLAYING),
      GST_STATE_CHANGE_FAILURE);
  gst_element_set_state (element, GST_STATE_NULL);
}

GST_START_TEST (test_bad_files_at_start)
{
  const gchar *newer = "[state]\nversion=2\n";
  g_autofree gchar *content = NULL;

  fail_to_start (NULL);
  expect ("error: *set the property config*");
  fail_to_start ("absent.ini");
  expect ("error: absent.ini: *");

  write_file (state, newer);
  fail_to_start (config);
  expect ("error: *counts: line 2, *newer*");
  fail_unless (g_file_get_contents (state, &content, NULL, NULL));
  assert_equals_string (content, newer);
}
GST_END_TEST;

static Suite *
track_suite (void)
{
  Suite *suite = suite_create ("track");
  TCase *tests = tcase_create ("elements");

  suite_add_tcase (suite, tests);
  tcase_add_checked_fixture (tests, set_up, tear_down);
  tcase_add_test (tests, test_whole_visit);
  tcase_add_test (tests, test_no_timestamps);
  tcase_add_test (tests, test_stuck_timestamps);
  tcase_add_test (tests, test_reverse_playback);
  tcase_add_test (tests, test_time_follows_timestamps);
  tcase_add_test (tests, test_cuda_memory_passes);
  tcase_add_test (tests, test_resolution_halves);
  tcase_add_test (tests, test_seek_and_new_stream);
  tcase_add_test (tests, test_metas);
  tcase_add_test (tests, test_other_tracker);
  tcase_add_test (tests, test_two_trackers);
  tcase_add_test (tests, test_no_tracker);
  tcase_add_test (tests, test_new_config);
  tcase_add_test (tests, test_config_from_another_thread);
  tcase_add_test (tests, test_counts_survive_restart);
  tcase_add_test (tests, test_reset_while_stopped);
  tcase_add_test (tests, test_state_cannot_be_saved);
  tcase_add_test (tests, test_bad_files_at_start);
  return suite;
}

GST_CHECK_MAIN (track)
