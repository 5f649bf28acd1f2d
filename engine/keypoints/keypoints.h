/* Finds the strongest fast-Hessian keypoints of a frame, on any device. */

#pragma once

#include "engine/device/frame.h"
#include "engine/base/results.h"
#include "engine/keypoints/hessian-math.h"

#define DET_MAX_KEYPOINTS (1 << 20)

typedef struct {
  gfloat threshold; /* the least response, for pixels from 0 to 255 */
  guint octaves; /* 1 to DET_HESSIAN_MAX_OCTAVES */
  guint max_points; /* 1 to DET_MAX_KEYPOINTS */
} DetKeypointSettings;

/* Takes one frame at a time, which stays as it is until it is collected. */
typedef struct {
  gboolean (*submit) (DetKeypointFinder *finder, DetFrame *frame,
      const DetKeypointSettings *settings, GError **error);
  /* Waits, and lends the strongest blobs, in the order of det_blob_precedes(),
   * until the next submit. */
  gboolean (*collect) (DetKeypointFinder *finder, const DetBlob **blobs,
      guint *n_blobs, GError **error);
  /* Waits for a frame that was not collected. */
  void (*free) (DetKeypointFinder *finder);
} DetKeypointFinderOps;

struct DetKeypointFinder {
  const DetKeypointFinderOps *ops;
};

DetKeypointFinder *det_keypoint_finder_new (DetDevice *device, GError **error);
void det_keypoint_finder_free (DetKeypointFinder *finder);

gboolean det_keypoint_finder_submit (DetKeypointFinder *finder, DetFrame *frame,
    const DetKeypointSettings *settings, GError **error);

/* Waits, and replaces @keypoints with DetKeypoints, the strongest first. */
gboolean det_keypoint_finder_collect (
    DetKeypointFinder *finder, GArray *keypoints, GError **error);

/* Cuts what laxer settings found in the same octaves down to @settings. */
void det_keypoints_narrow (
    GArray *keypoints, const DetKeypointSettings *settings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetKeypointFinder, det_keypoint_finder_free)
