/* The motion gate: scans a window again only when enough has changed in it
 * since its last scan, and until then repeats what that scan found. The device
 * decides which windows are due; this tells it what to watch, and keeps the
 * hits. */

#pragma once

#include "engine/window/scanner.h"

typedef struct DetGate DetGate;

/* One frame's passage through the gate. It starts zeroed. */
typedef struct {
  DetLook *look;

  /*< private >*/
  GArray *grids, *spans;
  GArray *successors; /* gint: where each patch of the last plan is now */
} DetGateVisit;

/* Borrows @device and @model. */
DetGate *det_gate_new (DetDevice *device, const DetWindowModel *model);
void det_gate_free (DetGate *gate);

/* Makes the next frame be scanned whole. From any thread. */
void det_gate_reset (DetGate *gate);

/* Submits the look for a scan of @plan, which has a patch. Between resets, only
 * the patches of plans may differ. */
gboolean det_gate_enter (DetGate *gate, DetGateVisit *visit, DetFrame *frame,
    const DetPlan *plan, GError **error);

/* Makes the scan's @hits those of its due windows and the earlier ones of the
 * others. Call it once after each entry, in order; it may run beside a later
 * one. */
gboolean det_gate_leave (DetGate *gate, DetGateVisit *visit,
    const DetPlan *plan, GArray *hits, GError **error);

/* Takes the place of leaving when a scan is lost. */
void det_gate_forget (DetGate *gate);

/* Waits if it has not left. */
void det_gate_clear_visit (DetGate *gate, DetGateVisit *visit);
