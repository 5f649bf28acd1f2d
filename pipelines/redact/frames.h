/* Converts and turns FFmpeg's frames. */

#pragma once

#include <gst/video/video.h>

#include "ffmpeg.h"

/* The detectors' limits. */
#define MAX_FRAME_SIDE 16384
#define MAX_FRAME_PIXELS (1 << 27)

typedef struct {
  enum AVPixelFormat format;
  gint width, height;
  gboolean full_range; /* of YUV */
} FrameShape;

/* Keeps a scaler from frame to frame. Starts as zeros. */
typedef struct {
  struct SwsContext *scaler;
  FrameShape from, to;
  enum AVColorSpace matrix;
} FrameConverter;

void frame_converter_clear (FrameConverter *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FrameConverter, frame_converter_clear)

/* YUV keeps its matrix, and that made from RGB has BT.601's. */
AVFrame *frame_convert (
    FrameConverter *self, const AVFrame *frame, FrameShape to, GError **error);

/* With the timing and the colours of @model, and none of its side data. */
AVFrame *frame_new_like (
    const AVFrame *model, FrameShape shape, GError **error);

/* The same without pixels. */
AVFrame *frame_new_description (const AVFrame *model);

FrameShape frame_get_shape (const AVFrame *frame);

/* FFmpeg names some formats twice, once for full range. This gives the other
 * name, and raises @full_range. */
enum AVPixelFormat plain_pixel_format (
    enum AVPixelFormat format, gboolean *full_range);

gboolean pixel_format_is_rgb (enum AVPixelFormat format);

gboolean check_frame_size (gint width, gint height, GError **error);

/* What sets a picture upright; @matrix is a display matrix, or NULL. */
GstVideoOrientationMethod orientation_of_matrix (gconstpointer matrix);

gboolean orientation_swaps_sides (GstVideoOrientationMethod orientation);

/* Unless that leaves it as it is, @frame must not have subsampled colour. */
AVFrame *frame_turn (const AVFrame *frame,
    GstVideoOrientationMethod orientation, GError **error);
