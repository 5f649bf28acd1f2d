/* Models that slide a window of one size over ever smaller levels. */

#pragma once

#include <math.h>

#include "engine/base/limits.h"
#include "engine/detect/detector.h"
#include "engine/window/perspective.h"

typedef struct DetPlanner DetPlanner;

/* OpenCV computes a cascade's levels and boxes in float, and HOG's in double.
 */
typedef enum {
  DET_PRECISION_SINGLE,
  DET_PRECISION_DOUBLE,
} DetPrecision;

/* Applied to the operands and the result of one operation, this gives exactly
 * what that precision gives. */
static inline gdouble
det_narrow (DetPrecision precision, gdouble value)
{
  return precision == DET_PRECISION_SINGLE ? (gfloat) value : value;
}

struct DetWindowModel {
  DetModel parent;
  DetSize window;
  /* Between the window's edge and the object, in fractions of the window. */
  gdouble margin_x, margin_y;
  /* Optional: replaces the kind's `rate`, where that was fitted to others. */
  void (*rate) (DetObject *object);
};

#define DET_WINDOW_MODEL(model) ((DetWindowModel *) (model))

typedef struct {
  DetSettings parent;
  gdouble scale_factor;
  guint min_neighbors; /* 0 gives raw hits */
  gdouble upscale;
  gdouble margin_x, margin_y; /* cut off each side, in fractions of a box */
  DetPerspectiveMode perspective_mode;
  DetPerspective perspective; /* if it is given */
  /* Only kinds that give each window a score read these. */
  gdouble hit_threshold;
  guint stride, padding;
} DetWindowSettings;

typedef struct {
  DetModelKind parent;
  DetPrecision precision;
  /* OpenCV's defaults. */
  gdouble scale_factor;
  guint min_neighbors;

  /* Adds the levels and patches of the planner's present area. */
  void (*plan_area) (DetPlanner *planner);
  DetScanner *(*scanner_new) (
      DetDevice *device, DetWindowModel *model, GError **error);
  /* Sets the score and confidence, given its neighbours and best hit's score.
   */
  void (*rate) (DetObject *object);
} DetWindowKind;

static inline const DetWindowKind *
det_window_kind_of (const DetWindowModel *model)
{
  return (const DetWindowKind *) model->parent.kind;
}

static inline void
det_window_model_rate (const DetWindowModel *model, DetObject *object)
{
  (model->rate ? model->rate : det_window_kind_of (model)->rate) (object);
}

/* The defaults for this model. */
DetWindowSettings det_window_settings_for_model (const DetWindowModel *model);

/* Whether both give the same plan and the same hits. */
gboolean det_window_settings_equal (
    const DetWindowSettings *a, const DetWindowSettings *b);

/* For a kind's `check_settings` and `detector_new`. */
gboolean det_window_check_settings (
    const DetModel *model, const DetSettings *settings, GError **error);
DetDetector *det_window_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error);
