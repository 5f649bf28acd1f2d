#include "engine/heat/heat-map.h"

#include <math.h>
#include <string.h>

/* Fading in fewer, larger steps keeps its rounding small. */
#define FADES_PER_HALF_LIFE 256

struct DetHeatMap {
  DetSize size;
  DetHeatNode *nodes;
  DetHeatGrid *grid; /* or NULL */
  gdouble unfaded_seconds;
};

static gsize
count_nodes (const DetHeatMap *self)
{
  return (gsize) self->size.width * self->size.height;
}

DetSize
det_heat_map_fit (gint columns, DetSize frame)
{
  gdouble rows = round ((gdouble) columns * frame.height / frame.width);

  return (DetSize){ columns, CLAMP (rows, 1, DET_MAX_HEAT_SIDE) };
}

DetHeatMap *
det_heat_map_new (DetSize grid)
{
  g_return_val_if_fail (MIN (grid.width, grid.height) >= 1 &&
          MAX (grid.width, grid.height) <= DET_MAX_HEAT_SIDE,
      NULL);

  DetHeatMap *self = g_new0 (DetHeatMap, 1);

  self->size = grid;
  self->nodes = g_new0 (DetHeatNode, count_nodes (self));
  return self;
}

DetHeatMap *
det_heat_map_copy (const DetHeatMap *self)
{
  DetHeatMap *copy = det_heat_map_new (self->size);

  memcpy (copy->nodes, self->nodes, count_nodes (self) * sizeof (DetHeatNode));
  return copy;
}

static void
free_grid (DetHeatGrid *grid)
{
  grid->ops->free (grid);
}

void
det_heat_map_free (DetHeatMap *self)
{
  g_clear_pointer (&self->grid, free_grid);
  g_free (self->nodes);
  g_free (self);
}

gboolean
det_heat_map_set_device (DetHeatMap *self, DetDevice *device, GError **error)
{
  g_clear_pointer (&self->grid, free_grid);
  self->grid = device->ops->heat_grid_new (
      device, self->size.width, self->size.height, error);
  return self->grid && self->grid->ops->load (self->grid, self->nodes, error);
}

gboolean
det_heat_map_advance (DetHeatMap *self, const GArray *particles,
    gdouble seconds, gdouble half_life, GError **error)
{
  g_return_val_if_fail (self->grid, FALSE);

  gdouble unfaded = half_life > 0 ? self->unfaded_seconds + seconds : 0;
  gboolean fades = unfaded * FADES_PER_HALF_LIFE > half_life;
  DetHeatStep step = {
    .fade = fades ? exp2 (-unfaded / half_life) : 1,
    .particles = (gconstpointer) particles->data,
    .n_particles = particles->len,
  };

  if ((fades || step.n_particles > 0) &&
      !self->grid->ops->advance (self->grid, &step, self->nodes, error))
    return FALSE;
  self->unfaded_seconds = fades ? 0 : unfaded;
  return TRUE;
}

DetSize
det_heat_map_size (const DetHeatMap *self)
{
  return self->size;
}

DetHeat
det_heat_map_at (const DetHeatMap *self, gint column, gint row)
{
  const int64_t *amounts = self->nodes[row * self->size.width + column].amounts;
  gdouble mass = amounts[DET_HEAT_MASS];

  if (mass == 0)
    return (DetHeat){ 0 };
  return (DetHeat){ mass / DET_HEAT_UNIT,
    { amounts[DET_HEAT_MOMENTUM_X] / mass,
        amounts[DET_HEAT_MOMENTUM_Y] / mass } };
}

gboolean
det_heat_map_is_empty (const DetHeatMap *self)
{
  for (gsize i = 0; i < count_nodes (self); i++)
    if (self->nodes[i].amounts[DET_HEAT_MASS] > 0)
      return FALSE;
  return TRUE;
}

static void
append_number (GString *text, gdouble number)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_c (text, ',');
  g_string_append (
      text, g_ascii_formatd (digits, sizeof digits, "%.9g", number));
}

gchar *
det_heat_map_to_csv (const DetHeatMap *self)
{
  GString *text =
      g_string_new ("column,row,x,y,seconds,velocity_x,velocity_y\n");

  for (gint row = 0; row < self->size.height; row++) {
    for (gint column = 0; column < self->size.width; column++) {
      DetHeat heat = det_heat_map_at (self, column, row);

      g_string_append_printf (text, "%d,%d", column, row);
      append_number (text, (column + 0.5) / self->size.width);
      append_number (text, (row + 0.5) / self->size.height);
      append_number (text, heat.seconds);
      append_number (text, heat.velocity.x);
      append_number (text, heat.velocity.y);
      g_string_append_c (text, '\n');
    }
  }
  return g_string_free (text, FALSE);
}
