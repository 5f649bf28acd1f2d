#include "engine/device/drawing.h"

#include "engine/base/box.h"

#define MIN_CELL_PIXELS 4

DetDrawing *
det_drawing_new (void)
{
  DetDrawing *drawing = g_new0 (DetDrawing, 1);

  drawing->operations = g_array_new (FALSE, FALSE, sizeof (DetOperation));
  return drawing;
}

void
det_drawing_free (DetDrawing *drawing)
{
  g_array_unref (drawing->operations);
  g_free (drawing);
}

/* Maps a mix of colours, each from 0 to 1, to @zero + @range * mix. Rounds
 * halves down, or pure blue's full-range chroma would be one too large. */
static void
set_weights (gint64 *weights, gdouble red, gdouble green, gdouble blue,
    gint zero, gint range)
{
  gdouble scale = range * 65536.0 / 255;

  weights[0] = llround (red * scale);
  weights[1] = llround (green * scale);
  weights[2] = llround (blue * scale);
  weights[3] = (gint64) zero * 65536 + 32768 - 256;
}

void
det_drawing_begin (
    DetDrawing *drawing, const DetPixelFormat *format, gint width, gint height)
{
  gint64 (*weights)[4] = drawing->from_rgb;
  gint unit = 1 << (format->depth - 8), full = 256 * unit - 1;
  gint black = format->limited_range ? 16 * unit : 0;
  gint range = format->limited_range ? 219 * unit : full;
  gint chroma = format->limited_range ? 224 * unit : full;
  gdouble kr = format->kr, kb = format->kb, kg = 1 - kr - kb;
  gdouble u = 0.5 / (1 - kb), v = 0.5 / (1 - kr);

  drawing->format = *format;
  drawing->width = width;
  drawing->height = height;
  drawing->orientation = DET_UPRIGHT;
  g_array_set_size (drawing->operations, 0);
  if (format->is_rgb) {
    for (gint i = 0; i < 3; i++)
      set_weights (weights[i], i == 0, i == 1, i == 2, black, range);
  } else {
    set_weights (weights[0], kr, kg, kb, black, range);
    set_weights (weights[1], -kr * u, -kg * u, 0.5, 128 * unit, chroma);
    set_weights (weights[2], 0.5, -kg * v, -kb * v, 128 * unit, chroma);
  }
  set_weights (weights[3], 0, 0, 0, full, 0);
}

static inline guint16
mix (const gint64 *weights, DetColor color)
{
  return (weights[0] * color.red + weights[1] * color.green +
             weights[2] * color.blue + weights[3]) >>
      16;
}

DetInk
det_drawing_ink (const DetDrawing *drawing, DetColor color)
{
  return (DetInk){
    { mix (drawing->from_rgb[0], color), mix (drawing->from_rgb[1], color),
        mix (drawing->from_rgb[2], color), mix (drawing->from_rgb[3], color) },
    color.alpha + (color.alpha >> 7)
  };
}

/* Gray has a second component that is all zeros. */
static const DetComponent *
chroma_of (const DetPixelFormat *format)
{
  return &format->components[1];
}

gint
det_drawing_alignment (const DetDrawing *drawing)
{
  return MAX (1 << chroma_of (&drawing->format)->x_shift, 2);
}

static DetBox
grow_to_chroma (const DetPixelFormat *format, DetBox box)
{
  gint x_mask = (1 << chroma_of (format)->x_shift) - 1;
  gint y_mask = (1 << chroma_of (format)->y_shift) - 1;
  gint left = box.x & ~x_mask, top = box.y & ~y_mask;

  return (DetBox){ left, top, ((box.x + box.width + x_mask) & ~x_mask) - left,
    ((box.y + box.height + y_mask) & ~y_mask) - top };
}

static gboolean
cut_to_frame (const DetDrawing *drawing, DetBox *box)
{
  return det_box_clip (box, &(DetBox){ 0, 0, drawing->width, drawing->height });
}

void
det_drawing_fill (DetDrawing *drawing, DetBox box, DetColor color)
{
  DetOperation fill = { .kind = DET_OPERATION_FILL,
    .box = grow_to_chroma (&drawing->format, box),
    .ink = det_drawing_ink (drawing, color) };

  if (box.width > 0 && box.height > 0 && cut_to_frame (drawing, &fill.box))
    g_array_append_val (drawing->operations, fill);
}

void
det_drawing_outline (
    DetDrawing *drawing, DetBox box, gint thickness, DetColor color)
{
  DetBox b = grow_to_chroma (&drawing->format, box);
  gint t = thickness, side = b.height - 2 * t;

  if (MIN (b.width, b.height) <= 2 * t) {
    det_drawing_fill (drawing, box, color);
    return;
  }
  det_drawing_fill (drawing, (DetBox){ b.x, b.y, b.width, t }, color);
  det_drawing_fill (drawing, (DetBox){ b.x, b.y + t, t, side }, color);
  det_drawing_fill (
      drawing, (DetBox){ b.x + b.width - t, b.y + t, t, side }, color);
  det_drawing_fill (
      drawing, (DetBox){ b.x, b.y + t + side, b.width, t }, color);
}

void
det_drawing_obscure (DetDrawing *drawing, DetBox box, DetObscureStyle style)
{
  /* From the uncut box, so that an object half out of view is as well hidden.
   */
  gint cell =
      MAX (MAX (box.width, box.height) / DET_OBSCURE_CELLS, MIN_CELL_PIXELS);
  DetOperation obscure = { .box = grow_to_chroma (&drawing->format, box),
    .kind = style == DET_OBSCURE_BLUR ? DET_OPERATION_BLUR
                                      : DET_OPERATION_PIXELATE };

  if (style == DET_OBSCURE_FILL) {
    det_drawing_fill (drawing, box, (DetColor){ 0, 0, 0, 255 });
  } else if (cut_to_frame (drawing, &obscure.box)) {
    obscure.cells =
        (DetSize){ CLAMP (obscure.box.width / cell, 1, DET_OBSCURE_CELLS),
          CLAMP (obscure.box.height / cell, 1, DET_OBSCURE_CELLS) };
    g_array_append_val (drawing->operations, obscure);
  }
}

void
det_drawing_line (DetDrawing *drawing, gdouble x0, gdouble y0, gdouble x1,
    gdouble y1, gdouble thickness, DetColor color)
{
  gdouble length = sqrt ((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0));
  DetOperation line = { .kind = DET_OPERATION_LINE,
    .ink = det_drawing_ink (drawing, color),
    .line = { x0, y0, x1, y1, thickness } };

  /* NaN fails this too. */
  if (length > 1e-3 && length + fabs (x0) + fabs (y0) < G_MAXINT)
    g_array_append_val (drawing->operations, line);
}

void
det_drawing_arrow (DetDrawing *drawing, gdouble x0, gdouble y0, gdouble x1,
    gdouble y1, gdouble thickness, DetColor color)
{
  gdouble head = fmin (0.4, 4 * thickness / hypot (x1 - x0, y1 - y0));
  gdouble back_x = (x0 - x1) * head, back_y = (y0 - y1) * head;

  det_drawing_line (drawing, x0, y0, x1, y1, thickness, color);
  for (gint side = -1; side <= 1; side += 2)
    det_drawing_line (drawing, x1, y1, x1 + back_x + side * back_y * 0.6,
        y1 + back_y - side * back_x * 0.6, thickness, color);
}

void
det_drawing_copy (DetDrawing *drawing, gint x, gint y, const DetPicture *source)
{
  gint unit = det_drawing_alignment (drawing);
  DetBox whole = { x & -unit, y & -unit, source->width, source->height };
  DetOperation copy = { .kind = DET_OPERATION_COPY,
    .box = whole,
    .copy = { source, MAX (-whole.x, 0), MAX (-whole.y, 0) } };

  if (cut_to_frame (drawing, &copy.box))
    g_array_append_val (drawing->operations, copy);
}

void
det_drawing_layer (DetDrawing *drawing, DetBox box, DetDrawnLayer layer)
{
  DetOperation blend = {
    .kind = DET_OPERATION_LAYER, .box = box, .layer = layer
  };

  g_array_append_val (drawing->operations, blend);
}
