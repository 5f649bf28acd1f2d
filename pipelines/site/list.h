/* The camera list: a key file of [defaults] and [camera NAME] groups. */

#pragma once

#include "address.h"

typedef struct {
  gchar *text;
  guint line;
} ListValue;

/* It never changes, so threads may share it. */
typedef struct {
  gchar *name;
  guint line;
  GHashTable *keys; /* to ListValue, with the defaults filled in */
  Address address;
  gboolean announces;
} CameraEntry;

/* Returns the entries in the file's order. Errors name the file. */
GPtrArray *list_load (const gchar *path, GError **error);

CameraEntry *entry_ref (CameraEntry *self);
void entry_unref (CameraEntry *self);

/* @fallback stands for an empty value too, by which a camera undoes a default.
 */
const gchar *entry_get (
    const CameraEntry *self, const gchar *key, const gchar *fallback);

/* Whether they say the same, on whichever lines. */
gboolean entry_equal (const CameraEntry *a, const CameraEntry *b);

/* PREFIX/NAME, followed by @suffix. */
gchar *entry_make_topic (const CameraEntry *self, const gchar *suffix);

/* Its zones.config, or else the file in which the editor keeps its zones. */
gchar *entry_make_zone_path (const CameraEntry *self);

/* Sets an error that names the camera, and the line of @key, or of the camera
 * if it has no such key. Returns FALSE. */
gboolean entry_fail (const CameraEntry *self, const gchar *key, GError **error,
    const gchar *format, ...) G_GNUC_PRINTF (4, 5);
