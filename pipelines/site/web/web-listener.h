/* Accepts connections for a SoupServer, which by itself would limit neither
 * their number nor their time. Each carries one request. Everything here runs
 * in the main context that was the thread's default when it was made. */

#pragma once

#include <libsoup/soup.h>

typedef struct WebListener WebListener;

WebListener *web_listener_new (
    SoupServer *server, GSocketAddress *address, GError **error);
void web_listener_free (WebListener *self);

gchar *web_listener_get_url (const WebListener *self);

/* While an answer is being made, its client's time does not run out. */
void web_listener_set_busy (
    WebListener *self, SoupServerMessage *message, gboolean busy);

/* Answers now, where libsoup would first wait for the whole request. */
void web_listener_cut_short (WebListener *self, SoupServerMessage *message,
    SoupStatus status, const gchar *text);
