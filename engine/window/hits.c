#include "engine/window/hits.h"

#include "engine/base/limits.h"
#include "engine/base/box.h"

/* Makes corners in a level's padding positive, which is rounded up to a stride.
 */
#define CORNER_BIAS (2 * DET_MAX_WINDOW)
#define KEY_BYTES 6

G_STATIC_ASSERT (DET_MAX_LEVELS <= 1 << 16);
G_STATIC_ASSERT (DET_MAX_FRAME_SIDE + 2 * CORNER_BIAS <= 1 << 16);

static inline guint8
key_byte (const DetHit *hit, gint byte)
{
  guint64 key = (guint64) hit->level << 32 |
      (guint64) (hit->y + CORNER_BIAS) << 16 | (guint64) (hit->x + CORNER_BIAS);

  return (guint8) (key >> 8 * byte);
}

void
det_hits_sort (GArray *hits, GArray *spare)
{
  guint n_hits = hits->len;

  if (n_hits < 2)
    return;

  DetHit *from = (DetHit *) hits->data;
  DetHit *to = (DetHit *) g_array_set_size (spare, n_hits)->data;

  /* An even number of passes ends in @hits. */
  for (gint byte = 0; byte < KEY_BYTES; byte++) {
    guint places[256] = { 0 };
    DetHit *sorted = to;

    for (guint i = 0; i < n_hits; i++)
      places[key_byte (&from[i], byte)]++;
    for (guint value = 0, place = 0; place < n_hits; value++) {
      place += places[value];
      places[value] = place;
    }
    for (guint i = n_hits; i-- > 0;)
      to[--places[key_byte (&from[i], byte)]] = from[i];
    to = from;
    from = sorted;
  }
}

DetBox
det_hit_box (const DetHit *hit, const DetLevel *level, DetPrecision precision)
{
  return (DetBox){ det_round (det_narrow (precision, hit->x * level->scale)),
    det_round (det_narrow (precision, hit->y * level->scale)), level->box.width,
    level->box.height };
}
