/* A frame owes a label from its first search until an overlay hides it. That is
 * kept in the results' meta, which outlives most elements that drop the boxes.
 */

#pragma once

#include <gst/gst.h>

void gst_detect_debts_add (
    GstBuffer *buffer, const GQuark *labels, guint n_labels);
/* No @labels means all. */
void gst_detect_debts_pay (
    GstBuffer *buffer, const GQuark *labels, guint n_labels);

/* They last until the next change. */
const GQuark *gst_detect_debts_get (GstBuffer *buffer, gsize *n_labels);
/* @meta is the results' structure, or NULL. */
gboolean gst_detect_debts_hold (const GstStructure *meta, GQuark label);
