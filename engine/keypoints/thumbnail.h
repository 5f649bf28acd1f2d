/* Where a frame is light and where dark, which even a strong blur leaves. */

#pragma once

#include "engine/device/frame.h"

#define DET_THUMBNAIL_SIDE 48

typedef struct {
  DetSize frame;
  gint n_cells;
  gfloat means[DET_THUMBNAIL_SIDE * DET_THUMBNAIL_SIDE];
} DetThumbnail;

/* Waits for the device. */
gboolean det_thumbnail_take (
    DetThumbnail *thumbnail, DetFrame *frame, GError **error);

/* These take thumbnails of frames of one size. */
void det_thumbnail_blend (
    DetThumbnail *mean, const DetThumbnail *next, gfloat weight);
/* Whether @present has the pattern of @learnt, and much of its contrast. */
gboolean det_thumbnail_resembles (
    const DetThumbnail *present, const DetThumbnail *learnt);
