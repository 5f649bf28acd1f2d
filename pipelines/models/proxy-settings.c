#include "proxy-settings.h"

static const gchar *const schemes[] = { "http", "https" };

/* The name in lower case comes first, as it does for curl. */
static const gchar *
get_variable (const gchar *name)
{
  g_autofree gchar *upper_name = g_ascii_strup (name, -1);
  const gchar *value = g_getenv (name);

  if (!value || !*value)
    value = g_getenv (upper_name);
  return value && *value ? value : NULL;
}

static GUri *
parse_proxy (const gchar *text)
{
  g_autofree gchar *with_scheme =
      g_strconcat (strstr (text, "://") ? "" : "http://", text, NULL);
  g_autoptr (GUri) uri = g_uri_parse (
      with_scheme, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_HAS_PASSWORD, NULL);

  /* With a bare / ? or # in a password, its start would pass for the host. */
  if (!uri || !g_uri_get_host (uri) || !*g_uri_get_host (uri) ||
      strlen (g_uri_get_path (uri)) > 1 || g_uri_get_query (uri) ||
      g_uri_get_fragment (uri))
    return NULL;
  return g_steal_pointer (&uri);
}

static gboolean
on_authenticate (
    SoupMessage *message, SoupAuth *auth, gboolean is_retry, gpointer data)
{
  GUri *proxy = g_hash_table_lookup (
      data, g_uri_get_scheme (soup_message_get_uri (message)));

  if (soup_auth_is_for_proxy (auth) && !is_retry && proxy &&
      g_uri_get_password (proxy))
    soup_auth_authenticate (
        auth, g_uri_get_user (proxy), g_uri_get_password (proxy));
  return FALSE;
}

/* An HTTP proxy's login is left to on_authenticate(). Given one in the address,
 * libsoup 3.2 asks for the wrong file, and repeats a wrong password forever. */
static gchar *
format_for_resolver (GUri *proxy)
{
  const gchar *scheme = g_uri_get_scheme (proxy);
  gboolean is_socks = g_str_has_prefix (scheme, "socks");
  gint port = g_uri_get_port (proxy);

  /* GIO's socks5 leaves names to the proxy already. */
  if (g_str_equal (scheme, "socks5h"))
    scheme = "socks5";
  if (port < 0 && is_socks)
    port = 1080;
  else if (port < 0)
    port = g_str_equal (scheme, "https") ? 443 : 80;
  return g_uri_join (G_URI_FLAGS_NONE, scheme,
      is_socks ? g_uri_get_userinfo (proxy) : NULL, g_uri_get_host (proxy),
      port, "", NULL, NULL);
}

static GStrv
list_exempt_hosts (void)
{
  const gchar *value = get_variable ("no_proxy");
  g_auto (GStrv) words = g_strsplit_set (value ? value : "", ", ", 0);
  g_autoptr (GStrvBuilder) hosts = g_strv_builder_new ();

  for (gchar **word = words; *word; word++) {
    if (**word)
      g_strv_builder_add (hosts, *word);
  }
  return g_strv_builder_end (hosts);
}

static gboolean
read_variables (GHashTable *proxies, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (schemes); i++) {
    g_autofree gchar *own = g_strconcat (schemes[i], "_proxy", NULL);
    const gchar *name = get_variable (own) ? own : "all_proxy";
    const gchar *value = get_variable (name);

    if (!value)
      continue;

    GUri *proxy = parse_proxy (value);

    if (!proxy) {
      /* The value may hold a password, so it is not shown. */
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
          "%s is not of the form http://[USER:PASSWORD@]HOST:PORT, with a "
          "password's special characters percent-encoded",
          name);
      return FALSE;
    }
    g_hash_table_insert (proxies, (gpointer) schemes[i], proxy);
  }
  return TRUE;
}

/* Returns whether one of the desktop's proxies for @host has a password. */
static gboolean
read_desktop (GHashTable *proxies, const gchar *host)
{
  gboolean has_password = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (schemes); i++) {
    g_autofree gchar *address = g_uri_join (
        G_URI_FLAGS_NONE, schemes[i], NULL, host, -1, "/", NULL, NULL);
    g_auto (GStrv) found = g_proxy_resolver_lookup (
        g_proxy_resolver_get_default (), address, NULL, NULL);
    GUri *proxy = found && found[0] ? parse_proxy (found[0]) : NULL;

    if (proxy) {
      has_password |= g_uri_get_password (proxy) != NULL;
      g_hash_table_insert (proxies, (gpointer) schemes[i], proxy);
    }
  }
  return has_password;
}

gboolean
proxy_settings_apply (
    SoupSession *session, SoupMessage *message, GError **error)
{
  /* From the scheme of a request to the GUri of its proxy */
  g_autoptr (GHashTable) proxies = g_hash_table_new_full (
      g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_uri_unref);
  g_auto (GStrv) exempt = list_exempt_hosts ();

  if (!g_strv_contains ((const gchar *const *) exempt, "*")) {
    if (!read_variables (proxies, error))
      return FALSE;
    /* Without a password, the session's own resolver does the job. */
    if (g_hash_table_size (proxies) == 0 &&
        !read_desktop (
            proxies, g_uri_get_host (soup_message_get_uri (message))))
      return TRUE;
  }

  g_autoptr (GProxyResolver) resolver =
      g_simple_proxy_resolver_new (NULL, exempt);

  for (guint i = 0; i < G_N_ELEMENTS (schemes); i++) {
    GUri *proxy = g_hash_table_lookup (proxies, schemes[i]);
    g_autofree gchar *address = proxy ? format_for_resolver (proxy) : NULL;

    if (address)
      g_simple_proxy_resolver_set_uri_proxy (
          G_SIMPLE_PROXY_RESOLVER (resolver), schemes[i], address);
  }
  soup_session_set_proxy_resolver (session, resolver);
  g_signal_connect (
      message, "authenticate", G_CALLBACK (on_authenticate), proxies);
  g_object_set_data_full (G_OBJECT (message), "proxies",
      g_steal_pointer (&proxies), (GDestroyNotify) g_hash_table_unref);
  return TRUE;
}
