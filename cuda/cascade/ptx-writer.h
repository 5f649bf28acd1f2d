/* Appends straight-line PTX to a text. Every value gets a register of its own,
 * v0, v1 and so on, which ptxas then allocates. */

#pragma once

#include <glib.h>

/* How many corners stay in registers for later nodes to use again. */
#define DET_KEPT_CORNERS 40

/* Starts zeroed but for its text. */
typedef struct {
  GString *text;
  gint n_values;
  struct {
    gint window, offset, value;
  } kept[DET_KEPT_CORNERS]; /* the latest used first */
  gint n_kept;
} DetPtxWriter;

/* Writes "@operation vN, operands;" and returns N. */
G_GNUC_PRINTF (3, 4)
gint det_ptx_compute (
    DetPtxWriter *writer, const gchar *operation, const gchar *operands, ...);

/* For "0f%08X", which is how PTX spells a float. */
guint32 det_ptx_float (gdouble value);

/* The word at @offset from the address in the register windowN. */
gint det_ptx_read_corner (DetPtxWriter *writer, gint window, gint offset);
gboolean det_ptx_has_corner (
    const DetPtxWriter *writer, gint window, gint offset);
