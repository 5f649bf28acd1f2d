/* What a build without libsoup has in the server's place. */

#include "web.h"

gboolean
web_check (const WebSettings *settings, GError **error)
{
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOSYS,
      "--listen needs libsoup 3, JSON-GLib and SQLite, and this program was "
      "built without them");
  return FALSE;
}

Web *
web_start (const WebSettings *settings, const WebHost *host, gpointer data,
    GError **error)
{
  web_check (settings, error);
  return NULL;
}

const gchar *
web_get_url (const Web *self)
{
  return NULL;
}

void
web_stop (Web *self)
{
}
