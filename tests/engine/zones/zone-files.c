/* The zone file and the state file. */

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "engine/base/results.h"
#include "engine/zones/saver.h"
#include "engine/zones/shapes.h"
#include "engine/zones/tally.h"

/* For one test. It also ends a flush of the saver that never returns. */
#define MAX_SECONDS 60

typedef struct {
  gchar *folder, *path;
} Place;

typedef struct {
  const gchar *text, *message;
} Fault;

static void
set_up (Place *place, gconstpointer unused)
{
  alarm (MAX_SECONDS);
  place->folder = g_dir_make_tmp ("track-XXXXXX", NULL);
  place->path = g_build_filename (place->folder, "my gate.ini", NULL);
}

/* Removing the folder fails if a temporary file was left in it. */
static void
tear_down (Place *place, gconstpointer unused)
{
  g_remove (place->path);
  g_assert_no_errno (g_rmdir (place->folder));
  g_free (place->folder);
  g_free (place->path);
}

static const gchar *
write_file (const Place *place, const gchar *data, gssize size)
{
  g_assert_true (
      g_file_set_contents_full (place->path, data, size, 0, 0600, NULL));
  g_assert_no_errno (
      truncate (place->path, size < 0 ? (gssize) strlen (data) : size));
  return place->path;
}

static gchar *
read_file (const gchar *path)
{
  gchar *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static gchar *
fixture (const gchar *name)
{
  return g_build_filename (g_getenv ("DETECT_TEST_DATA"), name, NULL);
}

static void
check_shapes (const gchar *path)
{
  static const DetPoint door[] = { { 0.5, 1 }, { 0.5, 0 } };
  static const DetPoint yard[] = { { 0.1, 0.2 }, { 0.6, 0.2 }, { 0.6, 0.9 },
    { 0.1, 0.9 } };
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) shapes = det_shapes_load (path, &error);
  const DetShape *line, *zone;

  g_assert_no_error (error);
  g_assert_cmpuint (shapes->len, ==, 2);
  line = &g_array_index (shapes, DetShape, 0);
  zone = &g_array_index (shapes, DetShape, 1);
  g_assert_true (line->is_line && !zone->is_line);
  g_assert_cmpstr (line->name, ==, "door");
  g_assert_cmpstr (zone->name, ==, "yard");
  g_assert_cmpmem (
      line->points->data, line->points->len * sizeof *door, door, sizeof door);
  g_assert_cmpmem (
      zone->points->data, zone->points->len * sizeof *yard, yard, sizeof yard);
  g_assert_cmpfloat (zone->loiter_seconds, ==, 30.5);
  g_assert_true (det_shape_takes_label (line, g_quark_from_string ("car")));
  g_assert_false (det_shape_takes_label (zone, g_quark_from_string ("car")));
  g_assert_true (det_shape_takes_label (zone, g_quark_from_string ("person")));
  g_assert_true (
      det_shape_takes_label (zone, g_quark_from_string ("fußgänger")));
}

static void
test_zone_file_encodings (Place *place, gconstpointer unused)
{
  static const gchar *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE",
    "ISO-8859-1" };
  g_autofree gchar *path = fixture ("zones-v1.ini");
  g_autofree gchar *clean = read_file (path);

  check_shapes (path);
  for (guint i = 0; i < G_N_ELEMENTS (encodings); i++) {
    g_autoptr (GString) text =
        g_string_new (i < 3 ? "\xef\xbb\xbf\n# é\n" : "# é\n");
    g_autofree gchar *bytes = NULL;
    gsize size;

    g_string_replace (g_string_append (text, clean), "\n", "\r\n", 0);
    bytes = g_convert (text->str, -1, encodings[i], "UTF-8", NULL, &size, NULL);
    check_shapes (write_file (place, bytes, size));
  }
}

static void
test_zone_file_as_typed (Place *place, gconstpointer unused)
{
  check_shapes (write_file (place,
      "\n; a comment\n\t[ LINE\tdoor ]  # the gate\n  Points\t=\t.5 , 1.0 "
      ";5e-1,0;\n"
      "[Zone\xc2\xa0yard]\nLOITER-SECONDS = 30.5 # half a minute\n"
      "labels = Person,FUSSGÄNGER;\n"
      "points=0.1,0.2;0.6,0.2;0.6,0.2;0.6,0.9;0.1,0.9;0.1,0.2",
      -1));
}

#define YARD_KEYS "loiter-seconds=30.5\nlabels=person,fu\u00dfg\u00e4nger\n"

static void
test_zone_file_in_pixels (Place *place, gconstpointer unused)
{
  static const gchar *const files[] = {
    "[frame]\nsize=1920x1080\n[line door]\npoints=960,1080; 960,0\n"
    "[zone yard]\npoints=192,216,1152,216,1152,972,192,972\n" YARD_KEYS,
    "[line door]\npoints=0.5,1; 0.5,0\n[ Frame ]\nSize = 640 \u00d7 480\n"
    "[zone yard]\npoints=[[64, 96], [384, 96], [384, 432], [64, "
    "432]]\n" YARD_KEYS,
    "[line door]\npoints=5;10;5;0\n"
    "[zone yard]\npoints=1,2 6,2 6,9 1,9\n" YARD_KEYS "[frame]\nsize=10X10",
  };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    check_shapes (write_file (place, files[i], -1));
}

static void
check_message (GError **error, const gchar *path, const gchar *part)
{
  g_assert_nonnull (*error);
  if (!g_str_has_prefix ((*error)->message, path) ||
      !strstr ((*error)->message, part))
    g_error ("expected the path and \"%s\" in \"%s\"", part, (*error)->message);
  g_clear_error (error);
}

#define LINE "[line a]\npoints=0,0;1,1\n"
#define FRAME "[frame]\nsize=640x480\n"
#define ZONE "[zone a]\npoints=0,0;1,1;0,1\n"

static void
test_zone_file_faults (Place *place, gconstpointer unused)
{
  static const Fault faults[] = {
    { "", "this has 0" },
    { "<html>", "line 1: this is neither" },
    { "points=0,0;1,1", "line 1: a key stands before" },
    { "[line a\n", "line 1: a group's header" },
    { "[line]\n", "line 1, group [line]: a group is either" },
    { "[area a]\n", "group [area a]: a group is either" },
    { "[line a]\n", "group [line a]: the key points is missing" },
    { LINE "[zone A]\npoints=0,0;1,1;0,1",
        "line 3, group [zone A]: line 1 already" },
    { LINE "Points=0,1;1,0",
        "line 3, group [line a], key points: line 2 already" },
    { LINE "lables=car",
        "key lables: unknown key; this group takes points, labels" },
    { LINE "loiter-seconds=3", "key loiter-seconds: unknown key" },
    { LINE "labels=", "key labels: the list is empty" },
    { LINE "labels=\"car\"", "without quotation marks" },
    { LINE "labels=bus, 'car'", "without quotation marks" },
    { "[line a]\npoints=\"0,0; 1,1\"", "without quotation marks" },
    { "[frame]\nsize='640x480'", "without quotation marks" },
    { "[line a]\npoints=0,5,1; 0,5,0",
        "line 2, group [line a], key points: \"0,5,1\" has more than one "
        "comma" },
    { "[line a]\npoints=320,0; 320,480", "not pixels" },
    { "[line a]\npoints=320,0,320,480",
        "pixels. For pixels, add the group [frame]" },
    { FRAME "[line a]\npoints=320,0; 320,481",
        "line 4, group [line a], key points: \"320,481\" is outside the frame "
        "of 640x480" },
    { FRAME, "this has 0" },
    { FRAME LINE FRAME, "line 5, group [frame]: line 1 already states" },
    { LINE "[frame a]\nsize=640x480", "takes no name" },
    { LINE "[frame]", "the key size is missing" },
    { LINE "[frame]\nwidth=640", "this group takes size" },
    { LINE "[frame]\nsize=", "as in 1920x1080" },
    { LINE "[frame]\nsize=640", "as in 1920x1080" },
    { LINE "[frame]\nsize=0x480", "as in 1920x1080" },
    { LINE "[frame]\nsize=640x480x3", "as in 1920x1080" },
    { "[line a]\npoints=nan,0; 1,1", "outside the frame" },
    { "[line a]\npoints=0.5 1; 0.5 0", "is not a point" },
    { "[line a]\npoints=1,1; 1,1", "two different points, and this has 1" },
    { "[line a]\npoints=0,0; 1,1; 1,0", "this has 3" },
    { "[zone a]\npoints=0.1,0.1; 0.2,0.2; 0.7,0.7", "not on one line" },
    { "[zone a]\npoints=0,0; 1,0; 0,1; 1,1", "points 2 and 4 cross" },
    { ZONE "loiter-seconds=1,5", "not a decimal comma" },
    { ZONE "loiter-seconds=2 min", "a number of seconds" },
    { ZONE "loiter-seconds=-1", "a number of seconds" },
    { ZONE "loiter-seconds=inf", "a number of seconds" },
  };
  GError *error = NULL;

  g_assert_null (det_shapes_load (place->folder, &error));
  g_assert_error (error, DET_ERROR, DET_ERROR_READ);
  check_message (&error, place->folder, "a folder");
  g_assert_null (det_shapes_load (place->path, &error));
  g_assert_error (error, DET_ERROR, DET_ERROR_NOT_FOUND);
  check_message (&error, place->path, g_strerror (ENOENT));
  for (guint i = 0; i < G_N_ELEMENTS (faults); i++) {
    g_assert_null (
        det_shapes_load (write_file (place, faults[i].text, -1), &error));
    check_message (&error, place->path, faults[i].message);
  }
}

static void
test_zone_file_limits (Place *place, gconstpointer unused)
{
  g_autoptr (GString) shapes = g_string_new ("");
  g_autoptr (GString) points = g_string_new ("[zone a]\npoints=");
  GError *error = NULL;

  for (guint i = 0; i <= DET_MAX_SHAPES; i++)
    g_string_append_printf (shapes, "[line %u]\npoints=0,0;1,1\n", i);
  for (guint i = 0; i <= DET_MAX_SHAPE_POINTS; i++)
    g_string_append_printf (points, "0.%03u,%u;", i, i % 2);
  g_assert_null (det_shapes_load (write_file (place, shapes->str, -1), &error));
  check_message (&error, place->path, "from 1 to 256 groups");
  g_assert_null (det_shapes_load (write_file (place, points->str, -1), &error));
  check_message (&error, place->path, "the limit of 256");
}

static void
test_state_file_version_1 (Place *place, gconstpointer unused)
{
  g_autofree gchar *path = fixture ("state-v1.ini");
  g_autofree gchar *original = read_file (path);
  g_autoptr (DetTally) tally = det_tally_load (path, NULL);
  g_autofree gchar *rewritten = det_tally_format (tally);

  g_assert_cmpuint (det_tally_get (tally, TRUE, "door")->in, ==, 5000000000);
  g_assert_cmpuint (det_tally_get (tally, TRUE, "door")->out, ==, 17);
  g_assert_cmpuint (det_tally_get (tally, FALSE, "Straße 1")->in, ==, 3);
  g_assert_cmpstr (rewritten, ==, original);
}

#define STATE "[state]\nversion=1\n"

static void
test_state_file_faults (Place *place, gconstpointer unused)
{
  static const Fault faults[] = {
    { "[state]\nversion=2\n[novelty]\n", "from a newer one" },
    { "[state]\n", "the key version is missing" },
    { "# The counts of", "no state file" },
    { LINE, "no state file" },
    { STATE "[line a]\nin=3\n",
        "line 3, group [line a]: the key out is missing" },
    { STATE "[line a]\nin=-3\nout=1", "key in: this takes a whole number" },
    { STATE "[line a]\nin=3\nout=1\n[line A]\n", "the group is repeated" },
  };
  GError *error = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (faults); i++) {
    g_assert_null (
        det_tally_load (write_file (place, faults[i].text, -1), &error));
    check_message (&error, place->path, faults[i].message);
  }
  /* What a power cut can leave of a file. */
  g_assert_null (det_tally_load (write_file (place, "\0\0\0\0", 4), &error));
  check_message (&error, place->path, "binary");
}

static void
count_failure (const GError *error, gpointer failures)
{
  g_assert_error (error, DET_ERROR, DET_ERROR_WRITE);
  g_assert_nonnull (strstr (error->message, "my gate.ini cannot be saved"));
  g_atomic_int_inc ((gint *) failures);
}

#define assert_content(path, expected) \
  G_STMT_START \
  { \
    g_autofree gchar *content = read_file (path); \
    g_assert_cmpstr (content, ==, expected); \
  } \
  G_STMT_END

/* A limit on the size of files makes the write fail halfway. */
static void
test_failed_write (Place *place, gconstpointer unused)
{
  gint failures = 0;
  g_autoptr (DetSaver) saver =
      det_saver_new (write_file (place, "old", -1), count_failure, &failures);
  struct rlimit usual, tiny;

  signal (SIGXFSZ, SIG_IGN);
  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &usual));
  tiny = (struct rlimit){ 4, usual.rlim_max };
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &tiny));
  det_saver_submit (saver, g_strdup ("too long"));
  det_saver_flush (saver);
  det_saver_submit (saver, g_strdup ("longer still"));
  det_saver_flush (saver);
  g_assert_cmpint (g_atomic_int_get (&failures), ==, 1);
  assert_content (place->path, "old");

  /* It tries again by itself. */
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &usual));
  for (guint i = 0; i < MAX_SECONDS * 50; i++) {
    g_autofree gchar *content = read_file (place->path);

    if (!g_str_equal (content, "old"))
      break;
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  }
  assert_content (place->path, "longer still");
}

static void
test_saves_through_link (Place *place, gconstpointer unused)
{
  g_autofree gchar *link = g_build_filename (place->folder, "link", NULL);
  gint failures = 0;
  DetSaver *saver = det_saver_new (link, count_failure, &failures);

  g_assert_no_errno (symlink (write_file (place, "old", -1), link));
  for (guint i = 0; i <= 1000; i++)
    det_saver_submit (saver, g_strdup_printf ("%u", i));
  det_saver_free (saver);
  g_assert_cmpint (failures, ==, 0);
  assert_content (place->path, "1000");
  g_assert_true (g_file_test (link, G_FILE_TEST_IS_SYMLINK));
  g_remove (link);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(name) \
  g_test_add ("/files/" #name, Place, NULL, set_up, test_##name, tear_down)
  ADD (zone_file_encodings);
  ADD (zone_file_as_typed);
  ADD (zone_file_in_pixels);
  ADD (zone_file_faults);
  ADD (zone_file_limits);
  ADD (state_file_version_1);
  ADD (state_file_faults);
  ADD (failed_write);
  ADD (saves_through_link);
  return g_test_run ();
}
