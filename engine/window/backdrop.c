#include "engine/window/backdrop.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/box.h"

#define CELL_SIDE 8
/* Another view differs by this many gray values in this share of the cells. */
#define LEAST_CHANGE 16
static const gdouble CHANGED_SHARE = 0.35;

void
det_backdrop_init (DetBackdrop *self)
{
  *self = (DetBackdrop){ .means = g_byte_array_new (),
    .usual = g_byte_array_new () };
}

void
det_backdrop_clear (DetBackdrop *self)
{
  g_byte_array_unref (self->means);
  g_byte_array_unref (self->usual);
}

/* Also moves each usual mean a step nearer, so that it becomes the median of
 * late: people pass through it, and dusk is followed. */
static gboolean
differs (guint8 *usual, const guint8 *means, guint n_cells)
{
  gint64 total = 0;
  guint n_changed = 0;

  g_assert (n_cells > 0);
  for (guint i = 0; i < n_cells; i++)
    total += means[i] - usual[i];

  gint brightening = (gint) (total / n_cells);

  for (guint i = 0; i < n_cells; i++) {
    gint change = means[i] - usual[i];

    n_changed += MIN (abs (change), abs (change - brightening)) >= LEAST_CHANGE;
    usual[i] += (change > 0) - (change < 0);
  }
  return n_changed > CHANGED_SHARE * n_cells;
}

gboolean
det_backdrop_compare (
    DetBackdrop *self, DetFrame *frame, gboolean *changed, GError **error)
{
  DetSize size = { frame->gray.width, frame->gray.height };
  gint columns = det_divide_up (size.width, CELL_SIDE);
  gint rows = det_divide_up (size.height, CELL_SIDE);
  guint n_cells = columns * rows;
  guint8 *means = g_byte_array_set_size (self->means, n_cells)->data;

  if (!frame->ops->cell_means (frame, CELL_SIDE,
          &(DetPlane){ means, columns, columns, rows }, error))
    return FALSE;
  *changed = !det_size_equal (size, self->frame) ||
      differs (self->usual->data, means, n_cells);
  if (*changed) {
    memcpy (g_byte_array_set_size (self->usual, n_cells)->data, means, n_cells);
    self->frame = size;
  }
  return TRUE;
}
