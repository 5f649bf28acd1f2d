/* The heat that cudaheatmap gathers, and the files that it saves. */

#include "tests/elements/scene/walk.h"

/* The heat survives a change of size, and one of device. */
GST_START_TEST (the_numbers_are_written_at_eos)
{
  Harness *h = new_heat_map ("", "I420");

  g_object_set (h->element, "csv-location", CSV_PATH, NULL);
  gst_buffer_unref (walk (h, 20, 40, 1));
  harness_set_video (h, "NV12", 200, 100, "");
  gst_buffer_unref (walk (h, 40, 50, 1));
  gst_util_set_object_arg (G_OBJECT (h->element), "backend", "cpu");
  g_object_set (h->element, "threads", 1, NULL);
  gst_buffer_unref (walk (h, 50, 61, 1));
  harness_push_eos (h);

  HeatSummary sum = take_heat_csv ();
  assert_equals_int (sum.cells, 32 * 24);
  assert_near (sum.seconds, 4.1, 1e-6);
  assert_near (sum.centre.x, 0.4, 0.002);
  assert_near (sum.centre.y, 0.5, 0.002);
  assert_near (sum.velocity.x, 0.1, 0.001);
  assert_near (sum.velocity.y, 0, 0.001);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (label_half_life_and_reset_take_effect)
{
  Harness *h = new_heat_map ("label=person", "GRAY8");

  gst_buffer_unref (walk (h, 20, 40, 1));
  g_object_set (h->element, "label", "face", "half-life", 0.5, NULL);
  gst_buffer_unref (walk (h, 40, 50, 1));
  assert_near (summarize_heat (h).seconds, 2.0 / 4, 1e-5);

  g_object_set (h->element, "label", "", "half-life", 0.0, NULL);
  g_signal_emit_by_name (h->element, "reset");
  gst_buffer_unref (walk (h, 70, 73, 1));
  assert_near (summarize_heat (h).seconds, 0.3, 1e-6);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_seek_is_no_leap)
{
  Harness *h = new_heat_map ("", "GRAY8");

  gst_buffer_unref (walk (h, 70, 80, 1));
  harness_flush (h);
  gst_buffer_unref (walk (h, 10, 20, 1));
  assert_near (summarize_heat (h).velocity.x, 0.1, 0.003);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_png_shows_the_heat)
{
  Harness *h = new_heat_map ("opacity=0", "YUY2");
  gchar *data;
  gsize size;

  g_object_set (h->element, "png-location", PNG_PATH, NULL);
  gst_buffer_unref (walk (h, 20, 60, 1));
  fail_unless (save_heat (h));
  fail_unless (g_file_get_contents (PNG_PATH, &data, &size, NULL));

  Harness *decoder = harness_new_stopped ("pngdec");
  harness_start (decoder, gst_caps_new_empty_simple ("image/png"));
  g_autoptr (GstBuffer) picture =
      harness_pass (decoder, gst_buffer_new_wrapped (data, size));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (decoder->gst->sinkpad);
  GstVideoInfo info;
  guint8 hot[3], cold[3];

  fail_unless (gst_video_info_from_caps (&info, caps));
  assert_equals_int (info.width, HEAT_WIDTH);
  assert_equals_int (info.height, HEAT_HEIGHT);
  gst_buffer_extract (picture, 120 * info.stride[0] + 3 * 128, hot, 3);
  gst_buffer_extract (picture, 20 * info.stride[0] + 3 * 128, cold, 3);
  ck_assert_int_gt (MIN (hot[0], hot[1]), 220);
  assert_equals_int (cold[0] + cold[1] + cold[2], 0);
  harness_free (decoder);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_failed_save_says_why)
{
  Harness *h = new_heat_map ("", "GRAY8");
  const gchar *astray = temporary_path ("no/heat.csv");

  fail_if (save_heat (h));
  harness_expect (h, GST_MESSAGE_WARNING, "no frame");
  gst_buffer_unref (walk (h, 20, 23, 1));
  fail_if (save_heat (h));
  harness_expect (h, GST_MESSAGE_WARNING, "csv-location");

  g_object_set (h->element, "png-location", temporary_folder (), "csv-location",
      CSV_PATH, NULL);
  fail_if (save_heat (h));
  harness_expect (h, GST_MESSAGE_WARNING, "not a regular file");
  assert_near (take_heat_csv ().seconds, 0.3, 1e-6);

  g_object_set (h->element, "png-location", NULL, "csv-location", astray, NULL);
  harness_push_eos (h);
  harness_expect (h, GST_MESSAGE_ERROR, astray);

  harness_stop (h);
  assert_near (summarize_heat (h).seconds, 0.3, 1e-6);
  g_object_set (h->element, "csv-location", astray, NULL);
  harness_fail_to_start (h);
  harness_expect (h, GST_MESSAGE_ERROR, astray);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (warns_once_without_tracks)
{
  Harness *h = new_heat_map ("", "GRAY8");

  gst_buffer_unref (walk (h, 10, 90, DET_NONE));
  harness_expect (h, GST_MESSAGE_WARNING, "detecttrack");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_numbers_are_written_at_eos);
  tcase_add_test (tests, label_half_life_and_reset_take_effect);
  tcase_add_test (tests, a_seek_is_no_leap);
  if (suite_has_element ("pngenc"))
    tcase_add_test (tests, the_png_shows_the_heat);
  tcase_add_test (tests, a_failed_save_says_why);
  tcase_add_test (tests, warns_once_without_tracks);
}

SUITE_MAIN (add_tests)
