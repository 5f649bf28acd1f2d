/* Frames and levels on the CPU, against the formulas that define them. */

#include "cpu/device.h"
#include "cpu/window/levels.h"
#include "engine/device/resize.h"
#include "tests/cpu/checkasm.h"

/* Large enough for several bands, and for two runs of columns. */
#define WIDTH 1101
#define HEIGHT 503
#define STRIDE (3 * WIDTH + 5)

typedef struct {
  DetDevice *device;
  DetFrame *frame;
  DetPicture picture;
} LoadedFrame;

static void
set_up (LoadedFrame *self, gconstpointer data)
{
  self->device = det_cpu_device_new (3, det_cpu_flags ());
  self->frame = det_frame_new (self->device, NULL);
  self->picture = det_picture_of_gray (
      &(DetPlane){ check_input_new (STRIDE * HEIGHT, CHECK_RANDOM), STRIDE,
          WIDTH, HEIGHT },
      DET_MEMORY_HOST);
  g_assert_true (
      det_frame_load (self->frame, &self->picture, DET_FRAME_GRAY, NULL));
}

static void
tear_down (LoadedFrame *self, gconstpointer data)
{
  det_frame_free (self->frame);
  det_device_unref (self->device);
  g_free (self->picture.planes[0]);
}

static void
test_load (LoadedFrame *self, gconstpointer data)
{
  const DetLumaFormat bgr = { DET_LUMA_RGB, 3, .offsets = { 2, 1, 0 } };
  DetFrame *frame = self->frame;
  g_auto (CheckOutput) copy = check_output_new (WIDTH * HEIGHT);
  DetPlane host = { copy.data, WIDTH, WIDTH, HEIGHT };

  g_assert_true (frame->gray.data == self->picture.planes[0]);

  self->picture.format = (DetPixelFormat){ .is_rgb = true,
    .n_planes = 1,
    .n_components = 3,
    .depth = 8,
    .components = { { .offset = 2, .step = 3 }, { .offset = 1, .step = 3 },
        { .step = 3 } } };
  g_assert_true (det_frame_load (frame, &self->picture, DET_FRAME_GRAY, NULL));
  g_assert_true (frame->ops->download (frame, &frame->gray, &host, NULL));
  for (gint y = 0; y < HEIGHT; y++)
    for (gint x = 0; x < WIDTH; x++)
      g_assert_cmpint (det_plane_row (&host, y)[x], ==,
          det_luma_at (&bgr, self->picture.planes[0] + y * STRIDE, x));
}

static void
assert_resized (
    const DetPlane *source, DetSize size, gint left, gint top, DetPlane part)
{
  gdouble ratio_x = det_resize_ratio (source->width, size.width);
  gdouble ratio_y = det_resize_ratio (source->height, size.height);

  for (gint y = 0; y < part.height; y++) {
    DetTap down = det_resize_tap (ratio_y, top + y, source->height);

    for (gint x = 0; x < part.width; x++) {
      DetTap across = det_resize_tap (ratio_x, left + x, source->width);
      guint32 rows[2];

      for (gint i = 0; i < 2; i++) {
        const guint8 *row =
            det_plane_row (source, MIN (down.index + i, source->height - 1));

        rows[i] = det_resize_blend (row[across.index],
            row[MIN (across.index + 1, source->width - 1)], across.weight);
      }
      g_assert_cmpint (det_plane_row (&part, y)[x], ==,
          det_resize_round (det_resize_blend (rows[0], rows[1], down.weight)));
    }
  }
}

static void
test_build_levels (LoadedFrame *self, gconstpointer data)
{
  static const DetSize sizes[] = { { 1001, 457 }, { 1, 1 }, { 256, 600 } };

  g_assert_true (
      det_frame_build_levels (self->frame, sizes, G_N_ELEMENTS (sizes), NULL));
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    assert_resized (&self->frame->gray, sizes[i], 0, 0,
        *det_frame_find_level (self->frame, sizes[i].width, sizes[i].height));
}

static DetPlane
read_level (LoadedFrame *self, DetCpuLevels *levels, DetSize base,
    DetLevel level, DetBox part)
{
  g_autoptr (GArray) list = g_array_new (FALSE, FALSE, sizeof (DetLevel));
  g_autoptr (GArray) patches = g_array_new (FALSE, TRUE, sizeof (DetPatch));
  DetPlan plan = { base, g_array_append_val (list, level),
    g_array_set_size (patches, 1), .serial = 1 };

  det_cpu_levels_prepare (levels, self->frame, &plan);
  return det_cpu_levels_read (levels, 0, &part, 2);
}

static void
test_read_levels (LoadedFrame *self, gconstpointer data)
{
  const DetSize whole = { WIDTH, HEIGHT }, small = { 300, 200 };
  const DetSize enlarged = { 1300, 600 };
  const DetBox part = { 17, 9, 150, 60 }, region = { 40, 30, 500, 333 };
  DetCpuLevels *levels = det_cpu_levels_new (self->device);
  DetPlane source = det_plane_crop (&self->frame->gray, &region);

  assert_resized (&source, small, part.x, part.y,
      read_level (
          self, levels, whole, (DetLevel){ region, .size = small }, part));
  assert_resized (&self->frame->gray, enlarged, region.x + part.x,
      region.y + part.y,
      read_level (self, levels, enlarged,
          (DetLevel){ region, .size = { region.width, region.height } }, part));

  g_assert_true (det_frame_build_levels (self->frame, &small, 1, NULL));
  DetPlane reused = read_level (self, levels, whole,
      (DetLevel){ { 0, 0, WIDTH, HEIGHT }, .size = small }, part);
  const DetPlane *built = det_frame_find_level (self->frame, 300, 200);
  g_assert_true (reused.data == det_plane_crop (built, &part).data);
  det_cpu_levels_free (levels);
}

static guint8
mean_of_cell (const DetPlane *gray, gint left, gint top, gint cell)
{
  guint sum = 0, count = 0;

  for (gint y = top; y < MIN (top + cell, HEIGHT); y++)
    for (gint x = left; x < MIN (left + cell, WIDTH); x++, count++)
      sum += det_plane_row (gray, y)[x];
  return floor ((gdouble) sum / count + 0.5);
}

static void
test_cell_means (LoadedFrame *self, gconstpointer data)
{
  static const gint cells[] = { 1, 2, 7, 16, 2000 };

  for (guint i = 0; i < G_N_ELEMENTS (cells); i++) {
    gint cell = cells[i];
    gint columns = (WIDTH - 1) / cell + 1, rows = (HEIGHT - 1) / cell + 1;
    g_auto (CheckOutput) means = check_output_new (columns * rows);
    DetPlane host = { means.data, columns, columns, rows };

    g_assert_true (
        self->frame->ops->cell_means (self->frame, cell, &host, NULL));
    for (gint y = 0; y < rows; y++)
      for (gint x = 0; x < columns; x++)
        g_assert_cmpint (det_plane_row (&host, y)[x], ==,
            mean_of_cell (&self->frame->gray, x * cell, y * cell, cell));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/frame/load", LoadedFrame, NULL, set_up, test_load, tear_down);
  g_test_add (
      "/frame/levels", LoadedFrame, NULL, set_up, test_build_levels, tear_down);
  g_test_add ("/frame/cell-means", LoadedFrame, NULL, set_up, test_cell_means,
      tear_down);
  g_test_add (
      "/levels/read", LoadedFrame, NULL, set_up, test_read_levels, tear_down);
  return g_test_run ();
}
