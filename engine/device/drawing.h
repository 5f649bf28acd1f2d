/* What to draw on one frame, as a list of operations that a device runs in
 * order. Boxes are cut and colours converted as they are added, so a back end
 * has only the pixel loops. */

#pragma once

#include "engine/device/picture.h"

#define DET_OBSCURE_CELLS 8
#define DET_LAYER_LEVELS 256
#define DET_MAX_LAYER_SIDE 512

/* A colour in the frame's own format. */
typedef struct {
  uint16_t samples[DET_MAX_COMPONENTS];
  uint16_t weight; /* 256 is opaque */
} DetInk;

/* A small grid of levels, scaled to a box as in resize.h, and blended in each
 * level's ink. Chroma takes the first pixel that it covers. */
typedef struct {
  DetPlane levels; /* at most DET_MAX_LAYER_SIDE wide */
  const DetInk *inks; /* DET_LAYER_LEVELS; the first has no weight */
} DetDrawnLayer;

typedef enum {
  DET_OPERATION_FILL,
  DET_OPERATION_LINE,
  DET_OPERATION_COPY,
  DET_OPERATION_BLUR,
  DET_OPERATION_PIXELATE,
  DET_OPERATION_LAYER,
} DetOperationKind;

typedef struct {
  DetOperationKind kind;
  DetBox box; /* inside the frame and not empty; a line has none */
  DetInk ink; /* of a fill or a line */
  union {
    struct {
      double x0, y0, x1, y1, thickness;
    } line;
    struct {
      const DetPicture *source;
      int32_t x, y; /* the box's corner in it */
    } copy;
    DetSize cells; /* whose means a blur or a pixelation keeps */
    DetDrawnLayer layer;
  };
} DetOperation;

#ifndef __CUDACC__

#include <glib.h>

#include "engine/base/orientation.h"

/* Full-range RGB; an alpha of 255 is opaque. */
typedef struct {
  guint8 red, green, blue, alpha;
} DetColor;

typedef enum {
  DET_OBSCURE_BLUR,
  DET_OBSCURE_PIXELATE,
  DET_OBSCURE_FILL,
} DetObscureStyle;

/* It borrows the host memory of copies and layers until it has been run. */
typedef struct DetDrawing {
  DetPixelFormat format;
  gint width, height;
  /* For text and legends. All coordinates are in the stored frame. */
  DetOrientation orientation;
  GArray *operations; /* DetOperation */
  gint64 from_rgb[DET_MAX_COMPONENTS][4]; /* of red, green, blue, 1; in 16.16 */
} DetDrawing;

DetDrawing *det_drawing_new (void);
void det_drawing_free (DetDrawing *drawing);

/* Empties the list for another frame, upright so far, and keeps its memory. */
void det_drawing_begin (
    DetDrawing *drawing, const DetPixelFormat *format, gint width, gint height);

static inline DetSize
det_drawing_size (const DetDrawing *drawing)
{
  return (DetSize){ drawing->width, drawing->height };
}

static inline DetSize
det_drawing_upright_size (const DetDrawing *drawing)
{
  return det_size_to_upright (det_drawing_size (drawing), drawing->orientation);
}

static inline DetBox
det_drawing_to_stored (const DetDrawing *drawing, DetBox upright)
{
  return det_box_to_stored (
      upright, drawing->orientation, det_drawing_size (drawing));
}

/* A power of two, at least 2, that is a whole number of chroma samples. */
gint det_drawing_alignment (const DetDrawing *drawing);

DetInk det_drawing_ink (const DetDrawing *drawing, DetColor color);

/* These are opaque, and grow @box to whole chroma samples, which keeps its
 * edges crisp. The outline lies inside it. */
void det_drawing_fill (DetDrawing *drawing, DetBox box, DetColor color);
void det_drawing_outline (
    DetDrawing *drawing, DetBox box, gint thickness, DetColor color);
/* Keeps at most DET_OBSCURE_CELLS means along each side of @box, so the
 * strength grows with the box, and no filter can undo it. */
void det_drawing_obscure (
    DetDrawing *drawing, DetBox box, DetObscureStyle style);

/* Anti-aliased. A pixel's centre is at +0.5. */
void det_drawing_line (DetDrawing *drawing, gdouble x0, gdouble y0, gdouble x1,
    gdouble y1, gdouble thickness, DetColor color);
void det_drawing_arrow (DetDrawing *drawing, gdouble x0, gdouble y0, gdouble x1,
    gdouble y1, gdouble thickness, DetColor color);

/* Copies @source, of the same format and of aligned size, to the aligned
 * position at or before @x, @y. */
void det_drawing_copy (
    DetDrawing *drawing, gint x, gint y, const DetPicture *source);

/* @box must lie inside the frame. */
void det_drawing_layer (DetDrawing *drawing, DetBox box, DetDrawnLayer layer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetDrawing, det_drawing_free)

#endif
