/* Learns a camera's perspective from its confident objects, and says for each
 * scan whether it may rely on that. What one scan shows applies a fixed number
 * of scans later, so that no result depends on the timing of threads. */

#pragma once

#include "engine/detect/detector.h"
#include "engine/window/perspective.h"

typedef struct DetSurveyor DetSurveyor;

/* One scan's part. */
typedef struct {
  gboolean narrow; /* only what the perspective allows is scanned */
  gboolean known; /* whether there is a perspective */
  gboolean trusted; /* and what it does not allow is not reported */
  DetPerspective perspective;

  /*< private >*/
  guint64 number, beginning;
} DetSurvey;

DetSurveyor *det_surveyor_new (guint max_in_flight);
void det_surveyor_free (DetSurveyor *surveyor);

/* These two are for the thread that submits. */
void det_surveyor_restart (DetSurveyor *surveyor);
DetSurvey det_surveyor_begin (DetSurveyor *surveyor);

/* For the thread that collects. Takes the DetObjects of all that @search has
 * scanned. Unless @survey is narrow, it brings that up to date with them. */
gboolean det_surveyor_finish (DetSurveyor *surveyor, DetSurvey *survey,
    const DetSearch *search, const GArray *objects, GError **error);
