#include "tests/engine/hog/made-up-hog.h"

#define SQUARE 37

DetWindowModel *
made_up_hog (const Geometry *g)
{
  const DetHog hog = { g->block, g->stride, g->cell, .bins = g->bins };
  DetSize blocks = det_hog_window_blocks (&hog, g->window);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text,
      "model: { winSize: [%d, %d], blockSize: [%d, %d], blockStride: [%d, %d], "
      "cellSize: [%d, %d], nbins: %d, gammaCorrection: %d, signedGradient: %d, "
      "winSigma: %d, L2HysThreshold: %de-2, SVMDetector: [",
      g->window.width, g->window.height, g->block.width, g->block.height,
      g->stride.width, g->stride.height, g->cell.width, g->cell.height, g->bins,
      g->gamma, g->is_signed, g_test_rand_int_range (2, 9),
      g_test_rand_int_range (10, 50));
  for (gint i = blocks.width * blocks.height * det_hog_block_values (&hog);
       i > 0; i--)
    g_string_append_printf (
        text, "%de-4,", g_test_rand_int_range (-2000, 2000));
  g_string_append (text, "] }");
  return test_model_parse (DET_MODEL_HOG, text->str, NULL);
}

DetPlane
made_up_hog_picture (gint width, gint height)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_rand_int ());
  DetPlane picture = { g_malloc ((gsize) width * height), width, width,
    height };

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      guint8 noise = g_rand_int (rand);
      const guint8 kinds[] = { noise, 100 + noise % 3, x / 3 % 2 * 255,
        (x + y) * 9, y / 2 % 2, (x - y) * 5, 255 };

      picture.data[y * width + x] =
          kinds[(x / SQUARE + y / SQUARE * 3) % G_N_ELEMENTS (kinds)];
    }
  }
  return picture;
}
