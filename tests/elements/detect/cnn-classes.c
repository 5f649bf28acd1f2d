/* The names of a network's classes, and the choice among them. */

#include "tests/elements/detect/spots.h"

#define RENAMED_BOXES "stop 8,8 16x16; grün 40,8 16x16; blue sky 64,40 16x16"

/* The labels that the next frame was searched for, with commas. */
static const gchar *
searched_labels (Harness *h)
{
  g_autoptr (GstBuffer) frame = harness_pass (h, new_ground_frame (h));
  g_autoptr (DetResults) results = read_results (frame, &h->info);
  const gchar *text = "";

  for (guint i = 0; i < results->searched->len; i++)
    text = text_printf ("%s%s%s", text, i ? "," : "",
        g_quark_to_string (g_array_index (results->searched, GQuark, i)));
  return text;
}

static const gchar *
start_error (const gchar *properties)
{
  g_autoptr (Harness) h = harness_new_stopped (spot_detector (properties));

  harness_fail_to_start (h);
  return harness_expect (h, GST_MESSAGE_ERROR, "");
}

GST_START_TEST (labels_choose_among_the_files_classes)
{
  Harness *h = spot_harness_new ("");
  GstElement *detector = harness_get (h, "d");

  assert_equals_string (find_spots (h, THREE_SPOTS), THREE_BOXES);
  assert_equals_string (searched_labels (h), "red,green,blue");

  g_object_set (detector, "labels", " blue, red,", NULL);
  assert_equals_string (
      find_spots (h, THREE_SPOTS), "red 8,8 16x16; blue 64,40 16x16");
  assert_equals_string (searched_labels (h), "red,blue");

  g_object_set (detector, "labels", "pink", NULL);
  harness_expect (h, GST_MESSAGE_WARNING, "pink");
  assert_equals_string (searched_labels (h), "red,blue");

  g_object_set (detector, "labels", "", NULL);
  assert_equals_string (find_spots (h, THREE_SPOTS), THREE_BOXES);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (an_unknown_label_lists_the_known)
{
  const gchar *text = start_error ("labels=red,Green");

  assert_contains (text, "'Green'");
  assert_contains (text, "red, green, blue");
  assert_contains (start_error ("class-names=a,b,c labels=red"), "a, b, c");
}
GST_END_TEST;

GST_START_TEST (names_come_from_a_list)
{
  Harness *h = spot_harness_new ("class-names=\"stop, grün,blue sky\"");

  assert_equals_string (find_spots (h, THREE_SPOTS), RENAMED_BOXES);
  g_object_set (harness_get (h, "d"), "labels", "blue sky", NULL);
  assert_equals_string (find_spots (h, THREE_SPOTS), "blue sky 64,40 16x16");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (names_come_from_a_file_as_people_save_it)
{
  static const struct {
    const gchar *encoding, *text;
  } files[] = {
    { "UTF-8", "stop\ngrün\nblue sky" },
    { "UTF-8", "\ufeffstop\r\ngrün\r\nblue sky\r\n\r\n \r\n" },
    { "UTF-8", "stop\rgrün\rblue sky\r" },
    { "UTF-8", "\n stop\t\ngrün\u00a0\nblue sky \n" },
    { "UTF-16LE", "\ufeffstop\r\ngrün\r\nblue sky\r\n" },
    { "UTF-16BE", "\ufeffstop\ngrün\nblue sky\n\n" },
    { "ISO-8859-1", "stop\ngrün\nblue sky\n" },
    { "UTF-8", "\"stop\";;\n\"grün\";;\n\"blue sky\";;\n;;\n" },
    { "UTF-8", "stop, grün, blue sky\n" },
    { "UTF-8", "0  stop\n1  grün\n2  blue sky\n" },
    { "UTF-8", "0: stop\n1: grün\n2: blue sky\n" },
  };
  Harness *h = spot_harness_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    const gchar *path = temporary_path (text_printf ("names %u", i));
    gsize size;
    g_autofree gchar *bytes = g_convert (
        files[i].text, -1, files[i].encoding, "UTF-8", NULL, &size, NULL);

    fail_unless (g_file_set_contents (path, bytes, size, NULL));
    g_object_set (harness_get (h, "d"), "class-names", path, NULL);
    harness_expect_silence (h);
    assert_equals_string (find_spots (h, THREE_SPOTS), RENAMED_BOXES);
  }

  g_object_set (harness_get (h, "d"), "class-names",
      temporary_file ("signs.txt", "30 km\n50 km\n70\n"), NULL);
  assert_equals_string (searched_labels (h), "30 km,50 km,70");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (bad_names_are_an_error)
{
  const gchar *cases[][2] = {
    { "a,b", "number 3, but has 2" },
    { temporary_file ("empty.txt", ""), "empty.txt: class-names needs" },
    { temporary_file ("data.yaml", "names:\n 0: a\n 1: b\n 2: c\n"),
        "has 4. Write one a line" },
    { "missing.names", "missing.names: No such file" },
    { "missing.yaml", "missing.yaml: No such file" },
    { temporary_folder (), "a folder" },
    { colors_network (), "not text" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_contains (
        start_error (text_printf ("class-names=%s", cases[i][0])), cases[i][1]);
}
GST_END_TEST;

/* The two boxes overlap by a third. */
GST_START_TEST (boxes_of_one_label_suppress_each_other)
{
  static const struct {
    const gchar *properties, *boxes;
    guint32 second;
  } cases[] = {
    { "", "red 8,8 16x16; red 16,8 16x16", 0xa00000 },
    { "max-overlap=0.35", "red 8,8 16x16; red 16,8 16x16", 0xa00000 },
    { "max-overlap=0.3", "red 8,8 16x16", 0xa00000 },
    { "max-overlap=0", "red 8,8 16x16; green 16,8 16x16", GREEN },
    { "max-overlap=0.3 class-names=a,a,b", "a 8,8 16x16", GREEN },
    { "max-overlap=0.3 label=spot", "spot 8,8 16x16", GREEN },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Harness) h = spot_harness_new (cases[i].properties);

    assert_equals_string (
        find_spots (h, SPOTS ({ 8, 8, RED }, { 16, 8, cases[i].second })),
        cases[i].boxes);
  }
}
GST_END_TEST;

GST_START_TEST (label_names_all_that_are_chosen)
{
  Harness *h = spot_harness_new ("labels=red,blue label=spot");

  assert_equals_string (
      find_spots (h, THREE_SPOTS), "spot 8,8 16x16; spot 64,40 16x16");
  assert_equals_string (searched_labels (h), "spot");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (messages_name_each_class)
{
  static const gchar *const names[] = { "red", "green", "blue" };
  Harness *h = spot_harness_new ("messages=detections");

  find_spots (h, THREE_SPOTS);

  g_autoptr (GstMessage) message = harness_pop_message (h, GST_MESSAGE_ELEMENT);
  const GValue *objects =
      gst_structure_get_value (gst_message_get_structure (message), "objects");

  assert_equals_int (gst_value_list_get_size (objects), 3);
  for (guint i = 0; i < 3; i++)
    assert_equals_string (
        gst_structure_get_string (
            gst_value_get_structure (gst_value_list_get_value (objects, i)),
            "label"),
        names[i]);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (lookalike_classes_share_a_track_and_stay_hidden)
{
  GstVideoInfo info = video_info ("RGB", 96, 64);
  g_autoptr (Harness) h = harness_new_for (&info,
      text_printf ("%s ! detecttrack ! overlay mode=fill labels=truck "
                   "hold-seconds=0",
          spot_detector ("class-names=car,truck,person")));

  for (guint i = 0; i < 8; i++) {
    g_autoptr (GstBuffer) out = harness_pass (
        h, new_spot_frame (h, SPOTS ({ 40, 24, i % 2 ? GREEN : RED })));
    g_autoptr (DetResults) results = read_results (out, &info);
    guint8 centre[3];

    gst_buffer_extract (out, 32 * info.stride[0] + 48 * 3, centre, 3);
    assert_equals_int (centre[0] + centre[1] == 0, i % 2);
    assert_equals_int (results->objects->len, 1);
    if (i > 2) {
      assert_equals_int (OBJECT (results, 0)->track, 1);
      assert_equals_string (
          g_quark_to_string (OBJECT (results, 0)->label), "car");
    }
  }
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, labels_choose_among_the_files_classes);
  tcase_add_test (tests, an_unknown_label_lists_the_known);
  tcase_add_test (tests, names_come_from_a_list);
  tcase_add_test (tests, names_come_from_a_file_as_people_save_it);
  tcase_add_test (tests, bad_names_are_an_error);
  tcase_add_test (tests, boxes_of_one_label_suppress_each_other);
  tcase_add_test (tests, label_names_all_that_are_chosen);
  tcase_add_test (tests, messages_name_each_class);
  tcase_add_test (tests, lookalike_classes_share_a_track_and_stay_hidden);
}

SUITE_MAIN (add_tests)
