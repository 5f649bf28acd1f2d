/* The camera list: a key file of [defaults] and [camera NAME] groups. */

#pragma once

#include <gst/gst.h>

typedef struct {
  gchar *name;
  GHashTable *keys; /* with the defaults filled in */
} CameraEntry;

/* Returns the entries in the file's order. */
GPtrArray *list_load (const gchar *path, GError **error);

const gchar *entry_get (
    const CameraEntry *self, const gchar *key, const gchar *fallback);

/* Sets a property of @element for each key "ROLE.PROPERTY", where the role is
 * the element's name. */
gboolean entry_configure (
    const CameraEntry *self, GstElement *element, GError **error);
