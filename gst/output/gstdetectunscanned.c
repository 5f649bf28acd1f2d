#include "gst/output/gstdetectunscanned.h"

#include "engine/base/box.h"

/* A cell has changed if its mean brightness has, by more than noise. */
#define CELL 8
#define MIN_CHANGE 8
/* Changes this many cells apart share a box, which also has that margin. */
#define REACH 2

struct GstDetectUnscanned {
  GstVideoInfo info; /* of the scanned frame; without a size if there is none */
  GArray *scanned, *latest; /* guint: the sum of each cell */
  GArray *stack, *boxes;
};

GstDetectUnscanned *
gst_detect_unscanned_new (void)
{
  GstDetectUnscanned *self = g_new0 (GstDetectUnscanned, 1);

  self->scanned = g_array_new (FALSE, TRUE, sizeof (guint));
  self->latest = g_array_new (FALSE, TRUE, sizeof (guint));
  self->stack = g_array_new (FALSE, FALSE, sizeof (gint));
  self->boxes = g_array_new (FALSE, FALSE, sizeof (DetBox));
  return self;
}

void
gst_detect_unscanned_free (GstDetectUnscanned *self)
{
  g_array_unref (self->scanned);
  g_array_unref (self->latest);
  g_array_unref (self->stack);
  g_array_unref (self->boxes);
  g_free (self);
}

void
gst_detect_unscanned_forget (GstDetectUnscanned *self)
{
  self->info.width = 0;
}

static DetSize
count_cells (const GstVideoInfo *info)
{
  return (DetSize){ (info->width + CELL - 1) / CELL,
    (info->height + CELL - 1) / CELL };
}

/* Of luma or green, scaled to 8 bits. */
static void
add_row (const GstVideoFrame *frame, gint y, guint *sums)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  gint c = GST_VIDEO_FORMAT_INFO_IS_RGB (format) ? GST_VIDEO_COMP_G : 0;
  const guint8 *row = GST_VIDEO_FRAME_COMP_DATA (frame, c) +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, c);
  gint step = format->pixel_stride[c];
  gint shift = format->shift[c] + format->depth[c] - 8;
  gboolean is_little = GST_VIDEO_FORMAT_INFO_IS_LE (format);

  for (gint left = 0; left < frame->info.width; left += CELL) {
    gint count = MIN (CELL, frame->info.width - left);
    guint sum = 0;

    for (gint x = 0; x < count; x++, row += step) {
      sum += shift == 0 ? *row
          : is_little   ? GST_READ_UINT16_LE (row) >> shift
                        : GST_READ_UINT16_BE (row) >> shift;
    }
    *sums++ += sum;
  }
}

static gboolean
sum_cells (GstBuffer *buffer, const GstVideoInfo *info, GArray *sums)
{
  DetSize cells = count_cells (info);
  GstVideoFrame frame;

  if (!gst_video_frame_map (
          &frame, info, buffer, GST_MAP_READ | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return FALSE;
  g_array_set_size (g_array_set_size (sums, 0), cells.width * cells.height);
  for (gint y = 0; y < info->height; y++)
    add_row (&frame, y, &g_array_index (sums, guint, y / CELL * cells.width));
  gst_video_frame_unmap (&frame);
  return TRUE;
}

void
gst_detect_unscanned_remember (
    GstDetectUnscanned *self, GstBuffer *buffer, const GstVideoInfo *info)
{
  self->info = *info;
  if (!sum_cells (buffer, info, self->scanned))
    gst_detect_unscanned_forget (self);
}

/* Stacks the cell if it has changed, and only once. */
static void
take_cell (GstDetectUnscanned *self, gint index)
{
  guint before = g_array_index (self->scanned, guint, index);
  guint *now = &g_array_index (self->latest, guint, index);

  if (MAX (before, *now) - MIN (before, *now) > MIN_CHANGE * CELL * CELL) {
    *now = before;
    g_array_append_val (self->stack, index);
  }
}

/* Around the stacked cell and all the changed ones that it leads to. */
static DetBox
take_region (GstDetectUnscanned *self, DetSize cells)
{
  DetBox region = { 0 };

  while (self->stack->len > 0) {
    gint index = g_array_index (self->stack, gint, self->stack->len - 1);
    DetBox near = { index % cells.width - REACH, index / cells.width - REACH,
      2 * REACH + 1, 2 * REACH + 1 };

    g_array_set_size (self->stack, self->stack->len - 1);
    det_box_clip (&near, &(DetBox){ 0, 0, cells.width, cells.height });
    region = det_box_hull (region, near);
    for (gint y = near.y; y < near.y + near.height; y++) {
      for (gint x = near.x; x < near.x + near.width; x++)
        take_cell (self, y * cells.width + x);
    }
  }
  return (DetBox){ region.x * CELL, region.y * CELL, region.width * CELL,
    region.height * CELL };
}

const GArray *
gst_detect_unscanned_find (
    GstDetectUnscanned *self, GstBuffer *buffer, const GstVideoInfo *info)
{
  DetSize cells = count_cells (info);
  DetBox box = { 0, 0, info->width, info->height };

  g_array_set_size (self->boxes, 0);
  if (self->info.width != info->width || self->info.height != info->height ||
      !sum_cells (buffer, info, self->latest))
    return g_array_append_val (self->boxes, box);

  for (gint i = 0; i < cells.width * cells.height; i++) {
    take_cell (self, i);
    if (self->stack->len > 0) {
      box = take_region (self, cells);
      g_array_append_val (self->boxes, box);
    }
  }
  return self->boxes;
}
