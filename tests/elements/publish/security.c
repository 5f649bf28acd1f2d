/* detectmqttsink's credentials, TLS, and the settings that it refuses. */

#include <fcntl.h>
#include <signal.h>

#include "tests/elements/publish/sink.h"

#define PASSWORD "sésame\"7"
#define LOGIN_LISTENER "password_file users"
#define TLS_LISTENER \
  "allow_anonymous true\ncafile ca.pem\ncertfile server.pem\n" \
  "keyfile server.key\n"

static void
start_with_login (void)
{
  broker_run (broker, "mosquitto_passwd -c -b users ann " PASSWORD);
  broker_start (broker, LOGIN_LISTENER);
}

static void
make_certificate (const gchar *name, const gchar *options)
{
  g_autofree gchar *command = g_strdup_printf (
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
      "-days 2 -keyout %s.key -out %s.pem -subj /CN=%s%s",
      name, name, name, options);

  broker_run (broker, command);
}

static void
start_with_tls (const gchar *listener)
{
  make_certificate ("ca", "");
  make_certificate ("stranger", "");
  make_certificate ("client", " -CA ca.pem -CAkey ca.key");
  make_certificate ("server",
      " -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost");
  broker_start (broker, listener);
}

static void
expect_delivery (const gchar *properties)
{
  g_autoptr (Harness) h = start_sink (properties);

  push_event_line (h, 1);
  broker_expect (broker, "t event 1");
  harness_expect_silence (h);
}

static void
expect_refusal (const gchar *properties, const gchar *words)
{
  g_autoptr (Harness) h = start_sink (properties);

  harness_await (h, GST_MESSAGE_ERROR, words);
  WAIT_UNTIL (gst_harness_push (h->gst, gst_buffer_new_memdup ("{}", 2)) ==
      GST_FLOW_ERROR);
  assert_equals_uint64 (sink_count (h, "published"), 0);
}

GST_START_TEST (credentials_are_checked)
{
  start_with_login ();
  broker_write_file (broker, "plain", PASSWORD);
  broker_write_file (broker, "notepad", "\xef\xbb\xbf" PASSWORD "\r\n");

  expect_delivery ("username=ann password=sésame\\\"7");
  expect_delivery ("username=ann password-file=@/plain");
  expect_delivery ("username=ann password-file=@/notepad");
  expect_refusal ("username=ann password=wrong", "not authorised");
  expect_refusal ("", "not authorised");
}
GST_END_TEST;

GST_START_TEST (later_refusal_does_not_stop_the_video)
{
  broker_start (broker, NULL);
  Harness *h = start_sink ("");

  WAIT_UNTIL (sink_count (h, "connected"));
  broker_stop (broker, SIGKILL);
  harness_await (h, GST_MESSAGE_WARNING, "Lost");
  start_with_login ();
  harness_await (h, GST_MESSAGE_WARNING, "not authorised");
  push_event_line (h, 1);

  broker_stop (broker, SIGKILL);
  broker_start (broker, NULL);
  broker_expect (broker, "t event 1");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (password_is_never_shown)
{
  g_autofree gchar *log_path = broker_path (broker, "log");
  g_autofree gchar *log = NULL;

  start_with_login ();
  Harness *h = new_sink ("username=ann");
  g_autoptr (GstElement) pipeline = gst_pipeline_new (NULL);
  GParamSpec *password = g_object_class_find_property (
      G_OBJECT_GET_CLASS (h->element), "password");

  fail_if (password->flags & G_PARAM_READABLE);
  int terminal = dup (STDERR_FILENO);
  dup2 (creat (log_path, 0600), STDERR_FILENO);
  gst_debug_set_default_threshold (GST_LEVEL_TRACE);

  gst_bin_add (GST_BIN (pipeline), h->element);
  gst_element_add_property_deep_notify_watch (pipeline, NULL, TRUE);
  g_object_set (h->element, "password", PASSWORD, NULL);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  WAIT_UNTIL (sink_count (h, "connected"));
  g_autofree gchar *graph = gst_debug_bin_to_dot_data (
      GST_BIN (pipeline), GST_DEBUG_GRAPH_SHOW_VERBOSE);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  gst_debug_set_default_threshold (GST_LEVEL_NONE);
  dup2 (terminal, STDERR_FILENO);
  fail_unless (g_file_get_contents (log_path, &log, NULL, NULL));
  fail_unless (strstr (graph, "ann") && !strstr (graph, "same"));
  fail_unless (strstr (log, "connected") && !strstr (log, "same"));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (tls_verifies_the_broker)
{
  start_with_tls (TLS_LISTENER);

  expect_delivery ("host=localhost ca-file=@/ca.pem");
  expect_refusal ("host=localhost ca-file=@/stranger.pem", "verify failed");
  expect_refusal ("host=localhost tls=true", "verify failed");
  expect_refusal ("host=127.0.0.1 ca-file=@/ca.pem", "host name verification");
  expect_refusal ("host=localhost ca-file=@/ca.key", "Unable to load CA");

  g_autofree gchar *authority = broker_path (broker, "ca.pem");
  g_setenv ("SSL_CERT_FILE", authority, TRUE);
  expect_delivery ("host=localhost tls=true");
  expect_refusal ("host=localhost ca-file=@/stranger.pem", "verify failed");
}
GST_END_TEST;

GST_START_TEST (tls_shows_a_client_certificate)
{
  start_with_tls (TLS_LISTENER "require_certificate true");

  expect_delivery ("host=localhost ca-file=@/ca.pem cert-file=@/client.pem "
                   "key-file=@/client.key");
  expect_refusal ("host=localhost ca-file=@/ca.pem cert-file=@/client.pem "
                  "key-file=@/stranger.key",
      "key");
}
GST_END_TEST;

GST_START_TEST (tls_reconnects)
{
  start_with_tls (TLS_LISTENER);
  Harness *h = start_sink ("host=localhost ca-file=@/ca.pem");

  WAIT_UNTIL (sink_count (h, "connected"));
  broker_stop (broker, SIGKILL);
  push_event_line (h, 1);
  harness_await (h, GST_MESSAGE_WARNING, "Lost");
  broker_start (broker, TLS_LISTENER);
  broker_expect (broker, "t event 1");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (topics_stay_text)
{
  const gchar *topic = "cámaras/\"门\" %s ! $(x)/\\";

  broker_start (broker, NULL);
  Harness *h = new_sink ("status-topic=s");

  g_object_set (h->element, "status-topic", topic, NULL);
  gst_element_set_state (h->element, GST_STATE_PAUSED);
  broker_expect (broker, "%s online", topic);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (bad_settings_are_named)
{
  static const struct {
    const gchar *others, *property, *value, *words;
  } cases[] = {
    { "", "topic", "a/+/b", "'topic' has a wildcard" },
    { "", "status-topic", "a/#", "'status-topic' has a wildcard" },
    { "", "topic", "a\nb", "'topic' has a control character" },
    { "", "topic", "a\xc2\x85", "'topic' has a control character" },
    { "", "topic", "caf\xe9", "'topic' is not valid UTF-8" },
    { "", "topic", "", "'topic' is empty" },
    { "", "topic", "$SYS/a", "the broker's own" },
    { "", "client-id", "\xff", "'client-id' is not valid UTF-8" },
    { "", "host", NULL, "'host' is empty" },
    { "", "host", "localhost:1", "only a name or an address" },
    { "", "host", "mqtt://localhost", "only a name or an address" },
    { "", "password", "a", "'username' must be set" },
    { "username=a password-file=b", "password", "c", "cannot be set with" },
    { "username=a", "password-file", "absent.txt", "absent.txt" },
    { "", "ca-file", "absent.pem", "ca-file 'absent.pem'" },
    { "", "key-file", "a.key", "must be set together" },
  };

  broker_start (broker, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Harness) h = new_sink (cases[i].others);

    g_object_set (h->element, cases[i].property, cases[i].value, NULL);
    harness_fail_to_start (h);
    harness_expect (h, GST_MESSAGE_ERROR, cases[i].words);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  add_broker_fixture (tests);
  tcase_add_test (tests, credentials_are_checked);
  tcase_add_test (tests, later_refusal_does_not_stop_the_video);
  tcase_add_test (tests, password_is_never_shown);
  tcase_add_test (tests, tls_verifies_the_broker);
  tcase_add_test (tests, tls_shows_a_client_certificate);
  tcase_add_test (tests, tls_reconnects);
  tcase_add_test (tests, topics_stay_text);
  tcase_add_test (tests, bad_settings_are_named);
}

SUITE_MAIN (add_tests)
