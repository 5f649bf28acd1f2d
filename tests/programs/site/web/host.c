/* The web server with made-up cameras, which it reads from cameras.ini at each
 * call. It logs what it is asked on standard output, and ends with its input.
 *
 * usage: host ADDRESS:PORT TOKEN_FILE HISTORY, where "" stands for none */

#include <stdio.h>

#include "tests/support/patience.h"
#include "web.h"

static GKeyFile *
read_cameras (void)
{
  GKeyFile *list = g_key_file_new ();

  g_key_file_load_from_file (list, "cameras.ini", G_KEY_FILE_NONE, NULL);
  return list;
}

static void
list_cameras (GArray *cameras, gpointer data)
{
  g_autoptr (GKeyFile) list = read_cameras ();
  g_auto (GStrv) groups = g_key_file_get_groups (list, NULL);

  for (gchar **group = groups; *group; group++) {
    g_autofree gchar *counts =
        g_key_file_get_value (list, *group, "counts", NULL);
    WebCamera camera = {
      .name = g_strdup (*group),
      .state = g_key_file_get_integer (list, *group, "state", NULL),
      .problem = g_key_file_get_value (list, *group, "problem", NULL),
      .rate = 12.5,
      .frames = 5000000000,
      .zone_file = g_key_file_get_value (list, *group, "zones", NULL),
      .counts = counts ? gst_structure_from_string (counts, NULL) : NULL,
    };
    g_autofree gchar *line = g_key_file_get_value (list, *group, "line", NULL);

    /* No text form of a structure takes any name for a field. */
    if (line)
      gst_structure_set_value (
          camera.counts, line, gst_structure_get_value (camera.counts, "door"));
    g_array_append_val (cameras, camera);
  }
}

static GBytes *
take_picture (const gchar *camera, guint max_side, gboolean annotated,
    GstVideoOrientationMethod *turn, gpointer data)
{
  g_autoptr (GKeyFile) list = read_cameras ();
  gchar *picture;
  gsize size;

  g_print ("picture %s %u %d\n", camera, max_side, annotated);
  WAIT_UNTIL (!g_file_test ("stuck", G_FILE_TEST_EXISTS));
  *turn = g_key_file_get_integer (list, camera, "turn", NULL);
  if (!g_file_get_contents ("picture.jpg", &picture, &size, NULL))
    return NULL;
  return g_bytes_new_take (picture, size);
}

static void
apply_zones (const gchar *path, gpointer data)
{
  g_print ("apply %s\n", path);
}

static gboolean
is_healthy (gpointer data)
{
  return !g_file_test ("sick", G_FILE_TEST_EXISTS);
}

static void
tell (const gchar *message, gpointer data)
{
  g_print ("history %s\n", message);
}

int
main (int argc, char **argv)
{
  static const WebHost host = { list_cameras, take_picture, apply_zones,
    is_healthy };
  g_autoptr (GError) error = NULL;

  gst_init (NULL, NULL);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  g_assert_cmpint (argc, ==, 4);

  g_autoptr (History) history = *argv[3]
      ? history_open (argv[3], HISTORY_MAX_DAYS, tell, NULL, NULL)
      : NULL;
  WebSettings settings = { argv[1], *argv[2] ? argv[2] : NULL, history, "." };
  g_autoptr (Web) web = web_start (&settings, &host, NULL, &error);

  if (!web) {
    g_print ("error %s\n", error->message);
    return 0;
  }
  g_print ("url %s\n", web_get_url (web));
  while (getchar () != EOF)
    continue;
  return 0;
}
