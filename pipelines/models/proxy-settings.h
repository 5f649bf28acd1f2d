#pragma once

#include <libsoup/soup.h>

/* Makes @session and its one @message follow http_proxy, https_proxy, all_proxy
 * and no_proxy, or the desktop's settings where those say nothing. GIO alone
 * reads the variables only with glib-networking, and not on every desktop. */
gboolean proxy_settings_apply (
    SoupSession *session, SoupMessage *message, GError **error);
