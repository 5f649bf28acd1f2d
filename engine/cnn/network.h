/* A detector network, compiled to steps that suit any size of input, and the
 * plan of its memory for one size. Both are immutable. */

#pragma once

#include "engine/cnn/heads.h"
#include "engine/device/device.h"

/* Of a network's input. */
#define DET_MAX_INPUT_SIDE 8192
/* In values, of all tensors that are alive at once. */
#define DET_MAX_ARENA (1 << 29)

struct DetNetwork {
  const DetStep *steps; /* each after those that it waits for */
  guint n_steps;
  DetHeads heads;

  GStrv
      class_names; /* from the file, valid UTF-8, one for each class; or NULL */
  DetSize declared_size; /* of the file's input; 0 where it is left open */
  gint size_multiple; /* of each side of an input */
};

typedef struct {
  DetNetwork *network;
  DetSize size; /* of the input */
  const DetTensor *tensors;
  guint n_tensors;
  gsize
      arena_values; /* the heads' tensors last until the last step has ended */
} DetProgram;

/* Whether @bytes begin as an ONNX file does. */
gboolean det_onnx_recognise (GBytes *bytes);

/* The stem's weights take the bytes of input.h, whatever order and range the
 * family was trained on. */
DetNetwork *det_network_from_onnx (GBytes *bytes, GError **error);
DetNetwork *det_network_ref (DetNetwork *network);
void det_network_unref (DetNetwork *network);

/* Holds a reference to @network. Quick, since nothing is done to the weights.
 */
DetProgram *det_program_new (DetNetwork *network, DetSize size, GError **error);
DetProgram *det_program_ref (DetProgram *program);
void det_program_unref (DetProgram *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetNetwork, det_network_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetProgram, det_program_unref)
