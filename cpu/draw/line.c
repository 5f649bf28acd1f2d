#include "cpu/draw/draw.h"
#include "engine/device/drawing-math.h"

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
draw_stroke (DetSamples samples, gboolean words, DetStroke stroke,
    guint32 value, gint weight)
{
  for (gint u = stroke.first; u < stroke.end; u++) {
    DetStrokeRun run = det_stroke_run (&stroke, u);
    gint low = run.low, high = run.high;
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
  gboolean words = has_word_pixels (&picture->format);

  for (gint i = 0; i < (words ? 1 : picture->format.n_components); i++) {
    DetSamples samples = det_samples_of (picture, i);
    DetStroke stroke = det_stroke_plan (op, picture, i);

    if (words)
      samples.data = picture->planes[0];
    draw_stroke (stroke.is_flat ? samples : det_samples_transpose (samples),
        words, stroke,
        words ? ink_word (&picture->format, &op->ink) : op->ink.samples[i],
        op->ink.weight);
  }
}
