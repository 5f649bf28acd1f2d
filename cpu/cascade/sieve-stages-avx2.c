/* A stage of the sieve. Several groups take it as a batch, so that they share
 * the reading of each node and the branches on its kind. */

/* GCC would regroup the sums, and lose the parts that LBP cells share. */
#ifndef __clang__
#pragma GCC optimize("no-tree-reassoc")
#endif

#include "cpu/avx2.h"
#include "cpu/cascade/sieve-routines.h"

#define BATCH 4

typedef struct {
  gint size;
  const guint16 *sums[BATCH];
  __m256i deviations[BATCH];
} GroupBatch;

/* Keeps a pointer in a register. The compiler would rather sum the offsets from
 * its base, at an instruction for every load. */
static inline const guint16 *
opaque (const guint16 *pointer)
{
  __asm__("" : "+r"(pointer));
  return pointer;
}

DET_SPECIALISED void
add_term (const GroupBatch *batch, __m256i *features, gssize corner, gint sign)
{
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++) {
    __m256i entries = load (batch->sums[g] + corner);

    features[g] = sign > 0 ? _mm256_add_epi16 (features[g], entries)
                           : _mm256_sub_epi16 (features[g], entries);
  }
}

DET_SPECIALISED void
sum_pattern (const GroupBatch *batch, const DetSieveNode *node, gint pairs,
    __m256i *features)
{
  __m256i weight = _mm256_set1_epi16 (node->weights[4]);

  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++)
    features[g] = _mm256_setzero_si256 ();
  DET_UNROLLED
  for (gint i = 0; i < 2 * pairs; i++)
    add_term (batch, features, node->corners[4 + i], i < pairs ? 1 : -1);
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++)
    features[g] = _mm256_mullo_epi16 (features[g], weight);
  DET_UNROLLED
  for (gint i = 0; i < 4; i++)
    add_term (batch, features, node->corners[i], i < 2 ? 1 : -1);
}

DET_SPECIALISED void
sum_any (const GroupBatch *batch, const DetSieveNode *node, __m256i *features)
{
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++)
    features[g] = _mm256_setzero_si256 ();
  for (gint i = 0; i < node->n_terms; i++) {
    __m256i weight = _mm256_set1_epi16 (node->weights[i]);

    DET_UNROLLED
    for (gint g = 0; g < batch->size; g++)
      features[g] = _mm256_add_epi16 (features[g],
          _mm256_mullo_epi16 (
              weight, load (batch->sums[g] + node->corners[i])));
  }
}

/* Sets @better only if the node has a child there. */
DET_SPECIALISED void
test_haar (const GroupBatch *batch, const DetSieveNode *node,
    gboolean has_better, __m256i *worse, __m256i *better)
{
  __m256i features[BATCH];

  if (node->pattern == DET_TERMS_ONE_PAIR)
    sum_pattern (batch, node, 1, features);
  else if (node->pattern == DET_TERMS_TWO_PAIRS)
    sum_pattern (batch, node, 2, features);
  else
    sum_any (batch, node, features);

  __m256i slack = _mm256_set1_epi16 (node->slack);
  __m256i factor = _mm256_set1_epi16 (node->worse);
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++)
    worse[g] = _mm256_cmpgt_epi16 (_mm256_sub_epi16 (features[g], slack),
        _mm256_mulhi_epi16 (factor, batch->deviations[g]));
  if (!has_better)
    return;

  slack = _mm256_sub_epi16 (_mm256_setzero_si256 (), slack);
  factor = _mm256_set1_epi16 (node->better);
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++)
    better[g] = _mm256_cmpgt_epi16 (_mm256_sub_epi16 (slack, features[g]),
        _mm256_mulhi_epi16 (factor, batch->deviations[g]));
}

/* The sums of three cells side by side, from the top of the integral down to
 * @row of the 4 x 4 corners. */
DET_SPECIALISED void
sum_strips (
    const guint16 *sums, const DetSieveNode *node, gint row, __m256i *strips)
{
  /* The corners are a grid, so seven offsets give all sixteen. */
  const guint16 *start =
      opaque (sums + node->corners[4 * row] - node->corners[0]);
  __m256i corners[4];

  DET_UNROLLED
  for (gint i = 0; i < 4; i++) {
    corners[i] = load (start + node->corners[i]);
    /* Flips the top bit of one corner of every cell, so that the cells'
     * unsigned sums can be compared with signed instructions. */
    if (row % 2 == 1 && i % 2 == 1)
      corners[i] =
          _mm256_xor_si256 (corners[i], _mm256_set1_epi16 (G_MININT16));
  }
  DET_UNROLLED
  for (gint i = 0; i < 3; i++)
    strips[i] = _mm256_sub_epi16 (corners[i + 1], corners[i]);
}

/* With all eight bits inverted. */
DET_SPECIALISED __m256i
lbp_codes (const guint16 *sums, const DetSieveNode *node)
{
  __m256i strips[4][3], codes = _mm256_setzero_si256 ();

  DET_UNROLLED
  for (gint row = 0; row < 4; row++)
    sum_strips (sums, node, row, strips[row]);

  __m256i centre = _mm256_sub_epi16 (strips[2][1], strips[1][1]);
  DET_UNROLLED
  for (gint bit = 0; bit < 8; bit++) {
    gint row = det_lbp_cell_of_bit (bit) / 4, i = det_lbp_cell_of_bit (bit) % 4;
    __m256i is_less = _mm256_cmpgt_epi16 (
        centre, _mm256_sub_epi16 (strips[row + 1][i], strips[row][i]));

    /* Shifts it in from the top. */
    codes = _mm256_avg_epu16 (codes, is_less);
  }
  return _mm256_srli_epi16 (codes, 8);
}

static inline __m256i
invert (__m256i bits)
{
  return _mm256_xor_si256 (bits, _mm256_set1_epi8 (-1));
}

/* Looks up a code in each byte. */
static inline __m256i
codes_are_worse (const DetSieveNode *node, __m256i codes)
{
  __m256i index =
      _mm256_and_si256 (_mm256_srli_epi16 (codes, 3), _mm256_set1_epi8 (15));
  __m256i bytes = _mm256_blendv_epi8 (
      _mm256_shuffle_epi8 (load_twice (node->worse_codes), index),
      _mm256_shuffle_epi8 (load_twice (node->worse_codes + 16), index), codes);
  __m256i bits =
      _mm256_shuffle_epi8 (_mm256_set1_epi64x ((gint64) 0x8040201008040201),
          _mm256_and_si256 (codes, _mm256_set1_epi8 (7)));

  return _mm256_cmpeq_epi8 (_mm256_and_si256 (bytes, bits), bits);
}

DET_SPECIALISED void
test_lbp (const GroupBatch *batch, const DetSieveNode *node, __m256i *worse,
    __m256i *better)
{
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g += 2) {
    __m256i first = lbp_codes (batch->sums[g], node);
    __m256i second =
        g + 1 < batch->size ? lbp_codes (batch->sums[g + 1], node) : first;
    __m256i masks =
        codes_are_worse (node, invert (_mm256_packus_epi16 (first, second)));

    worse[g] = _mm256_unpacklo_epi8 (masks, masks);
    worse[g + 1] = _mm256_unpackhi_epi8 (masks, masks);
  }
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++)
    better[g] = invert (worse[g]);
}

/* @reach holds the windows that certainly come to each node of a tree, or is
 * NULL for a stump. */
DET_SPECIALISED void
run_node (const GroupBatch *batch, const DetSieveNode *node, gboolean is_lbp,
    __m256i (*reach)[BATCH], __m256i *totals)
{
  gboolean has_better = reach && node->if_better;
  __m256i worse[BATCH], better[BATCH] = { 0 };

  if (is_lbp)
    test_lbp (batch, node, worse, better);
  else
    test_haar (batch, node, has_better, worse, better);

  if (has_better) {
    DET_UNROLLED
    for (gint g = 0; g < batch->size; g++)
      reach[node->if_better][g] =
          _mm256_and_si256 (better[g], reach[node->number][g]);
  }
  if (reach && node->number) {
    DET_UNROLLED
    for (gint g = 0; g < batch->size; g++)
      worse[g] = _mm256_and_si256 (worse[g], reach[node->number][g]);
  }
  if (reach && node->if_worse) {
    DET_UNROLLED
    for (gint g = 0; g < batch->size; g++)
      reach[node->if_worse][g] = worse[g];
  }

  __m256i penalty = _mm256_set1_epi16 (node->penalty);
  DET_UNROLLED
  for (gint g = 0; g < batch->size; g++)
    totals[g] =
        _mm256_adds_epu16 (totals[g], _mm256_and_si256 (worse[g], penalty));
}

DET_SPECIALISED void
run_batch (const DetSieveStage *stage, const DetSieveGroups *in, gint first,
    gint size, gboolean is_lbp, guint16 *failed)
{
  const __m256i all = _mm256_set1_epi8 (-1);
  const DetSieveNode *node = stage->nodes;
  __m256i reach[DET_SIEVE_MAX_TREE][BATCH], totals[BATCH];
  GroupBatch batch;

  batch.size = size;
  DET_UNROLLED
  for (gint g = 0; g < size; g++) {
    batch.sums[g] = opaque (in->sums + in->groups[first + g].corner);
    if (!is_lbp)
      batch.deviations[g] =
          load (in->deviations + in->groups[first + g].window);
    totals[g] = _mm256_setzero_si256 ();
    reach[0][g] = all;
  }

  for (; node < stage->nodes + stage->n_stumps; node++)
    run_node (&batch, node, is_lbp, NULL, totals);
  for (; node < stage->nodes + stage->n_nodes; node++)
    run_node (&batch, node, is_lbp, reach, totals);

  DET_UNROLLED
  for (gint g = 0; g < size; g++)
    failed[first + g] = mask_of_words (_mm256_cmpeq_epi16 (totals[g], all));
}

DET_SPECIALISED void
run_stage (const DetSieveStage *stage, const DetSieveGroups *in,
    gboolean is_lbp, guint16 *failed)
{
  gint first = 0;

  for (; first + BATCH <= in->n_groups; first += BATCH)
    run_batch (stage, in, first, BATCH, is_lbp, failed);
  if (in->n_groups & 2)
    run_batch (stage, in, first, 2, is_lbp, failed);
  if (in->n_groups & 1)
    run_batch (stage, in, in->n_groups - 1, 1, is_lbp, failed);
}

static void
haar_stage (
    const DetSieveStage *stage, const DetSieveGroups *in, guint16 *failed)
{
  run_stage (stage, in, FALSE, failed);
}

static void
lbp_stage (
    const DetSieveStage *stage, const DetSieveGroups *in, guint16 *failed)
{
  run_stage (stage, in, TRUE, failed);
}

const DetSieveRoutines det_sieve_routines_avx2 = { det_sieve_integrate_avx2,
  det_sieve_integrate_tilted_avx2, det_sieve_measure_avx2, haar_stage,
  lbp_stage };
