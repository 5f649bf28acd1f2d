/* OpenCV's Haar and LBP cascades, as a kind of model. */

#pragma once

#include "engine/cascade/cascade.h"
#include "engine/window/window-model.h"

#define DET_MAX_CASCADE_WINDOW 256
#define DET_MAX_STAGES 1024
#define DET_MAX_CASCADE_NODES (1 << 17)
#define DET_MAX_TREE_DEPTH 256

extern const DetWindowKind det_cascade_kind;
#define DET_MODEL_CASCADE (&det_cascade_kind.parent)

typedef struct {
  DetWindowModel parent;
  DetCascade cascade;
} DetCascadeModel;

static inline const DetCascade *
det_cascade_of (const DetWindowModel *model)
{
  return &((const DetCascadeModel *) model)->cascade;
}

/* Parts of the kind's table. */
const gchar *det_cascade_recognise (DetModelFile *file);
gboolean det_cascade_read (
    DetModel *model, DetModelFile *file, gconstpointer hints, GError **error);
void det_cascade_plan_area (DetPlanner *planner);
