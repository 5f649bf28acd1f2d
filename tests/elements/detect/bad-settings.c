/* A detector that cannot start as it is told says why. */

#include "tests/support/targets.h"

static const gchar *
start_error (const gchar *element)
{
  g_autoptr (Harness) h = harness_new_stopped (element);

  harness_fail_to_start (h);
  return harness_expect (h, GST_MESSAGE_ERROR, "");
}

GST_START_TEST (a_bad_model_names_the_file_and_the_cause)
{
  g_autofree gchar *cascade = NULL;

  g_file_get_contents (square_cascade (20, 0.9), &cascade, NULL, NULL);

  const struct {
    Detector detector;
    const gchar *path, *cause;
  } cases[] = {
    { HAAR, "/no/such/model.xml", "No such file" },
    { HOG, "/no/such/model.yml", "No such file" },
    { HOG, "peple", "daimler" },
    { HAAR, temporary_file ("empty.xml", ""), "empty" },
    { HAAR, temporary_file ("cut.xml", text_printf ("%.300s", cascade)),
        "cut off" },
    { HAAR, temporary_file ("page.xml", "<!DOCTYPE html><html></html>"),
        "HTML" },
    { HAAR,
        temporary_file ("hog-cascade.xml",
            "<opencv_storage><cascade><stageType>BOOST</stageType>"
            "<featureType>HOG</featureType></cascade></opencv_storage>"),
        "HOG" },
    { HOG, square_cascade (20, 0.9), "cascade" },
    { HOG, square_weights (40), "577" },
    { HOG, square_weights (40), "324" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const gchar *text = start_error (square_detector (
        cases[i].detector, text_printf ("model=%s", cases[i].path)));

    assert_contains (text, cases[i].path);
    assert_contains (
        strstr (text, cases[i].path) + strlen (cases[i].path), cases[i].cause);
  }
}
GST_END_TEST;

GST_START_TEST (bad_settings_stop_the_start)
{
  assert_contains (
      start_error (square_detector (HAAR, "mask=0,0;1,x;1,1")), "mask");
  assert_contains (start_error (square_detector (HOG, "min-size-width=17")),
      "min-size-width");
}
GST_END_TEST;

GST_START_TEST (an_absent_gpu_is_an_error_or_one_warning)
{
  const gchar *absent =
      text_printf ("cuda-device-id=%u", det_cuda_device_count ());
  const gchar *reason = start_error (
      square_detector (__i__, text_printf ("backend=cuda %s", absent)));
  Harness *h = harness_new ("%s",
      square_detector (__i__, text_printf ("name=d backend=auto %s", absent)));
  g_auto (GValue) active = G_VALUE_INIT;

  fail_unless (strlen (reason) > 20);
  for (gint i = 0; i < 3; i++)
    assert_equals_string (find_target (h, 8, 8, TARGET), target_at (8, 8));
  harness_expect (h, GST_MESSAGE_WARNING, reason);
  harness_expect_silence (h);

  g_object_get_property (
      G_OBJECT (harness_get (h, "d")), "active-backend", &active);
  g_autofree gchar *name = gst_value_serialize (&active);
  assert_equals_string (name, "cpu");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_bad_model_names_the_file_and_the_cause);
  tcase_add_test (tests, bad_settings_stop_the_start);
  tcase_add_loop_test (
      tests, an_absent_gpu_is_an_error_or_one_warning, 0, N_DETECTORS);
}

SUITE_MAIN (add_tests)
