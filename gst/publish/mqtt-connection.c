#include "gst/publish/mqtt-connection.h"

#include <errno.h>
#include <fcntl.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <string.h>
#include <unistd.h>

#include "engine/base/error.h"

#define ONLINE "online"
#define OFFLINE "offline"
#define NO_ANSWER (-1)
#define HANDSHAKE_POLL_MS 50
#define KEEP_ALIVE_POLL_MS 1000
#define FAREWELL_MS 500

#define TEXT(name) (self->settings->texts[GST_DETECT_MQTT_##name])

struct GstDetectMqttConnection {
  const GstDetectMqttSettings *settings;
  GstDetectMqttConfirm confirm;
  gpointer data;
  struct mosquitto *client;
  gint answer; /* CONNACK's code */
  gint64 answer_deadline;
  gint status_id; /* of the latest status until it is confirmed, then 0 */
  gchar *complaint; /* only its log tells why TLS failed */
};

static int
publish_status (GstDetectMqttConnection *self, const gchar *status)
{
  if (!TEXT (STATUS_TOPIC))
    return MOSQ_ERR_SUCCESS;
  return mosquitto_publish (self->client, &self->status_id, TEXT (STATUS_TOPIC),
      (int) strlen (status), status, (int) self->settings->qos, true);
}

static void
on_connect (struct mosquitto *client, void *data, int answer)
{
  GstDetectMqttConnection *self = data;

  self->answer = answer;
  if (answer == CONNACK_ACCEPTED)
    publish_status (self, ONLINE);
}

static void
on_publish (struct mosquitto *client, void *data, int id)
{
  GstDetectMqttConnection *self = data;

  if (id == self->status_id)
    self->status_id = 0;
  else
    self->confirm (self->data, id);
}

static void
on_log (struct mosquitto *client, void *data, int level, const char *text)
{
  GstDetectMqttConnection *self = data;

  if (level == MOSQ_LOG_ERR && !self->complaint)
    self->complaint = g_utf8_make_valid (text, -1);
}

/* OpenSSL would otherwise ask on the terminal. */
static int
give_no_passphrase (char *buffer, int size, int writing, void *data)
{
  return 0;
}

static gboolean
blames_certificate (const gchar *complaint)
{
  return strstr (complaint, "certificate") || strstr (complaint, "key file") ||
      strstr (complaint, "host name") || strstr (complaint, "unknown ca");
}

/* Turns libmosquitto's @result into an error; errno must still be its own. */
static gboolean
check (GstDetectMqttConnection *self, int result, GError **error)
{
  const gchar *cause = result == MOSQ_ERR_ERRNO ? g_strerror (errno)
                                                : mosquitto_strerror (result);
  gboolean refused = FALSE;

  if (self->answer > CONNACK_ACCEPTED) {
    cause = mosquitto_connack_string (self->answer);
    refused = self->answer != CONNACK_REFUSED_SERVER_UNAVAILABLE;
  } else if (result == MOSQ_ERR_SUCCESS) {
    return TRUE;
  } else if (self->complaint) {
    cause = self->complaint;
    refused = blames_certificate (cause);
  } else if (result == MOSQ_ERR_EAI) {
    cause = "Its name cannot be looked up.";
  } else if (result == MOSQ_ERR_KEEPALIVE) {
    cause = "It does not answer.";
  }

  g_set_error (error, DET_ERROR, refused ? DET_ERROR_REFUSED : DET_ERROR_WRITE,
      "%s the MQTT broker at %s, port %u%s: %s",
      gst_detect_mqtt_connection_is_up (self) ? "Lost" : "Cannot connect to",
      TEXT (HOST), self->settings->port,
      self->settings->tls ? ", with TLS" : "", cause);
  self->answer = NO_ANSWER;
  return FALSE;
}

static int
set_up_tls (GstDetectMqttConnection *self)
{
  if (!self->settings->tls)
    return MOSQ_ERR_SUCCESS;
  if (!TEXT (CA_FILE))
    mosquitto_int_option (self->client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);

  /* The call insists on a file or a folder of authorities. */
  return mosquitto_tls_set (self->client, TEXT (CA_FILE),
      TEXT (CA_FILE) ? NULL : "/etc/ssl/certs", TEXT (CERT_FILE),
      TEXT (KEY_FILE), give_no_passphrase);
}

static int
connect_client (GstDetectMqttConnection *self)
{
  static gsize library_ready;

  if (g_once_init_enter (&library_ready)) {
    mosquitto_lib_init ();
    g_once_init_leave (&library_ready, TRUE);
  }

  self->client = mosquitto_new (TEXT (CLIENT_ID), true, self);
  if (!self->client)
    return MOSQ_ERR_ERRNO;
  mosquitto_connect_callback_set (self->client, on_connect);
  mosquitto_publish_callback_set (self->client, on_publish);
  mosquitto_log_callback_set (self->client, on_log);
  mosquitto_int_option (self->client, MOSQ_OPT_TCP_NODELAY, 1);

  int result = set_up_tls (self);
  if (result == MOSQ_ERR_SUCCESS)
    result = mosquitto_username_pw_set (
        self->client, TEXT (USERNAME), TEXT (PASSWORD));
  if (result == MOSQ_ERR_SUCCESS && TEXT (STATUS_TOPIC))
    result = mosquitto_will_set (self->client, TEXT (STATUS_TOPIC),
        strlen (OFFLINE), OFFLINE, (int) self->settings->qos, true);
  if (result != MOSQ_ERR_SUCCESS)
    return result;

  /* The asynchronous call would try only the first of a name's addresses. */
  return mosquitto_connect (self->client, TEXT (HOST),
      (int) self->settings->port, (int) self->settings->keep_alive);
}

GstDetectMqttConnection *
gst_detect_mqtt_connection_open (const GstDetectMqttSettings *settings,
    GstDetectMqttConfirm confirm, gpointer data, GError **error)
{
  g_autoptr (GstDetectMqttConnection) self =
      g_new0 (GstDetectMqttConnection, 1);

  self->settings = settings;
  self->confirm = confirm;
  self->data = data;
  self->answer = NO_ANSWER;
  if (!check (self, connect_client (self), error))
    return NULL;
  self->answer_deadline =
      g_get_monotonic_time () + settings->keep_alive * G_TIME_SPAN_SECOND;
  return g_steal_pointer (&self);
}

gboolean
gst_detect_mqtt_connection_retain (GstDetectMqttConnection *self,
    const gchar *topic, const gchar *text, gint *id, GError **error)
{
  return check (self,
      mosquitto_publish (self->client, id, topic, (int) strlen (text), text,
          (int) self->settings->qos, true),
      error);
}

/* Not mosquitto_loop(): its select() fails in a process with many cameras'
 * descriptors. @wake_fd may be -1. */
static int
exchange (GstDetectMqttConnection *self, gint wake_fd, gint timeout_ms)
{
  GPollFD fds[] = { { mosquitto_socket (self->client), G_IO_IN, 0 },
    { wake_fd, G_IO_IN, 0 } };

  /* In a TLS handshake libmosquitto asks to write while it waits to read. */
  if (gst_detect_mqtt_connection_is_up (self) &&
      mosquitto_want_write (self->client))
    fds[0].events |= G_IO_OUT;
  g_poll (fds, G_N_ELEMENTS (fds), timeout_ms);

  int result = mosquitto_loop_read (self->client, 1);
  if (result == MOSQ_ERR_SUCCESS)
    result = mosquitto_loop_write (self->client, 1);
  if (result == MOSQ_ERR_SUCCESS)
    result = mosquitto_loop_misc (self->client);
  return result;
}

/* Returns whether the broker has the status, if there is one. It may have to
 * wait behind the lines in flight, and QoS 2 takes two round trips. */
static gboolean
say_farewell (GstDetectMqttConnection *self)
{
  gint64 deadline =
      g_get_monotonic_time () + FAREWELL_MS * G_TIME_SPAN_MILLISECOND;
  int result = publish_status (self, OFFLINE);

  while (result == MOSQ_ERR_SUCCESS && self->status_id) {
    GTimeSpan left = deadline - g_get_monotonic_time ();

    if (left <= 0)
      return FALSE;
    result = exchange (self, -1, (gint) (left / G_TIME_SPAN_MILLISECOND) + 1);
  }
  return result == MOSQ_ERR_SUCCESS;
}

/* Keeps the socket open until the broker closes it. If its last acknowledgement
 * meets a closed socket, a broker assumes a crash and sends the last will, even
 * after the next connection's status. */
static void
disconnect (GstDetectMqttConnection *self)
{
  gint64 deadline =
      g_get_monotonic_time () + FAREWELL_MS * G_TIME_SPAN_MILLISECOND;
  GPollFD socket = {
    fcntl (mosquitto_socket (self->client), F_DUPFD_CLOEXEC, 0), G_IO_IN, 0
  };
  gchar unread[256];

  mosquitto_disconnect (self->client);
  if (socket.fd < 0)
    return;
  while (g_poll (&socket, 1, FAREWELL_MS) > 0 &&
      read (socket.fd, unread, sizeof unread) > 0 &&
      g_get_monotonic_time () < deadline)
    continue;
  close (socket.fd);
}

void
gst_detect_mqtt_connection_close (GstDetectMqttConnection *self)
{
  /* DISCONNECT cancels the last will, which must stand in for a farewell that
   * has not arrived. */
  if (gst_detect_mqtt_connection_is_up (self) && say_farewell (self))
    disconnect (self);

  mosquitto_destroy (self->client);
  g_free (self->complaint);
  g_free (self);
}

gboolean
gst_detect_mqtt_connection_is_up (const GstDetectMqttConnection *self)
{
  return self->answer == CONNACK_ACCEPTED;
}

gboolean
gst_detect_mqtt_connection_publish (GstDetectMqttConnection *self,
    const gchar *text, gsize size, gint *id, GError **error)
{
  return check (self,
      mosquitto_publish (self->client, id, TEXT (TOPIC),
          (int) MIN (size, G_MAXINT), text, (int) self->settings->qos, false),
      error);
}

gboolean
gst_detect_mqtt_connection_serve (
    GstDetectMqttConnection *self, gint wake_fd, GError **error)
{
  int result = exchange (self, wake_fd,
      gst_detect_mqtt_connection_is_up (self) ? KEEP_ALIVE_POLL_MS
                                              : HANDSHAKE_POLL_MS);

  if (result == MOSQ_ERR_SUCCESS && self->answer == NO_ANSWER &&
      g_get_monotonic_time () > self->answer_deadline)
    result = MOSQ_ERR_KEEPALIVE;
  return check (self, result, error);
}
