/* The clock that all elements share, on timestamps as they really come. */

#include "gst/base/gstdetectclock.h"
#include "tests/elements/track/visit.h"

#define PERIOD ((gint64) FRAME_DURATION)
#define SECOND ((gint64) GST_SECOND)
#define HOUR (3600 * SECOND)
#define NONE (-1)

typedef struct {
  GstDetectClock clock;
  GstSegment segment;
  GstVideoInfo info;
  GstBuffer *frame;
  GstDetectTick tick;
  GstClockTime origin;
  guint n_afresh, n_doubted;
} Stream;

/* Returns the clock's time since the first frame. */
static gint64
feed (Stream *stream, gint64 pts)
{
  GST_BUFFER_PTS (stream->frame) = pts;
  stream->tick = gst_detect_clock_tick (
      &stream->clock, &stream->segment, &stream->info, stream->frame);
  fail_unless (stream->tick.seconds > 0);
  stream->n_afresh += stream->tick.afresh;
  stream->n_doubted += stream->tick.doubted;
  if (stream->origin == 0)
    stream->origin = stream->tick.time;
  return stream->tick.time - stream->origin;
}

static Stream
open_stream (void)
{
  Stream stream = { .info = video_info ("GRAY8", 8, 8),
    .frame = gst_buffer_new () };

  gst_segment_init (&stream.segment, GST_FORMAT_TIME);
  gst_detect_clock_restart (&stream.clock);
  return stream;
}

static void
close_stream (Stream *stream)
{
  gst_detect_clock_clear (&stream->clock);
  gst_buffer_unref (stream->frame);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stream, close_stream)

/* Feeds sound timestamps, and expects the clock to keep them exactly. */
static gint64
run (Stream *stream, gint64 pts, gint64 step, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++, pts += step)
    assert_equals_int64 (feed (stream, pts), pts);
  return pts;
}

/* What each pattern adds to the timestamps, in hundredths of a frame, and how
 * far from the truth it may take the clock. */
static const struct {
  gint errors[6], tolerance;
} patterns[] = {
  { { 0, 0, -100, 0, 0, -100 }, 0 }, /* as Megamind.avi decodes */
  { { 0, 100, 0, 0, 100, 0 }, 100 },
  { { 0, -100, -200, 0, -100, -200 }, 1 },
  { { 0, -100, -200, -300, -400, -500 }, 1 },
  { { 0, 30, -40, 10, 45, -45 }, 45 },
  { { 0, 150, -120, 90, -170, 20 }, 200 },
  { { 0, 200, -100, -100, 100, -100 }, 200 }, /* in decoding order */
  { { 0, 0, 900, 0, 0, 0 }, 900 },
  { { 0, 0, 0, -900, 0, 0 }, 0 },
  { { 0, 9000, 0, -9000, 0, 0 }, 0 },
  { { 0, 9000, 9000, 0, -9000, -9000 }, 0 },
};

GST_START_TEST (errors_do_not_add_up)
{
  g_auto (Stream) stream = open_stream ();

  for (gint i = 0; i < 600; i++) {
    gint64 error = patterns[__i__].errors[i % 6] * PERIOD / 100;
    gint64 tolerance = 1 + patterns[__i__].tolerance * PERIOD / 100;

    assert_near (
        feed (&stream, HOUR + i * PERIOD + error), i * PERIOD, tolerance);
  }
  assert_equals_int (stream.n_afresh, 1);
}
GST_END_TEST;

GST_START_TEST (a_stray_changes_nothing)
{
  static const gint64 strays[] = { 0, 9 * SECOND, 11 * SECOND, HOUR, NONE, -2,
    G_MAXINT64, G_MAXINT64 / 2 };
  g_auto (Stream) stream = open_stream ();

  for (guint i = 0; i < G_N_ELEMENTS (strays); i++) {
    gint64 pts =
        run (&stream, i ? (250 + 2 * i - 1) * PERIOD : 0, PERIOD, i ? 1 : 250);

    assert_equals_int64 (feed (&stream, strays[i]), pts);
  }
  assert_equals_int (stream.n_afresh, 1);
}
GST_END_TEST;

GST_START_TEST (a_decoder_may_repeat_a_stray_until_it_is_due)
{
  g_auto (Stream) stream = open_stream ();

  for (gint i = 0; i < 1000; i++)
    assert_equals_int64 (
        feed (&stream, MAX (i, i < 50 ? 0 : 800) * PERIOD), i * PERIOD);
  assert_equals_int (stream.n_doubted, 1);
}
GST_END_TEST;

GST_START_TEST (the_first_timestamp_may_be_the_stray)
{
  g_auto (Stream) stream = open_stream ();

  feed (&stream, HOUR);
  run (&stream, PERIOD, PERIOD, 50);
  assert_equals_int (stream.n_afresh, 1);
}
GST_END_TEST;

GST_START_TEST (a_gap_counts_once_it_has_lasted)
{
  g_auto (Stream) stream = open_stream ();
  gint64 pts = run (&stream, 0, PERIOD, 50);

  assert_equals_int64 (feed (&stream, HOUR), pts);
  assert_equals_int64 (feed (&stream, HOUR + PERIOD), pts + PERIOD);
  pts = run (&stream, HOUR + 2 * PERIOD, PERIOD, 2);
  assert_equals_int (stream.n_doubted, 2);

  /* It does not make the next stray credible. */
  assert_equals_int64 (feed (&stream, pts + SECOND), pts);
  assert_equals_int (stream.n_afresh, 1);
}
GST_END_TEST;

GST_START_TEST (a_short_or_announced_gap_counts_at_once)
{
  g_auto (Stream) stream = open_stream ();
  gint64 pts = run (&stream, 0, PERIOD, 50);
  g_autoptr (GstEvent) gap = gst_event_new_gap (pts, HOUR);

  gst_detect_clock_follow (&stream.clock, &stream.segment, gap);
  pts = run (&stream, pts + HOUR, PERIOD, 200);
  pts = run (&stream, pts + 10 * PERIOD, PERIOD, 50);

  GST_BUFFER_FLAG_SET (stream.frame, GST_BUFFER_FLAG_DISCONT);
  pts = run (&stream, pts + 20 * PERIOD, PERIOD, 1);

  GST_BUFFER_DURATION (stream.frame) = 60 * SECOND;
  run (&stream, pts, 60 * SECOND, 2);
  assert_equals_int (stream.n_doubted, 0);
}
GST_END_TEST;

GST_START_TEST (the_frame_rate_may_be_anything)
{
  static const gint64 steps[] = { SECOND / 60, 30 * SECOND, SECOND / 30,
    SECOND / 2, SECOND / 240, HOUR, PERIOD };
  g_auto (Stream) stream = open_stream ();
  gint64 pts = 0;

  stream.info.fps_n = __i__ * FRAME_RATE;
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    for (guint j = 0; j < 3; j++, pts += steps[i])
      feed (&stream, pts);
    pts = run (&stream, pts, steps[i], 200);
  }
  assert_equals_int (stream.n_afresh, 1);
}
GST_END_TEST;

GST_START_TEST (few_frames_need_a_timestamp)
{
  g_auto (Stream) stream = open_stream ();

  /* The frames come faster than the caps promise. */
  const gint64 step = PERIOD * (5 + __i__) / 10;

  for (gint i = 0; i < 2000; i++) {
    gint64 time = feed (&stream, i % 20 ? NONE : i * step);

    if (i > 100)
      assert_near (time, i * step, __i__ ? 5 * PERIOD : PERIOD);
  }
}
GST_END_TEST;

GST_START_TEST (timestamps_may_start_again_or_pause)
{
  g_auto (Stream) stream = open_stream ();

  for (gint i = 0; i < 200; i++)
    assert_equals_int64 (feed (&stream, i % 100 * PERIOD), i * PERIOD);
  assert_equals_int (stream.n_afresh, 2);

  for (gint i = 200; i < 600; i++)
    assert_near (
        feed (&stream, MAX (99, i - 300) * PERIOD), i * PERIOD, PERIOD + 1);
  assert_equals_int (stream.n_afresh, 2);
}
GST_END_TEST;

GST_START_TEST (the_speed_of_playback_does_not_count)
{
  g_auto (Stream) played = open_stream (), rewritten = open_stream ();

  played.segment.rate = -4;
  rewritten.segment.applied_rate = 4;
  for (gint i = 0; i < 50; i++) {
    assert_equals_int64 (feed (&played, HOUR - i * PERIOD), i * PERIOD);
    assert_equals_int64 (feed (&rewritten, i * PERIOD), 4 * i * PERIOD);
  }
}
GST_END_TEST;

GST_START_TEST (years_leave_no_drift)
{
  g_auto (Stream) stream = open_stream ();
  const gint64 step = 24 * HOUR + 1;

  stream.info.fps_n = 1;
  stream.info.fps_d = 24 * 3600;
  run (&stream, run (&stream, 0, step, 1000) - step + 5000001, 5000001, 1000);
}
GST_END_TEST;

GST_START_TEST (any_garbage_moves_time_forward)
{
  g_auto (Stream) stream = open_stream ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gint i = 0; i < 5000; i++) {
    guint64 bits = (guint64) g_rand_int (random) << 32 | g_rand_int (random);

    stream.segment.rate = i / 500 % 2 ? -1 : 1;
    GST_BUFFER_DURATION (stream.frame) = bits >> i % 64;
    feed (&stream, bits >> g_rand_int_range (random, 0, i % 2 ? 4 : 64));
  }
}
GST_END_TEST;

/* In seconds, for one frame at each place on the way through the door. */
static const gdouble wrong_by[] = { 3600, 20, 5, 0.9, 0.4, -0.4, -0.9, -5,
  -1000 };

GST_START_TEST (a_wrong_timestamp_loses_no_crossing)
{
  for (gint x = 370; x <= 430; x += 10) {
    Harness *h = start_gate ("detecttrack", NULL);
    gint64 error = wrong_by[__i__] * SECOND;

    h->next_pts = 1000 * SECOND;
    stroll (h, 300, x);
    h->next_pts += error;
    stand (h, x, 1);
    h->next_pts -= error;
    stroll (h, x + 10, 700);
    expect_log (h, "track-start 1;in 1;zone-enter 1;");
    harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (a_track_outlives_a_short_gap_but_not_a_long_one)
{
  Harness *h = start_gate ("detecttrack", NULL);

  stroll (h, 200, 350);
  h->next_pts += 12 * h->pts_step;
  stroll (h, 470, 520);
  expect_log (h, "track-start 1;in 1;");

  /* Somebody else, who has not come through the door. */
  stroll (h, 520, 420);
  h->next_pts += HOUR;
  stand (h, 385, 5);
  expect_log (h, "track-end 1;track-start 2;");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (repeated_timestamps_do_not_hurry_a_loiterer)
{
  Harness *h = start_gate ("detecttrack", NULL);

  /* It enters on its third frame, and two seconds are twenty more. */
  for (gint i = 0; i < 23; i++) {
    if (i == 22)
      expect_log (h, "track-start 1;zone-enter 1;");
    h->next_pts = (i - (i % 3 == 2)) * h->pts_step;
    stand (h, 700, 1);
  }
  expect_log (h, "loiter 1;");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, errors_do_not_add_up, 0, G_N_ELEMENTS (patterns));
  tcase_add_test (tests, a_stray_changes_nothing);
  tcase_add_test (tests, a_decoder_may_repeat_a_stray_until_it_is_due);
  tcase_add_test (tests, the_first_timestamp_may_be_the_stray);
  tcase_add_test (tests, a_gap_counts_once_it_has_lasted);
  tcase_add_test (tests, a_short_or_announced_gap_counts_at_once);
  tcase_add_loop_test (tests, the_frame_rate_may_be_anything, 0, 2);
  tcase_add_loop_test (tests, few_frames_need_a_timestamp, 0, 5);
  tcase_add_test (tests, timestamps_may_start_again_or_pause);
  tcase_add_test (tests, the_speed_of_playback_does_not_count);
  tcase_add_test (tests, years_leave_no_drift);
  tcase_add_test (tests, any_garbage_moves_time_forward);
  tcase_add_loop_test (
      tests, a_wrong_timestamp_loses_no_crossing, 0, G_N_ELEMENTS (wrong_by));
  tcase_add_test (tests, a_track_outlives_a_short_gap_but_not_a_long_one);
  tcase_add_test (tests, repeated_timestamps_do_not_hurry_a_loiterer);
}

SUITE_MAIN (add_tests)
