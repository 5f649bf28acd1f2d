#include "tests/support/broker.h"

#include <glib/gstdio.h>
#include <mosquitto.h>
#include <signal.h>
#include <sys/wait.h>

#include "tests/support/backend.h"
#include "tests/support/children.h"

void
broker_require (void)
{
  g_autofree gchar *path = g_strconcat (g_getenv ("PATH"), ":/usr/sbin", NULL);

  g_setenv ("PATH", path, TRUE);
  g_autofree gchar *mosquitto = g_find_program_in_path ("mosquitto");
  g_autofree gchar *openssl = g_find_program_in_path ("openssl");
  if (!mosquitto || !openssl)
    test_skip ("install mosquitto and openssl");
}

static void
on_message (struct mosquitto *client, void *data,
    const struct mosquitto_message *message)
{
  Broker *self = data;

  g_queue_push_tail (&self->received,
      g_strdup_printf ("%s %.*s", message->topic, message->payloadlen,
          (const gchar *) message->payload));
}

static void
on_connect (struct mosquitto *client, void *data, int refusal)
{
  Broker *self = data;

  g_assert_cmpint (refusal, ==, 0);
  self->answered = TRUE;
}

Broker *
broker_new (void)
{
  Broker *self = g_new0 (Broker, 1);

  self->reservations[0] = child_reserve_port (&self->port);
  self->reservations[1] = child_reserve_port (&self->subscriber_port);
  self->folder = g_dir_make_tmp ("broker-XXXXXX", NULL);

  mosquitto_lib_init ();
  self->subscriber = mosquitto_new ("subscriber", false, self);
  mosquitto_connect_callback_set (self->subscriber, on_connect);
  mosquitto_message_callback_set (self->subscriber, on_message);
  return self;
}

void
broker_free (Broker *self)
{
  if (self->pid)
    broker_stop (self, SIGKILL);
  mosquitto_destroy (self->subscriber);
  close (self->reservations[0]);
  close (self->reservations[1]);
  g_queue_clear_full (&self->received, g_free);

  g_autoptr (GDir) dir = g_dir_open (self->folder, 0, NULL);
  for (const gchar *name; (name = g_dir_read_name (dir));) {
    g_autofree gchar *path = broker_path (self, name);
    g_remove (path);
  }
  g_rmdir (self->folder);
  g_free (self->folder);
  g_free (self);
}

gchar *
broker_path (const Broker *self, const gchar *name)
{
  return g_build_filename (self->folder, name, NULL);
}

void
broker_write_file (const Broker *self, const gchar *name, const gchar *text)
{
  g_autofree gchar *path = broker_path (self, name);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

void
broker_run (const Broker *self, const gchar *command)
{
  g_auto (GStrv) words = g_strsplit (command, " ", -1);
  gint status;

  g_assert_true (g_spawn_sync (self->folder, words, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, child_limit_life,
      GUINT_TO_POINTER (PATIENCE_SECONDS), NULL, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
}

static void
read_from_broker (Broker *self, gint64 deadline)
{
  g_assert_cmpint (g_get_monotonic_time (), <, deadline);
  g_assert_cmpint (mosquitto_loop (self->subscriber, 100, 1), ==, 0);
}

static void
launch (Broker *self, const gchar *options)
{
  gchar *command[] = { "mosquitto", "-c", "mosquitto.conf", NULL };
  g_autofree gchar *config = g_strdup_printf (
      "per_listener_settings true\nuser %s\nlog_dest none\npersistence true\n"
      "max_queued_messages 100000\nlistener %u 127.0.0.1\n%s\n"
      "listener %u 127.0.0.1\nallow_anonymous true\n",
      g_get_user_name (), self->port,
      options ? options : "allow_anonymous true", self->subscriber_port);

  broker_write_file (self, "mosquitto.conf", config);
  g_assert_true (g_spawn_async (self->folder, command, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
          G_SPAWN_STDERR_TO_DEV_NULL,
      child_limit_life, GUINT_TO_POINTER (SERVER_SECONDS), &self->pid, NULL));
  WAIT_UNTIL (mosquitto_connect (self->subscriber, "127.0.0.1",
                  (int) self->subscriber_port, 600) == MOSQ_ERR_SUCCESS);

  /* Mosquitto listens before it runs, and can miss a SIGTERM in between. */
  gint64 deadline = patience_deadline ();
  for (self->answered = FALSE; !self->answered;)
    read_from_broker (self, deadline);
}

/* Has the session saved, so that after a restart the broker keeps messages for
 * the subscriber even if the publisher is back first. */
static void
create_session (Broker *self)
{
  launch (self, "allow_anonymous false");
  mosquitto_subscribe (self->subscriber, NULL, "#", 1);
  mosquitto_publish (self->subscriber, NULL, "echo", 1, "1", 0, false);
  broker_expect (self, "echo 1");
  broker_stop (self, SIGTERM);
}

void
broker_start (Broker *self, const gchar *options)
{
  g_autofree gchar *database = broker_path (self, "mosquitto.db");

  if (!g_file_test (database, G_FILE_TEST_EXISTS))
    create_session (self);
  launch (self, options);
}

void
broker_stop (Broker *self, gint signal)
{
  kill (self->pid, signal);
  WAIT_UNTIL (waitpid (self->pid, NULL, WNOHANG) == self->pid);
  self->pid = 0;
}

void
broker_freeze (Broker *self)
{
  kill (self->pid, SIGSTOP);
  WAIT_UNTIL (waitpid (self->pid, NULL, WNOHANG | WUNTRACED) == self->pid);
}

void
broker_thaw (Broker *self)
{
  kill (self->pid, SIGCONT);
}

gchar *
broker_receive (Broker *self)
{
  gint64 deadline = patience_deadline ();

  while (!self->received.length)
    read_from_broker (self, deadline);
  return g_queue_pop_head (&self->received);
}

void
broker_expect (Broker *self, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *expected = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *received = broker_receive (self);
  g_assert_cmpstr (received, ==, expected);
}
