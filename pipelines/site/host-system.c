#include "host-system.h"

#include <gio/gio.h>
#include <gio/gunixsocketaddress.h>
#include <sys/resource.h>

/* Measured with GStreamer 1.22. */
#define FILES_FOR_RTSP_OVER_UDP 18
#define FILES_FOR_STREAM 10
#define FILES_FOR_VIDEO 4
#define FILES_FOR_BROKER 4
#define FILES_FOR_PAGE 128
#define FILES_FOR_PROGRAM 48

static guint
count_files (const CameraEntry *entry)
{
  const Address *address = &entry->address;
  guint broker = entry_get (entry, "mqtt.host", NULL) ? FILES_FOR_BROKER : 0;

  if (g_regex_match_simple ("^rtsp[su]*:", address->uri, G_REGEX_CASELESS, 0))
    return broker + FILES_FOR_RTSP_OVER_UDP;
  return broker + (address->live ? FILES_FOR_STREAM : FILES_FOR_VIDEO);
}

gboolean
system_reserve_files (
    const GPtrArray *entries, gboolean listens, GError **error)
{
  guint64 needed = FILES_FOR_PROGRAM + (listens ? FILES_FOR_PAGE : 0);
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) != 0)
    return TRUE;
  if (setrlimit (RLIMIT_NOFILE,
          &(struct rlimit){ limit.rlim_max, limit.rlim_max }) == 0)
    limit.rlim_cur = limit.rlim_max;

  for (guint i = 0; i < entries->len; i++)
    needed += count_files (entries->pdata[i]);
  if (needed <= limit.rlim_cur)
    return TRUE;
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_MFILE,
      "These %u cameras need about %" G_GUINT64_FORMAT
      " open files, and the limit is %" G_GUINT64_FORMAT
      ". Raise it with ulimit -Hn, or LimitNOFILE= in a systemd unit.",
      entries->len, needed, (guint64) limit.rlim_cur);
  return FALSE;
}

void
system_notify (const gchar *state)
{
  const gchar *path = g_getenv ("NOTIFY_SOCKET");

  if (!path || !*path)
    return;

  gboolean is_abstract = *path == '@';
  g_autoptr (GSocketAddress) address =
      g_unix_socket_address_new_with_type (path + is_abstract, -1,
          is_abstract ? G_UNIX_SOCKET_ADDRESS_ABSTRACT
                      : G_UNIX_SOCKET_ADDRESS_PATH);
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_UNIX,
      G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_DEFAULT, NULL);

  if (!socket)
    return;
  g_socket_set_timeout (socket, 1);
  g_socket_send_to (socket, address, state, strlen (state), NULL, NULL);
}
