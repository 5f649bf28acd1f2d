/* Tells when a camera shows another view, from the means of small cells. */

#pragma once

#include "engine/device/frame.h"

typedef struct {
  /*< private >*/
  DetSize frame;
  GByteArray *means, *usual;
} DetBackdrop;

void det_backdrop_init (DetBackdrop *backdrop);
void det_backdrop_clear (DetBackdrop *backdrop);

/* If @frame is the first or has @changed, it is the view from now on. */
gboolean det_backdrop_compare (
    DetBackdrop *backdrop, DetFrame *frame, gboolean *changed, GError **error);
