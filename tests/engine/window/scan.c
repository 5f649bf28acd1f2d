/* Scans one gray picture, for the comparisons with OpenCV. Prints a line for
 * each raw hit and then for each group:
 *
 *   min-neighbors parent x y width height neighbors score
 */

#include <stdio.h>

#include "cpu/pixels.h"
#include "tests/engine/window/scene.h"

static DetBox
parse_box (const gchar *text)
{
  g_auto (GStrv) fields = g_strsplit (text, ",", 4);
  gint numbers[4];

  g_assert_cmpuint (g_strv_length (fields), ==, 4);
  for (gint i = 0; i < 4; i++)
    numbers[i] = (gint) g_ascii_strtoll (fields[i], NULL, 10);
  return (DetBox){ numbers[0], numbers[1], numbers[2], numbers[3] };
}

static void
print_objects (const GArray *objects, guint min_neighbors)
{
  for (guint i = 0; i < objects->len; i++) {
    const DetObject *o = &g_array_index (objects, DetObject, i);

    printf ("%u %d %d %d %d %d %u %.9g\n", min_neighbors, o->parent, o->box.x,
        o->box.y, o->box.width, o->box.height, o->neighbors, o->score);
  }
}

int
main (int argc, char **argv)
{
  DetWindowSettings s = { .scale_factor = 1.1, .upscale = 1, .stride = 8 };
  DetSize size = { 0, 0 };
  gboolean hog = FALSE;
  g_auto (GStrv) boxes = NULL;
  const GOptionEntry entries[] = {
    { "hog", 0, 0, G_OPTION_ARG_NONE, &hog, NULL, NULL },
    { "width", 0, 0, G_OPTION_ARG_INT, &size.width, NULL, NULL },
    { "height", 0, 0, G_OPTION_ARG_INT, &size.height, NULL, NULL },
    { "factor", 0, 0, G_OPTION_ARG_DOUBLE, &s.scale_factor, NULL, NULL },
    { "neighbors", 0, 0, G_OPTION_ARG_INT, &s.min_neighbors, NULL, NULL },
    { "min-width", 0, 0, G_OPTION_ARG_INT, &s.parent.min_size.width, NULL,
        NULL },
    { "min-height", 0, 0, G_OPTION_ARG_INT, &s.parent.min_size.height, NULL,
        NULL },
    { "max-width", 0, 0, G_OPTION_ARG_INT, &s.parent.max_size.width, NULL,
        NULL },
    { "max-height", 0, 0, G_OPTION_ARG_INT, &s.parent.max_size.height, NULL,
        NULL },
    { "upscale", 0, 0, G_OPTION_ARG_DOUBLE, &s.upscale, NULL, NULL },
    { "threshold", 0, 0, G_OPTION_ARG_DOUBLE, &s.hit_threshold, NULL, NULL },
    { "stride", 0, 0, G_OPTION_ARG_INT, &s.stride, NULL, NULL },
    { "padding", 0, 0, G_OPTION_ARG_INT, &s.padding, NULL, NULL },
    { "parent", 0, 0, G_OPTION_ARG_STRING_ARRAY, &boxes, NULL, "X,Y,W,H" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("MODEL < PIXELS");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_parse (context, &argc, &argv, &error);
  g_assert_no_error (error);
  g_assert_cmpint (argc, ==, 2);

  g_autoptr (DetPlane) picture = test_picture_new (size.width, size.height);
  for (gint y = 0; y < size.height; y++)
    g_assert_true (
        fread (det_plane_row (picture, y), size.width, 1, stdin) == 1);

  g_autoptr (GArray) parents = boxes ? test_objects_new () : NULL;
  for (gint i = 0; boxes && boxes[i]; i++)
    test_objects_add (parents, i, parse_box (boxes[i]));

  g_autoptr (DetWindowModel) model =
      test_model_load (hog ? DET_MODEL_HOG : DET_MODEL_CASCADE, argv[1], NULL);
  g_autoptr (DetSearch) search = test_search_new (scene_device (), model, 1);

  for (gint grouped = 0; grouped < 2; grouped++) {
    DetWindowSettings settings = s;

    settings.min_neighbors = grouped ? s.min_neighbors : 0;
    g_autoptr (GArray) objects =
        scene_search (search, &settings, picture, parents, NULL);
    print_objects (objects, settings.min_neighbors);
  }
  return 0;
}
