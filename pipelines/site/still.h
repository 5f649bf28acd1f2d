/* One frame with its results, and the JPEG pictures that are made of it. Making
 * one takes a while, so it is not for a streaming thread. */

#pragma once

#include <gst/video/video.h>

#define STILL_MAX_SIDE 16384

typedef struct {
  GstBuffer *buffer;
  GstCaps *caps;
  GstVideoOrientationMethod turn; /* that sets it upright */
} Still;

/* Shares the pixels, and releases what @copy held. */
void still_copy (const Still *self, Still *copy);
void still_clear (Still *self);

/* Upright, with square pixels and no side longer than @max_side. If @annotated,
 * the objects, lines and zones are drawn on it. */
GBytes *still_encode (
    const Still *self, guint max_side, gboolean annotated, GError **error);

/* Searches it for faces, whatever the camera's detectors look for. */
gboolean still_hide_faces (Still *self, GError **error);

/* Forgets every object but that of @track. */
void still_keep_track (Still *self, gint64 track);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Still, still_clear)
