/* What only some objects have, in fields of the meta beside their details:
 * landmarks, other labels, and the mark of a network. Private to this folder.
 */

#pragma once

#include "gst/results/gstdetectinventory.h"

/* Completes the objects of @inventory. @meta may be NULL. */
void gst_detect_extras_read (
    Inventory *inventory, const GstStructure *meta, const GstVideoInfo *info);

/* The ROIs must be stored by now. */
void gst_detect_extras_store (
    const Inventory *inventory, GstStructure *meta, const GstVideoInfo *info);
