/* Draws directly on the planes of a video frame, in its own pixel format.
 * Everything is cut to the canvas. */

#pragma once

#include <glib.h>

#include "engine/base/plain.h"

#define DET_CANVAS_MAX_PLANES 3
#define DET_CANVAS_MAX_CHANNELS 4

/* Full-range RGB; an alpha of 255 is opaque. */
typedef struct {
  guint8 red, green, blue, alpha;
} DetColor;

/* Where the samples of Y, U, V, R, G, B or alpha are, and what they mean. */
typedef struct {
  gint plane;
  gint offset, step; /* in bytes: to a row's first sample, and to the next */
  gint x_shift, y_shift; /* subsampling, 0 or 1 */
  gint32 from_rgb[4]; /* weights of red, green, blue and 1, in 16.16 */
} DetChannel;

typedef struct {
  gint n_planes, n_channels;
  gint depth; /* above 8, a sample is a little-endian 16-bit word */
  gint shift; /* unused low bits of that word */
  DetChannel channels[DET_CANVAS_MAX_CHANNELS];
} DetCanvasFormat;

typedef struct {
  DetCanvasFormat format;
  gint width, height;
  guint8 *planes[DET_CANVAS_MAX_PLANES];
  gint strides[DET_CANVAS_MAX_PLANES];
} DetCanvas;

/* These set `from_rgb`, given the depth. RGB has the
 * order red, green, blue, alpha. Gray is YUV with one channel. */
void det_canvas_format_set_rgb (DetCanvasFormat *format, gboolean limited);
void det_canvas_format_set_yuv (
    DetCanvasFormat *format, gdouble kr, gdouble kb, gboolean limited);

/* A canvas with pixels of its own, which g_free() releases with it. */
DetCanvas *det_canvas_new (
    const DetCanvasFormat *format, gint width, gint height);

/* These grow @box to whole chroma samples, which keeps its edges crisp. The
 * outline lies inside it. */
void det_canvas_fill (const DetCanvas *canvas, DetBox box, DetColor color);
void det_canvas_outline (
    const DetCanvas *canvas, DetBox box, gint thickness, DetColor color);

/* Copies @source, of the same format and of even size, to the even position at
 * or before @x, @y. */
void det_canvas_copy (
    const DetCanvas *canvas, gint x, gint y, const DetCanvas *source);

/* Anti-aliased. A pixel's centre is at +0.5. */
void det_canvas_line (const DetCanvas *canvas, gdouble x0, gdouble y0,
    gdouble x1, gdouble y1, gdouble thickness, DetColor color);
void det_canvas_arrow (const DetCanvas *canvas, gdouble x0, gdouble y0,
    gdouble x1, gdouble y1, gdouble thickness, DetColor color);

/* Blends @n_pixels over row @y from @x on. Subsampled chroma takes the pixel at
 * its even row and column. */
void det_canvas_blend_row (const DetCanvas *canvas, gint x, gint y,
    const DetColor *pixels, gint n_pixels);

/* The even line thickness and text height that suit the canvas's size. */
gint det_canvas_line_thickness (const DetCanvas *canvas);
gint det_canvas_text_height (const DetCanvas *canvas);
