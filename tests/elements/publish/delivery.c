/* What detectmqttsink delivers while the broker works, stalls and dies. */

#include <dlfcn.h>
#include <gst/base/gstbasesink.h>
#include <mosquitto.h>
#include <netdb.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "gst/publish/outbox.h"
#include "tests/elements/publish/sink.h"

#define INTERPOSED __attribute__ ((visibility ("default")))

/* All atomic. */
static gint lookups, lookups_may_end, publications, thaw_at_farewell;

/* Stands in for a name server that answers only when the test says so. */
INTERPOSED int
getaddrinfo (const char *name, const char *service,
    const struct addrinfo *hints, struct addrinfo **result)
{
  __typeof__ (getaddrinfo) *real = dlsym (RTLD_NEXT, "getaddrinfo");

  if (!g_str_has_suffix (name, ".invalid"))
    return real (name, service, hints, result);
  if (g_str_equal (name, "slow.invalid")) {
    g_atomic_int_inc (&lookups);
    WAIT_UNTIL (g_atomic_int_get (&lookups_may_end));
  }
  return EAI_NONAME;
}

/* Tells the test when lines are on their way to the broker. */
INTERPOSED int
mosquitto_publish (struct mosquitto *client, int *id, const char *topic,
    int size, const void *payload, int qos, bool retain)
{
  __typeof__ (mosquitto_publish) *real = dlsym (RTLD_NEXT, "mosquitto_publish");
  int result = real (client, id, topic, size, payload, qos, retain);

  if (g_str_equal (topic, "t"))
    g_atomic_int_inc (&publications);
  else if (g_atomic_int_get (&thaw_at_farewell))
    broker_thaw (broker);
  return result;
}

static void
start_broker (void)
{
  broker_start (broker, NULL);
}

GST_START_TEST (every_line_arrives_in_order)
{
  g_autofree gchar *qos = g_strdup_printf ("mqtt-qos=%d", __i__);
  Harness *h = start_sink (qos);

  for (guint i = 0; i < 200; i++)
    (i % 7 ? push_frame_line : push_event_line) (h, i);
  fail_unless (harness_push_eos (h));

  assert_equals_uint64 (sink_count (h, "published"), 200);
  assert_equals_uint64 (sink_count (h, "queued"), 0);
  for (guint i = 0; i < 200; i++)
    broker_expect (broker, "t %s %u", i % 7 ? "frame" : "event", i);
  harness_expect_silence (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (events_only_leaves_frames_out)
{
  Harness *h = start_sink ("events-only=true");

  push_frame_line (h, 0);
  push_event_line (h, 1);
  g_object_set (h->element, "events-only", FALSE, NULL);
  push_frame_line (h, 2);

  broker_expect (broker, "t event 1");
  broker_expect (broker, "t frame 2");
  assert_equals_uint64 (sink_count (h, "dropped-frames"), 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (status_follows_the_element)
{
  g_autofree gchar *qos = g_strdup_printf ("status-topic=s mqtt-qos=%d", __i__);
  Harness *h = start_sink (qos);

  broker_expect (broker, "s online");
  /* Often, since a last will on top of the farewell would be a race. */
  for (guint i = 0; i < 10; i++) {
    gst_element_set_state (h->element, GST_STATE_READY);
    broker_expect (broker, "s offline");
    fail_if (sink_count (h, "connected"));
    gst_element_set_state (h->element, GST_STATE_PLAYING);
    broker_expect (broker, "s online");
  }
  harness_free (h);
}
GST_END_TEST;

/* At each QoS, with a broker that comes back during the stop or after it. */
GST_START_TEST (farewell_follows_the_lines_in_flight)
{
  g_autofree gchar *qos =
      g_strdup_printf ("status-topic=s mqtt-qos=%d", __i__ / 2);
  Harness *h = start_sink (qos);
  gboolean is_line = TRUE;

  push_event_line (h, 0);
  broker_expect (broker, "s online");
  broker_expect (broker, "t event 0");
  broker_freeze (broker);
  for (guint i = 1; i < 50; i++)
    push_event_line (h, i);
  WAIT_UNTIL (
      g_atomic_int_get (&publications) >= GST_DETECT_OUTBOX_MAX_IN_FLIGHT);

  g_atomic_int_set (&thaw_at_farewell, __i__ % 2);
  gst_element_set_state (h->element, GST_STATE_READY);
  broker_thaw (broker);
  while (is_line) {
    g_autofree gchar *message = broker_receive (broker);

    if (!(is_line = g_str_has_prefix (message, "t event ")))
      assert_equals_string (message, "s offline");
  }
  if (sink_count (h, "dropped-events"))
    harness_expect (h, GST_MESSAGE_WARNING, "have been dropped");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (last_will_follows_a_crash)
{
  pid_t child = fork ();

  if (child == 0) {
    Harness *h = start_sink ("status-topic=s");

    push_event_line (h, 0);
    WAIT_UNTIL (sink_count (h, "published") == 1);
    raise (SIGKILL);
  }
  broker_expect (broker, "s online");
  broker_expect (broker, "t event 0");
  broker_expect (broker, "s offline");
  waitpid (child, NULL, 0);
}
GST_END_TEST;

GST_START_TEST (events_in_flight_outlive_the_broker)
{
  Harness *h = start_sink ("");

  WAIT_UNTIL (sink_count (h, "connected"));
  broker_freeze (broker);
  for (guint i = 0; i < 50; i++)
    push_event_line (h, i);
  WAIT_UNTIL (
      g_atomic_int_get (&publications) >= GST_DETECT_OUTBOX_MAX_IN_FLIGHT);
  broker_stop (broker, SIGKILL);
  harness_await (h, GST_MESSAGE_WARNING, "Lost the MQTT broker");
  for (guint i = 50; i < 60; i++)
    push_event_line (h, i);

  broker_start (broker, NULL);
  for (guint i = 0; i < 60; i++)
    broker_expect (broker, "t event %u", i);
  harness_await (h, GST_MESSAGE_INFO, "Connected");
  WAIT_UNTIL (sink_count (h, "published") == 60);
  assert_equals_uint64 (sink_count (h, "dropped-events"), 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (frames_are_dropped_before_events)
{
  broker_stop (broker, SIGKILL);
  Harness *h = start_sink ("max-queued=12");

  harness_await (h, GST_MESSAGE_WARNING, "Connection refused");
  for (guint i = 0; i < 100; i++)
    (i % 10 ? push_frame_line : push_event_line) (h, i);
  harness_await (h, GST_MESSAGE_WARNING, "0 with events, and 1 without");
  assert_equals_uint64 (sink_count (h, "queued"), 12);
  assert_equals_uint64 (sink_count (h, "dropped-frames"), 88);
  assert_equals_uint64 (sink_count (h, "dropped-events"), 0);

  broker_start (broker, NULL);
  for (guint i = 0; i < 100; i += 10)
    broker_expect (broker, "t event %u", i);
  broker_expect (broker, "t frame 98");
  broker_expect (broker, "t frame 99");
  harness_await (h, GST_MESSAGE_INFO, "Connected");
  fail_unless (harness_push_eos (h));
  harness_await (h, GST_MESSAGE_WARNING, "0 with events, and 88 without");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (stalled_broker_holds_up_nothing)
{
  Harness *h = start_sink ("max-queued=100 eos-timeout=100");

  WAIT_UNTIL (sink_count (h, "connected"));
  broker_freeze (broker);
  for (guint i = 0; i < 5000; i++)
    push_event_line (h, i);
  fail_unless (sink_count (h, "queued") <= 120);
  fail_unless (harness_push_eos (h));
  harness_await (h, GST_MESSAGE_WARNING, "have been dropped");
  harness_await (h, GST_MESSAGE_WARNING, "have been dropped");
  harness_await (h, GST_MESSAGE_WARNING, "has not taken the last");

  gst_element_set_state (h->element, GST_STATE_READY);
  assert_equals_uint64 (sink_count (h, "dropped-events"), 5000);
  harness_expect (h, GST_MESSAGE_WARNING, "5000 with events");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (silent_broker_is_given_up)
{
  broker_freeze (broker);
  Harness *h = start_sink ("keep-alive=5");

  push_event_line (h, 0);
  harness_await (h, GST_MESSAGE_WARNING, "does not answer");
  broker_thaw (broker);
  broker_expect (broker, "t event 0");
  harness_free (h);
}
GST_END_TEST;

static gpointer
push_eos_in_thread (gpointer h)
{
  harness_push_eos (h);
  return NULL;
}

/* A sink holds its preroll lock for as long as it handles an event. */
static gboolean
is_handling_an_event (Harness *h)
{
  if (!GST_BASE_SINK_PREROLL_TRYLOCK (h->element))
    return TRUE;
  GST_BASE_SINK_PREROLL_UNLOCK (h->element);
  return FALSE;
}

GST_START_TEST (wait_at_eos_survives_a_pause_and_ends_with_a_stop)
{
  gboolean resume = __i__;

  broker_freeze (broker);
  Harness *h = start_sink ("eos-timeout=3600000");

  push_event_line (h, 0);
  GThread *thread = g_thread_new ("eos", push_eos_in_thread, h);
  WAIT_UNTIL (is_handling_an_event (h));
  gst_element_set_state (h->element, GST_STATE_PAUSED);
  gst_element_set_state (
      h->element, resume ? GST_STATE_PLAYING : GST_STATE_READY);
  broker_thaw (broker);
  g_thread_join (thread);

  g_autoptr (GstMessage) eos = harness_pop_message (h, GST_MESSAGE_EOS);
  assert_equals_int (eos != NULL, resume);
  assert_equals_uint64 (sink_count (h, "published"), resume);
  if (!resume)
    harness_expect (h, GST_MESSAGE_WARNING, "1 with events");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (slow_lookup_holds_up_nothing)
{
  Harness *h = start_sink ("host=slow.invalid");

  WAIT_UNTIL (g_atomic_int_get (&lookups) > 0);
  push_event_line (h, 0);
  harness_free (h);

  /* The sanitizers see whether the late answer touches the freed element. */
  g_atomic_int_set (&lookups_may_end, TRUE);
  h = start_sink ("host=unknown.invalid");
  harness_await (h, GST_MESSAGE_WARNING, "name cannot be looked up");
  harness_free (h);
}
GST_END_TEST;

static gboolean
retain (Harness *h, const gchar *topic, const gchar *text)
{
  gboolean taken;

  g_signal_emit_by_name (h->element, "retain", topic, text, &taken);
  return taken;
}

GST_START_TEST (only_the_latest_retained_text_waits)
{
  broker_stop (broker, SIGTERM);

  Harness *h = start_sink ("");
  harness_await (h, GST_MESSAGE_WARNING, "Cannot connect");
  fail_if (retain (h, "total/#", "1"));
  fail_if (retain (h, NULL, "1"));
  fail_unless (retain (h, "total", "1"));
  fail_unless (retain (h, "total", "2"));
  start_broker ();
  broker_expect (broker, "total 2");
  harness_await (h, GST_MESSAGE_INFO, "Connected");

  fail_unless (retain (h, "total", "2"));
  fail_unless (retain (h, "total", "3"));
  fail_unless (harness_push_eos (h));
  harness_free (h);
  broker_expect (broker, "total 3");
}
GST_END_TEST;

/* select() cannot watch a descriptor from FD_SETSIZE on. */
GST_START_TEST (many_descriptors_are_no_obstacle)
{
  for (int fd = 0; fd < FD_SETSIZE;) {
    fd = dup (STDERR_FILENO);
    ck_assert_int_ge (fd, 0);
  }

  Harness *h = start_sink ("");
  push_event_line (h, 0);
  broker_expect (broker, "t event 0");
  harness_free (h);
}
GST_END_TEST;

static gboolean
allow_many_descriptors (void)
{
  struct rlimit limit;

  getrlimit (RLIMIT_NOFILE, &limit);
  limit.rlim_cur = 2 * FD_SETSIZE;
  if (setrlimit (RLIMIT_NOFILE, &limit) == 0)
    return TRUE;
  g_print ("SKIP: this machine allows too few open files\n");
  return FALSE;
}

static void
add_tests (TCase *tests)
{
  add_broker_fixture (tests);
  tcase_add_checked_fixture (tests, start_broker, NULL);
  tcase_add_loop_test (tests, every_line_arrives_in_order, 0, 3);
  tcase_add_test (tests, events_only_leaves_frames_out);
  tcase_add_loop_test (tests, status_follows_the_element, 0, 3);
  tcase_add_loop_test (tests, farewell_follows_the_lines_in_flight, 0, 6);
  tcase_add_test (tests, last_will_follows_a_crash);
  tcase_add_test (tests, events_in_flight_outlive_the_broker);
  tcase_add_test (tests, frames_are_dropped_before_events);
  tcase_add_test (tests, stalled_broker_holds_up_nothing);
  tcase_add_test (tests, silent_broker_is_given_up);
  tcase_add_loop_test (
      tests, wait_at_eos_survives_a_pause_and_ends_with_a_stop, 0, 2);
  tcase_add_test (tests, slow_lookup_holds_up_nothing);
  tcase_add_test (tests, only_the_latest_retained_text_waits);
  if (allow_many_descriptors ())
    tcase_add_test (tests, many_descriptors_are_no_obstacle);
}

SUITE_MAIN (add_tests)
