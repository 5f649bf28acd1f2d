/* The motion gate: scans a window again only when enough has changed in it
 * since its last scan, and until then repeats what that scan found. */

#pragma once

#include "engine/window/scanner.h"

typedef struct DetGate DetGate;

/* Borrows @model. */
DetGate *det_gate_new (const DetWindowModel *model);
void det_gate_free (DetGate *gate);

/* Makes the next frame be scanned whole. From any thread. */
void det_gate_reset (DetGate *gate);

/* Replaces @patches with the parts of @plan to scan in @frame, and @level_map
 * with a gint for each level of the previous plan: its number in this one, or
 * DET_NONE. Between resets, plans may differ in their areas only. */
gboolean det_gate_select (DetGate *gate, DetFrame *frame, const DetPlan *plan,
    GArray *patches, GArray *level_map, GError **error);

/* Adds to @hits, from a scan of the selected patches, the earlier hits outside
 * them. Call it once after each selection, in order; it may run beside a later
 * one. */
void det_gate_merge (DetGate *gate, const GArray *patches,
    const GArray *level_map, GArray *hits);
