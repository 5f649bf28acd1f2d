#include "engine/heat/heat-painter.h"

#include <math.h>

#include "engine/draw/lettering.h"
#include "engine/device/resize.h"
#include "engine/heat/heat-colors.h"

#define LEVELS 256
/* Below this level the colours fade out, and leave the picture as it is. */
#define FULLY_SHOWN_LEVEL 48

/* One object that never moves would otherwise leave all else dark. */
#define MAX_TOP_PER_MEAN 6
/* The scale reaches at least a cell's share of this time to cross the frame.
 * Otherwise it would shrink with fading heat, which would never look fainter.
 */
#define MIN_CROSSING_SECONDS 2.0

#define ARROWS_ACROSS 32
/* Where less than this part of the scale has gathered, a mean says little. */
#define MIN_ARROW_HEAT 0.04

static const DetColor black = { 0, 0, 0, 255 }, white = { 255, 255, 255, 255 };

/* In pixels, and pixels a second. */
typedef struct {
  DetPoint centre, velocity;
} Arrow;

struct DetHeatPainter {
  DetColor colors[LEVELS];
  DetLettering *lettering;
  GArray *levels; /* guint8, for each node */
  GArray *taps; /* DetTap, for each column of pixels */
  GArray *row; /* DetColor */
  GArray *arrows; /* Arrow */
};

DetHeatPainter *
det_heat_painter_new (void)
{
  DetHeatPainter *self = g_new (DetHeatPainter, 1);

  for (gint level = 0; level < LEVELS; level++)
    self->colors[level] = det_heat_color (level / (LEVELS - 1.0));
  self->lettering = det_lettering_new ();
  self->levels = g_array_new (FALSE, FALSE, sizeof (guint8));
  self->taps = g_array_new (FALSE, FALSE, sizeof (DetTap));
  self->row = g_array_new (FALSE, FALSE, sizeof (DetColor));
  self->arrows = g_array_new (FALSE, FALSE, sizeof (Arrow));
  return self;
}

void
det_heat_painter_free (DetHeatPainter *self)
{
  det_lettering_free (self->lettering);
  g_array_unref (self->levels);
  g_array_unref (self->taps);
  g_array_unref (self->row);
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
compute_levels (DetHeatPainter *self, const DetHeatMap *map, gdouble top)
{
  DetSize grid = det_heat_map_size (map);

  g_array_set_size (self->levels, grid.width * grid.height);
  for (gint row = 0; row < grid.height; row++)
    for (gint column = 0; column < grid.width; column++)
      g_array_index (self->levels, guint8, row * grid.width + column) =
          level_of (det_heat_map_at (map, column, row).seconds, top);
}

/* Blends the row of pixels @y, from its first warm pixel to its last. */
static void
draw_row (DetHeatPainter *self, const DetCanvas *canvas, DetSize grid,
    const DetColor *colors, gint y)
{
  DetTap down = det_resize_tap (
      det_resize_ratio (grid.height, canvas->height), y, grid.height);
  const guint8 *above =
      &g_array_index (self->levels, guint8, down.index * grid.width);
  const guint8 *below = down.weight ? above + grid.width : above;
  const DetTap *taps = &g_array_index (self->taps, DetTap, 0);
  DetColor *pixels = &g_array_index (self->row, DetColor, 0);
  guint32 levels[DET_MAX_HEAT_SIDE + 1] = { 0 };
  gint first = grid.width, last = -1;

  for (gint i = 0; i < grid.width; i++) {
    levels[i] = det_resize_blend (above[i], below[i], down.weight);
    first = levels[i] ? MIN (first, i) : first;
    last = levels[i] ? i : last;
  }
  if (last < first)
    return;

  gint left = MAX (first - 1, 0) * canvas->width / grid.width;
  gint right = MIN (last + 2, grid.width) * canvas->width / grid.width;

  for (gint x = left; x < right; x++)
    pixels[x] = colors[det_resize_round (det_resize_blend (
        levels[taps[x].index], levels[taps[x].index + 1], taps[x].weight))];
  det_canvas_blend_row (canvas, left, y, pixels + left, right - left);
}

static void
draw_heat (DetHeatPainter *self, const DetCanvas *canvas, DetSize grid,
    gdouble opacity)
{
  gdouble ratio = det_resize_ratio (grid.width, canvas->width);
  DetColor colors[LEVELS];

  for (gint level = 0; level < LEVELS; level++) {
    colors[level] = self->colors[level];
    colors[level].alpha = (guint8) lround (
        255 * opacity * MIN (level, FULLY_SHOWN_LEVEL) / FULLY_SHOWN_LEVEL);
  }
  g_array_set_size (self->row, canvas->width);
  g_array_set_size (self->taps, canvas->width);
  for (gint x = 0; x < canvas->width; x++)
    g_array_index (self->taps, DetTap, x) =
        det_resize_tap (ratio, x, grid.width);

  for (gint y = 0; y < canvas->height; y++)
    draw_row (self, canvas, grid, colors, y);
}

static gdouble
speed_of (const Arrow *arrow)
{
  return hypot (arrow->velocity.x, arrow->velocity.y);
}

/* The mean place and velocity of the heat in a square of cells. Returns the
 * seconds of its hottest cell. */
static gdouble
average_square (const DetCanvas *canvas, const DetHeatMap *map, gint left,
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

  gdouble across = total > 0 ? canvas->width / total : 0;
  gdouble down = total > 0 ? canvas->height / total : 0;

  *mean = (Arrow){ { sum.centre.x * across, sum.centre.y * down },
    { sum.velocity.x * across, sum.velocity.y * down } };
  return peak;
}

/* Returns the greatest speed. */
static gdouble
place_arrows (DetHeatPainter *self, const DetCanvas *canvas,
    const DetHeatMap *map, gint spacing, gdouble top)
{
  DetSize grid = det_heat_map_size (map);
  gdouble fastest = 0;

  g_array_set_size (self->arrows, 0);
  for (gint row = 0; row < grid.height; row += spacing) {
    for (gint column = 0; column < grid.width; column += spacing) {
      Arrow arrow;
      gdouble peak = average_square (canvas, map, column, row, spacing, &arrow);

      if (peak >= MIN_ARROW_HEAT * top && speed_of (&arrow) > 0) {
        fastest = MAX (fastest, speed_of (&arrow));
        g_array_append_val (self->arrows, arrow);
      }
    }
  }
  return fastest;
}

static void
draw_arrows (DetHeatPainter *self, const DetCanvas *canvas,
    const DetHeatMap *map, gdouble top)
{
  gint columns = det_heat_map_size (map).width;
  gint spacing = MAX (columns / ARROWS_ACROSS, 1);
  gdouble fastest = place_arrows (self, canvas, map, spacing, top);
  gdouble longest = 1.5 * spacing * canvas->width / columns;
  gdouble thickness = det_canvas_line_thickness (canvas) * 0.7;

  for (guint i = 0; i < self->arrows->len; i++) {
    const Arrow *arrow = &g_array_index (self->arrows, Arrow, i);
    gdouble x = arrow->velocity.x / fastest * longest / 2;
    gdouble y = arrow->velocity.y / fastest * longest / 2;

    /* A shorter one would be all head. */
    if (hypot (x, y) > 2 * thickness)
      det_canvas_arrow (canvas, arrow->centre.x - x, arrow->centre.y - y,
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
draw_legend (DetHeatPainter *self, const DetCanvas *canvas, gdouble top)
{
  gint line = det_canvas_text_height (canvas), padding = line / 4 * 2;
  DetBox bar = { 2 * padding, canvas->height - 2 * (padding + line), 14 * line,
    line - 2 };

  /* Cut off, it would mislead, and hide much of so small a picture. */
  if (bar.x + bar.width + padding > canvas->width || bar.y < canvas->height / 2)
    return;

  det_canvas_fill (canvas,
      (DetBox){ bar.x - padding, bar.y - padding, bar.width + 2 * padding,
          2 * line + padding + 2 },
      black);
  for (gint x = 0; x < bar.width; x += 2)
    det_canvas_fill (canvas, (DetBox){ bar.x + x, bar.y, 2, bar.height },
        self->colors[x * (LEVELS - 1) / (bar.width - 2)]);

  for (gint halves = 0; halves <= 2; halves++) {
    gchar text[32] = "0";

    if (halves > 0)
      format_duration (text, sizeof text, top * halves * halves / 4);
    if (halves == 2)
      g_strlcat (text, "+", sizeof text);
    gint room = bar.width -
        det_lettering_measure (self->lettering, canvas, text, line, black);
    det_lettering_draw (self->lettering, canvas, bar.x + room * halves / 2,
        bar.y + line, text, line, black);
  }
}

void
det_heat_painter_draw (DetHeatPainter *self, const DetCanvas *canvas,
    const DetHeatMap *map, const DetHeatStyle *style)
{
  if (det_heat_map_is_empty (map))
    return;

  gdouble top = top_of_scale (map);

  if (style->opacity > 0) {
    compute_levels (self, map, top);
    draw_heat (self, canvas, det_heat_map_size (map), style->opacity);
  }
  if (style->arrows)
    draw_arrows (self, canvas, map, top);
  if (style->legend && style->opacity > 0)
    draw_legend (self, canvas, top);
}
