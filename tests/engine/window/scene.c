#include "tests/engine/window/scene.h"

#include <stdlib.h>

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

DetWindowModel *
scene_model_new (const DetModelKind *kind)
{
  g_autofree gchar *text =
      kind == DET_MODEL_HOG ? square_hog () : g_strdup (square_cascade);

  return test_model_parse (kind, text, NULL);
}

DetPlane *
scene_new (gint width, gint height)
{
  DetPlane *picture = test_picture_new (width, height);

  test_picture_fill (picture, (DetBox){ 0, 0, width, height }, BACKGROUND);
  return picture;
}

void
scene_draw (DetPlane *picture, DetBox box, gint contrast)
{
  test_picture_fill (picture,
      (DetBox){ box.x + box.width / 4, box.y + box.height / 4, box.width / 2,
          box.height / 2 },
      BACKGROUND + contrast);
}

DetDevice *
scene_device (void)
{
  static DetDevice *device;

  if (!device)
    device = test_backend_open ();
  return device;
}

GArray *
scene_search (DetSearch *search, const DetWindowSettings *settings,
    const DetPlane *picture, const GArray *parents, DetSearchReport *report)
{
  g_autoptr (DetFrame) frame =
      test_picture_load (picture, search->detector->device);

  test_search_submit (search, settings, frame, parents);
  return test_search_collect (search, report);
}

const DetObject *
scene_find (const GArray *objects, DetBox box)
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
