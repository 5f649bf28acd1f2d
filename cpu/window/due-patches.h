/* What the CPU scans under the motion gate. */

#pragma once

#include "engine/window/tiles.h"

/* Replaces @patches with a few that hold all of the due windows. */
void det_cover_due_windows (
    DetCover *cover, const DetScan *scan, DetSize window, GArray *patches);

/* Clears in @rows the bits of the @windows that are not due. Those are a part
 * of one patch, at most 64 wide. Bit 0 is the leftmost. */
void det_keep_due_windows (
    const DetScan *scan, const DetPatch *windows, guint64 *rows);

/* Gives each of the @rows of @windows its columns from the first to the last
 * due one. Without any, `first` is past the row and `end` is 0. */
void det_find_due_columns (
    const DetScan *scan, const DetPatch *windows, DetCellSpan *rows);

/* How many windows to the left of @hit are due, without a gap, in its patch. */
gint det_count_due_before (const DetScan *scan, const DetHit *hit);
