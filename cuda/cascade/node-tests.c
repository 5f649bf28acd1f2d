#include "cuda/cascade/node-tests.h"

#include <stdlib.h>

#define COMPUTE(...) det_ptx_compute (writer, __VA_ARGS__)

/* Takes a sum of words at each window that @width counts. See windows.cuh. */
static DetPtxPair
write_plain_values (DetPtxWriter *writer, const gint *sums, DetNodeWidth width)
{
  gint first = COMPUTE ("mad.lo.s32", "v%d, -65536, v%d", sums[1], sums[0]);

  if (width == DET_NODE_HUGE)
    return (DetPtxPair){ { first,
        COMPUTE ("mad.lo.s32", "v%d, -65536, v%d", sums[2], sums[1]) } };

  gint change = COMPUTE ("sub.s32", "v%d, v%d", sums[1], first);
  change = COMPUTE ("cvt.s32.s16", "v%d", change);
  return (
      DetPtxPair){ { first, COMPUTE ("add.s32", "v%d, v%d", first, change) } };
}

static gint
compare_weights (gconstpointer a, gconstpointer b)
{
  gint first = ((const DetTerm *) a)->weight,
       second = ((const DetTerm *) b)->weight;

  return abs (first) != abs (second) ? abs (first) - abs (second)
                                     : second - first;
}

/* Corners of one weight, but for its sign, share a multiplication. */
static gint
write_haar_sum (
    DetPtxWriter *writer, const DetPlacedNode *node, gint window, gint start)
{
  DetTerm terms[DET_MAX_TERMS];
  gint n_terms = det_haar_terms (node, terms);
  gint sum = COMPUTE ("mov.b32", "%d", start);

  qsort (terms, n_terms, sizeof *terms, compare_weights);
  for (gint i = 0; i < n_terms;) {
    gint weight = terms[i].weight,
         group = det_ptx_read_corner (writer, window, terms[i].offset);

    for (i++; i < n_terms && abs (terms[i].weight) == abs (weight); i++) {
      gint corner = det_ptx_read_corner (writer, window, terms[i].offset);

      group = COMPUTE (terms[i].weight == weight ? "add.s32" : "sub.s32",
          "v%d, v%d", group, corner);
    }
    sum = COMPUTE ("mad.lo.s32", "v%d, %d, v%d", group, weight, sum);
  }
  return sum;
}

static DetPtxPair
write_wide_features (
    DetPtxWriter *writer, const DetPlacedNode *node, DetNodeWidth width)
{
  gint sums[DET_NODE_HUGE] = { 0 };

  for (gint window = 0; window < (gint) width; window++)
    sums[window] = write_haar_sum (writer, node, window, 0);
  return write_plain_values (writer, sums, width);
}

void
det_write_haar_test (
    DetPtxWriter *writer, const DetPlacedNode *node, DetNodeWidth width)
{
  gdouble threshold = node->threshold;
  DetPtxPair features;

  if (width == DET_NODE_NARROW) {
    /* A low half that is made positive borrows nothing from the high one. Both
     * features come out 65,536 times as large, which changes no rounding. */
    gint sum = write_haar_sum (writer, node, 0, 0x8000);

    features.of[0] = COMPUTE ("mad.lo.s32", "v%d, 65536, 0x80000000", sum);
    features.of[1] = COMPUTE ("and.b32", "v%d, 0xffff0000", sum);
    threshold *= 65536;
  } else {
    features = write_wide_features (writer, node, width);
  }
  for (gint window = 0; window < 2; window++) {
    gint feature = COMPUTE ("cvt.rn.f32.s32", "v%d", features.of[window]);

    feature = COMPUTE ("mul.rn.f32", "v%d, norm%d", feature, window);
    g_string_append_printf (writer->text, "setp.lt.f32 left%d, v%d, 0f%08X;\n",
        window, feature, det_ptx_float (threshold));
  }
}

/* A saturating multiply-add is a comparison, if its slope is steep enough. */
DetPtxPair
det_write_lenient_test (DetPtxWriter *writer, const DetPlacedNode *node,
    DetNodeWidth width, gint side, gint favoured, gdouble most_norm)
{
  gboolean is_narrow = width == DET_NODE_NARROW;
  DetPtxPair pair;

  if (is_narrow)
    pair.of[0] = pair.of[1] = write_haar_sum (writer, node, 0, 0);
  else
    pair = write_wide_features (writer, node, width);

  for (gint window = 0; window < 2; window++) {
    /* The high half is taken with the low one as its fraction. */
    gboolean is_high = is_narrow && window == 1;
    gdouble slack = fabsf (node->threshold) * 0x1p-21 + 0x1p-40 +
        (is_high ? most_norm / 2 : 0);
    gdouble threshold = (node->threshold + (favoured == 0 ? slack : -slack)) *
        (is_high ? 65536 : 1) * DET_STEEPNESS;
    gint feature =
        COMPUTE (is_narrow && !is_high ? "cvt.rn.f32.s16" : "cvt.rn.f32.s32",
            "v%d", pair.of[window]);

    if (side == 0)
      feature = COMPUTE ("neg.f32", "v%d", feature);
    pair.of[window] = COMPUTE ("fma.rn.sat.f32", "v%d, steep%d, 0f%08X",
        feature, window, det_ptx_float (side == 0 ? threshold : -threshold));
  }
  return pair;
}

/* Gives each bit's cell less the centre, plus @start. */
static void
write_lbp_differences (DetPtxWriter *writer, const DetPlacedNode *node,
    gint window, guint32 start, gint differences[8])
{
  gint corners[16], edges[16];

  for (gint i = 0; i < 16; i++)
    corners[i] = det_ptx_read_corner (writer, window, node->corners[i]);
  for (gint i = 0; i < 16; i++) {
    if (i % 4 < 3)
      edges[i] = COMPUTE ("sub.s32", "v%d, v%d", corners[i], corners[i + 1]);
  }

  gint base = COMPUTE ("sub.s32", "v%d, v%d", edges[DET_LBP_CENTRE_CELL + 4],
      edges[DET_LBP_CENTRE_CELL]);
  base = COMPUTE ("add.s32", "v%d, 0x%x", base, start);
  for (gint bit = 0; bit < 8; bit++) {
    gint cell = det_lbp_cell_of_bit (bit);
    gint upper = COMPUTE ("add.s32", "v%d, v%d", base, edges[cell]);

    differences[bit] = COMPUTE ("sub.s32", "v%d, v%d", upper, edges[cell + 4]);
  }
}

/* Gives each bit of the two codes as the top bit of a half. */
static void
write_lbp_bits (DetPtxWriter *writer, const DetPlacedNode *node,
    DetNodeWidth width, gint bits[8])
{
  gint differences[DET_NODE_HUGE][8];

  if (width == DET_NODE_NARROW) {
    write_lbp_differences (writer, node, 0, 0x80008000, bits);
    return;
  }
  for (gint window = 0; window < DET_NODE_HUGE; window++)
    write_lbp_differences (
        writer, node, window, 0x80000000, differences[window]);
  for (gint bit = 0; bit < 8; bit++) {
    DetPtxPair plain = write_plain_values (writer,
        (gint[]){
            differences[0][bit], differences[1][bit], differences[2][bit] },
        DET_NODE_HUGE);

    bits[bit] =
        COMPUTE ("prmt.b32", "v%d, v%d, 0x7030", plain.of[0], plain.of[1]);
  }
}

/* Where @mask is set, the bits of @set; elsewhere those of @clear. */
static gint
write_choice (DetPtxWriter *writer, gint mask, gint set, gint clear)
{
  return COMPUTE ("lop3.b32", "v%d, v%d, v%d, 0xca", mask, set, clear);
}

/* A code selects one of 256 bits. A byte permutation is a table of eight bytes
 * that both windows look into at once: so bits 3 to 5 pick a byte in each
 * quarter of the set, bits 6 and 7 a quarter, and bits 0 to 2 a bit. */
void
det_write_lbp_test (
    DetPtxWriter *writer, const DetPlacedNode *node, DetNodeWidth width)
{
  gint bits[8], found[4], selectors = 0;

  write_lbp_bits (writer, node, width, bits);

  /* Each window gets a byte in each half: bits 3 to 5 in the low one. */
  for (gint i = 0; i < 3; i++) {
    gint signs = COMPUTE ("prmt.b32", "v%d, v%d, 0xfdb9", bits[3 + i], bits[i]);

    selectors = i == 0 ? COMPUTE ("and.b32", "v%d, 0x01010101", signs)
                       : COMPUTE ("lop3.b32", "v%d, 0x%x, v%d, 0xea", signs,
                             0x01010101 << i, selectors);
  }
  for (gint i = 0; i < 4; i++)
    found[i] = COMPUTE ("prmt.b32", "0x%x, 0x%x, v%d", node->categories[2 * i],
        node->categories[2 * i + 1], selectors);
  for (gint bit = 6, count = 2; bit < 8; bit++, count /= 2) {
    gint mask = COMPUTE ("prmt.b32", "v%d, 0, 0xbb99", bits[bit]);

    for (gint i = 0; i < count; i++)
      found[i] = write_choice (writer, mask, found[2 * i + 1], found[2 * i]);
  }

  gint wanted = COMPUTE ("shr.u32", "v%d, 16", selectors);
  wanted = COMPUTE ("prmt.b32", "0x08040201, 0x80402010, v%d", wanted);
  for (gint window = 0; window < 2; window++) {
    gint category = COMPUTE ("lop3.b32", "v%d, v%d, 0x%x, 0x80", found[0],
        wanted, 0xff << 16 * window);

    g_string_append_printf (
        writer->text, "setp.ne.b32 left%d, v%d, 0;\n", window, category);
  }
}
