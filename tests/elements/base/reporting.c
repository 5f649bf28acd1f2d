/* What the log tells a maintainer, and the codes of errors on the bus. */

#include "tests/support/targets.h"

static GMutex log_lock;
static GString *log_text;

static void
keep_message (GstDebugCategory *category, GstDebugLevel level,
    const gchar *file, const gchar *function, gint line, GObject *object,
    GstDebugMessage *message, gpointer unused)
{
  const gchar *text = gst_debug_message_get (message);

  g_mutex_lock (&log_lock);
  g_string_append_printf (
      log_text, "%s: %s\n", gst_debug_category_get_name (category), text);
  g_mutex_unlock (&log_lock);
}

GST_START_TEST (the_log_follows_a_frame)
{
  log_text = g_string_new (NULL);
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (keep_message, NULL, NULL);
  gst_debug_set_threshold_from_string ("cuda*:5,detect*:5", TRUE);

  Harness *h = harness_new ("%s ! %s ! detecttrack ! overlay",
      on_backend ("cudapyramid", ""), square_detector (HAAR, ""));
  find_target (h, 8, 8, TARGET);
  harness_free (h);
  gst_debug_set_threshold_from_string ("*:0", TRUE);

  /* The function stays, since GStreamer leaks a node for one that is removed.
   */
  const gchar *log = log_text->str;
  assert_contains (log, "cudahaar: chose ");
  assert_contains (log,
      g_str_equal (test_backend_name (), "cpu")
          ? "because backend=cpu"
          : "or its primary one, as the frames are in system memory");
  assert_contains (log, "cudahaar: caps video/x-raw");
  assert_contains (log, "detectengine: plan for 1 areas of a 96x64 frame");
  assert_contains (log, "cudapyramid: frame 0:00:00.000000000: ");
  assert_contains (log,
      "cudahaar: frame 0:00:00.000000000: shared by cudapyramid, 1 results, ");
  assert_contains (
      log, "detecttrack: frame 0:00:00.000000000, afresh: 1 objects, ");
  assert_contains (log, "detectoverlay: frame ");
}
GST_END_TEST;

/* Returns where in the source the error says that it arose. */
static const gchar *
expect_code (Harness *h, GQuark domain, gint code)
{
  g_autoptr (GstMessage) message = harness_await_message (h, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;

  gst_message_parse_error (message, &error, &debug);
  fail_unless (g_error_matches (error, domain, code),
      "%s has the code %d of %s", error->message, error->code,
      g_quark_to_string (error->domain));
  harness_ignore_messages (h);
  return text_printf ("%s", debug);
}

GST_START_TEST (a_failed_start_has_its_own_code_and_place)
{
  const struct {
    const gchar *line;
    GstResourceError code;
    const gchar *source;
  } cases[] = {
    { "cudahaar model=/no/such.xml", GST_RESOURCE_ERROR_NOT_FOUND,
        "gstdetectdetector.c" },
    { "cudahaar model=/", GST_RESOURCE_ERROR_OPEN_READ, "gstdetectdetector.c" },
    { text_printf ("cudahog model=%s", temporary_file ("page.xml", "<html/>")),
        GST_RESOURCE_ERROR_READ, "gstdetectdetector.c" },
    { "cudahog mask=0,0", GST_RESOURCE_ERROR_SETTINGS, "gstdetectdetector.c" },
    { "detectzones config=/no/such.ini", GST_RESOURCE_ERROR_NOT_FOUND,
        "gstdetectzones.c" },
    { "cudaheatmap csv-location=/no/such/heat.csv", GST_RESOURCE_ERROR_WRITE,
        "gstdetectheatmap.c" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    Harness *h = harness_new_stopped (cases[i].line);

    harness_fail_to_start (h);
    assert_contains (
        expect_code (h, GST_RESOURCE_ERROR, cases[i].code), cases[i].source);
    harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (a_short_buffer_is_a_stream_error)
{
  Harness *h = harness_new ("%s", square_detector (HAAR, ""));

  gst_harness_push (h->gst, gst_buffer_new_allocate (NULL, 16, NULL));
  expect_code (h, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT);
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_log_follows_a_frame);
  tcase_add_test (tests, a_failed_start_has_its_own_code_and_place);
  tcase_add_test (tests, a_short_buffer_is_a_stream_error);
}

SUITE_MAIN (add_tests)
