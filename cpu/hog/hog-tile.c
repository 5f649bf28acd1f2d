#include "cpu/hog/hog-tile.h"

#include <string.h>

#include "cpu/pixels.h"
#include "engine/hog/hog-math.h"

typedef struct {
  gint first, count;
} Span;

/* The part of an axis that the positions of @span are mirrored to. */
static Span
mirrored_span (Span span, gint size)
{
  gint end = span.first + span.count;

  if (span.first >= 0 && end <= size)
    return span;

  gint low = size, high = 0;

  for (gint i = span.first; i < end; i++) {
    gint position = det_hog_mirror (i, size);

    low = MIN (low, position);
    high = MAX (high, position);
  }
  return (Span){ low, high - low + 1 };
}

/* @source starts at the level's column @origin. */
static void
copy_row (const guint8 *source, gint origin, gint width, Span span, guint8 *row)
{
  gint inside = CLAMP (-span.first, 0, span.count);
  gint outside = CLAMP (width - span.first, inside, span.count);

  for (gint i = 0; i < inside; i++)
    row[i] = source[det_hog_mirror (span.first + i, width) - origin];
  if (outside > inside)
    memcpy (row + inside, source + (span.first + inside - origin),
        outside - inside);
  for (gint i = outside; i < span.count; i++)
    row[i] = source[det_hog_mirror (span.first + i, width) - origin];
}

DetPlane
det_hog_tile_read (const DetHogTile *tile, DetBox box, gint slack)
{
  DetSize size = tile->level_size;
  Span across = { tile->windows.x + box.x - 1, box.width + 2 };
  Span down = { tile->windows.y + box.y - 1, box.height + 2 };
  Span columns = mirrored_span (across, size.width);
  Span rows = mirrored_span (down, size.height);
  DetPlane source = det_cpu_levels_read (tile->levels, tile->windows.level,
      &(DetBox){ columns.first, rows.first, columns.count, rows.count },
      tile->worker);
  DetPlane plane = { det_scratch_reserve (tile->pixels,
                         (gsize) across.count * down.count + slack),
    across.count, across.count, down.count };

  for (gint i = 0; i < down.count; i++)
    copy_row (det_plane_row (&source,
                  det_hog_mirror (down.first + i, size.height) - rows.first),
        columns.first, size.width, across, det_plane_row (&plane, i));
  return plane;
}

void
det_hog_tile_add_hit (
    const DetHogTile *tile, gint column, gint row, gfloat score)
{
  const DetPatch *windows = &tile->windows;
  DetHit hit = { windows->level, windows->x + column * windows->step_x,
    windows->y + row * windows->step_y, score };

  g_array_append_val (tile->hits, hit);
}
