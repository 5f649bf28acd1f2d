#include <math.h>

#include "cpu/draw/draw.h"
#include "cpu/samples.h"

/* A line that runs further along u than along v, in samples. */
typedef struct {
  gdouble u0, v0, u1, v1;
  gdouble breadth; /* along v */
} Stroke;

/* Whether a pixel is four bytes, which can be blended as one word. */
static gboolean
has_word_pixels (const DetPixelFormat *format)
{
  return format->components[0].step == sizeof (guint32);
}

static guint32
ink_word (const DetPixelFormat *format, const DetInk *ink)
{
  guint32 word = G_MAXUINT32;

  for (gint i = 0; i < format->n_components; i++)
    ((guint8 *) &word)[format->components[i].offset] = ink->samples[i];
  return word;
}

/* As det_sample_blend(), on the first and third byte of a word. */
static inline guint32
blend_two_bytes (guint32 old, guint32 value, gint weight)
{
  const guint32 bytes = 0x00ff00ff, halves = 0x00800080;

  return ((old & bytes) * (256 - weight) + (value & bytes) * weight + halves) >>
      8 &
      bytes;
}

static inline void
blend (const DetSamples *samples, gboolean words, guint8 *at, guint32 value,
    gint weight)
{
  guint32 word;

  if (!words) {
    det_sample_blend (samples, at, value, weight);
    return;
  }
  memcpy (&word, at, sizeof word);
  word = blend_two_bytes (word, value, weight) |
      blend_two_bytes (word >> 8, value >> 8, weight) << 8;
  memcpy (at, &word, sizeof word);
}

/* Blends a run of samples in each column. Its first and last are blended only
 * as far as the line covers them. */
static void
draw_stroke (DetSamples samples, gboolean words, Stroke stroke, guint32 value,
    gint weight)
{
  gdouble slope = (stroke.v1 - stroke.v0) / (stroke.u1 - stroke.u0);
  gint first = CLAMP (MIN (stroke.u0, stroke.u1) + 0.5, 0, samples.width);
  gint end = CLAMP (MAX (stroke.u0, stroke.u1) + 0.5, 0, samples.width);
  gdouble start =
      stroke.v0 + slope * (first + 0.5 - stroke.u0) - stroke.breadth / 2;
  /* The edge and its rise are in 1/65536 of a sample, the rest in 1/256. */
  gint64 edge = start * 65536, rise = slope * 65536;
  gint64 breadth = stroke.breadth * 256, limit = (gint64) samples.height * 256;

  for (gint u = first; u < end; u++, edge += rise) {
    gint low = CLAMP (edge >> 8, 0, limit);
    gint high = CLAMP ((edge >> 8) + breadth, 0, limit);
    guint8 *at = det_samples_at (&samples, u, low >> 8);
    gint top = MIN ((low | 255) + 1, high) - low, rest = high - low - top;

    if (top > 0)
      blend (&samples, words, at, value, top * weight >> 8);
    for (; rest > 256; rest -= 256)
      blend (&samples, words, at += samples.stride, value, weight);
    if (rest > 0)
      blend (&samples, words, at + samples.stride, value, rest * weight >> 8);
  }
}

void
det_cpu_draw_line (const DetPicture *picture, const DetOperation *op)
{
  gdouble x0 = op->line.x0, y0 = op->line.y0, x1 = op->line.x1,
          y1 = op->line.y1;
  DetBox all = { 0, 0, picture->width, picture->height };
  gdouble dx = fabs (x1 - x0), dy = fabs (y1 - y0);
  gdouble area = op->line.thickness * sqrt (dx * dx + dy * dy);
  gboolean words = has_word_pixels (&picture->format);

  for (gint i = 0; i < (words ? 1 : picture->format.n_components); i++) {
    const DetComponent *component = &picture->format.components[i];
    DetSamples samples = det_samples_in (picture, i, all);
    gdouble sx = 1.0 / (1 << component->x_shift);
    gdouble sy = 1.0 / (1 << component->y_shift);
    gboolean flat = dx * sx >= dy * sy;
    Stroke stroke = flat
        ? (Stroke){ x0 * sx, y0 * sy, x1 * sx, y1 * sy, area / dx * sy }
        : (Stroke){ y0 * sy, x0 * sx, y1 * sy, x1 * sx, area / dy * sx };

    if (words)
      samples.data = picture->planes[0];
    draw_stroke (flat ? samples : det_samples_transpose (samples), words,
        stroke,
        words ? ink_word (&picture->format, &op->ink) : op->ink.samples[i],
        op->ink.weight);
  }
}
