#include "tests/elements/track/visit.h"

#define FULL_WIDTH 800

Harness *
start_gate (const gchar *before, const gchar *state_file)
{
  Harness *h =
      harness_new_stopped (text_printf ("%s ! detectzones name=zones", before));
  GstVideoInfo info = video_info ("NV12", FULL_WIDTH, 400);

  info.fps_n = 10;
  g_object_set (harness_get (h, "zones"), "config",
      temporary_file (CONFIG_NAME, GATE_CONFIG), "state-file", state_file,
      NULL);
  harness_start (h, gst_video_info_to_caps (&info));
  return h;
}

/* The elements never touch pixels, so a frame needs none. */
GstBuffer *
new_person_frame (Harness *h, gint x)
{
  GstBuffer *frame = harness_stamp (h, gst_buffer_new ());
  gint shrink = FULL_WIDTH / h->info.width;

  if (x != NOBODY)
    gst_buffer_add_video_region_of_interest_meta (frame, "person",
        (x - 20) / shrink, 100 / shrink, 40 / shrink, 90 / shrink);
  return frame;
}

Roi *
add_roi (GstBuffer *frame, const gchar *label, gint id, guint x, guint size)
{
  Roi *roi = gst_buffer_add_video_region_of_interest_meta (
      frame, label, x, 100, size, size);

  roi->id = id;
  return roi;
}

void
stand (Harness *h, gint x, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    gst_buffer_unref (harness_pass (h, new_person_frame (h, x)));
}

void
stroll (Harness *h, gint from, gint to)
{
  for (gint x = from; x != to; x += to > from ? 10 : -10)
    stand (h, x, 1);
}

static void
log_message (GString *log, GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);
  const gchar *direction = gst_structure_get_string (fields, "direction");
  g_autoptr (GError) error = NULL;
  gint64 track;

  if (gst_structure_get_int64 (fields, "track", &track))
    g_string_append_printf (log, "%s %d;",
        direction ? direction : gst_structure_get_string (fields, "type"),
        (gint) track);
  else if (gst_structure_get (fields, "gerror", G_TYPE_ERROR, &error, NULL))
    g_string_append_printf (
        log, "%s: %s;", GST_MESSAGE_TYPE_NAME (message), error->message);
}

void
expect_log (Harness *h, const gchar *pattern)
{
  g_autoptr (GString) log = g_string_new (NULL);
  GstMessage *message;

  while ((message =
              harness_pop_message (h, GST_MESSAGE_ELEMENT | HARNESS_REPORTS))) {
    log_message (log, message);
    gst_message_unref (message);
  }
  fail_unless (g_pattern_match_simple (pattern, log->str),
      "expected '%s', but the bus has '%s'", pattern, log->str);
}

guint64
count_of (Harness *h, const gchar *name, const gchar *field)
{
  g_autoptr (GstStructure) counts = NULL, entry = NULL;
  g_auto (GValue) number = G_VALUE_INIT;

  g_object_get (harness_get (h, "zones"), "counts", &counts, NULL);
  fail_unless (
      gst_structure_get (counts, name, GST_TYPE_STRUCTURE, &entry, NULL));
  fail_unless (g_value_transform (gst_structure_get_value (entry, field),
      g_value_init (&number, G_TYPE_UINT64)));
  return g_value_get_uint64 (&number);
}
