/* Keeps the witness's findings in step with a buffer's objects. Private to this
 * folder. */

#pragma once

#include "gst/results/gstdetectinventory.h"
#include "gst/results/gstdetectwitness.h"

/* Takes away the marks that no longer hold, because the picture has another
 * size than the witness knows of, or boxes have vanished. */
void gst_detect_findings_check (GstDetectWitness *witness,
    const Inventory *inventory, GstBuffer *buffer, const GstVideoInfo *info);

/* Before the ROIs are stored. Notes the objects that are new to the witness. */
void gst_detect_findings_store (
    const Inventory *inventory, GstBuffer *buffer, const GstVideoInfo *info);

DetBox gst_detect_finding_get_box (const GstDetectFinding *finding);

static inline GstDetectFinding *
finding_at (const GstDetectWitness *witness, guint index)
{
  return &g_array_index (witness->findings, GstDetectFinding, index);
}
