#include "web-listener.h"

#define MAX_CONNECTIONS 64
#define BACKLOG 128
#define TIME_TO_ASK (10 * G_TIME_SPAN_SECOND)
#define TIME_TO_RECEIVE G_TIME_SPAN_MINUTE
#define NEVER G_MAXINT64

typedef struct {
  GSocketConnection *stream;
  GSocketAddress *peer; /* its message has the same object */
  gint64 deadline;
} WebConnection;

struct WebListener {
  SoupServer *server;
  GSocket *socket;
  GSource *arrivals; /* NULL for a moment after a failure */
  GSource *timer;
  GPtrArray *connections;
};

static GSocket *
socket_of (const WebConnection *connection)
{
  return g_socket_connection_get_socket (connection->stream);
}

/* libsoup sees the end of the stream, and closes it. */
static void
drop_connection (gpointer data)
{
  WebConnection *connection = data;

  g_socket_shutdown (socket_of (connection), TRUE, TRUE, NULL);
  g_object_unref (connection->stream);
  g_object_unref (connection->peer);
  g_free (connection);
}

static void
drop_finished_and_late (WebListener *self)
{
  gint64 now = g_get_monotonic_time ();

  for (guint i = self->connections->len; i-- > 0;) {
    const WebConnection *connection = self->connections->pdata[i];

    if (g_socket_is_closed (socket_of (connection)) ||
        connection->deadline < now)
      g_ptr_array_remove_index (self->connections, i);
  }
}

/* So that clients which say nothing cannot keep the others out. */
static void
drop_most_idle (WebListener *self)
{
  WebConnection **connections = (WebConnection **) self->connections->pdata;
  guint chosen = 0;

  for (guint i = 1; i < self->connections->len; i++) {
    if (connections[i]->deadline < connections[chosen]->deadline)
      chosen = i;
  }
  g_ptr_array_remove_index (self->connections, chosen);
}

static void
add_connection (WebListener *self, GSocket *socket)
{
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (socket, NULL);
  g_autoptr (GSocketAddress) peer = g_socket_get_remote_address (socket, NULL);

  if (!local || !peer)
    return;
  drop_finished_and_late (self);
  if (self->connections->len == MAX_CONNECTIONS)
    drop_most_idle (self);

  WebConnection *connection = g_new (WebConnection, 1);
  *connection =
      (WebConnection){ g_socket_connection_factory_create_connection (socket),
        g_object_ref (peer), g_get_monotonic_time () + TIME_TO_ASK };
  g_ptr_array_add (self->connections, connection);
  soup_server_accept_iostream (
      self->server, G_IO_STREAM (connection->stream), local, peer, NULL);
}

static void
remove_source (GSource **source)
{
  if (*source)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}

static GSource *
add_source (WebListener *self, GSource *source, GSourceFunc callback)
{
  g_source_set_callback (source, callback, self, NULL);
  g_source_attach (source, g_main_context_get_thread_default ());
  return source;
}

static gboolean
on_arrival (GSocket *listening, GIOCondition condition, gpointer data)
{
  WebListener *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket = g_socket_accept (listening, NULL, &error);

  /* Without a free descriptor, trying again at once would only spin. */
  if (socket)
    add_connection (self, socket);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    remove_source (&self->arrivals);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_second (gpointer data)
{
  WebListener *self = data;

  drop_finished_and_late (self);
  if (!self->arrivals)
    self->arrivals =
        add_source (self, g_socket_create_source (self->socket, G_IO_IN, NULL),
            G_SOURCE_FUNC (on_arrival));
  return G_SOURCE_CONTINUE;
}

WebListener *
web_listener_new (SoupServer *server, GSocketAddress *address, GError **error)
{
  g_autoptr (GSocket) socket =
      g_socket_new (g_socket_address_get_family (address), G_SOCKET_TYPE_STREAM,
          G_SOCKET_PROTOCOL_TCP, error);

  if (!socket)
    return NULL;
  g_socket_set_blocking (socket, FALSE);
  g_socket_set_listen_backlog (socket, BACKLOG);
  if (!g_socket_bind (socket, address, TRUE, error) ||
      !g_socket_listen (socket, error))
    return NULL;

  WebListener *self = g_new0 (WebListener, 1);
  self->server = server;
  self->socket = g_steal_pointer (&socket);
  self->connections = g_ptr_array_new_with_free_func (drop_connection);
  self->timer = add_source (self, g_timeout_source_new_seconds (1), on_second);
  on_second (self);
  return self;
}

void
web_listener_free (WebListener *self)
{
  remove_source (&self->arrivals);
  remove_source (&self->timer);
  g_ptr_array_unref (self->connections);
  g_object_unref (self->socket);
  g_free (self);
}

gchar *
web_listener_get_url (const WebListener *self)
{
  g_autoptr (GSocketAddress) address =
      g_socket_get_local_address (self->socket, NULL);
  g_autofree gchar *text =
      g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (address));

  return g_strconcat ("http://", text, "/", NULL);
}

static WebConnection *
find_connection (const WebListener *self, SoupServerMessage *message)
{
  GSocketAddress *peer = soup_server_message_get_remote_address (message);

  for (guint i = 0; i < self->connections->len; i++) {
    WebConnection *connection = self->connections->pdata[i];

    if (connection->peer == peer)
      return connection;
  }
  return NULL;
}

void
web_listener_set_busy (
    WebListener *self, SoupServerMessage *message, gboolean busy)
{
  WebConnection *connection = find_connection (self, message);

  if (connection)
    connection->deadline =
        busy ? NEVER : g_get_monotonic_time () + TIME_TO_RECEIVE;
}

/* Reading goes on, because to close with unread data would reset the
 * connection, and the client would lose the answer. */
void
web_listener_cut_short (WebListener *self, SoupServerMessage *message,
    SoupStatus status, const gchar *text)
{
  WebConnection *connection = find_connection (self, message);
  g_autofree gchar *answer = g_strdup_printf (
      "HTTP/1.1 %d %s\r\nConnection: close\r\n"
      "Content-Type: text/plain\r\nContent-Length: %zu\r\n\r\n%s",
      status, soup_status_get_phrase (status), strlen (text), text);

  if (connection) {
    g_socket_send_with_blocking (
        socket_of (connection), answer, strlen (answer), FALSE, NULL, NULL);
    g_socket_shutdown (socket_of (connection), FALSE, TRUE, NULL);
  }
}
