#include <dlib/image_keypoint/hessian_pyramid.h>
#include <dlib/image_transforms/integral_image.h>

#include "tests/engine/keypoints/dlib-keypoints.h"

GArray *
dlib_find_keypoints (const DetPlane *picture, gdouble threshold, guint octaves)
{
  /* Kept, so that the benchmark does not time their allocation. */
  static dlib::array2d<unsigned char> pixels;
  static dlib::integral_image integral;
  static dlib::hessian_pyramid pyramid;
  static std::vector<dlib::interest_point> points;
  GArray *keypoints = g_array_new (FALSE, FALSE, sizeof (DetKeypoint));

  pixels.set_size (picture->height, picture->width);
  for (int y = 0; y < picture->height; y++)
    memcpy (&pixels[y][0], picture->data + y * picture->stride, picture->width);
  integral.load (pixels);
  pyramid.build_pyramid (integral, octaves, 4, 2);
  dlib::get_interest_points (pyramid, threshold, points);

  for (const dlib::interest_point &point : points) {
    DetKeypoint keypoint = { (float) point.center.x (),
      (float) point.center.y (), (float) point.scale, (float) point.score,
      (gint32) point.laplacian };

    g_array_append_val (keypoints, keypoint);
  }
  return keypoints;
}
