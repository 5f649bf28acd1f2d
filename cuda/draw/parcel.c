#include "cuda/draw/parcel.h"

#include "engine/device/resize.h"

#define ALIGNMENT 8

/* One operation in one tile. */
typedef struct {
  gint round, tile, number;
  gboolean measures; /* it obscures, and this is the first of its tiles */
} TileVisit;

void
det_parcel_init (DetParcel *self)
{
  *self = (DetParcel){
    .bytes = g_byte_array_new (),
    .rounds = g_array_new (FALSE, FALSE, sizeof (DetDrawRound)),
    .part_list = g_array_new (FALSE, FALSE, sizeof (DetDrawPart)),
    .tile_list = g_array_new (FALSE, FALSE, sizeof (DetDrawTile)),
    .number_list = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .obscuring_list = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .visits = g_array_new (FALSE, FALSE, sizeof (TileVisit)),
    .rounds_in_tiles = g_array_new (FALSE, TRUE, sizeof (gint)),
  };
}

void
det_parcel_clear (DetParcel *self)
{
  g_byte_array_unref (self->bytes);
  g_array_unref (self->rounds);
  g_array_unref (self->part_list);
  g_array_unref (self->tile_list);
  g_array_unref (self->number_list);
  g_array_unref (self->obscuring_list);
  g_array_unref (self->visits);
  g_array_unref (self->rounds_in_tiles);
}

/* Packs the rows of @plane without gaps, and returns their offset. */
static gsize
pack_plane (DetParcel *self, DetPlane plane)
{
  gsize offset = (self->bytes->len + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

  g_byte_array_set_size (self->bytes, offset);
  for (gssize y = 0; y < plane.height; y++)
    g_byte_array_append (
        self->bytes, plane.data + y * plane.stride, plane.width);
  return offset;
}

static gsize
pack_bytes (DetParcel *self, gconstpointer data, gsize size)
{
  return pack_plane (
      self, (DetPlane){ (guint8 *) data, 0, (gint) size, size > 0 });
}

static gint64
pack_array (DetParcel *self, GArray *array)
{
  return (gint64) pack_bytes (
      self, array->data, (gsize) array->len * g_array_get_element_size (array));
}

static DetBox
box_between (gint left, gint top, gint right, gint bottom)
{
  return (DetBox){ left, top, right - left, bottom - top };
}

/* The samples that touch @box; or only those that @start_inside it. */
static DetBox
box_in_samples (
    DetBox box, const DetComponent *component, gboolean start_inside)
{
  gint across = component->x_shift, down = component->y_shift;

  return box_between (
      start_inside ? det_samples_covering (box.x, across) : box.x >> across,
      start_inside ? det_samples_covering (box.y, down) : box.y >> down,
      det_samples_covering (box.x + box.width, across),
      det_samples_covering (box.y + box.height, down));
}

static DetBox
box_of_stroke (const DetStroke *stroke)
{
  if (stroke->first >= stroke->end)
    return (DetBox){ 0 };

  DetStrokeRun first = det_stroke_run (stroke, stroke->first),
               last = det_stroke_run (stroke, stroke->end - 1);
  gint low = MIN (first.low, last.low) / 256,
       high = det_divide_up (MAX (first.high, last.high), 256);

  return stroke->is_flat ? box_between (stroke->first, low, stroke->end, high)
                         : box_between (low, stroke->first, high, stroke->end);
}

static void
pack_copy (
    DetParcel *self, const DetOperation *op, gint component, DetDrawPart *part)
{
  DetSamples from = det_samples_in (op->copy.source, component,
      (DetBox){ op->copy.x, op->copy.y, op->box.width, op->box.height });
  gint row_bytes = (from.width - 1) * (gint) from.step + 1 + from.wide;

  part->copy.stride = row_bytes;
  part->copy.offset = (gint64) pack_plane (self,
      (DetPlane){ from.data, (gint) from.stride, row_bytes, from.height });
}

static void
pack_layer (DetParcel *self, const DetOperation *op, DetDrawPart *part)
{
  const DetPlane *levels = &op->layer.levels;

  part->layer.levels = (gint64) pack_plane (self, *levels);
  part->layer.inks = (gint64) pack_bytes (
      self, op->layer.inks, DET_LAYER_LEVELS * sizeof (DetInk));
  part->layer.grid = (DetSize){ levels->width, levels->height };
  part->layer.pixels = op->box;
  part->layer.ratio_x = det_resize_ratio (levels->width, op->box.width);
  part->layer.ratio_y = det_resize_ratio (levels->height, op->box.height);
}

static DetDrawPart
make_part (DetParcel *self, const DetOperation *op, const DetPicture *picture,
    gint component)
{
  DetDrawPart part = { .kind = op->kind,
    .box = box_in_samples (op->box, &picture->format.components[component],
        op->kind == DET_OPERATION_LAYER),
    .value = op->ink.samples[component],
    .weight = op->ink.weight };

  switch (op->kind) {
    case DET_OPERATION_FILL:
      break;
    case DET_OPERATION_LINE:
      part.stroke = det_stroke_plan (op, picture, component);
      part.box = box_of_stroke (&part.stroke);
      break;
    case DET_OPERATION_COPY:
      pack_copy (self, op, component, &part);
      break;
    case DET_OPERATION_LAYER:
      pack_layer (self, op, &part);
      break;
    case DET_OPERATION_BLUR:
    case DET_OPERATION_PIXELATE:
      part.obscure.cells = op->cells;
      part.obscure.first_mean = self->n_means;
      self->n_means += op->cells.width * op->cells.height;
      break;
  }
  return part;
}

/* Returns the tiles that @op may touch. */
static DetBox
add_parts (DetParcel *self, const DetOperation *op, const DetPicture *picture)
{
  gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (gint i = 0; i < picture->format.n_components; i++) {
    DetDrawPart part = make_part (self, op, picture, i);
    gint width = DET_DRAW_TILE >> picture->format.components[i].x_shift,
         height = DET_DRAW_TILE >> picture->format.components[i].y_shift;

    g_array_append_val (self->part_list, part);
    if (part.box.width > 0 && part.box.height > 0) {
      left = MIN (left, part.box.x / width);
      top = MIN (top, part.box.y / height);
      right = MAX (right, det_divide_up (part.box.x + part.box.width, width));
      bottom =
          MAX (bottom, det_divide_up (part.box.y + part.box.height, height));
    }
  }
  return right > 0 ? box_between (left, top, right, bottom) : (DetBox){ 0 };
}

/* An operation comes in the latest round that has drawn in its @tiles, or after
 * that if it has to measure them. */
static void
add_visits (
    DetParcel *self, gint number, gboolean obscures, DetBox tiles, gint across)
{
  gint *n_rounds = (gint *) self->rounds_in_tiles->data, round = 0;

  for (gint y = tiles.y; y < tiles.y + tiles.height; y++) {
    for (gint x = tiles.x; x < tiles.x + tiles.width; x++)
      round = MAX (round, n_rounds[y * across + x] - !obscures);
  }
  for (gint y = tiles.y; y < tiles.y + tiles.height; y++) {
    for (gint x = tiles.x; x < tiles.x + tiles.width; x++) {
      TileVisit visit = { round, y * across + x, number,
        obscures && x == tiles.x && y == tiles.y };

      n_rounds[visit.tile] = round + 1;
      g_array_append_val (self->visits, visit);
    }
  }
}

static gint
compare_visits (gconstpointer a, gconstpointer b)
{
  const TileVisit *first = a, *second = b;

  return first->round != second->round ? first->round - second->round
                                       : first->tile - second->tile;
}

static void
list_rounds (DetParcel *self, gint across)
{
  /* The sort is stable, so a tile's operations stay in order. */
  g_array_sort (self->visits, compare_visits);
  for (gint i = 0; i < (gint) self->visits->len; i++) {
    const TileVisit *visit = &g_array_index (self->visits, TileVisit, i);

    if (i == 0 || visit[-1].round != visit->round) {
      DetDrawRound round = { .first_tile = self->tile_list->len,
        .first_obscuring = self->obscuring_list->len };

      g_array_append_val (self->rounds, round);
    }

    DetDrawRound *round =
        &g_array_index (self->rounds, DetDrawRound, self->rounds->len - 1);

    if (i == 0 || compare_visits (visit - 1, visit) != 0) {
      DetDrawTile tile = { visit->tile % across, visit->tile / across, i, i };

      g_array_append_val (self->tile_list, tile);
      round->n_tiles++;
    }
    g_array_index (self->tile_list, DetDrawTile, self->tile_list->len - 1)
        .end++;
    g_array_append_val (self->number_list, visit->number);
    g_array_append_vals (self->obscuring_list, &visit->number, visit->measures);
    round->n_obscuring += visit->measures;
  }
}

void
det_parcel_pack (
    DetParcel *self, const DetDrawing *drawing, const DetPicture *picture)
{
  GArray *lists[] = { self->rounds, self->part_list, self->tile_list,
    self->number_list, self->obscuring_list, self->visits,
    self->rounds_in_tiles };
  gint across = det_divide_up (picture->width, DET_DRAW_TILE);

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    g_array_set_size (lists[i], 0);
  g_array_set_size (self->rounds_in_tiles,
      across * det_divide_up (picture->height, DET_DRAW_TILE));
  g_byte_array_set_size (self->bytes, sizeof (DetDrawContents));
  self->n_means = 0;

  for (gint i = 0; i < (gint) drawing->operations->len; i++) {
    const DetOperation *op =
        &g_array_index (drawing->operations, DetOperation, i);

    add_visits (self, i,
        op->kind == DET_OPERATION_BLUR || op->kind == DET_OPERATION_PIXELATE,
        add_parts (self, op, picture), across);
  }
  list_rounds (self, across);

  DetDrawContents contents = { .picture = *picture,
    .n_rounds = (gint) self->rounds->len };

  contents.rounds = pack_array (self, self->rounds);
  contents.tiles = pack_array (self, self->tile_list);
  contents.parts = pack_array (self, self->part_list);
  contents.numbers = pack_array (self, self->number_list);
  contents.obscuring = pack_array (self, self->obscuring_list);
  memcpy (self->bytes->data, &contents, sizeof contents);
}
