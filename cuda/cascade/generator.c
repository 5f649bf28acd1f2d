#include "cuda/cascade/generator.h"

#include "cuda/cascade/stage-sums.h"

static void
insert_stage (GString *kernel, DetStageWriter writer, gint stage)
{
  g_autoptr (GString) text = writer.ptx.text = g_string_new (NULL);

  det_write_stage (&writer, stage);

  g_autofree gchar *marker = g_strdup_printf (DET_PTX_STAGE ("%d"), stage);
  g_autofree gchar *code = g_strdup_printf (
      ".reg .pred left<2>, p<%d>;\n.reg .b32 steep<2>, v<%d>;\n%s",
      writer.n_predicates + 1, writer.ptx.n_values + 1, text->str);
  g_string_replace (kernel, marker, code, 0);
}

static void
insert_constant (GString *kernel, const gchar *marker, gint value)
{
  g_autofree gchar *code = g_strdup_printf ("mov.b32 value, %d;", value);

  g_string_replace (kernel, marker, code, 0);
}

/* A driver refuses PTX of a version that came after it. The first version of
 * the toolkit's major release has all that the kernel needs, but for one hint.
 */
static GString *
copy_for_older_drivers (const guint8 *ptx)
{
  g_autoptr (GRegex) minor =
      g_regex_new ("(\\.version \\d+)\\.\\d+", 0, 0, NULL);
  g_autofree gchar *text =
      g_regex_replace (minor, (const gchar *) ptx, -1, 0, "\\1.0", 0, NULL);
  GString *copy = g_string_new (text);

  g_string_replace (copy, ".pragma \"used_bytes_mask", "//", 0);
  return copy;
}

gchar *
det_generate_kernel (gint compute_major, const DetCascadeArguments *constants,
    const DetCascade *cascade, const DetPlacedNode *nodes, gint n_stages)
{
  /* From 8.0 on, a warp adds up its lanes in one instruction. */
  GString *kernel =
      copy_for_older_drivers (compute_major >= 8 ? det_cascade_shared_80_ptx
                                                 : det_cascade_shared_75_ptx);
  DetStageWriter writer = {
    .cascade = cascade, .device_cascade = &constants->cascade, .nodes = nodes
  };

#define INSERT(member) \
  insert_constant (kernel, DET_PTX_CONSTANT (member), constants->member);
  DET_PTX_CONSTANTS (INSERT)

  for (gint stage = 0; stage < n_stages; stage++)
    insert_stage (kernel, writer, stage);
  return g_string_free (kernel, FALSE);
}
