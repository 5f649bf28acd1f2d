/* cudadetect-site with real RTSP servers and a real broker. */

#include <gio/gio.h>
#include <signal.h>

#include "tests/support/backend.h"
#include "tests/support/broker.h"
#include "tests/support/children.h"

#define DETECTOR \
  "detector=cudahaar\ndetector.model=lbpcascade_frontalface\n" \
  "detector.threads=1\n"

static const gchar *site_program, *python, *server_script;

/* Only our own program gets the environment that loads the plugin. */
static GSubprocess *
spawn (
    const Broker *broker, GSubprocessFlags flags, const gchar *const *command)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (flags);
  g_autoptr (GError) error = NULL;

  if (command[0] != site_program) {
    g_subprocess_launcher_unsetenv (launcher, "GST_PLUGIN_PATH");
    g_subprocess_launcher_unsetenv (launcher, "GST_TRACERS");
    g_subprocess_launcher_unsetenv (launcher, "GST_REGISTRY");
    g_subprocess_launcher_unsetenv (launcher, "LD_PRELOAD");
  }
  g_subprocess_launcher_set_cwd (launcher, broker->folder);
  g_subprocess_launcher_set_child_setup (
      launcher, child_limit_life, GUINT_TO_POINTER (SERVER_SECONDS), NULL);
  GSubprocess *process =
      g_subprocess_launcher_spawnv (launcher, command, &error);
  g_assert_no_error (error);
  return process;
}

#define SPAWN(broker, flags, ...) \
  spawn (broker, flags, (const gchar *[]){ __VA_ARGS__, NULL })

static void
make_video (const Broker *broker, const gchar *frames)
{
  g_autoptr (GSubprocess) search =
      SPAWN (broker, 0, "gst-inspect-1.0", "--exists", "avdec_mpeg4");

  if (!g_subprocess_wait_check (search, NULL, NULL))
    test_skip ("the samples need a decoder: install gstreamer1.0-libav");

  g_autofree gchar *sample = test_sample_path ("Megamind.avi");
  g_autofree gchar *location = g_strconcat ("location=", sample, NULL);
  g_autoptr (GSubprocess) process = SPAWN (broker, 0, "gst-launch-1.0", "-q",
      "filesrc", location, "!", "decodebin", "!", "videoscale", "!",
      "video/x-raw,width=176,height=128", "!", "identity", frames, "!",
      "jpegenc", "!", "avimux", "!", "filesink", "location=video.avi");

  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
}

/* Returns once it listens. */
static GSubprocess *
start_server (const Broker *broker, guint port)
{
  g_autofree gchar *number = g_strdup_printf ("%u", port);
  GSubprocess *server = SPAWN (broker, G_SUBPROCESS_FLAGS_STDOUT_PIPE, python,
      server_script, "video.avi", number);
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (server));
  g_autofree gchar *line =
      g_data_input_stream_read_line (output, NULL, NULL, NULL);

  g_assert_cmpstr (line, ==, number);
  return server;
}

static void
kill_server (GSubprocess *server)
{
  g_subprocess_force_exit (server);
  g_subprocess_wait (server, NULL, NULL);
  g_object_unref (server);
}

static guint
count (const gchar *text, const gchar *words)
{
  guint found = 0;

  for (; (text = strstr (text, words)); text++)
    found++;
  return found;
}

typedef struct {
  Broker *broker;
  GHashTable *seen; /* a line may arrive twice */
  guint n_events;
} Tally;

/* Receives until @n new messages have had these @words. */
static void
receive (Tally *tally, guint n, const gchar *words)
{
  gint64 deadline = patience_deadline ();

  while (n > 0) {
    gchar *message = broker_receive (tally->broker);

    /* The other camera's messages keep broker_receive() from giving up. */
    g_assert_cmpint (g_get_monotonic_time (), <, deadline);
    if (g_hash_table_add (tally->seen, message)) {
      tally->n_events += count (message, "{\"type\":");
      n -= strstr (message, words) != NULL;
    }
  }
}

static guint
count_snapshots (const Broker *broker, const gchar *prefix)
{
  g_autoptr (GDir) dir = g_dir_open (broker->folder, 0, NULL);
  guint found = 0;

  for (const gchar *name; (name = g_dir_read_name (dir));)
    found += g_str_has_prefix (name, prefix) && g_str_has_suffix (name, ".jpg");
  return found;
}

static void
wait_for_another_snapshot (const Broker *broker)
{
  guint before = count_snapshots (broker, "");

  WAIT_UNTIL (count_snapshots (broker, "") > before);
}

static void
survives_outages (void)
{
  g_autoptr (Broker) broker = broker_new ();
  g_autoptr (GHashTable) seen =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GSubprocess) bindings =
      SPAWN (broker, G_SUBPROCESS_FLAGS_STDERR_SILENCE, python, "-c",
          "import gi; gi.require_version('GstRtspServer', '1.0')");
  Tally tally = { broker, seen, 0 };
  guint port_a, port_b;

  if (!g_subprocess_wait_check (bindings, NULL, NULL))
    test_skip ("install python3-gi and gir1.2-gst-rtsp-server-1.0");
  make_video (broker, "eos-after=-1");
  broker_start (broker, NULL);
  int reservation_a = child_reserve_port (&port_a);
  int reservation_b = child_reserve_port (&port_b);
  GSubprocess *server_a = start_server (broker, port_a);
  GSubprocess *server_b = start_server (broker, port_b);
  g_autofree gchar *list = g_strdup_printf (
      "[defaults]\n" DETECTOR
      "mqtt.host=127.0.0.1\nmqtt.port=%u\nmqtt.eos-timeout=60000\n"
      "[camera a]\nuri=rtspt://127.0.0.1:%u/video\n"
      "[camera ../\"b\" ! é]\nuri=rtspt://127.0.0.1:%u/video\n",
      broker->port, port_a, port_b);
  broker_write_file (broker, "list", list);
  g_autoptr (GSubprocess) site =
      SPAWN (broker, 0, site_program, "--snapshots=.", "list");

  receive (&tally, 5, "cameras/a {");
  kill_server (server_a);
  receive (&tally, 30, "cameras/../\"b\" ! é {");
  server_a = start_server (broker, port_a);
  receive (&tally, 30, "cameras/a {");

  broker_stop (broker, SIGTERM);
  wait_for_another_snapshot (broker);
  broker_start (broker, NULL);
  receive (&tally, 30, "cameras/a {");

  WAIT_UNTIL (count_snapshots (broker, "..%2F%22b") > 0);
  g_subprocess_send_signal (site, SIGTERM);
  g_assert_true (g_subprocess_wait_check (site, NULL, NULL));
  g_autofree gchar *last = g_strdup_printf (
      "mosquitto_pub -h 127.0.0.1 -p %u -q 1 -t last -n", broker->port);
  broker_run (broker, last);
  receive (&tally, 1, "last ");

  g_assert_cmpuint (tally.n_events, ==, count_snapshots (broker, ""));
  kill_server (server_a);
  kill_server (server_b);
  close (reservation_a);
  close (reservation_b);
}

static void
shards_divide_the_cameras (void)
{
  g_autoptr (Broker) broker = broker_new ();
  g_autoptr (GString) list =
      g_string_new ("\xef\xbb\xbf[defaults]\r\n" DETECTOR);
  g_autoptr (GString) lines = g_string_new (NULL);

  make_video (broker, "eos-after=4");
  for (guint i = 0; i < 5; i++)
    g_string_append_printf (list, "[camera %u]\r\nuri = video.avi \r\n", i);
  broker_write_file (broker, "list", list->str);

  for (guint shard = 0; shard < 2; shard++) {
    g_autoptr (GSubprocess) site =
        SPAWN (broker, G_SUBPROCESS_FLAGS_STDOUT_PIPE, site_program, "--shard",
            shard ? "1/2" : "0/2", "list");
    g_autofree gchar *output = NULL;

    g_subprocess_communicate_utf8 (site, NULL, NULL, &output, NULL, NULL);
    g_assert_true (g_subprocess_get_successful (site));
    g_assert_cmpuint (count (output, "\"frame\":0,"), ==, shard ? 2 : 3);
    g_string_append (lines, output);
  }
  for (guint i = 0; i < 5; i++) {
    g_autofree gchar *first =
        g_strdup_printf ("\"source\":\"%u\",\"frame\":0,", i);
    g_assert_cmpuint (count (lines->str, first), ==, 1);
  }
}

static void
bad_input_is_named (void)
{
  static const struct {
    const gchar *shard, *list, *words;
  } cases[] = {
    { "2/2", "", "I from 0 to N - 1" },
    { "0/1", "", "no [camera NAME]" },
    { "0/1", "[camra a]\n", "[camra a] is neither" },
    { "0/1", "[camera a]\n", "[camera a] has no uri" },
    { "0/1", "[camera a]\nurl=x\n", "unknown key 'url'" },
    { "0/1", "[camera a]\nuri=x\ndetector.upscale=big\n", "detector.upscale" },
    { "0/1", "[camera a]\nuri=x\ndetector=cudahog ! tee\n", "not installed" },
    { "0/1", "[camera a]\nuri=x\ndetector.model=absent\n", "absent" },
    { "0/1", "[camera a]\nuri=absent.avi\n", "a: failed" },
  };
  g_autoptr (Broker) broker = broker_new ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *report = NULL;

    broker_write_file (broker, "list", cases[i].list);
    g_autoptr (GSubprocess) site =
        SPAWN (broker, G_SUBPROCESS_FLAGS_STDERR_PIPE, site_program, "--shard",
            cases[i].shard, "list");
    g_subprocess_communicate_utf8 (site, NULL, NULL, NULL, &report, NULL);
    g_assert_cmpint (g_subprocess_get_exit_status (site), ==, 1);
    if (!strstr (report, cases[i].words))
      g_test_fail_printf ("expected '%s' in '%s'", cases[i].words, report);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  broker_require ();
  site_program = g_getenv ("SITE_PROGRAM");
  python = g_getenv ("SITE_PYTHON");
  server_script = g_getenv ("SITE_RTSP_SERVER");

  g_test_add_func ("/site/bad-input", bad_input_is_named);
  g_test_add_func ("/site/shards", shards_divide_the_cameras);
  g_test_add_func ("/site/outages", survives_outages);
  return g_test_run ();
}
