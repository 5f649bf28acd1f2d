/* What detectmqttsink delivers while the broker works, stalls and dies. */

#include <dlfcn.h>
#include <netdb.h>
#include <signal.h>
#include <sys/resource.h>

#include "tests/elements/publish/sink.h"

static GAsyncQueue *lookups, *answers;

/* Stands in for a name server that answers only when the test says so. */
__attribute__ ((visibility ("default"))) int
getaddrinfo (const char *name, const char *service,
    const struct addrinfo *hints, struct addrinfo **result)
{
  __typeof__ (getaddrinfo) *real = dlsym (RTLD_NEXT, "getaddrinfo");

  if (!g_str_has_suffix (name, ".invalid"))
    return real (name, service, hints, result);
  if (g_str_equal (name, "slow.invalid")) {
    g_async_queue_push (lookups, &lookups);
    g_async_queue_pop (answers);
  }
  return EAI_NONAME;
}

static Broker *broker;

static void
set_up (void)
{
  broker = broker_new ();
  broker_start (broker, NULL);
}

static void
tear_down (void)
{
  broker_free (broker);
}

static void
push_eos (Sink *sink)
{
  fail_unless (gst_harness_push_event (sink->harness, gst_event_new_eos ()));
}

GST_START_TEST (every_line_arrives_in_order)
{
  g_autofree gchar *qos = g_strdup_printf ("mqtt-qos=%d", __i__);
  g_autoptr (Sink) sink = sink_new_playing (broker, qos);

  for (guint i = 0; i < 200; i++)
    (i % 7 ? sink_push_frame : sink_push_event) (sink, i);
  push_eos (sink);

  assert_equals_uint64 (sink_get (sink, "published"), 200);
  assert_equals_uint64 (sink_get (sink, "queued"), 0);
  for (guint i = 0; i < 200; i++)
    broker_expect (broker, "t %s %u", i % 7 ? "frame" : "event", i);
  sink_expect_silence (sink);
}
GST_END_TEST;

GST_START_TEST (events_only_leaves_frames_out)
{
  g_autoptr (Sink) sink = sink_new_playing (broker, "events-only=true");

  sink_push_frame (sink, 0);
  sink_push_event (sink, 1);
  g_object_set (sink->element, "events-only", FALSE, NULL);
  sink_push_frame (sink, 2);

  broker_expect (broker, "t event 1");
  broker_expect (broker, "t frame 2");
  assert_equals_uint64 (sink_get (sink, "dropped-frames"), 0);
}
GST_END_TEST;

GST_START_TEST (status_follows_the_element)
{
  g_autoptr (Sink) sink = sink_new_playing (broker, "status-topic=s");

  broker_expect (broker, "s online");
  /* Often, since a last will on top of the farewell would be a race. */
  for (guint i = 0; i < 10; i++) {
    gst_element_set_state (sink->element, GST_STATE_READY);
    broker_expect (broker, "s offline");
    fail_if (sink_get (sink, "connected"));
    gst_element_set_state (sink->element, GST_STATE_PLAYING);
    broker_expect (broker, "s online");
  }
}
GST_END_TEST;

GST_START_TEST (last_will_follows_a_crash)
{
  pid_t child = fork ();

  if (child == 0) {
    Sink *sink = sink_new_playing (broker, "status-topic=s");

    sink_push_event (sink, 0);
    sink_wait_for (sink, "published", 1);
    raise (SIGKILL);
  }
  broker_expect (broker, "s online");
  broker_expect (broker, "t event 0");
  broker_expect (broker, "s offline");
}
GST_END_TEST;

GST_START_TEST (events_in_flight_outlive_the_broker)
{
  g_autoptr (Sink) sink = sink_new_playing (broker, "");

  sink_wait_for (sink, "connected", TRUE);
  kill (broker->pid, SIGSTOP);
  for (guint i = 0; i < 50; i++)
    sink_push_event (sink, i);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  broker_stop (broker, SIGKILL);
  sink_expect (sink, GST_MESSAGE_WARNING, "Lost the MQTT broker");
  for (guint i = 50; i < 60; i++)
    sink_push_event (sink, i);

  broker_start (broker, NULL);
  for (guint i = 0; i < 60; i++)
    broker_expect (broker, "t event %u", i);
  sink_expect (sink, GST_MESSAGE_INFO, "Connected");
  sink_wait_for (sink, "published", 60);
  assert_equals_uint64 (sink_get (sink, "dropped-events"), 0);
}
GST_END_TEST;

GST_START_TEST (frames_are_dropped_before_events)
{
  broker_stop (broker, SIGKILL);
  g_autoptr (Sink) sink = sink_new_playing (broker, "max-queued=12");

  sink_expect (sink, GST_MESSAGE_WARNING, "Connection refused");
  for (guint i = 0; i < 100; i++)
    (i % 10 ? sink_push_frame : sink_push_event) (sink, i);
  sink_expect (sink, GST_MESSAGE_WARNING, "0 with events, and 1 without");
  assert_equals_uint64 (sink_get (sink, "queued"), 12);
  assert_equals_uint64 (sink_get (sink, "dropped-frames"), 88);
  assert_equals_uint64 (sink_get (sink, "dropped-events"), 0);

  broker_start (broker, NULL);
  for (guint i = 0; i < 100; i += 10)
    broker_expect (broker, "t event %u", i);
  broker_expect (broker, "t frame 98");
  broker_expect (broker, "t frame 99");
  sink_expect (sink, GST_MESSAGE_INFO, "Connected");
  push_eos (sink);
  sink_expect (sink, GST_MESSAGE_WARNING, "0 with events, and 88 without");
}
GST_END_TEST;

GST_START_TEST (stalled_broker_holds_up_nothing)
{
  g_autoptr (Sink) sink =
      sink_new_playing (broker, "max-queued=100 eos-timeout=100");

  sink_wait_for (sink, "connected", TRUE);
  kill (broker->pid, SIGSTOP);
  for (guint i = 0; i < 5000; i++)
    sink_push_event (sink, i);
  fail_unless (sink_get (sink, "queued") <= 120);
  push_eos (sink);
  sink_expect (sink, GST_MESSAGE_WARNING, "have been dropped");
  sink_expect (sink, GST_MESSAGE_WARNING, "have been dropped");
  sink_expect (sink, GST_MESSAGE_WARNING, "has not taken the last");

  gst_element_set_state (sink->element, GST_STATE_READY);
  assert_equals_uint64 (sink_get (sink, "dropped-events"), 5000);
}
GST_END_TEST;

GST_START_TEST (silent_broker_is_given_up)
{
  kill (broker->pid, SIGSTOP);
  g_autoptr (Sink) sink = sink_new_playing (broker, "keep-alive=5");

  sink_push_event (sink, 0);
  sink_expect (sink, GST_MESSAGE_WARNING, "does not answer");
  kill (broker->pid, SIGCONT);
  broker_expect (broker, "t event 0");
}
GST_END_TEST;

static gpointer
push_eos_in_thread (gpointer sink)
{
  gst_harness_push_event (((Sink *) sink)->harness, gst_event_new_eos ());
  return NULL;
}

GST_START_TEST (wait_at_eos_survives_a_pause_and_ends_with_a_stop)
{
  gboolean resume = __i__;

  kill (broker->pid, SIGSTOP);
  g_autoptr (Sink) sink = sink_new_playing (broker, "eos-timeout=3600000");

  sink_push_event (sink, 0);
  GThread *thread = g_thread_new ("eos", push_eos_in_thread, sink);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  gst_element_set_state (sink->element, GST_STATE_PAUSED);
  gst_element_set_state (
      sink->element, resume ? GST_STATE_PLAYING : GST_STATE_READY);
  kill (broker->pid, SIGCONT);
  g_thread_join (thread);

  g_autoptr (GstMessage) eos =
      gst_bus_pop_filtered (sink->bus, GST_MESSAGE_EOS);
  assert_equals_int (eos != NULL, resume);
  assert_equals_uint64 (sink_get (sink, "published"), resume);
}
GST_END_TEST;

GST_START_TEST (slow_lookup_holds_up_nothing)
{
  lookups = g_async_queue_new ();
  answers = g_async_queue_new ();
  Sink *sink = sink_new_playing (broker, "host=slow.invalid");

  g_async_queue_pop (lookups);
  sink_push_event (sink, 0);
  sink_free (sink);

  /* The sanitizers see whether the late answer touches the freed element. */
  g_async_queue_push (answers, &answers);
  sink = sink_new_playing (broker, "host=unknown.invalid");
  sink_expect (sink, GST_MESSAGE_WARNING, "name cannot be looked up");
  sink_free (sink);
}
GST_END_TEST;

GST_START_TEST (many_descriptors_are_no_obstacle)
{
  struct rlimit limit;

  getrlimit (RLIMIT_NOFILE, &limit);
  limit.rlim_cur = MIN (limit.rlim_max, 2 * FD_SETSIZE);
  setrlimit (RLIMIT_NOFILE, &limit);
  while (dup (STDERR_FILENO) < (int) limit.rlim_cur / 2)
    continue;

  g_autoptr (Sink) sink = sink_new_playing (broker, "");
  sink_push_event (sink, 0);
  broker_expect (broker, "t event 0");
}
GST_END_TEST;

static Suite *
delivery_suite (void)
{
  Suite *suite = suite_create ("delivery");
  TCase *tests = tcase_create ("general");

  broker_require ();
  suite_add_tcase (suite, tests);
  tcase_add_checked_fixture (tests, set_up, tear_down);
  tcase_add_loop_test (tests, every_line_arrives_in_order, 0, 3);
  tcase_add_test (tests, events_only_leaves_frames_out);
  tcase_add_test (tests, status_follows_the_element);
  tcase_add_test (tests, last_will_follows_a_crash);
  tcase_add_test (tests, events_in_flight_outlive_the_broker);
  tcase_add_test (tests, frames_are_dropped_before_events);
  tcase_add_test (tests, stalled_broker_holds_up_nothing);
  tcase_add_test (tests, silent_broker_is_given_up);
  tcase_add_loop_test (
      tests, wait_at_eos_survives_a_pause_and_ends_with_a_stop, 0, 2);
  tcase_add_test (tests, slow_lookup_holds_up_nothing);
  tcase_add_test (tests, many_descriptors_are_no_obstacle);
  return suite;
}

GST_CHECK_MAIN (delivery);
