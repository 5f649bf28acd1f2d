#include "tests/elements/scene/walk.h"

#include <glib/gstdio.h>
#include <math.h>

GstBuffer *
test_walk_new_frame (TestRig *rig, gdouble x, gdouble y, gint64 track)
{
  GstBuffer *frame = test_rig_new_frame (rig, TEST_WALK_GROUND);
  DetObject person = { .parent = DET_NONE,
    .label = g_quark_from_static_string ("person"),
    .box = { lround (x * rig->info.width) - 5,
        lround (y * rig->info.height) - 20, 10, 20 },
    .confidence = 1,
    .track = track };

  gst_detect_results_add_objects (frame, &rig->info, &person, 1);
  return frame;
}

GstBuffer *
test_walk (TestRig *rig, gint from_percent, gint to_percent, gint64 track)
{
  GstBuffer *last = NULL;

  for (gint percent = from_percent; percent < to_percent; percent++) {
    gst_clear_buffer (&last);
    last = test_rig_pass (
        rig, test_walk_new_frame (rig, percent / 100.0, 0.5, track));
  }
  return last;
}

TestHeatSummary
test_walk_take_csv (const gchar *csv_path)
{
  g_autofree gchar *text = NULL;
  TestHeatSummary sum = { 0 };

  g_assert_true (g_file_get_contents (csv_path, &text, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", 0);
  g_assert_cmpstr (
      lines[0], ==, "column,row,x,y,seconds,velocity_x,velocity_y");

  for (gchar **line = lines + 1; *line; line++, sum.cells++) {
    g_auto (GStrv) fields = g_strsplit (*line, ",", 0);

    g_assert_cmpuint (g_strv_length (fields), ==, 7);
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
  g_assert_cmpint (g_remove (csv_path), ==, 0);
  return sum;
}
