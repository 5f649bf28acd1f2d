/* Where the server listens, and whose requests it answers. */

#pragma once

#include <libsoup/soup.h>

typedef struct {
  GSocketAddress *address;
  gchar *token_digest; /* NULL if none is needed */
} WebAccess;

/* @token_file may be NULL. */
WebAccess *web_access_new (
    const gchar *listen, const gchar *token_file, GError **error);
void web_access_free (WebAccess *self);

/* Why a request may come from another site's page, or NULL if it does not. */
const gchar *web_access_find_foreign (
    const WebAccess *self, SoupMessageHeaders *headers, gboolean is_page);

gboolean web_access_has_token (
    const WebAccess *self, SoupMessageHeaders *headers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WebAccess, web_access_free)
