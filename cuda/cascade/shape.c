#include "cuda/cascade/shape.h"

/* What the driver reserves for each block. */
#define SHARED_OVERHEAD 1024

/* In a tile at step 1. */
#define GOOD_WINDOWS 2048
#define LEAST_WINDOWS 128

static DetTileShape
make_shape (const DetWindowModel *model, gint width, gint rows)
{
  DetTileShape shape = {
    .width = width, .rows = rows, .pitch = (width + model->window.width + 1) | 1
  };

  shape.odd_rows = (rows + model->window.height / 2) * shape.pitch;
  shape.norms = 2 * shape.odd_rows;
  shape.tilted =
      shape.norms + (det_cascade_of (model)->is_lbp ? 0 : rows * shape.pitch);
  shape.queues = shape.tilted +
      (det_cascade_of (model)->has_tilted ? 2 * shape.odd_rows : 0);
  shape.counts = shape.queues + width * rows / 2;
  shape.words = shape.counts + sizeof (DetTileCounts) / sizeof (guint32);
  return shape;
}

/* The shape with the most windows that fits @bytes; 0 rows if none fits. */
static DetTileShape
largest_shape (const DetWindowModel *model, gint bytes)
{
  DetTileShape best = { 0 };

  for (gint width = DET_WARP; width <= DET_TILE_MAX_WIDTH; width += DET_WARP) {
    for (gint rows = DET_TILE_ROW_GROUP; rows <= DET_TILE_MAX_ROWS;
         rows += DET_TILE_ROW_GROUP) {
      DetTileShape shape = make_shape (model, width, rows);

      /* Flat tiles are slower. The queues hold an offset in 16 bits. */
      if (width <= MAX (2 * rows, DET_WARP) &&
          rows * shape.pitch * sizeof (guint32) <= G_MAXUINT16 &&
          shape.words * (gint) sizeof (guint32) <= bytes &&
          width * rows >= best.width * best.rows)
        best = shape;
    }
  }
  return best;
}

gboolean
det_tile_shape_choose (const DetCudaDevice *device, const DetWindowModel *model,
    DetTileShape *shape)
{
  /* With more blocks, one can run while another waits at a barrier. Larger
   * tiles overlap less, and their queues are more even. */
  for (gint blocks = DET_TILE_MAX_BLOCKS; blocks > 0; blocks--) {
    gint bytes = MIN (
        device->shared_per_multiprocessor / blocks, device->shared_per_block);

    *shape = largest_shape (model, bytes - SHARED_OVERHEAD);
    if (shape->width * shape->rows >=
        (blocks > 1 ? GOOD_WINDOWS : LEAST_WINDOWS))
      return TRUE;
  }
  *shape = make_shape (model, DET_TILE_MAX_WIDTH, DET_TILE_MAX_ROWS / 2);
  return FALSE;
}

DetIntegralLayout
det_tile_shape_layout (const DetTileShape *shape)
{
  return (DetIntegralLayout){ .two_columns = 2,
    .odd_column = 1,
    .two_rows = shape->pitch,
    .odd_row = shape->odd_rows,
    .tilted = shape->tilted };
}
