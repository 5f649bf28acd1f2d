/* Checks each request, and hands it to the thread that answers it. */

#include "page-files.h"
#include "web-access.h"
#include "web-listener.h"
#include "web-routes.h"

#define MAX_BODY_SIZE (1 << 20)
#define MAX_WAITING_JOBS 16
#define POLICY \
  "default-src 'none'; script-src 'self'; style-src 'self'; " \
  "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; " \
  "form-action 'none'; frame-ancestors 'none'"

/* Slow cameras hold up no chart, and neither holds up /healthz. */
typedef enum {
  WEB_POOL_CAMERAS,
  WEB_POOL_DISK,
  WEB_N_POOLS,
  WEB_POOL_NONE = WEB_N_POOLS,
} WebPool;

#define THREADS_PER_POOL 3

typedef struct {
  const gchar *method, *path;
  WebHandler handler;
  WebPool pool;
} WebRoute;

struct Web {
  WebSite site;
  WebAccess *access;
  gchar *url;
  GMainContext *context;
  GThread *thread;
  GAsyncQueue
      *waiting[WEB_N_POOLS]; /* WebJob; one without a route ends a worker */
  GThread *workers[WEB_N_POOLS][THREADS_PER_POOL];
  GAsyncQueue *done; /* WebJob */
  gint stopping; /* atomic */

  /* The thread's own, while it runs. */
  SoupServer *server;
  WebListener *listener;
  guint n_jobs[WEB_N_POOLS];
};

typedef struct {
  Web *web;
  const WebRoute *route;
  WebRequest request;
  SoupServerMessage *message;
  gboolean client_left;
} WebJob;

static void
get_page_file (WebRequest *request)
{
  static const gchar *const types[][2] = {
    { ".html", "text/html; charset=utf-8" },
    { ".css", "text/css; charset=utf-8" },
    { ".js", "text/javascript; charset=utf-8" },
    { ".svg", "image/svg+xml" },
  };
  const gchar *path =
      g_str_equal (request->path, "/") ? "/index.html" : request->path;
  g_autofree gchar *name = g_strconcat ("/cudadetect/page", path, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    GBytes *file = g_str_has_suffix (name, types[i][0])
        ? g_resource_lookup_data (page_get_resource (), name, 0, NULL)
        : NULL;

    if (file) {
      web_answer (request, types[i][1], file);
      return;
    }
  }
  web_refuse (request, SOUP_STATUS_NOT_FOUND, "There is no such page.");
}

static const WebRoute routes[] = {
  { "GET", "/healthz", web_get_health, WEB_POOL_NONE },
  { "GET", "/metrics", web_get_metrics, WEB_POOL_NONE },
  { "GET", "/api/cameras", web_get_cameras, WEB_POOL_NONE },
  { "GET", "/api/picture", web_get_picture, WEB_POOL_CAMERAS },
  { "GET", "/api/events", web_get_events, WEB_POOL_DISK },
  { "GET", "/api/snapshot", web_get_snapshot, WEB_POOL_DISK },
  { "GET", "/api/totals", web_get_totals, WEB_POOL_DISK },
  { "GET", "/api/totals.csv", web_get_totals_csv, WEB_POOL_DISK },
  { "GET", "/api/zones", web_get_zones, WEB_POOL_DISK },
  { "POST", "/api/zones", web_post_zones, WEB_POOL_DISK },
  { "GET", NULL, get_page_file, WEB_POOL_NONE },
};

static const WebRoute *
find_route (const gchar *method, const gchar *path)
{
  if (g_str_equal (method, "HEAD"))
    method = "GET";
  for (guint i = 0; i < G_N_ELEMENTS (routes); i++) {
    if (g_str_equal (routes[i].method, method) &&
        (!routes[i].path || g_str_equal (routes[i].path, path)))
      return &routes[i];
  }
  return NULL;
}

static void
send_answer (SoupServerMessage *message, const WebRequest *request)
{
  SoupMessageHeaders *headers =
      soup_server_message_get_response_headers (message);

  soup_server_message_set_status (message, request->status, NULL);
  if (request->header_name)
    soup_message_headers_replace (
        headers, request->header_name, request->header_value);
  if (request->answer) {
    soup_message_headers_replace (headers, "Content-Type", request->type);
    soup_message_body_append_bytes (
        soup_server_message_get_response_body (message), request->answer);
  }
}

static void
free_job (WebJob *job)
{
  web_request_clear (&job->request);
  g_object_unref (job->message);
  g_free (job);
}

static void
note_client_left (WebJob *job)
{
  job->client_left = TRUE;
}

static void
finish_job (WebJob *job)
{
  g_signal_handlers_disconnect_by_data (job->message, job);
  if (!job->client_left) {
    web_listener_set_busy (job->web->listener, job->message, FALSE);
    send_answer (job->message, &job->request);
    soup_server_message_unpause (job->message);
  }
  job->web->n_jobs[job->route->pool]--;
  free_job (job);
}

static gpointer
work (gpointer waiting)
{
  for (WebJob *job; (job = g_async_queue_pop (waiting))->route;) {
    Web *self = job->web;

    if (g_atomic_int_get (&self->stopping))
      web_refuse (&job->request, SOUP_STATUS_SERVICE_UNAVAILABLE,
          "The program is stopping.");
    else
      job->route->handler (&job->request);
    g_async_queue_push (self->done, job);
    g_main_context_wakeup (self->context);
  }
  return NULL;
}

static void
start_workers (Web *self)
{
  self->done = g_async_queue_new ();
  for (guint pool = 0; pool < WEB_N_POOLS; pool++) {
    self->waiting[pool] = g_async_queue_new ();
    for (guint i = 0; i < THREADS_PER_POOL; i++)
      self->workers[pool][i] =
          g_thread_new ("web-worker", work, self->waiting[pool]);
  }
}

static void
stop_workers (Web *self)
{
  WebJob end = { 0 };

  for (guint pool = 0; pool < WEB_N_POOLS; pool++) {
    for (guint i = 0; i < THREADS_PER_POOL; i++)
      g_async_queue_push (self->waiting[pool], &end);
    for (guint i = 0; i < THREADS_PER_POOL; i++)
      g_thread_join (self->workers[pool][i]);
    g_async_queue_unref (self->waiting[pool]);
  }
  g_async_queue_unref (self->done);
}

static void
queue_job (Web *self, WebJob *job)
{
  g_signal_connect_swapped (
      job->message, "finished", G_CALLBACK (note_client_left), job);
  g_signal_connect_swapped (
      job->message, "disconnected", G_CALLBACK (note_client_left), job);
  web_listener_set_busy (self->listener, job->message, TRUE);
  soup_server_message_pause (job->message);
  self->n_jobs[job->route->pool]++;
  g_async_queue_push (self->waiting[job->route->pool], job);
}

static void
on_request (SoupServer *server, SoupServerMessage *message, const char *path,
    GHashTable *unused, gpointer data)
{
  Web *self = data;
  const gchar *query = g_uri_get_query (soup_server_message_get_uri (message));
  WebJob *job = g_new0 (WebJob, 1);
  WebRequest *request = &job->request;

  job->web = self;
  job->route = find_route (soup_server_message_get_method (message), path);
  job->message = g_object_ref (message);
  request->site = &self->site;
  request->path = g_strdup (path);
  request->query = soup_form_decode (query ? query : "");
  request->form = soup_message_body_flatten (
      soup_server_message_get_request_body (message));

  if (!job->route) {
    request->header_name = "Allow";
    request->header_value =
        g_strdup (find_route ("POST", path) ? "GET, HEAD, POST" : "GET, HEAD");
    web_refuse (request, SOUP_STATUS_METHOD_NOT_ALLOWED, "This path takes %s.",
        request->header_value);
  } else if (job->route->pool == WEB_POOL_NONE) {
    job->route->handler (request);
  } else if (self->n_jobs[job->route->pool] < MAX_WAITING_JOBS &&
      !g_atomic_int_get (&self->stopping)) {
    queue_job (self, job);
    return;
  } else {
    web_refuse (request, SOUP_STATUS_SERVICE_UNAVAILABLE,
        "Too many requests are waiting.");
  }
  web_listener_set_busy (self->listener, message, FALSE);
  send_answer (message, request);
  free_job (job);
}

static gboolean
check_size (Web *self, SoupServerMessage *message)
{
  SoupMessageHeaders *headers =
      soup_server_message_get_request_headers (message);
  SoupStatus status = SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE;

  if (soup_message_headers_get_one (headers, "Transfer-Encoding"))
    status = SOUP_STATUS_LENGTH_REQUIRED;
  else if ((guint64) soup_message_headers_get_content_length (headers) <=
      MAX_BODY_SIZE)
    return TRUE;
  web_listener_cut_short (self->listener, message, status,
      "A request states its Content-Length, which is at most 1 MiB.\n");
  soup_server_message_set_status (message, status, NULL);
  return FALSE;
}

static gboolean
check_sender (Web *self, SoupServerMessage *message, const gchar *path)
{
  SoupMessageHeaders *headers =
      soup_server_message_get_request_headers (message);
  const gchar *foreign =
      web_access_find_foreign (self->access, headers, g_str_equal (path, "/"));
  WebRequest refusal = { 0 };

  if (foreign) {
    web_refuse (&refusal, SOUP_STATUS_FORBIDDEN, "%s", foreign);
  } else if (g_str_equal (path, "/healthz") ||
      web_access_has_token (self->access, headers)) {
    return TRUE;
  } else {
    refusal.header_name = "WWW-Authenticate";
    refusal.header_value =
        g_strdup ("Basic realm=\"cudadetect-site\", charset=\"UTF-8\"");
    web_refuse (&refusal, SOUP_STATUS_UNAUTHORIZED,
        "Sign in with any user name, and the token as the password.");
  }
  send_answer (message, &refusal);
  web_request_clear (&refusal);
  return FALSE;
}

/* Comes before the body is read. With a status set, on_request() is skipped. */
static void
on_headers (SoupServerMessage *message, gpointer data)
{
  GUri *uri = soup_server_message_get_uri (message);

  /* libsoup would copy the answer for each of any number of ranges. */
  soup_message_headers_remove (
      soup_server_message_get_request_headers (message), "Range");
  if (!check_size (data, message) ||
      !check_sender (data, message, uri ? g_uri_get_path (uri) : ""))
    soup_message_body_set_accumulate (
        soup_server_message_get_request_body (message), FALSE);
}

/* Not an early handler, which libsoup skips for a request that it refuses, and
 * whose body it then reads without a limit. */
static void
on_request_started (
    SoupServer *server, SoupServerMessage *message, gpointer data)
{
  static const gchar *const fixed[][2] = {
    { "Connection", "close" },
    { "Cache-Control", "no-store" },
    { "Content-Security-Policy", POLICY },
    { "Cross-Origin-Resource-Policy", "same-origin" },
    { "X-Content-Type-Options", "nosniff" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (fixed); i++)
    soup_message_headers_replace (
        soup_server_message_get_response_headers (message), fixed[i][0],
        fixed[i][1]);
  g_signal_connect (message, "got-headers", G_CALLBACK (on_headers), data);
}

static gpointer
serve (gpointer data)
{
  Web *self = data;

  g_main_context_push_thread_default (self->context);
  while (!g_atomic_int_get (&self->stopping) ||
      self->n_jobs[WEB_POOL_CAMERAS] + self->n_jobs[WEB_POOL_DISK] > 0) {
    g_main_context_iteration (self->context, TRUE);
    while (g_async_queue_length (self->done) > 0)
      finish_job (g_async_queue_pop (self->done));
  }

  soup_server_remove_handler (self->server, NULL);
  g_signal_handlers_disconnect_by_data (self->server, self);
  soup_server_disconnect (self->server);
  web_listener_free (self->listener);
  g_object_unref (self->server);
  while (g_main_context_iteration (self->context, FALSE))
    continue;
  g_main_context_pop_thread_default (self->context);
  return NULL;
}

gboolean
web_check (const WebSettings *settings, GError **error)
{
  g_autoptr (WebAccess) access =
      web_access_new (settings->listen, settings->token_file, error);

  return access != NULL;
}

Web *
web_start (const WebSettings *settings, const WebHost *host, gpointer data,
    GError **error)
{
  g_autoptr (WebAccess) access =
      web_access_new (settings->listen, settings->token_file, error);
  g_autoptr (GMainContext) context = g_main_context_new ();

  if (!access)
    return NULL;

  g_main_context_push_thread_default (context);
  g_autoptr (SoupServer) server = soup_server_new (NULL, NULL);
  WebListener *listener = web_listener_new (server, access->address, error);
  g_main_context_pop_thread_default (context);
  if (!listener) {
    g_prefix_error (error, "--listen %s: ", settings->listen);
    return NULL;
  }

  Web *self = g_new0 (Web, 1);
  self->site = (WebSite){ host, data, settings->history,
    g_strdup (settings->snapshots) };
  self->access = g_steal_pointer (&access);
  self->url = web_listener_get_url (listener);
  self->context = g_steal_pointer (&context);
  self->server = g_steal_pointer (&server);
  self->listener = listener;
  start_workers (self);
  g_signal_connect (
      self->server, "request-started", G_CALLBACK (on_request_started), self);
  soup_server_add_handler (self->server, NULL, on_request, self, NULL);
  self->thread = g_thread_new ("web", serve, self);
  return self;
}

const gchar *
web_get_url (const Web *self)
{
  return self->url;
}

void
web_stop (Web *self)
{
  g_atomic_int_set (&self->stopping, TRUE);
  g_main_context_wakeup (self->context);
  g_thread_join (self->thread);

  stop_workers (self);
  g_main_context_unref (self->context);
  web_access_free (self->access);
  g_free (self->site.snapshots);
  g_free (self->url);
  g_free (self);
}
