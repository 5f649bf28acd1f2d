/* A filter's weights in the order in which the routines read them. */

#pragma once

#include <glib.h>

#include "engine/cnn/steps.h"

/* Each returns @filter with weights of its own, as [@group of outputs][the
 * weights of one output][output of the group]. The bias is still @filter's. */
DetFilter det_cpu_pack_dense (const DetFilter *filter, gint group);
DetFilter det_cpu_pack_depthwise (const DetFilter *filter, gint group);

/* Takes a packed filter, or one that is all zeros. */
void det_cpu_clear_packed (DetFilter *packed);

/* For a DetWordProduct. A row with an odd number of weights ends with a 0. */
typedef struct {
  gint16 *words;
  gint n_pairs; /* in a row */
  float *scales;
} DetStemWeights;

/* Rounds each output's weights to 16 bits, and leaves out the fourth input. */
DetStemWeights det_cpu_pack_stem (const DetFilter *filter, gint group);
void det_cpu_clear_stem (DetStemWeights *stem);
