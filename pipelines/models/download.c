#include "download.h"

#include <libsoup/soup.h>
#include <unistd.h>

#include "proxy-settings.h"

#define LOG_STEP_PERCENT 25

/* A terminal gets one line that changes, and a log gets a few lines. */
static void
show_progress (gsize before, gsize now, gsize size, gboolean on_terminal)
{
  guint step = on_terminal ? 1 : LOG_STEP_PERCENT;
  guint percent = (guint64) now * 100 / size;

  if (percent / step == (guint64) before * 100 / size / step)
    return;
  /* g_format_size() has a space that the C locale prints as '?'. */
  g_printerr (on_terminal ? "\r%3u%% of %.1f MB" : "%3u%% of %.1f MB\n",
      percent, (gdouble) size / 1e6);
}

static GBytes *
read_body (GInputStream *body, gsize size, GError **error)
{
  /* The byte to spare shows a body that is too long. */
  g_autofree guint8 *data = g_malloc (size + 1);
  gboolean on_terminal = isatty (STDERR_FILENO);
  gsize done = 0;
  gssize count;

  do {
    count =
        g_input_stream_read (body, data + done, size + 1 - done, NULL, error);
    if (count > 0) {
      show_progress (done, done + count, size, on_terminal);
      done += count;
    }
  } while (count > 0 && done <= size);
  if (on_terminal && done > 0)
    g_printerr ("\n");

  if (count < 0)
    return NULL;
  if (done > size) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        "The server sent more than the model's %" G_GSIZE_FORMAT " bytes",
        size);
    return NULL;
  }
  if (done < size) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
        "The server sent only %" G_GSIZE_FORMAT " of %" G_GSIZE_FORMAT " bytes",
        done, size);
    return NULL;
  }
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

static gboolean
check_status (SoupMessage *message, GError **error)
{
  guint status = soup_message_get_status (message);

  if (status == SOUP_STATUS_OK)
    return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "The answer was %u (%s)",
      status, soup_status_get_phrase (status));
  return FALSE;
}

static GBytes *
request (SoupSession *session, GUri *uri, gsize size, GError **error)
{
  g_autoptr (SoupMessage) message =
      soup_message_new_from_uri (SOUP_METHOD_GET, uri);

  if (!proxy_settings_apply (session, message, error))
    return NULL;

  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GInputStream) body =
      soup_session_send (session, message, cancellable, error);

  if (!body)
    return NULL;

  GBytes *contents =
      check_status (message, error) ? read_body (body, size, error) : NULL;

  /* Unless it is cancelled, closing reads the rest, which may never end. */
  g_cancellable_cancel (cancellable);
  g_input_stream_close (body, cancellable, NULL);
  return contents;
}

GBytes *
download_file (GUri *uri, gsize size, guint timeout_seconds, GError **error)
{
  g_autoptr (SoupSession) session = soup_session_new_with_options ("timeout",
      timeout_seconds, "user-agent", "cudadetect-models/" VERSION, NULL);
  g_autoptr (GError) cause = NULL;
  GBytes *contents = request (session, uri, size, &cause);

  if (g_error_matches (cause, G_TLS_ERROR, G_TLS_ERROR_UNAVAILABLE))
    g_set_error (error, cause->domain, cause->code,
        "HTTPS needs GIO's TLS support: install glib-networking");
  else if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    g_set_error (error, cause->domain, cause->code,
        "Nothing arrived for %u s; --timeout allows longer", timeout_seconds);
  else if (cause)
    g_propagate_error (error, g_steal_pointer (&cause));
  return contents;
}
