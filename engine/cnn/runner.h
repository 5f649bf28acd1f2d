/* A network on a device: passes over a frame in, candidates out. */

#pragma once

#include "engine/cnn/input.h"
#include "engine/cnn/network.h"
#include "engine/device/frame.h"

/* Of one frame, all passes together. */
#define DET_MAX_CANDIDATES (1 << 20)

/* One run of the network, on one part of a frame at one scale. */
typedef struct {
  DetProgram *program; /* of the runner's network, for `input.size` */
  DetInput input;
  gboolean is_crop; /* so that the next frame may not need its size */
} DetPass;

/* A back end's state for one frame in flight begins with this. All of it stays
 * as it is until it is collected. */
typedef struct {
  DetFrame *frame; /* in colour, on the runner's device */
  const DetPass *passes;
  guint n_passes; /* at least 1 */
  DetSelection selection;
} DetInference;

/* One thread submits and one, maybe another, collects, in the same order. */
typedef struct {
  DetInference *(*inference_new) (DetRunner *runner, GError **error);
  gboolean (*submit) (
      DetRunner *runner, DetInference *inference, GError **error);
  /* Waits, and appends every DetCandidate in any order. More than
   * DET_MAX_CANDIDATES are a DET_ERROR_LIMIT. */
  gboolean (*collect) (DetRunner *runner, DetInference *inference,
      GArray *candidates, GError **error);
  /* Waits if it was not collected. */
  void (*inference_free) (DetRunner *runner, DetInference *inference);
  void (*free) (DetRunner *runner);
} DetRunnerOps;

struct DetRunner {
  const DetRunnerOps *ops;
};
