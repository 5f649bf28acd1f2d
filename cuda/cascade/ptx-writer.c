#include "cuda/cascade/ptx-writer.h"

#include <string.h>

gint
det_ptx_compute (
    DetPtxWriter *writer, const gchar *operation, const gchar *operands, ...)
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

guint32
det_ptx_float (gdouble value)
{
  gfloat rounded = (gfloat) value;
  guint32 bits;

  memcpy (&bits, &rounded, sizeof bits);
  return bits;
}

static gint
find_kept (const DetPtxWriter *writer, gint window, gint offset)
{
  gint i = 0;

  while (i < writer->n_kept &&
      (writer->kept[i].offset != offset || writer->kept[i].window != window))
    i++;
  return i;
}

gboolean
det_ptx_has_corner (const DetPtxWriter *writer, gint window, gint offset)
{
  return find_kept (writer, window, offset) < writer->n_kept;
}

gint
det_ptx_read_corner (DetPtxWriter *writer, gint window, gint offset)
{
  gint i = find_kept (writer, window, offset);
  /* Volatile, or ptxas would keep every corner and spill. */
  gint value = i < writer->n_kept
      ? writer->kept[i].value
      : det_ptx_compute (writer, "ld.volatile.shared.b32", "[window%d+%d]",
            window, 4 * offset);

  if (i == writer->n_kept && writer->n_kept < DET_KEPT_CORNERS)
    writer->n_kept++;
  memmove (writer->kept + 1, writer->kept,
      MIN (i, DET_KEPT_CORNERS - 1) * sizeof *writer->kept);
  writer->kept[0].window = window;
  writer->kept[0].offset = offset;
  writer->kept[0].value = value;
  return value;
}
