/* Reads and writes JPEG and PNG. */

#pragma once

#include "frames.h"

/* The first picture of the file, as it is stored. */
AVFrame *photo_read (const gchar *path, enum AVCodecID codec,
    GstVideoOrientationMethod *orientation, GError **error);

/* A file with the pixels of @frame, in the format and with the colour profile
 * of @original where that can be. It has no other metadata. */
GBytes *photo_encode (const AVFrame *frame, const AVFrame *original,
    enum AVCodecID codec, GError **error);

/* A small upright JPEG. */
GBytes *photo_encode_preview (const AVFrame *frame,
    GstVideoOrientationMethod orientation, GError **error);
