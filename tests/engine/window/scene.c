#include "tests/engine/window/scene.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/box.h"
#include "tests/support/backend.h"

#define BACKGROUND 80

/* The middle half of the window is much brighter than the whole. */
static const gchar square_cascade[] =
    "<opencv_storage><c><stageType>BOOST</stageType>"
    "<featureType>HAAR</featureType><width>24</width><height>24</height>"
    "<featureParams><maxCatCount>0</maxCatCount></featureParams>"
    "<stages><_><stageThreshold>0</stageThreshold><weakClassifiers><_>"
    "<internalNodes>0 -1 0 -100</internalNodes><leafValues>-1 1</leafValues>"
    "</_></weakClassifiers></_>"
    "<_><stageThreshold>0</stageThreshold><weakClassifiers><_>"
    "<internalNodes>0 -1 0 1.55</internalNodes><leafValues>-1 1</leafValues>"
    "</_></weakClassifiers></_></stages>"
    "<features><_><rects><_>0 0 24 24 -1</_><_>6 6 12 12 4</_></rects></_>"
    "</features></c></opencv_storage>";

/* One block of 4x4 cells, whose middle four hold the square's edges. */
static gchar *
square_hog (void)
{
  GString *text = g_string_new (
      "%YAML:1.0\n---\nsquare: !!opencv-object-detector-hog\n"
      "   winSize: [ 24, 24 ]\n   blockSize: [ 24, 24 ]\n"
      "   blockStride: [ 3, 3 ]\n   cellSize: [ 6, 6 ]\n   nbins: 4\n"
      "   derivAperture: 1\n   winSigma: 100.\n   histogramNormType: 0\n"
      "   L2HysThreshold: 1.\n   gammaCorrection: 0\n   nlevels: 64\n"
      "   signedGradient: 1\n   SVMDetector: [ ");

  /* Bins point right and down, left and down, left and up, right and up. */
  for (gint x = 0; x < 4; x++) {
    for (gint y = 0; y < 4; y++) {
      gint inward = x < 2 ? (y < 2 ? 0 : 3) : (y < 2 ? 1 : 2);

      for (gint bin = 0; bin < 4; bin++)
        g_string_append (text, bin == inward ? "1, " : "0, ");
    }
  }
  return g_string_free (g_string_append (text, "-2.7 ]\n"), FALSE);
}

DetModel *
test_model_new (DetModelKind kind)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *text =
      kind == DET_MODEL_HOG ? square_hog () : g_strdup (square_cascade);
  DetModel *model = det_model_parse (kind, text, NULL, &error);

  g_assert_no_error (error);
  return model;
}

TestPicture *
test_picture_new (gint width, gint height)
{
  TestPicture *picture = g_new (TestPicture, 1);
  gsize size = (gsize) width * height;

  *picture = (TestPicture){ g_malloc (size), width, width, height };
  memset (picture->data, BACKGROUND, size);
  return picture;
}

void
test_picture_free (TestPicture *picture)
{
  g_free (picture->data);
  g_free (picture);
}

void
test_picture_add_noise (TestPicture *picture, GRand *rand, gint amplitude)
{
  for (gint i = 0; i < picture->width * picture->height; i++)
    picture->data[i] += g_rand_int_range (rand, -amplitude, amplitude + 1);
}

void
test_picture_draw (TestPicture *picture, DetBox box, gint contrast)
{
  for (gint y = box.height / 4; y < box.height * 3 / 4; y++)
    memset (
        picture->data + (box.y + y) * picture->stride + box.x + box.width / 4,
        BACKGROUND + contrast, box.width / 2);
}

static DetDevice *
shared_device (void)
{
  static DetDevice *device;

  if (!device)
    device = test_backend_open ();
  return device;
}

void
test_configure (DetDetector *detector, const DetSettings *settings)
{
  g_autoptr (GError) error = NULL;

  det_detector_configure (detector, settings, &error);
  g_assert_no_error (error);
}

DetDetector *
test_detector_new (
    DetModel *model, const DetSettings *settings, guint in_flight)
{
  g_autoptr (GError) error = NULL;
  DetDetector *detector =
      det_detector_new (shared_device (), model, in_flight, &error);

  g_assert_no_error (error);
  test_configure (detector, settings);
  return detector;
}

DetFrame *
test_frame_new (const TestPicture *picture)
{
  g_autoptr (GError) error = NULL;
  DetFrame *frame = det_frame_new (shared_device (), &error);

  g_assert_no_error (error);
  det_frame_load (frame,
      &(DetPicture){ { .kind = DET_LUMA_8_BIT, .pixel_bytes = 1 },
          DET_MEMORY_HOST, picture->data, picture->stride, picture->width,
          picture->height },
      &error);
  g_assert_no_error (error);
  return frame;
}

GArray *
test_objects_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (DetObject));
}

void
test_objects_add (GArray *objects, gint id, DetBox box)
{
  g_array_append_vals (objects, &(DetObject){ .id = id, .box = box }, 1);
}

GArray *
test_collect (DetDetector *detector, DetScanReport *report)
{
  g_autoptr (GError) error = NULL;
  GArray *objects = test_objects_new ();

  det_detector_collect (detector, objects, report, &error);
  g_assert_no_error (error);
  return objects;
}

GArray *
test_scan (DetDetector *detector, const TestPicture *picture,
    const GArray *parents, DetScanReport *report)
{
  g_autoptr (DetFrame) frame = test_frame_new (picture);
  g_autoptr (GError) error = NULL;

  det_detector_submit (detector, frame, parents, &error);
  g_assert_no_error (error);
  return test_collect (detector, report);
}

void
test_assert_same_objects (const GArray *a, const GArray *b)
{
  g_assert_cmpuint (a->len, ==, b->len);
  for (guint i = 0; i < a->len; i++) {
    const DetObject *first = &g_array_index (a, DetObject, i);
    const DetObject *second = &g_array_index (b, DetObject, i);

    g_assert_true (det_box_equal (&first->box, &second->box));
    g_assert_cmpint (first->parent, ==, second->parent);
    g_assert_cmpuint (first->neighbors, ==, second->neighbors);
    g_assert_cmpfloat_with_epsilon (first->score, second->score, 1e-4);
  }
}

const DetObject *
test_find (const GArray *objects, DetBox box)
{
  for (guint i = 0; i < objects->len; i++) {
    const DetObject *object = &g_array_index (objects, DetObject, i);
    DetBox found = object->box;

    if (abs (2 * (found.x - box.x) + found.width - box.width) < box.width / 3 &&
        abs (2 * (found.y - box.y) + found.height - box.height) <
            box.height / 3 &&
        abs (found.width - box.width) < box.width / 3)
      return object;
  }
  return NULL;
}
