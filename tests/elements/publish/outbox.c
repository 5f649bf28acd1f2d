/* The queue's rules, without a broker. */

#include "gst/publish/outbox.h"
#include "tests/support/suite.h"

static void
add (GstDetectOutbox *outbox, guint number, gboolean has_events)
{
  gst_detect_outbox_add (
      outbox, (const gchar *) &number, sizeof number, has_events);
}

GST_START_TEST (a_line_that_always_fails_is_given_up)
{
  GstDetectOutbox outbox = { .capacity = 5 };

  add (&outbox, 0, TRUE);
  add (&outbox, 1, TRUE);
  for (guint i = 0; i < GST_DETECT_OUTBOX_MAX_FAILURES; i++) {
    assert_equals_int (gst_detect_outbox_take (&outbox)->order, 0);
    assert_equals_int (gst_detect_outbox_take (&outbox)->order, 1);
    gst_detect_outbox_recall (&outbox);
  }
  assert_equals_int (outbox.counts.dropped_events, 1);
  assert_equals_int (gst_detect_outbox_take (&outbox)->order, 1);
  gst_detect_outbox_drop_all (&outbox);
}
GST_END_TEST;

/* Whatever happens, lines leave in order, all are accounted for, and no event
 * is dropped while a frame waits. */
GST_START_TEST (any_history_keeps_the_rules)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  GstDetectOutbox outbox = { .capacity = 30 };
  const GstDetectOutboxCounts *counts = &outbox.counts;
  guint added = 0;
  gint64 last_confirmed = -1;

  for (guint step = 0; step < 100000; step++) {
    gint action = g_rand_int_range (random, 0, 100);
    guint64 dropped_events = counts->dropped_events;
    GstDetectLine *line;

    if (action < 40) {
      add (&outbox, added++, g_rand_boolean (random));
      if (counts->dropped_events > dropped_events)
        assert_equals_int (outbox.frames.length, 0);
    } else if (action < 70) {
      if ((line = gst_detect_outbox_take (&outbox)))
        line->id = (gint) line->order;
    } else if (action < 98) {
      if ((line = g_queue_peek_head (&outbox.in_flight))) {
        ck_assert_int_gt (line->id, last_confirmed);
        last_confirmed = line->id;
        gst_detect_outbox_confirm (&outbox, line->id);
      }
    } else {
      gst_detect_outbox_recall (&outbox);
    }
    ck_assert_int_le (counts->queued, 30 + GST_DETECT_OUTBOX_MAX_IN_FLIGHT);
  }

  gst_detect_outbox_drop_all (&outbox);
  assert_equals_int (counts->queued, 0);
  ck_assert_int_gt (counts->dropped_events, 0);
  assert_equals_int (
      counts->published + counts->dropped_frames + counts->dropped_events,
      added);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_line_that_always_fails_is_given_up);
  tcase_add_test (tests, any_history_keeps_the_rules);
}

SUITE_MAIN (add_tests)
