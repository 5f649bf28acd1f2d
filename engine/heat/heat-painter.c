#include "engine/heat/heat-painter.h"

#include <math.h>

#include "engine/draw/sizes.h"
#include "engine/heat/heat-colors.h"

G_STATIC_ASSERT (DET_MAX_HEAT_SIDE <= DET_MAX_LAYER_SIDE);

#define LEVELS DET_LAYER_LEVELS
/* Below this level the colours fade out, and leave the picture as it is. */
#define FULLY_SHOWN_LEVEL 48

/* Caps the scale, or one object that never moves would leave all else dark. */
#define MAX_TOP_PER_MEAN 6
/* The scale never ends below what a cell gets from an object that crosses the
 * frame in this time. Otherwise fading heat would never look fainter. */
#define MIN_CROSSING_SECONDS 2.0

#define ARROWS_ACROSS 32
/* No arrow below this part of the scale: its mean would rest on too little. */
#define MIN_ARROW_HEAT 0.04

static const DetColor black = { 0, 0, 0, 255 }, white = { 255, 255, 255, 255 };

/* In pixels, and pixels a second. */
typedef struct {
  DetPoint centre, velocity;
} Arrow;

struct DetHeatPainter {
  DetColor colors[LEVELS];
  DetInk inks[LEVELS];
  DetLettering *lettering;
  GByteArray *levels; /* one for each node */
  GArray *arrows; /* Arrow */
};

DetHeatPainter *
det_heat_painter_new (DetDevice *host)
{
  DetHeatPainter *self = g_new (DetHeatPainter, 1);

  for (gint level = 0; level < LEVELS; level++)
    self->colors[level] = det_heat_color (level / (LEVELS - 1.0));
  self->lettering = det_lettering_new (host);
  self->levels = g_byte_array_new ();
  self->arrows = g_array_new (FALSE, FALSE, sizeof (Arrow));
  return self;
}

void
det_heat_painter_free (DetHeatPainter *self)
{
  det_lettering_free (self->lettering);
  g_byte_array_unref (self->levels);
  g_array_unref (self->arrows);
  g_free (self);
}

/* The seconds from which on a node has the brightest colour. */
static gdouble
top_of_scale (const DetHeatMap *map)
{
  DetSize grid = det_heat_map_size (map);
  gdouble peak = 0, total = 0;
  gint visited = 0;

  for (gint row = 0; row < grid.height; row++) {
    for (gint column = 0; column < grid.width; column++) {
      gdouble seconds = det_heat_map_at (map, column, row).seconds;

      peak = MAX (peak, seconds);
      total += seconds;
      visited += seconds > 0;
    }
  }
  return MAX (MIN (peak, MAX_TOP_PER_MEAN * total / MAX (visited, 1)),
      MIN_CROSSING_SECONDS / grid.width);
}

static guint8
level_of (gdouble seconds, gdouble top)
{
  /* The square root keeps a path visible beside a place where people wait. */
  return (guint8) lround ((LEVELS - 1) * sqrt (MIN (seconds / top, 1)));
}

static void
draw_heat (DetHeatPainter *self, DetDrawing *drawing, const DetHeatMap *map,
    gdouble top, gdouble opacity)
{
  DetSize grid = det_heat_map_size (map);
  guint8 *levels =
      g_byte_array_set_size (self->levels, grid.width * grid.height)->data;

  for (gint row = 0; row < grid.height; row++)
    for (gint column = 0; column < grid.width; column++)
      levels[row * grid.width + column] =
          level_of (det_heat_map_at (map, column, row).seconds, top);
  for (gint level = 0; level < LEVELS; level++) {
    DetColor color = self->colors[level];

    color.alpha = (guint8) lround (
        255 * opacity * MIN (level, FULLY_SHOWN_LEVEL) / FULLY_SHOWN_LEVEL);
    self->inks[level] = det_drawing_ink (drawing, color);
  }
  det_drawing_layer (drawing, (DetBox){ 0, 0, drawing->width, drawing->height },
      (DetDrawnLayer){
          { levels, grid.width, grid.width, grid.height }, self->inks });
}

static gdouble
speed_of (const Arrow *arrow)
{
  return hypot (arrow->velocity.x, arrow->velocity.y);
}

/* The mean place and velocity of the heat in a square of cells. Returns the
 * seconds of its hottest cell. */
static gdouble
average_square (const DetDrawing *drawing, const DetHeatMap *map, gint left,
    gint top, gint side, Arrow *mean)
{
  DetSize grid = det_heat_map_size (map);
  gdouble peak = 0, total = 0;
  Arrow sum = { 0 };

  for (gint row = top; row < MIN (top + side, grid.height); row++) {
    for (gint column = left; column < MIN (left + side, grid.width); column++) {
      DetHeat heat = det_heat_map_at (map, column, row);

      peak = MAX (peak, heat.seconds);
      total += heat.seconds;
      sum.centre.x += heat.seconds * (column + 0.5) / grid.width;
      sum.centre.y += heat.seconds * (row + 0.5) / grid.height;
      sum.velocity.x += heat.seconds * heat.velocity.x;
      sum.velocity.y += heat.seconds * heat.velocity.y;
    }
  }

  gdouble across = total > 0 ? drawing->width / total : 0;
  gdouble down = total > 0 ? drawing->height / total : 0;

  *mean = (Arrow){ { sum.centre.x * across, sum.centre.y * down },
    { sum.velocity.x * across, sum.velocity.y * down } };
  return peak;
}

/* Returns the greatest speed. */
static gdouble
place_arrows (DetHeatPainter *self, const DetDrawing *drawing,
    const DetHeatMap *map, gint spacing, gdouble top)
{
  DetSize grid = det_heat_map_size (map);
  gdouble fastest = 0;

  g_array_set_size (self->arrows, 0);
  for (gint row = 0; row < grid.height; row += spacing) {
    for (gint column = 0; column < grid.width; column += spacing) {
      Arrow arrow;
      gdouble peak =
          average_square (drawing, map, column, row, spacing, &arrow);

      if (peak >= MIN_ARROW_HEAT * top && speed_of (&arrow) > 0) {
        fastest = MAX (fastest, speed_of (&arrow));
        g_array_append_val (self->arrows, arrow);
      }
    }
  }
  return fastest;
}

static void
draw_arrows (DetHeatPainter *self, DetDrawing *drawing, const DetHeatMap *map,
    gdouble top)
{
  gint columns = det_heat_map_size (map).width;
  gint spacing = MAX (columns / ARROWS_ACROSS, 1);
  gdouble fastest = place_arrows (self, drawing, map, spacing, top);
  gdouble longest = 1.5 * spacing * drawing->width / columns;
  gdouble thickness = det_line_thickness (drawing) * 0.7;

  for (guint i = 0; i < self->arrows->len; i++) {
    const Arrow *arrow = &g_array_index (self->arrows, Arrow, i);
    gdouble x = arrow->velocity.x / fastest * longest / 2;
    gdouble y = arrow->velocity.y / fastest * longest / 2;

    /* A shorter one would be all head. */
    if (hypot (x, y) > 2 * thickness)
      det_drawing_arrow (drawing, arrow->centre.x - x, arrow->centre.y - y,
          arrow->centre.x + x, arrow->centre.y + y, thickness, white);
  }
}

/* Two or three digits, in the unit that suits them. */
static void
format_duration (gchar *text, gsize size, gdouble seconds)
{
  static const struct {
    const gchar *name;
    gdouble seconds;
  } units[] = { { "d", 86400 }, { "h", 3600 }, { "min", 60 }, { "s", 1 },
    { "ms", 1e-3 } };
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];
  guint unit = 0;

  while (unit + 1 < G_N_ELEMENTS (units) && seconds < units[unit].seconds)
    unit++;
  gdouble value = seconds / units[unit].seconds;

  g_ascii_formatd (digits, sizeof digits, value < 10 ? "%.1f" : "%.0f", value);
  g_snprintf (text, size, "%s %s", digits, units[unit].name);
}

/* In the bottom left corner: the colours, and below them what they mean. */
static void
draw_legend (DetHeatPainter *self, DetDrawing *drawing, gdouble top)
{
  gint line = det_text_height (drawing), padding = line / 4 * 2;
  DetSize frame = det_drawing_upright_size (drawing);
  DetBox bar = { 2 * padding, frame.height - 2 * (padding + line), 14 * line,
    line - 2 };

  /* Leave it out where it would be cut off, or cover half the height. */
  if (bar.x + bar.width + padding > frame.width || bar.y < frame.height / 2)
    return;

  det_drawing_fill (drawing,
      det_drawing_to_stored (drawing,
          (DetBox){ bar.x - padding, bar.y - padding, bar.width + 2 * padding,
              2 * line + padding + 2 }),
      black);
  for (gint x = 0; x < bar.width; x += 2)
    det_drawing_fill (drawing,
        det_drawing_to_stored (
            drawing, (DetBox){ bar.x + x, bar.y, 2, bar.height }),
        self->colors[x * (LEVELS - 1) / (bar.width - 2)]);

  det_lettering_begin (self->lettering, drawing);
  for (gint halves = 0; halves <= 2; halves++) {
    gchar text[32] = "0";

    if (halves > 0)
      format_duration (text, sizeof text, top * halves * halves / 4);
    if (halves == 2)
      g_strlcat (text, "+", sizeof text);
    gint room =
        bar.width - det_lettering_measure (self->lettering, text, line, black);
    det_lettering_draw (self->lettering, bar.x + room * halves / 2,
        bar.y + line, text, line, black);
  }
}

void
det_heat_painter_draw (DetHeatPainter *self, DetDrawing *drawing,
    const DetHeatMap *map, const DetHeatStyle *style)
{
  if ((style->opacity == 0 && !style->arrows) || det_heat_map_is_empty (map))
    return;

  gdouble top = top_of_scale (map);

  if (style->opacity > 0)
    draw_heat (self, drawing, map, top, style->opacity);
  if (style->arrows)
    draw_arrows (self, drawing, map, top);
  if (style->legend && style->opacity > 0)
    draw_legend (self, drawing, top);
}
