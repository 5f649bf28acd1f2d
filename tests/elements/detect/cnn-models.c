/* How cudacnn finds its model, and what it says when it cannot. */

#include <glib/gstdio.h>
#include <unistd.h>

#include "engine/catalog/model-search.h"
#include "engine/neural/neural-model.h"
#include "tests/support/targets.h"

static const gchar *
start_error (const gchar *element, const gchar *model)
{
  g_autoptr (Harness) h = harness_new_stopped (
      on_backend (element, text_printf ("model=%s", model)));

  harness_fail_to_start (h);
  return harness_expect (h, GST_MESSAGE_ERROR, model);
}

GST_START_TEST (a_wrong_model_is_an_error_that_says_what_to_do)
{
  const gchar *cases[][3] = {
    { "cudacnn", square_cascade (20, 0.9), "use it with cudahaar" },
    { "cudacnn", "people", "use it with cudahog" },
    { "cudahaar", colors_network (), "use it with cudacnn" },
    { "cudahog", colors_network (), "use it with cudacnn" },
    { "cudahog", "yolox-nano", "use it with cudacnn" },
    { "cudacnn", "yolo", "yolox-nano" },
    { "cudacnn", "/no/such.onnx", "No such file" },
    { "cudacnn", temporary_file ("nothing.onnx", ""), "empty" },
    { "cudacnn", temporary_file ("page.onnx", "<!DOCTYPE html><html></html>"),
        "HTML" },
    { "cudacnn",
        temporary_file (
            "pointer.onnx", "version https://git-lfs.github.com/spec/v1\n"),
        "git lfs pull" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_contains (start_error (cases[i][0], cases[i][1]), cases[i][2]);
}
GST_END_TEST;

/* The larger YOLO networks are past the limit of other models' files. */
GST_START_TEST (a_network_may_have_640_mebibytes)
{
  const gchar *path = temporary_file ("huge.onnx", "");

  assert_equals_int (truncate (path, (640 << 20) + 1), 0);
  assert_contains (start_error ("cudacnn", path), "the limit is 671088640");
}
GST_END_TEST;

static gboolean
is_installed (const gchar *name)
{
  g_autofree gchar *path = det_catalog_find_file (DET_MODEL_NEURAL, name, NULL);

  if (path)
    g_print ("SKIP: %s is installed\n", path);
  return path != NULL;
}

GST_START_TEST (a_model_that_is_not_fetched_gives_the_command)
{
  if (!is_installed ("yolox-nano"))
    assert_contains (start_error ("cudacnn", "yolox-nano"),
        "cudadetect-models get yolox-nano");
}
GST_END_TEST;

GST_START_TEST (yunet_is_built_in_or_said_to_be_left_out)
{
#ifdef HAVE_YUNET
  assert_contains (start_error ("cudahaar", "yunet"), "use it with cudacnn");
#else
  if (!is_installed ("yunet"))
    assert_contains (
        start_error ("cudacnn", "yunet"), "left out of this build");
#endif
}
GST_END_TEST;

GST_START_TEST (a_short_name_finds_the_network_among_its_files)
{
  static const gchar *const names[][2] = { { "mine", "mine" },
    { "yolox-nano", "yolox_nano" } };
  const gchar *stem = names[__i__][1];

  g_rename (square_network (), temporary_path (text_printf ("%s.onnx", stem)));
  temporary_file (text_printf ("%s.txt", stem), "square\n");
  g_setenv ("GST_DETECT_MODEL_PATH", temporary_folder (), TRUE);

  Harness *h = harness_new (
      "%s", on_backend ("cudacnn", text_printf ("model=%s", names[__i__][0])));

  assert_equals_string (find_target (h, 8, 8, TARGET), "face 8,8 16x16");
  harness_free (h);
  g_unsetenv ("GST_DETECT_MODEL_PATH");
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  g_unsetenv ("GST_DETECT_MODEL_PATH");
  g_setenv ("XDG_DATA_HOME", "/nonexistent", TRUE);
  tcase_add_test (tests, a_wrong_model_is_an_error_that_says_what_to_do);
  tcase_add_test (tests, a_network_may_have_640_mebibytes);
  tcase_add_test (tests, a_model_that_is_not_fetched_gives_the_command);
  tcase_add_test (tests, yunet_is_built_in_or_said_to_be_left_out);
  tcase_add_loop_test (
      tests, a_short_name_finds_the_network_among_its_files, 0, 2);
}

SUITE_MAIN (add_tests)
