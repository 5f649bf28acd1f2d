#include "engine/draw/rulers.h"

#include "engine/draw/sizes.h"

#define PARTS 10
#define TICKS_PER_PART 5

static const DetColor light = { 255, 255, 255, 200 };
static const DetColor dark = { 0, 0, 0, 130 };
static const DetColor plate_colors[] = { { 20, 70, 150, 255 },
  { 150, 40, 30, 255 } };

/* The point @along the x axis (0) or the y axis (1), and @across it, both in
 * fractions. */
static DetPoint
point_on (const DetDrawing *drawing, gint axis, gdouble along, gdouble across)
{
  return (DetPoint){ (axis ? across : along) * drawing->width,
    (axis ? along : across) * drawing->height };
}

/* Light on dark, so that it shows on any picture. */
static void
draw_mark (DetDrawing *drawing, DetPoint from, DetPoint to)
{
  gdouble thickness = det_line_thickness (drawing) / 2.0;

  det_drawing_line (drawing, from.x, from.y, to.x, to.y, thickness + 2, dark);
  det_drawing_line (drawing, from.x, from.y, to.x, to.y, thickness, light);
}

/* A line at each tenth, and ticks between them along the lines that cross. */
static void
draw_marks (DetDrawing *drawing, gint axis)
{
  gdouble reach = det_text_height (drawing) / 5.0 /
      (axis ? drawing->width : drawing->height);

  for (gint i = 1; i < PARTS * TICKS_PER_PART; i++) {
    gdouble along = (gdouble) i / (PARTS * TICKS_PER_PART);

    if (i % TICKS_PER_PART == 0)
      draw_mark (drawing, point_on (drawing, axis, along, 0),
          point_on (drawing, axis, along, 1));
    for (gint half = 0; i % TICKS_PER_PART != 0 && half <= 2; half++)
      draw_mark (drawing, point_on (drawing, axis, along, half / 2.0 - reach),
          point_on (drawing, axis, along, half / 2.0 + reach));
  }
}

/* Each names its axis, since a turned picture has x running down. Those that
 * would overlap the one before are left out. */
static void
draw_numbers (DetDrawing *drawing, DetLettering *lettering, gint axis)
{
  DetSize frame = det_drawing_upright_size (drawing);
  gint height = det_text_height (drawing);
  gint width =
      det_lettering_measure (lettering, "x 0.0", height, plate_colors[axis]);
  gboolean runs_across = !axis == !(drawing->orientation & DET_TRANSPOSE);
  gint stride = runs_across ? det_divide_up (PARTS * width, frame.width)
                            : det_divide_up (PARTS * height, frame.height);

  for (gint i = stride; i < PARTS; i += stride) {
    gchar text[] = { "xy"[axis], ' ', '0', '.', '0' + i, '\0' };
    DetPoint at =
        det_point_to_upright (point_on (drawing, axis, (gdouble) i / PARTS, 0),
            drawing->orientation, det_drawing_size (drawing));

    det_lettering_draw (lettering,
        MAX (MIN (at.x - width / 2.0, frame.width - width), 0),
        MAX (MIN (at.y - height / 2.0, frame.height - height), 0), text, height,
        plate_colors[axis]);
  }
}

void
det_rulers_draw (DetDrawing *drawing, DetLettering *lettering)
{
  for (gint axis = 0; axis < 2; axis++)
    draw_marks (drawing, axis);
  for (gint axis = 0; axis < 2; axis++)
    draw_numbers (drawing, lettering, axis);
}
