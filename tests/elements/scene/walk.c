#include "tests/elements/scene/walk.h"

#include <glib/gstdio.h>

Harness *
new_scene (const gchar *line, const gchar *format, gint width, gint height)
{
  GstVideoInfo info = video_info (format, width, height);

  info.fps_n = SCENE_RATE;
  return harness_new_for (&info, line);
}

Harness *
new_heat_map (const gchar *properties, const gchar *format)
{
  return new_scene (on_backend ("cudaheatmap columns=32", properties), format,
      HEAT_WIDTH, HEAT_HEIGHT);
}

GstBuffer *
new_walk_frame (Harness *h, gdouble x, gdouble y, gint64 track)
{
  GstBuffer *frame = harness_stamp (h, new_frame (&h->info, WALK_GROUND, 0));
  DetObject person = { .parent = DET_NONE,
    .label = g_quark_from_static_string ("person"),
    .box = { lround (x * h->info.width) - 5, lround (y * h->info.height) - 20,
        10, 20 },
    .confidence = 1,
    .track = track };

  gst_detect_results_add_objects (frame, &h->info, &person, 1);
  return frame;
}

GstBuffer *
walk (Harness *h, gint from_percent, gint to_percent, gint64 track)
{
  GstBuffer *last = NULL;

  for (gint percent = from_percent; percent < to_percent; percent++) {
    gst_clear_buffer (&last);
    last = harness_pass (h, new_walk_frame (h, percent / 100.0, 0.5, track));
  }
  return last;
}

HeatSummary
take_heat_csv (void)
{
  g_autofree gchar *text = NULL;
  HeatSummary sum = { 0 };

  fail_unless (g_file_get_contents (CSV_PATH, &text, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", 0);
  assert_equals_string (
      lines[0], "column,row,x,y,seconds,velocity_x,velocity_y");

  for (gchar **line = lines + 1; *line; line++, sum.cells++) {
    g_auto (GStrv) fields = g_strsplit (*line, ",", 0);

    assert_equals_int (g_strv_length (fields), 7);
    gdouble seconds = g_ascii_strtod (fields[4], NULL);
    sum.seconds += seconds;
    sum.centre.x += seconds * g_ascii_strtod (fields[2], NULL);
    sum.centre.y += seconds * g_ascii_strtod (fields[3], NULL);
    sum.velocity.x += seconds * g_ascii_strtod (fields[5], NULL);
    sum.velocity.y += seconds * g_ascii_strtod (fields[6], NULL);
  }
  sum.centre =
      (DetPoint){ sum.centre.x / sum.seconds, sum.centre.y / sum.seconds };
  sum.velocity =
      (DetPoint){ sum.velocity.x / sum.seconds, sum.velocity.y / sum.seconds };
  assert_equals_int (g_remove (CSV_PATH), 0);
  return sum;
}

gboolean
save_heat (Harness *h)
{
  gboolean saved;

  g_signal_emit_by_name (h->element, "save", &saved);
  return saved;
}

HeatSummary
summarize_heat (Harness *h)
{
  g_object_set (h->element, "csv-location", CSV_PATH, NULL);
  fail_unless (save_heat (h));
  return take_heat_csv ();
}
