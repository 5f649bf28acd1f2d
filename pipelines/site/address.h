/* Where a camera's video comes from, and how its password stays unseen. */

#pragma once

#include <gst/gst.h>

typedef struct {
  gchar *uri; /* without the login, where the source takes that apart */
  gchar *user, *password; /* or NULL */
  gboolean live;
  gboolean tells_time; /* its clock is believed, in place of ours */
} Address;

/* @text is a URL or a path. No error repeats it. */
gboolean address_parse (Address *self, const gchar *text, GError **error);
void address_copy (const Address *self, Address *copy);
void address_clear (Address *self);

/* Fails for a file that cannot be read. */
gboolean address_check_file (const Address *self, GError **error);

/* A copy of @text without anything that looks like a URL's login, however
 * mangled, or like a password among its parameters. */
gchar *address_hide_passwords (const gchar *text);

/* The same, and also without the URL itself. */
gchar *address_hide_in (const Address *self, const gchar *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Address, address_clear)
