#include "web-access.h"

#include "engine/base/text.h"

#define MIN_TOKEN_LENGTH 8
#define MAX_TOKEN_FILE_SIZE 4096

/* Takes no name but localhost, so that it never waits for a name server. */
static GInetAddress *
parse_host (const gchar *host)
{
  return g_ascii_strcasecmp (host, "localhost") == 0
      ? g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4)
      : g_inet_address_new_from_string (host);
}

/* Sets @port to -1 if @text has none. */
static GInetAddress *
parse_host_and_port (const gchar *text, gint *port)
{
  g_autofree gchar *uri = g_strconcat ("http://", text, NULL);
  g_autofree gchar *host = NULL;

  if (strpbrk (text, "/?#@") ||
      !g_uri_split_network (uri, G_URI_FLAGS_NONE, NULL, &host, port, NULL))
    return NULL;
  return parse_host (host);
}

/* Digests are compared, so the time that takes says nothing of the token. */
static gchar *
digest_of (const gchar *token)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, token, -1);
}

static gchar *
read_token_digest (const gchar *path, GError **error)
{
  g_autofree gchar *token =
      det_text_read_file (path, MAX_TOKEN_FILE_SIZE, error);

  if (!token)
    return NULL;
  if (strlen (g_strstrip (token)) < MIN_TOKEN_LENGTH || strchr (token, '\n')) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "a token is one line of at least %d characters, such as "
        "\"openssl rand -hex 24\" prints",
        MIN_TOKEN_LENGTH);
    det_error_name_file (error, path);
    return NULL;
  }
  return digest_of (token);
}

WebAccess *
web_access_new (const gchar *listen, const gchar *token_file, GError **error)
{
  g_autoptr (WebAccess) self = g_new0 (WebAccess, 1);
  gint port = -1;
  g_autoptr (GInetAddress) host = parse_host_and_port (listen, &port);

  if (!host || port < 0) {
    g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
        "--listen takes an IP address and a port, as in 127.0.0.1:8080, "
        "0.0.0.0:8080 or [::]:8080, and not \"%s\"",
        listen);
    return NULL;
  }
  if (!token_file && !g_inet_address_get_is_loopback (host)) {
    g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
        "--listen %s needs --token-file, because other machines can reach it",
        listen);
    return NULL;
  }
  if (token_file &&
      !(self->token_digest = read_token_digest (token_file, error))) {
    g_prefix_error (error, "--token-file ");
    return NULL;
  }
  self->address = g_inet_socket_address_new (host, port);
  return g_steal_pointer (&self);
}

void
web_access_free (WebAccess *self)
{
  g_clear_object (&self->address);
  g_free (self->token_digest);
  g_free (self);
}

static gboolean
is_loopback (const gchar *host)
{
  gint port;
  g_autoptr (GInetAddress) address = parse_host_and_port (host, &port);

  return address && g_inet_address_get_is_loopback (address);
}

/* A proxy in front may speak HTTPS. */
static gboolean
is_origin_of (const gchar *origin, const gchar *host)
{
  return (g_str_has_prefix (origin, "http://") ||
             g_str_has_prefix (origin, "https://")) &&
      g_ascii_strcasecmp (strchr (origin, '/') + 2, host) == 0;
}

const gchar *
web_access_find_foreign (
    const WebAccess *self, SoupMessageHeaders *headers, gboolean is_page)
{
  const gchar *host = soup_message_headers_get_list (headers, "Host");
  const gchar *origin = soup_message_headers_get_list (headers, "Origin");
  const gchar *site = soup_message_headers_get_list (headers, "Sec-Fetch-Site");

  if (!host)
    return "The request has no Host.";
  /* Another site can point its own name at this machine. Where a token is
   * needed, that gains it nothing: browsers keep tokens by name. */
  if (!self->token_digest && !is_loopback (host))
    return "Without --token-file, the Host must be localhost or a loopback "
           "address.";
  if (origin && !is_origin_of (origin, host))
    return "The request's Origin is not its Host.";
  /* Others may link to the page. */
  if (site && !is_page && !g_str_equal (site, "same-origin") &&
      !g_str_equal (site, "none"))
    return "The request comes from another site's page.";
  return NULL;
}

/* A browser sends it as the password of any user. */
static gchar *
find_token (const gchar *authorization)
{
  if (g_ascii_strncasecmp (authorization, "Bearer ", 7) == 0)
    return g_strdup (authorization + 7);
  if (g_ascii_strncasecmp (authorization, "Basic ", 6) != 0)
    return NULL;

  gsize size;
  g_autofree gchar *login =
      (gchar *) g_base64_decode (authorization + 6, &size);
  const gchar *colon = memchr (login, ':', size);

  return colon ? g_strndup (colon + 1, login + size - colon - 1) : NULL;
}

gboolean
web_access_has_token (const WebAccess *self, SoupMessageHeaders *headers)
{
  const gchar *authorization =
      soup_message_headers_get_one (headers, "Authorization");
  g_autofree gchar *token = authorization ? find_token (authorization) : NULL;
  g_autofree gchar *digest = token ? digest_of (g_strstrip (token)) : NULL;

  return !self->token_digest || g_strcmp0 (digest, self->token_digest) == 0;
}
