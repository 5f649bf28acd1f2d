/* Every way to write a list of points, and the advice for a wrong one. */

#include "engine/base/points.h"

static const DetSize no_frame = { 0, 0 }, vga = { 640, 480 };

static void
assert_triangle (const gchar *text, DetSize frame)
{
  static const DetPoint expected[] = { { 0, 0.25 }, { 0.5, 0.25 }, { 1, 1 } };
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (DetPoint));
  g_autoptr (GError) error = NULL;

  det_points_parse_in_frame (text, frame, "", points, &error);
  g_assert_no_error (error);
  g_assert_cmpmem (
      points->data, points->len * sizeof (DetPoint), expected, sizeof expected);
}

static void
test_forms (void)
{
  static const gchar *const forms[] = {
    "X,Y; X,Y; X,Y",
    " ;X , Y;;X,\tY;\nX,Y;",
    "X,Y,X,Y,X,Y",
    "X,Y, X,Y, X,Y,",
    "X,Y,X,Y,X,Y;",
    "X;Y;X;Y;X;Y",
    "X Y X Y X Y",
    "X,Y X,Y X,Y",
    "[X, Y, X, Y, X, Y]",
    "[[X, Y], [X, Y], [X, Y]]",
    "[(X, Y), (X, Y), (X, Y)]",
    "(X,Y) (X,Y) (X,Y)",
    "[[X Y]\n [X Y]\n [X Y]]",
  };
  static const gchar *const numbers[][6] = {
    { "0", "0.25", ".5", "25e-2", "1", "1." },
    { "0", "120", "320.0", "120", "640", "480" },
  };

  for (gsize f = 0; f < G_N_ELEMENTS (forms); f++) {
    for (gsize in_pixels = 0; in_pixels < 2; in_pixels++) {
      g_autoptr (GString) text = g_string_new (forms[f]);

      for (gsize i = 0; i < 6; i++)
        g_string_replace (text, i % 2 ? "Y" : "X", numbers[in_pixels][i], 1);
      assert_triangle (text->str, vga);
      if (!in_pixels)
        assert_triangle (text->str, no_frame);
    }
  }
}

static void
assert_refused (const gchar *text, DetSize frame, const gchar *pattern)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (DetPoint));
  g_autoptr (GError) error = NULL;

  g_assert_false (
      det_points_parse_in_frame (text, frame, "ADVICE", points, &error));
  if (!g_pattern_match_simple (pattern, error->message))
    g_error ("wanted '%s', got '%s'", pattern, error->message);
}

static void
test_ambiguous_layouts (void)
{
  static const gchar *const cases[][2] = {
    { "0,5,0,2; 0,5,0,8", "\"0,5,0,2\" has more than one*decimal commas" },
    { "0,0; 0,5,1", "\"0,5,1\" has more than one*decimal commas" },
    { "0.5,0,0.5,1; 1,1", "\"0.5,0,0.5,1\" has more*or between none" },
    { "0,5;1;0,5;0", "\"1\" is not a point*" },
    { "0,5 1 0,5 0", "\"1 0,5 0\" is not a point*" },
    { "0.1,0.2,0.3,0.4,0.5", "\"0.5\" is left over*" },
    { "0.1,,0.2,0.3,0.4", "*is not a point*" },
    { "0.1,0.2,0.3-0.4", "\"0.3-0.4\" is not a point*" },
    { "50%,0%; 50%,100%", "\"50%,0%\" is not a point*" },
    { "[[0,0,1], [1,0,1]]", "*is not a point*" },
    { "[[[0,0], [1,0], [1,1]], [[0,1], [1,0], [0,0]]]", "*is not a point*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    assert_refused (cases[i][0], no_frame, cases[i][1]);
    assert_refused (cases[i][0], vga, cases[i][1]);
  }
}

static void
test_outside (void)
{
  assert_refused ("320,0,320,480", no_frame, "\"320,0\"*not pixels. ADVICE");
  assert_refused ("0,480; 640,480", no_frame, "\"0,480\"*not pixels. ADVICE");
  assert_refused ("0,0; 1.5,1", no_frame, "\"1.5,1\"*not pixels. ADVICE");
  assert_refused ("0,5,1,0,25,0", no_frame, "\"0,5\"*decimal commas. ADVICE");
  assert_refused ("0,0; 641,1", vga, "\"641,1\" is outside*640x480 pixels");
  assert_refused ("0,0; -1,1", vga, "\"-1,1\" is outside*");
  assert_refused ("0,0; 1,nan", vga, "\"1,nan\" is outside*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/points/forms", test_forms);
  g_test_add_func ("/points/ambiguous-layouts", test_ambiguous_layouts);
  g_test_add_func ("/points/outside", test_outside);
  return g_test_run ();
}
