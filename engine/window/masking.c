#include "engine/window/masking.h"

/* How far the hits of one object are from its centre, in windows. */
#define HIT_SPREAD 0.25

typedef struct {
  gdouble least, most;
} Interval;

/* Where the objects that a tile's hits belong to have their centres, in
 * fractions of the frame's @length. @slack is in windows. */
static Interval
centres_of (const DetTileAxis *axis, gint tile, gdouble slack, gint length)
{
  gdouble least = det_tile_first (axis, tile) + (0.5 - slack) * axis->window;
  gdouble most = det_tile_last (axis, tile) + (0.5 + slack) * axis->window;

  return (Interval){ CLAMP (least, 0.5, length - 0.5) / length,
    CLAMP (most, 0.5, length - 0.5) / length };
}

void
det_mask_select (const DetWindowSettings *settings, const DetPlan *plan,
    DetSize window, DetSize frame, DetCover *cover, GArray *patches)
{
  /* Clipping moves the centre of a box that reaches into the padding. */
  gdouble slack_x = HIT_SPREAD + 0.5 * settings->padding / window.width;
  gdouble slack_y = HIT_SPREAD + 0.5 * settings->padding / window.height;

  g_array_set_size (patches, 0);
  for (guint i = 0; i < plan->patches->len; i++) {
    DetTiling tiling = det_tiling_of (
        plan, &g_array_index (plan->patches, DetPatch, i), window, frame);
    guint8 *wanted = det_cover_begin (cover, &tiling);

    for (gint row = 0; row < tiling.y.n_tiles; row++) {
      Interval y = centres_of (&tiling.y, row, slack_y, frame.height);

      for (gint column = 0; column < tiling.x.n_tiles; column++) {
        Interval x = centres_of (&tiling.x, column, slack_x, frame.width);

        *wanted++ = (guint8) det_mask_touches (settings->parent.mask,
            (DetPoint){ x.least, y.least }, (DetPoint){ x.most, y.most });
      }
    }
    det_cover_finish (cover, patches);
  }
}
