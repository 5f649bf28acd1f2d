#include "address.h"

#include <errno.h>
#include <unistd.h>

static gboolean
refuse_address (GError **error, const gchar *cause)
{
  g_set_error_literal (error, GST_URI_ERROR, GST_URI_ERROR_BAD_URI, cause);
  return FALSE;
}

static gchar *
unescape (const gchar *start, const gchar *end)
{
  gchar *text = g_uri_unescape_segment (start, end, NULL);

  return text ? text : g_strndup (start, end - start);
}

/* GStreamer writes URLs into its messages and its log. GUri would refuse
 * passwords that cameras and rtspsrc take, such as those with a '#'. */
static gboolean
split_login (Address *self, GError **error)
{
  gchar *start = strstr (self->uri, "://") + strlen ("://");
  gchar *at = g_strrstr_len (start, (gssize) strcspn (start, "/?"), "@");

  if (!g_regex_match_simple ("^(\\[[^]]+\\]|[^\\s:/?]+)(:\\d*)?([/?#]|$)",
          at ? at + 1 : start, 0, 0))
    return refuse_address (error,
        "the URL's host or port is wrong; in a password, write / as %2F and ? "
        "as %3F");

  /* The parts of a playlist get their login from its URL. */
  if (!at || g_regex_match_simple ("\\.(m3u8|mpd)\\b", at, 0, 0))
    return TRUE;

  gchar *colon = memchr (start, ':', at - start);
  self->user = unescape (start, colon ? colon : at);
  self->password = unescape (colon ? colon + 1 : at, at);
  memmove (start, at + 1, strlen (at + 1) + 1);
  return TRUE;
}

gboolean
address_parse (Address *self, const gchar *text, GError **error)
{
  gsize length = strlen (text);
  gboolean quoted =
      length > 2 && strchr ("\"'", text[0]) && text[length - 1] == text[0];
  g_autofree gchar *place =
      quoted ? g_strndup (text + 1, length - 2) : g_strdup (text);

  self->uri = strstr (place, "://") ? g_steal_pointer (&place)
                                    : gst_filename_to_uri (place, NULL);
  if (!self->uri || !gst_uri_is_valid (self->uri))
    return refuse_address (
        error, "this is neither a file's name, nor a URL such as rtsp://HOST/");

  g_autofree gchar *scheme = gst_uri_get_protocol (self->uri);
  if (!gst_uri_protocol_is_supported (GST_URI_SRC, scheme))
    return refuse_address (
        error, "no installed plugin reads URLs that begin like this one");

  self->live = !g_str_equal (scheme, "file");
  if (g_str_has_prefix (scheme, "rtsp") || g_str_has_prefix (scheme, "http"))
    return split_login (self, error);
  return TRUE;
}

void
address_copy (const Address *self, Address *copy)
{
  *copy = (Address){ g_strdup (self->uri), g_strdup (self->user),
    g_strdup (self->password), self->live, self->tells_time };
}

void
address_clear (Address *self)
{
  g_clear_pointer (&self->uri, g_free);
  g_clear_pointer (&self->user, g_free);
  g_clear_pointer (&self->password, g_free);
}

gboolean
address_check_file (const Address *self, GError **error)
{
  g_autofree gchar *path =
      self->live ? NULL : g_filename_from_uri (self->uri, NULL, NULL);

  if (!path || access (path, R_OK) == 0)
    return TRUE;

  /* A URL that has lost a slash is taken for a file. */
  gint cause = errno;
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause),
      "cannot read %s: %s", strpbrk (path, ":@=") ? "its file" : path,
      g_strerror (cause));
  return FALSE;
}

gchar *
address_hide_passwords (const gchar *text)
{
  static GRegex *secrets;

  if (g_once_init_enter (&secrets))
    g_once_init_leave (&secrets,
        g_regex_new ("(?<!\\S)(?:[^\\s:]*:\\S.*|\\S+)(?=@)|"
                     "(?:pass|pwd|token|secret|key|auth)\\w{0,9}=\\K[^&\\s]+",
            G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));

  gchar *hidden =
      g_regex_replace_literal (secrets, text, -1, 0, "***", 0, NULL);
  return hidden ? hidden : g_strdup ("***");
}

/* A key may be anywhere in a URL, under any name. */
gchar *
address_hide_in (const Address *self, const gchar *text)
{
  g_autoptr (GString) rest = g_string_new (text);

  g_string_replace (rest, self->uri, "the camera's URL", 0);
  return address_hide_passwords (rest->str);
}
