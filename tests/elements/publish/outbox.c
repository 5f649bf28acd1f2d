/* The queue's rules, without a broker. */

#include "gst/publish/outbox.h"

static void
add (GstDetectOutbox *outbox, guint number, gboolean has_events)
{
  gst_detect_outbox_add (
      outbox, (const gchar *) &number, sizeof number, has_events);
}

static void
test_poison_line_is_given_up (void)
{
  GstDetectOutbox outbox = { .capacity = 5 };

  add (&outbox, 0, TRUE);
  add (&outbox, 1, TRUE);
  for (guint i = 0; i < GST_DETECT_OUTBOX_MAX_FAILURES; i++) {
    g_assert_cmpuint (gst_detect_outbox_take (&outbox)->order, ==, 0);
    g_assert_cmpuint (gst_detect_outbox_take (&outbox)->order, ==, 1);
    gst_detect_outbox_recall (&outbox);
  }
  g_assert_cmpuint (outbox.counts.dropped_events, ==, 1);
  g_assert_cmpuint (gst_detect_outbox_take (&outbox)->order, ==, 1);
  gst_detect_outbox_drop_all (&outbox);
}

/* Whatever happens, lines leave in order, all are accounted for, and no event
 * is dropped while a frame waits. */
static void
test_random_history (void)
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
        g_assert_cmpuint (outbox.frames.length, ==, 0);
    } else if (action < 70) {
      if ((line = gst_detect_outbox_take (&outbox)))
        line->id = (gint) line->order;
    } else if (action < 98) {
      if ((line = g_queue_peek_head (&outbox.in_flight))) {
        g_assert_cmpint (line->id, >, last_confirmed);
        last_confirmed = line->id;
        gst_detect_outbox_confirm (&outbox, line->id);
      }
    } else {
      gst_detect_outbox_recall (&outbox);
    }
    g_assert_cmpuint (counts->queued, <=, 30 + GST_DETECT_OUTBOX_MAX_IN_FLIGHT);
  }

  gst_detect_outbox_drop_all (&outbox);
  g_assert_cmpuint (counts->queued, ==, 0);
  g_assert_cmpuint (counts->dropped_events, >, 0);
  g_assert_cmpuint (
      counts->published + counts->dropped_frames + counts->dropped_events, ==,
      added);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/outbox/poison-line", test_poison_line_is_given_up);
  g_test_add_func ("/outbox/random-history", test_random_history);
  return g_test_run ();
}
