/* Self-attention as two products, in which a head's keys and then its values
 * play the part of a 1x1 convolution's weights. */

#include "cpu/cnn/cpu-step.h"

/* Their scores stay in the cache from one product to the other. */
#define QUERIES_AT_ONCE (2 * DET_BLOCK_PIXELS)

/* The pixels and the value channels are filled up to whole groups. */
typedef struct {
  DetTensorView queries, results;
  gint n_pixels, padded_pixels, padded_values;
  float *keys, *values; /* packed as weights */
  float *key_bias, *value_bias;
  float *scores, *sums; /* for each of QUERIES_AT_ONCE */
} AttentionHead;

static AttentionHead
head_reserve (
    const DetCpuStep *step, gint index, gint group, DetScratch *scratch)
{
  gint n_keys = step->spec->attention.key_channels;
  gint n_values = step->spec->attention.value_channels;
  gint n_pixels = step->input.box.width * step->input.box.height;
  gsize pixels = (gsize) det_divide_up (n_pixels, group) * group;
  gsize values = (gsize) det_divide_up (n_values, group) * group;
  AttentionHead head = {
    .queries =
        det_view_slice (step->input, index * (2 * n_keys + n_values), n_keys),
    .results = det_view_slice (step->output, index * n_values, n_values),
    .n_pixels = n_pixels,
    .padded_pixels = (gint) pixels,
    .padded_values = (gint) values,
    .keys = det_scratch_reserve (scratch,
        (pixels * (n_keys + values) +
            (1 + QUERIES_AT_ONCE) * (pixels + values)) *
            sizeof (float)),
  };

  head.values = head.keys + pixels * n_keys;
  head.key_bias = head.values + pixels * values;
  head.value_bias = head.key_bias + pixels;
  head.scores = head.value_bias + values;
  head.sums = head.scores + QUERIES_AT_ONCE * pixels;
  return head;
}

static void
head_pack (const AttentionHead *head, gint group, float scale)
{
  gssize n_keys = head->queries.channels, n_values = head->results.channels;

  memset (head->keys, 0, (head->scores - head->keys) * sizeof (float));
  for (gint i = 0; i < head->n_pixels; i++) {
    const float *key = head->queries.values + i * head->queries.pitch + n_keys;
    float *packed = head->keys + i / group * n_keys * group + i % group;

    for (gssize c = 0; c < n_keys; c++)
      packed[c * group] = scale * key[c];
    for (gssize c = 0; c < n_values; c += group)
      memcpy (head->values + c * head->n_pixels + (gssize) i * group,
          key + n_keys + c, MIN (group, n_values - c) * sizeof (float));
  }
  /* So that the pixels that only fill up get no share of the softmax. */
  for (gint i = head->n_pixels; i < head->padded_pixels; i++)
    head->key_bias[i] = -INFINITY;
}

static void
attend (const DetStepRoutines *routines, const AttentionHead *head, gint x,
    gint y, gint count)
{
  DetProduct match = { .input = det_view_at (&head->queries, x, y),
    .pitch = head->queries.pitch,
    .n_rows = 1,
    .length = head->queries.channels,
    .weights = head->keys,
    .bias = head->key_bias };
  DetProduct weigh = { .input = head->scores,
    .pitch = head->padded_pixels,
    .n_rows = 1,
    .length = head->n_pixels,
    .weights = head->values,
    .bias = head->value_bias };
  DetPixelRun scores = { head->scores, head->padded_pixels, count,
    head->padded_pixels };
  DetPixelRun sums = { head->sums, head->padded_values, count,
    head->padded_values };
  DetUpcoming nothing = { 0 };
  float totals[QUERIES_AT_ONCE];

  routines->multiply (&match, &scores, &nothing);
  for (gint i = 0; i < count; i++)
    totals[i] = routines->exponentiate (
        scores.values + i * scores.pitch, scores.channels);
  routines->multiply (&weigh, &sums, &nothing);

  for (gint i = 0; i < count; i++) {
    float *result = det_view_at (&head->results, x + i, y);

    for (gint c = 0; c < head->results.channels; c++)
      result[c] = sums.values[i * sums.pitch + c] / totals[i];
  }
}

/* The output may have channels after those of the last head. */
static void
clear_spare_channels (const DetTensorView *output, DetBox box, gint first)
{
  for (gint y = box.y; y < box.y + box.height; y++)
    for (gint x = box.x; x < box.x + box.width; x++)
      memset (det_view_at (output, x, y) + first, 0,
          (output->channels - first) * sizeof (float));
}

void
det_cpu_attention (
    const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  const DetStep *spec = step->spec;
  gint group = worker->routines->weight_group;
  AttentionHead head =
      head_reserve (step, tile.first_channel, group, &worker->scratch[0]);
  DetBox box = tile.box;

  head_pack (&head, group, spec->attention.scale);
  for (gint y = box.y; y < box.y + box.height; y++)
    for (gint x = 0; x < box.width; x += QUERIES_AT_ONCE)
      attend (worker->routines, &head, box.x + x, y,
          MIN (QUERIES_AT_ONCE, box.width - x));
  if (tile.first_channel == spec->attention.heads - 1)
    clear_spare_channels (&step->output, box,
        spec->attention.heads * spec->attention.value_channels);
}
