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

/* Slots and frames follow the rules of DetScannerOps. */
typedef struct {
  gboolean (*submit) (DetKeypointFinder *finder, guint slot, DetFrame *frame,
      const DetKeypointSettings *settings, GError **error);
  /* Waits, and lends the strongest blobs, in the order of det_blob_precedes(),
   * until the slot's next submit. */
  gboolean (*collect) (DetKeypointFinder *finder, guint slot,
      const DetBlob **blobs, guint *n_blobs, GError **error);
  /* Waits for slots that were not collected. */
  void (*free) (DetKeypointFinder *finder);
} DetKeypointFinderOps;

struct DetKeypointFinder {
  const DetKeypointFinderOps *ops;
};

DetKeypointFinder *det_keypoint_finder_new (
    DetDevice *device, guint slots, GError **error);
void det_keypoint_finder_free (DetKeypointFinder *finder);

gboolean det_keypoint_finder_submit (DetKeypointFinder *finder, guint slot,
    DetFrame *frame, const DetKeypointSettings *settings, GError **error);

/* Waits, and replaces @keypoints with DetKeypoints, the strongest first. */
gboolean det_keypoint_finder_collect (
    DetKeypointFinder *finder, guint slot, GArray *keypoints, GError **error);

/* Cuts what laxer settings found in the same octaves down to @settings. */
void det_keypoints_narrow (
    GArray *keypoints, const DetKeypointSettings *settings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetKeypointFinder, det_keypoint_finder_free)
