#include "cpu/draw/draw.h"

#include "cpu/draw/planes.h"

/* An outline's sides are many short rows. Two copies of a constant size, which
 * may overlap, are faster there than a call to memcpy(). */
static inline void
copy_short_rows (guint8 *to, gssize stride, const guint8 *from, gint n_rows,
    gsize n_bytes, gsize word)
{
#pragma GCC unroll 4
  for (gint y = 0; y < n_rows; y++, to += stride) {
    memcpy (to, from, word);
    memcpy (to + n_bytes - word, from + n_bytes - word, word);
  }
}

static void
repeat_first_row (guint8 *first, gssize stride, gsize n_bytes, gint n_rows)
{
  if (n_bytes > 16) {
    for (gint y = 1; y < n_rows; y++)
      memcpy (first + y * stride, first, n_bytes);
  } else if (n_bytes >= 8) {
    copy_short_rows (first + stride, stride, first, n_rows - 1, n_bytes, 8);
  } else if (n_bytes >= 4) {
    copy_short_rows (first + stride, stride, first, n_rows - 1, n_bytes, 4);
  } else if (n_bytes >= 2) {
    copy_short_rows (first + stride, stride, first, n_rows - 1, n_bytes, 2);
  } else {
    copy_short_rows (first + stride, stride, first, n_rows - 1, n_bytes, 1);
  }
}

static void
fill (const DetPicture *picture, const DetOperation *op)
{
  for (gint i = 0; i < picture->format.n_components; i++) {
    const DetSamples samples = det_samples_in (picture, i, op->box);
    gint value = op->ink.samples[i];

#pragma GCC unroll 4
    for (gint x = 0; x < samples.width; x++)
      det_sample_set (&samples, det_samples_at (&samples, x, 0), value);
  }
  for (gint i = 0; i < picture->format.n_planes; i++) {
    DetBox bytes = det_plane_bytes (&picture->format, i, op->box);

    repeat_first_row (det_plane_at (picture, i, bytes.x, bytes.y),
        picture->strides[i], bytes.width, bytes.height);
  }
}

static void
copy (const DetPicture *picture, const DetOperation *op)
{
  DetBox part = { op->copy.x, op->copy.y, op->box.width, op->box.height };

  for (gint i = 0; i < picture->format.n_planes; i++) {
    DetBox to = det_plane_bytes (&picture->format, i, op->box);
    DetBox from = det_plane_bytes (&picture->format, i, part);
    guint8 *target = det_plane_at (picture, i, to.x, to.y);
    const guint8 *source = det_plane_at (op->copy.source, i, from.x, from.y);
    gssize stride = picture->strides[i], step = op->copy.source->strides[i];

    for (gint row = 0; row < to.height; row++)
      memcpy (target + row * stride, source + row * step, to.width);
  }
}

gboolean
det_cpu_draw (DetDevice *device, const DetDrawing *drawing,
    const DetPicture *picture, GError **error)
{
  static void (*const routines[]) (const DetPicture *, const DetOperation *) = {
    [DET_OPERATION_FILL] = fill,
    [DET_OPERATION_LINE] = det_cpu_draw_line,
    [DET_OPERATION_COPY] = copy,
    [DET_OPERATION_BLUR] = det_cpu_obscure,
    [DET_OPERATION_PIXELATE] = det_cpu_obscure,
    [DET_OPERATION_LAYER] = det_cpu_draw_layer,
  };
  const DetOperation *ops = (const DetOperation *) drawing->operations->data;

  for (guint i = 0; i < drawing->operations->len; i++)
    routines[ops[i].kind](picture, &ops[i]);
  return TRUE;
}
