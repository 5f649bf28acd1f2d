/* The overlay's lead-seconds, and what passes between photographs. */

#include "tests/elements/output/chequer.h"
#include "tests/support/harness.h"
#include "tests/support/playback.h"

/* Five frames. */
#define LEADER "overlay mode=fill hold-seconds=0 lead-seconds=0.2"
#define LEAD 5

static const DetBox face = { 40, 20, 16, 16 };

static void
push_frame (Harness *h, guint number, const DetBox *box)
{
  GstBuffer *frame = new_chequered_frame (&h->info, number, "face");

  if (box)
    add_object (frame, &h->info,
        make_object ("face", box->x, box->y, box->width, box->height));
  assert_equals_int (gst_harness_push (h->gst, frame), GST_FLOW_OK);
}

/* A letter for each frame that has come out: `.` if nothing is hidden, `#` if
 * @box is, and `W` if all is. */
static const gchar *
pull_all (Harness *h, DetBox box)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GstBuffer *frame;

  while ((frame = gst_harness_try_pull (h->gst))) {
    gint hidden = count_hidden (frame, &h->info);

    g_string_append_c (text,
        hidden == h->info.width * h->info.height      ? 'W'
            : hidden == 0                             ? '.'
            : count_clear (frame, &h->info, box) == 0 ? '#'
                                                      : '?');
    gst_buffer_unref (frame);
  }
  return g_intern_string (text->str);
}

GST_START_TEST (hides_for_that_long_before_the_first_detection)
{
  Harness *h = harness_new (LEADER);

  for (guint i = 0; i < 14; i++) {
    push_frame (h, i, i == 8 || i == 9 ? &face : NULL);
    assert_equals_int (
        gst_harness_buffers_received (h->gst), MAX ((gint) i + 1 - LEAD, 0));
  }
  fail_unless (harness_push_eos (h));
  assert_equals_string (pull_all (h, face), "...#######....");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (covers_a_miss_and_the_frames_between_scans)
{
  Harness *h = harness_new (LEADER);

  for (guint i = 0; i < 6; i++)
    push_frame (h, i, i == 0 || i == 4 ? &face : NULL);
  for (guint i = 6; i < 14; i++) {
    GstBuffer *frame = new_chequered_frame (&h->info, i, NULL);

    gst_detect_results_mark_searched (
        frame, &(GQuark){ g_quark_from_string ("face") }, 1, FALSE);
    gst_harness_push (h->gst, frame);
  }
  push_frame (h, 14, &face);
  harness_push_eos (h);
  assert_equals_string (pull_all (h, face), "#####....######");
  harness_free (h);
}
GST_END_TEST;

/* It moves by a quarter of its width each frame. */
GST_START_TEST (reaches_back_the_way_that_the_object_came)
{
  GstVideoInfo info = video_info ("GRAY8", 320, 80);
  Harness *h = harness_new_for (&info, "overlay mode=fill lead-seconds=0.4");

  for (gint i = 0; i < 14; i++)
    push_frame (h, i, i < 9 ? NULL : &(DetBox){ 100 + 8 * i, 20, 32, 32 });
  harness_push_eos (h);
  for (gint i = 0; i < 14; i++) {
    g_autoptr (GstBuffer) out = harness_pull (h);

    assert_equals_int (
        count_clear (out, &info, (DetBox){ 100 + 8 * i, 20, 32, 32 }), 0);
    assert_equals_int (
        count_clear (out, &info, (DetBox){ 0, 0, 60, 80 }), 4800);
  }
  harness_free (h);
}
GST_END_TEST;

static GstPadProbeReturn
note_item (GstPad *pad, GstPadProbeInfo *info, gpointer text)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo video;

  if (GST_IS_EVENT (info->data)) {
    g_string_append_printf (text, "%s ", GST_EVENT_TYPE_NAME (info->data));
  } else {
    fail_unless (gst_video_info_from_caps (&video, caps));
    assert_equals_int (gst_buffer_get_size (info->data), video.size);
    g_string_append_printf (text, "%d%s%s ",
        (gint) (GST_BUFFER_PTS (info->data) / FRAME_DURATION),
        count_hidden (info->data, &video) ? "#" : "",
        GST_BUFFER_IS_DISCONT (info->data) ? "!" : "");
  }
  return GST_PAD_PROBE_OK;
}

static GString *
note_output (Harness *h)
{
  GString *text = g_string_new (NULL);

  gst_pad_add_probe (h->gst->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM,
      note_item, text, NULL);
  return text;
}

static void
push_tag (Harness *h)
{
  gst_harness_push_event (h->gst,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_BITRATE, 1000, NULL)));
}

static void
ask (Harness *h, GstQuery *query)
{
  gst_pad_peer_query (h->gst->srcpad, query);
  gst_query_unref (query);
}

GST_START_TEST (events_keep_their_place_and_do_not_cut_the_lead)
{
  Harness *h = harness_new (LEADER);
  g_autoptr (GString) seen = note_output (h);
  GstBuffer *discont;

  for (guint i = 0; i < 3; i++)
    push_frame (h, i, NULL);
  push_tag (h);
  push_frame (h, 3, NULL);
  ask (h, gst_query_new_drain ());
  harness_set_video (h, "GRAY8", 192, 128, "");

  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&h->info);

  ask (h, gst_query_new_allocation (caps, TRUE));
  gst_harness_push_upstream_event (h->gst, gst_event_new_reconfigure ());
  push_frame (h, 4, NULL);
  discont = new_chequered_frame (&h->info, 5, "face");
  GST_BUFFER_FLAG_SET (discont, GST_BUFFER_FLAG_DISCONT);
  gst_harness_push (h->gst, discont);
  push_frame (h, 6, &face);
  harness_push_eos (h);
  assert_equals_string (
      seen->str, "0 1# 2# tag 3# caps segment 4# 5#! 6# eos ");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_flush_discards_frames_and_keeps_new_caps)
{
  Harness *h = harness_new (LEADER);
  g_autoptr (GString) seen = note_output (h);

  push_frame (h, 0, NULL);
  harness_set_video (h, "GRAY8", 192, 128, "");
  push_frame (h, 1, &face);
  harness_flush (h);
  push_frame (h, 0, NULL);
  harness_push_eos (h);
  assert_equals_string (seen->str, "caps segment 0 eos ");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_gap_lets_time_pass)
{
  Harness *h = harness_new (LEADER);
  g_autoptr (GString) seen = note_output (h);

  for (guint i = 0; i < 5; i++)
    push_frame (h, i, NULL);
  gst_harness_push_event (
      h->gst, gst_event_new_gap (5 * FRAME_DURATION, 2 * FRAME_DURATION));
  assert_equals_string (seen->str, "0 1 ");
  push_frame (h, 7, &face);
  gst_harness_push_event (
      h->gst, gst_event_new_gap (8 * FRAME_DURATION, GST_SECOND));
  assert_equals_string (seen->str, "0 1 2# 3# 4# gap 7# gap ");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (reports_its_latency_and_can_change)
{
  Harness *h = harness_new (LEADER);

  assert_equals_uint64 (gst_harness_query_latency (h->gst), 200 * GST_MSECOND);
  for (guint i = 0; i < LEAD; i++)
    push_frame (h, i, NULL);
  for (GstMessage *old; (old = harness_pop_message (h, GST_MESSAGE_LATENCY));)
    gst_message_unref (old);

  g_object_set (h->element, "lead-seconds", 0.05, NULL);
  gst_message_unref (harness_await_message (h, GST_MESSAGE_LATENCY));
  assert_equals_uint64 (gst_harness_query_latency (h->gst), 80 * GST_MSECOND);
  push_frame (h, LEAD, NULL);
  assert_equals_string (pull_all (h, face), "....");

  g_object_set (h->element, "lead-seconds", 0.0, NULL);
  assert_equals_uint64 (gst_harness_query_latency (h->gst), 0);
  push_frame (h, LEAD + 1, NULL);
  assert_equals_string (pull_all (h, face), "...");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (gives_a_small_pool_its_buffers_back)
{
  Harness *h = harness_new (LEADER);
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstBufferPoolAcquireParams at_once = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };

  gst_buffer_pool_config_set_params (config, NULL, h->info.size, 1, 1);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  for (guint i = 0; i < 2 * LEAD; i++) {
    GstBuffer *frame;

    assert_equals_int (
        gst_buffer_pool_acquire_buffer (pool, &frame, &at_once), GST_FLOW_OK);
    gst_buffer_memset (frame, 0, i, h->info.size);
    gst_detect_results_mark_searched (
        frame, &(GQuark){ g_quark_from_string ("face") }, 1, TRUE);
    gst_harness_push (h->gst, harness_stamp (h, frame));
  }
  for (guint8 i = 0; i < LEAD; i++) {
    g_autoptr (GstBuffer) out = harness_pull (h);

    assert_equals_int (gst_buffer_memcmp (out, 0, &i, 1), 0);
  }
  gst_buffer_pool_set_active (pool, FALSE);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (frames_that_crowd_in_leave_hidden)
{
  Harness *h = harness_new (LEADER);

  for (guint i = 0; i < 60; i++) {
    GstBuffer *frame = new_chequered_frame (&h->info, 0, "face");

    GST_BUFFER_PTS (frame) = i * GST_MSECOND;
    GST_BUFFER_DURATION (frame) = GST_MSECOND;
    gst_harness_push (h->gst, frame);
  }
  assert_equals_string (pull_all (h, face), "WWWW");
  harness_expect (h, GST_MESSAGE_WARNING, "no room to delay");
  harness_free (h);
}
GST_END_TEST;

static GstPadProbeReturn
find_face_in_second (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  GstVideoInfo info = video_info ("GRAY8", 96, 64);
  GstBuffer *frame = new_chequered_frame (&info, 0, "face");

  gst_buffer_copy_into (frame, probe->data, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  if ((*(guint *) count)++ == 1)
    add_object (frame, &info, make_object ("face", 40, 20, 16, 16));
  gst_buffer_unref (probe->data);
  probe->data = frame;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_hiding (GstPad *pad, GstPadProbeInfo *probe, gpointer text)
{
  GstVideoInfo info = video_info ("GRAY8", 96, 64);

  g_string_append_c (text, count_hidden (probe->data, &info) ? '#' : '.');
  return GST_PAD_PROBE_OK;
}

#define PICTURES \
  "videotestsrc num-buffers=3 ! video/x-raw,format=GRAY8,width=96,height=64"

static void
play (const gchar *line)
{
  g_autoptr (GstElement) pipeline = playback_new ("%s", line);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  playback_await_eos (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

static const gchar *
hide_three_pictures (const gchar *source)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GstElement) pipeline = playback_new (
      "%s ! overlay name=o mode=fill lead-seconds=1 ! fakesink", source);
  GstElement *overlay = element_named (pipeline, "o");
  guint count = 0;

  gst_pad_add_probe (overlay->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      find_face_in_second, &count, NULL);
  gst_pad_add_probe (overlay->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      note_hiding, text, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  playback_await_eos (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return g_intern_string (text->str);
}

GST_START_TEST (nothing_passes_between_photographs)
{
  const gchar *files = temporary_path ("%d.jpg");
  const gchar *movie = temporary_path ("movie.mjpeg");
  const gchar *one = text_printf (
      "filesrc location=%s ! jpegdec ! c.", temporary_path ("0.jpg"));
  const struct {
    const gchar *source, *hidden;
  } cases[] = {
    { text_printf ("multifilesrc location=%s ! jpegdec", files), ".#." },
    { text_printf ("multifilesrc location=%s ! decodebin ! queue", files),
        ".#." },
    { text_printf ("concat name=c %s %s %s c.", one, one, one), ".#." },
    { text_printf ("multifilesrc location=%s caps=image/jpeg,framerate=25/1 "
                   "! jpegdec",
          files),
        "###" },
    { text_printf ("filesrc location=%s ! jpegdec", movie), "###" },
    { PICTURES ",framerate=25/1 ! capssetter caps=video/x-raw,framerate=0/1",
        "###" },
  };

  if (!suite_has_element ("jpegenc"))
    return;
  /* So that they are removed in the end. */
  temporary_path ("1.jpg");
  temporary_path ("2.jpg");
  play (text_printf (PICTURES " ! jpegenc ! multifilesink location=%s", files));
  play (text_printf (PICTURES " ! jpegenc ! filesink location=%s", movie));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const gchar *hidden = hide_three_pictures (cases[i].source);

    fail_unless (g_str_equal (hidden, cases[i].hidden), "%s: %s",
        cases[i].source, hidden);
  }
}
GST_END_TEST;

GST_START_TEST (survives_seeks_and_stops_with_frames_waiting)
{
  g_autoptr (GstElement) pipeline = playback_new (
      "videotestsrc ! video/x-raw,format=GRAY8,width=96,height=64 ! " LEADER
      " fail-closed=false ! fakesink");

  for (gint i = 0; i < 20; i++) {
    gint64 position;

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    playback_await_preroll (pipeline);
    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, i * GST_SECOND));
    playback_await_preroll (pipeline);
    fail_unless (
        gst_element_query_position (pipeline, GST_FORMAT_TIME, &position));
    assert_equals_int64 (position, i * GST_SECOND);
    if (i % 4 == 3)
      gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, hides_for_that_long_before_the_first_detection);
  tcase_add_test (tests, covers_a_miss_and_the_frames_between_scans);
  tcase_add_test (tests, reaches_back_the_way_that_the_object_came);
  tcase_add_test (tests, events_keep_their_place_and_do_not_cut_the_lead);
  tcase_add_test (tests, a_flush_discards_frames_and_keeps_new_caps);
  tcase_add_test (tests, a_gap_lets_time_pass);
  tcase_add_test (tests, reports_its_latency_and_can_change);
  tcase_add_test (tests, gives_a_small_pool_its_buffers_back);
  tcase_add_test (tests, frames_that_crowd_in_leave_hidden);
  tcase_add_test (tests, nothing_passes_between_photographs);
  tcase_add_test (tests, survives_seeks_and_stops_with_frames_waiting);
}

SUITE_MAIN (add_tests)
