#include "engine/keypoints/keypoints.h"

DetKeypointFinder *
det_keypoint_finder_new (DetDevice *device, GError **error)
{
  return device->ops->keypoint_finder_new (device, error);
}

void
det_keypoint_finder_free (DetKeypointFinder *finder)
{
  finder->ops->free (finder);
}

gboolean
det_keypoint_finder_submit (DetKeypointFinder *finder, DetFrame *frame,
    const DetKeypointSettings *settings, GError **error)
{
  if (settings->threshold >= 0 && settings->octaves >= 1 &&
      settings->octaves <= DET_HESSIAN_MAX_OCTAVES &&
      settings->max_points >= 1 && settings->max_points <= DET_MAX_KEYPOINTS)
    return finder->ops->submit (finder, frame, settings, error);

  g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
      "keypoints need a threshold of at least 0, 1 to %d octaves and a limit "
      "of 1 to %d points",
      DET_HESSIAN_MAX_OCTAVES, DET_MAX_KEYPOINTS);
  return FALSE;
}

gboolean
det_keypoint_finder_collect (
    DetKeypointFinder *finder, GArray *keypoints, GError **error)
{
  const DetBlob *blobs;
  guint n_blobs;

  if (!finder->ops->collect (finder, &blobs, &n_blobs, error))
    return FALSE;

  g_array_set_size (keypoints, n_blobs);
  for (guint i = 0; i < n_blobs; i++)
    g_array_index (keypoints, DetKeypoint, i) = (DetKeypoint){
      .x = blobs[i].x,
      .y = blobs[i].y,
      .scale = blobs[i].scale,
      .response = fabsf (blobs[i].response),
      .sign = blobs[i].response > 0 ? 1 : -1,
    };
  return TRUE;
}

void
det_keypoints_narrow (GArray *keypoints, const DetKeypointSettings *settings)
{
  guint kept = MIN (keypoints->len, settings->max_points);

  while (kept > 0 &&
      g_array_index (keypoints, DetKeypoint, kept - 1).response <
          settings->threshold)
    kept--;
  g_array_set_size (keypoints, kept);
}
