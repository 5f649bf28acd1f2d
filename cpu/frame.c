#include <string.h>

#include "cpu/device.h"
#include "cpu/scratch.h"

/* Enough work to be worth waking a thread for. */
#define BAND_PIXELS (1 << 18)

typedef struct {
  DetFrame parent;
  DetScratch gray, levels;
} Frame;

static guint
count_bands (const DetPlane *plane)
{
  return (gint64) plane->width * plane->height / BAND_PIXELS + 1;
}

static DetBox
band_of (gint width, gint height, guint index, guint bands)
{
  gint top = (gint64) height * index / bands;
  gint bottom = (gint64) height * (index + 1) / bands;

  return (DetBox){ 0, top, width, bottom - top };
}

static void
convert_band (gpointer data, guint index, guint worker)
{
  const DetFrame *frame = data;
  const DetPlane *gray = &frame->gray;
  DetPlane source = det_picture_plane (&frame->color, 0);
  DetLumaFormat format = det_luma_format (&frame->color.format);
  DetBox band = band_of (gray->width, gray->height, index, count_bands (gray));

  for (gint y = band.y; y < band.y + band.height; y++)
    DET_CPU_DEVICE (frame->device)
        ->pixels.luma (&format, det_plane_row (&source, y),
            det_plane_row (gray, y), band.width);
}

static gboolean
frame_load (DetFrame *frame, GError **error)
{
  DetLumaFormat format = det_luma_format (&frame->color.format);
  DetPlane *gray = &frame->gray;

  if (det_luma_is_gray (&format)) {
    *gray = det_picture_plane (&frame->color, 0);
  } else if (frame->content & DET_FRAME_GRAY) {
    gray->stride = gray->width;
    gray->data = det_scratch_reserve (
        &((Frame *) frame)->gray, (gsize) gray->width * gray->height);
    det_cpu_run (frame->device, convert_band, frame, count_bands (gray));
  }
  return TRUE;
}

typedef struct {
  const DetPixelRoutines *pixels;
  const DetPlane *source, *targets;
} ResizeJob;

static void
resize_band (gpointer data, guint index, guint worker)
{
  const ResizeJob *job = data;
  const DetPlane *target = job->targets;

  for (; index >= count_bands (target); target++)
    index -= count_bands (target);

  DetBox band =
      band_of (target->width, target->height, index, count_bands (target));
  DetPlane part = det_plane_crop (target, &band);
  job->pixels->resize (job->source, (DetSize){ target->width, target->height },
      0, band.y, &part);
}

void
det_cpu_resize (DetDevice *device, const DetPlane *source,
    const DetPlane *targets, guint n_targets)
{
  ResizeJob job = { &DET_CPU_DEVICE (device)->pixels, source, targets };
  guint bands = 0;

  for (guint i = 0; i < n_targets; i++)
    bands += count_bands (&targets[i]);
  det_cpu_run (device, resize_band, &job, bands);
}

static gboolean
frame_build_levels (DetFrame *frame, GError **error)
{
  DetPlane *levels = (DetPlane *) frame->levels->data;
  gsize size = 0;

  for (guint i = 0; i < frame->levels->len; i++)
    size += (gsize) levels[i].width * levels[i].height;

  guint8 *data = det_scratch_reserve (&((Frame *) frame)->levels, size);
  for (guint i = 0; i < frame->levels->len; i++) {
    levels[i].data = data;
    levels[i].stride = levels[i].width;
    data += (gsize) levels[i].width * levels[i].height;
  }
  det_cpu_resize (frame->device, &frame->gray, levels, frame->levels->len);
  return TRUE;
}

static gboolean
frame_wait (DetFrame *frame, GError **error)
{
  return TRUE;
}

static gboolean
frame_download (DetFrame *frame, const DetPlane *plane, const DetPlane *host,
    GError **error)
{
  for (gint y = 0; y < plane->height; y++)
    memcpy (det_plane_row (host, y), det_plane_row (plane, y), plane->width);
  return TRUE;
}

#define COLUMNS_AT_ONCE 1024

/* The means of one row of cells. Sums down the columns first, as SIMD can. */
static void
average_cells (const DetPixelRoutines *pixels, const DetPlane *strip, gint cell,
    guint8 *means)
{
  guint64 total = 0;
  gint columns = 0;

  for (gint left = 0; left < strip->width; left += COLUMNS_AT_ONCE) {
    gint width = MIN (COLUMNS_AT_ONCE, strip->width - left);
    guint32 sums[COLUMNS_AT_ONCE] = { 0 };

    for (gint y = 0; y < strip->height; y++)
      pixels->add_row (det_plane_row (strip, y) + left, sums, width);
    for (gint x = 0; x < width; x++) {
      total += sums[x];
      if (++columns == cell || left + x + 1 == strip->width) {
        guint area = columns * strip->height;

        *means++ = (total + area / 2) / area;
        total = columns = 0;
      }
    }
  }
}

static gboolean
frame_cell_means (
    DetFrame *frame, gint cell, const DetPlane *host, GError **error)
{
  const DetPlane *gray = &frame->gray;

  for (gint y = 0; y < gray->height; y += cell) {
    DetPlane strip = det_plane_crop (
        gray, &(DetBox){ 0, y, gray->width, MIN (cell, gray->height - y) });

    average_cells (&DET_CPU_DEVICE (frame->device)->pixels, &strip, cell,
        det_plane_row (host, y / cell));
  }
  return TRUE;
}

static void
frame_free (DetFrame *frame)
{
  Frame *self = (Frame *) frame;

  det_scratch_clear (&self->gray);
  det_scratch_clear (&self->levels);
  g_free (self);
}

DetFrame *
det_cpu_frame_new (DetDevice *device, GError **error)
{
  static const DetFrameOps ops = {
    .load = frame_load,
    .build_levels = frame_build_levels,
    .wait = frame_wait,
    .download = frame_download,
    .cell_means = frame_cell_means,
    .free = frame_free,
  };
  Frame *self = g_new0 (Frame, 1);

  self->parent.ops = &ops;
  return &self->parent;
}
