/* What a DetNetwork holds beyond that which back ends see. */

#pragma once

#include "engine/cnn/network.h"

/* A tensor at any size of input. A cell is a square of `size_multiple`. */
typedef struct {
  gint64 buffer_start; /* in values for each cell */
  gint32 first_channel, channels, pitch, stride;
} DetTensorPlan;

typedef struct {
  DetNetwork parent;
  GArray *tensors; /* DetTensorPlan */
  gint64 arena_per_cell;
  GPtrArray *blocks; /* what the steps are and point to, for g_free() */
} DetCompiledNetwork;

/* Without steps yet. Release it with det_network_unref(). */
DetCompiledNetwork *det_compiled_network_new (void);
