#include "cuda/cascade/generator.h"

#include <stdlib.h>
#include <string.h>

/* How many corners stay in registers for later nodes to use again. */
#define KEPT_CORNERS 40

/* Every value gets a register of its own, v0, v1 and so on, which ptxas then
 * allocates. */
typedef struct {
  GString *text;
  const DetCascade *cascade;
  const DetPlacedNode *nodes;
  DetFixedStage fixed;
  gint n_values;
  struct {
    gint offset, value;
  } kept[KEPT_CORNERS]; /* the latest used first */
  gint n_kept;
} Writer;

/* Writes "@operation vN, operands;" and returns N. */
G_GNUC_PRINTF (3, 4)
static gint
compute (Writer *writer, const gchar *operation, const gchar *operands, ...)
{
  va_list arguments;

  g_string_append_printf (
      writer->text, "%s v%d, ", operation, writer->n_values);
  va_start (arguments, operands);
  g_string_append_vprintf (writer->text, operands, arguments);
  va_end (arguments);
  g_string_append (writer->text, ";\n");
  return writer->n_values++;
}

static gint
find_kept (const Writer *writer, gint offset)
{
  gint i = 0;

  while (i < writer->n_kept && writer->kept[i].offset != offset)
    i++;
  return i;
}

static gint
read_corner (Writer *writer, gint offset)
{
  gint i = find_kept (writer, offset);
  /* Volatile, or ptxas would keep every corner and spill. */
  gint value = i < writer->n_kept
      ? writer->kept[i].value
      : compute (writer, "ld.volatile.shared.b32", "[window+%d]", 4 * offset);

  if (i == writer->n_kept && writer->n_kept < KEPT_CORNERS)
    writer->n_kept++;
  memmove (writer->kept + 1, writer->kept,
      MIN (i, KEPT_CORNERS - 1) * sizeof *writer->kept);
  writer->kept[0].offset = offset;
  writer->kept[0].value = value;
  return value;
}

static gint
compare_weights (gconstpointer a, gconstpointer b)
{
  gint first = ((const DetTerm *) a)->weight,
       second = ((const DetTerm *) b)->weight;

  return abs (first) != abs (second) ? abs (first) - abs (second)
                                     : second - first;
}

/* The two write_*_test() leave in `left` whether the node goes left. */
static void
write_haar_test (Writer *writer, const DetPlacedNode *node)
{
  DetTerm terms[DET_MAX_TERMS];
  gint n_terms = det_haar_terms (node, terms);
  gint feature = compute (writer, "mov.b32", "0");
  guint32 threshold;

  /* Corners of one weight, but for its sign, share a multiplication. */
  qsort (terms, n_terms, sizeof *terms, compare_weights);
  for (gint i = 0; i < n_terms;) {
    gint weight = terms[i].weight,
         group = read_corner (writer, terms[i].offset);

    for (i++; i < n_terms && abs (terms[i].weight) == abs (weight); i++) {
      gint corner = read_corner (writer, terms[i].offset);

      group =
          compute (writer, terms[i].weight == weight ? "add.s32" : "sub.s32",
              "v%d, v%d", group, corner);
    }
    feature =
        compute (writer, "mad.lo.s32", "v%d, %d, v%d", group, weight, feature);
  }

  feature = compute (writer, "cvt.rn.f32.s32", "v%d", feature);
  feature = compute (writer, "mul.rn.f32", "v%d, norm", feature);
  memcpy (&threshold, &node->threshold, sizeof threshold);
  g_string_append_printf (
      writer->text, "setp.lt.f32 left, v%d, 0f%08X;\n", feature, threshold);
}

static gint
write_lbp_cell (Writer *writer, const gint *corners, gint cell)
{
  gint upper =
      compute (writer, "sub.s32", "v%d, v%d", corners[cell], corners[cell + 1]);
  gint lower = compute (
      writer, "sub.s32", "v%d, v%d", corners[cell + 4], corners[cell + 5]);

  return compute (writer, "sub.s32", "v%d, v%d", upper, lower);
}

static void
write_lbp_test (Writer *writer, const DetPlacedNode *node)
{
  gint corners[16], words[8];

  for (gint i = 0; i < 16; i++)
    corners[i] = read_corner (writer, node->corners[i]);
  for (gint i = 0; i < 8; i++)
    words[i] = compute (writer, "mov.b32", "0x%x", node->categories[i]);

  /* The LBP code selects one of 256 bits: its low five bits give the shift in a
   * word, and each higher bit picks one half of the remaining words. */
  gint centre = write_lbp_cell (writer, corners, DET_LBP_CENTRE_CELL);
  gint shift = compute (writer, "mov.b32", "0");
  for (gint bit = 0; bit < 8; bit++) {
    gint cell = write_lbp_cell (writer, corners, det_lbp_cell_of_bit (bit));

    g_string_append_printf (
        writer->text, "setp.ge.s32 left, v%d, v%d;\n", cell, centre);
    if (bit < 5)
      g_string_append_printf (writer->text, "@left add.s32 v%d, v%d, %d;\n",
          shift, shift, 1 << bit);
    for (gint i = 0; bit >= 5 && i < 128 >> bit; i++)
      words[i] = compute (
          writer, "selp.b32", "v%d, v%d, left", words[2 * i + 1], words[2 * i]);
  }

  gint category = compute (writer, "shr.u32", "v%d, v%d", words[0], shift);
  category = compute (writer, "and.b32", "v%d, 1", category);
  g_string_append_printf (
      writer->text, "setp.ne.b32 left, v%d, 0;\n", category);
}

/* Evaluates all nodes, as the lanes of a warp would take all branches anyway.
 * Returns the leaf. */
static gint
write_tree (Writer *writer, gint index)
{
  const DetPlacedNode *node = &writer->nodes[index];
  gint sides[2];

  for (gint side = 0; side < 2; side++)
    sides[side] = node->child[side] == DET_NODE_LEAF
        ? compute (writer, "mov.b32", "%d",
              det_fixed_leaf (&writer->fixed, node->leaf[side]))
        : write_tree (writer, node->child[side]);

  (writer->cascade->is_lbp ? write_lbp_test : write_haar_test) (writer, node);
  return compute (writer, "selp.b32", "v%d, v%d, left", sides[0], sides[1]);
}

static gint
count_kept_corners (const Writer *writer, gint root)
{
  const DetPlacedNode *tree = &writer->nodes[root];
  gint n_corners = 0;

  for (const DetPlacedNode *node = tree; node < tree + tree->tree_size;
       node++) {
    DetTerm terms[16];
    gint n_terms = writer->cascade->is_lbp ? 16 : det_haar_terms (node, terms);

    for (gint i = 0; i < n_terms; i++)
      n_corners +=
          find_kept (writer,
              writer->cascade->is_lbp ? node->corners[i] : terms[i].offset) <
          writer->n_kept;
  }
  return n_corners;
}

/* Integer sums allow any order, so take the tree that reads the least. */
static gint
take_cheapest_tree (const Writer *writer, GArray *roots)
{
  guint best = 0;
  gint most_kept = -1;

  for (guint i = 0; i < roots->len; i++) {
    gint kept = count_kept_corners (writer, g_array_index (roots, gint, i));

    if (kept > most_kept) {
      most_kept = kept;
      best = i;
    }
  }

  gint root = g_array_index (roots, gint, best);
  g_array_remove_index (roots, best);
  return root;
}

static void
write_stage (Writer *writer, gint index)
{
  const DetCascadeStage *stage = &writer->cascade->stages[index];
  g_autoptr (GArray) roots = g_array_new (FALSE, FALSE, sizeof (gint));
  gint sum = compute (writer, "mov.b32", "0");

  for (gint root = stage->first_node; root < stage->first_node + stage->n_nodes;
       root += writer->nodes[root].tree_size)
    g_array_append_val (roots, root);

  writer->fixed = det_stage_to_fixed (writer->cascade, index);
  writer->n_kept = 0;
  while (roots->len > 0) {
    gint leaf = write_tree (writer, take_cheapest_tree (writer, roots));

    sum = compute (writer, "add.s32", "v%d, v%d", sum, leaf);
  }

  g_string_append_printf (writer->text,
      "setp.lt.s32 left, v%d, %d;\n@left mov.b32 verdict, %d;\n"
      "setp.ge.s32 left, v%d, %d;\n@left mov.b32 verdict, %d;\n",
      sum, writer->fixed.fail_below, DET_VERDICT_FAIL, sum,
      writer->fixed.pass_from, DET_VERDICT_PASS);
}

static void
insert_stages (GString *kernel, const gchar *marker, const DetCascade *cascade,
    const DetPlacedNode *nodes, gint first, gint end)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Writer writer = { .text = text, .cascade = cascade, .nodes = nodes };

  for (gint stage = first; stage < end; stage++)
    g_string_append_printf (text,
        "setp.eq.s32 left, stage, %d;\n@left bra.uni STAGE%d;\n", stage, stage);
  for (gint stage = first; stage < end; stage++) {
    g_string_append_printf (text, "bra.uni END;\nSTAGE%d:\n", stage);
    write_stage (&writer, stage);
  }

  g_autofree gchar *code =
      g_strdup_printf (".reg .pred left;\n.reg .b32 v<%d>;\n%sEND:\n",
          writer.n_values, text->str);
  g_string_replace (kernel, marker, code, 0);
}

static void
insert_constant (GString *kernel, const gchar *marker, gint value)
{
  g_autofree gchar *code = g_strdup_printf ("mov.b32 value, %d;", value);

  g_string_replace (kernel, marker, code, 0);
}

gchar *
det_generate_kernel (gint compute_major, const DetCascadeArguments *constants,
    const DetCascade *cascade, const DetPlacedNode *nodes, gint n_stages)
{
  /* From 8.0 on, a warp adds up its lanes in one instruction. */
  GString *kernel = g_string_new (
      (const gchar *) (compute_major >= 8 ? det_cascade_shared_80_ptx
                                          : det_cascade_shared_75_ptx));

#define INSERT(member) \
  insert_constant (kernel, DET_PTX_CONSTANT (member), constants->member);
  DET_PTX_CONSTANTS (INSERT)

  insert_stages (kernel, DET_PTX_FIRST_STAGE, cascade, nodes, 0, 1);
  insert_stages (kernel, DET_PTX_LATER_STAGES, cascade, nodes, 1, n_stages);
  return g_string_free (kernel, FALSE);
}
