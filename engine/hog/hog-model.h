/* HOG descriptors with a linear SVM, as a kind of model. */

#pragma once

#include "engine/hog/hog.h"
#include "engine/window/window-model.h"

#define DET_MAX_HOG_WINDOW DET_MAX_WINDOW
#define DET_MAX_HOG_BLOCK 128 /* pixels a side */
#define DET_MAX_HOG_BINS 64
#define DET_MAX_HOG_BLOCK_VALUES 1024
#define DET_MAX_HOG_WEIGHTS DET_MAX_LIST_WEIGHTS

extern const DetWindowKind det_hog_kind;
#define DET_MODEL_HOG (&det_hog_kind.parent)

typedef struct {
  DetWindowModel parent;
  DetHog hog;
} DetHogModel;

static inline const DetHog *
det_hog_of (const DetWindowModel *model)
{
  return &((const DetHogModel *) model)->hog;
}

/* The descriptor, for files that hold only weights. By default that of the
 * built-in model `people`. */
typedef struct {
  DetSize window;
  gboolean gamma, signed_gradients;
} DetHogHints;

/* The usual 16-pixel blocks of four cells and 9 bins, with @hints. */
DetHog det_hog_standard (const DetHogHints *hints);

/* Parts of the kind's table. */
const gchar *det_hog_recognise (DetModelFile *file);
gboolean det_hog_read (
    DetModel *model, DetModelFile *file, gconstpointer hints, GError **error);
void det_hog_plan_area (DetPlanner *planner);
