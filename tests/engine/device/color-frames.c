/* Frames that keep their colour, on the back end under test. */

#include "cpu/pixels.h"
#include "tests/engine/common/pixel-formats.h"
#include "tests/support/backend.h"
#include "tests/support/pictures.h"

static DetDevice *device;

/* A picture of noise, and a copy of each plane that no back end has seen. */
typedef struct {
  DetPicture picture;
  DetPlane *originals[DET_MAX_PLANES];
} NoisePicture;

/* The CPU has no pinned memory of its own, and reads it like any other. */
static gboolean
device_allocates (DetMemoryKind memory)
{
  return memory == DET_MEMORY_PINNED && device->ops->input_alloc;
}

static NoisePicture
noise_new (
    const NamedFormat *named, DetSize size, gint padding, DetMemoryKind memory)
{
  NoisePicture self = { .picture = { named->format, memory, .width = size.width,
                            .height = size.height } };

  for (gint i = 0; i < named->format.n_planes; i++) {
    DetPlane plane = {
      .width = named->blocks[i].bytes *
          det_divide_up (size.width, named->blocks[i].width),
      .height = det_divide_up (size.height, named->blocks[i].height),
    };

    plane.stride =
        plane.width + padding * det_divide_up (named->format.depth, 8);

    gsize bytes = (gsize) plane.stride * (plane.height - 1) + plane.width;
    plane.data = device_allocates (memory)
        ? device->ops->input_alloc (device, memory, bytes, NULL)
        : g_malloc (bytes);
    g_assert_nonnull (plane.data);
    memset (plane.data, 128, bytes);
    test_picture_add_noise (&plane, 128, g_test_rand_int ());

    self.picture.planes[i] = plane.data;
    self.picture.strides[i] = plane.stride;
    self.originals[i] = test_picture_copy (&plane);
  }
  return self;
}

static void
noise_clear (NoisePicture *self)
{
  for (gint i = 0; i < self->picture.format.n_planes; i++) {
    if (device_allocates (self->picture.memory))
      device->ops->input_free (
          device, self->picture.memory, self->picture.planes[i]);
    else
      g_free (self->picture.planes[i]);
    test_picture_free (self->originals[i]);
  }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NoisePicture, noise_clear)

static void
load (DetFrame *frame, const DetPicture *picture, DetFrameContent content)
{
  g_autoptr (GError) error = NULL;

  det_frame_load (frame, picture, content, &error);
  g_assert_no_error (error);
}

static DetPlane *
download (DetFrame *frame, DetPlane plane)
{
  g_autoptr (GError) error = NULL;
  DetPlane *host = test_picture_new (plane.width, plane.height);

  frame->ops->download (frame, &plane, host, &error);
  g_assert_no_error (error);
  return host;
}

static void
assert_holds (DetFrame *frame, DetPlane plane, const DetPlane *expected)
{
  g_autoptr (DetPlane) found = download (frame, plane);

  g_assert_cmpint (found->height, ==, expected->height);
  for (gint y = 0; y < expected->height; y++)
    g_assert_cmpmem (det_plane_row (found, y), found->width,
        det_plane_row (expected, y), expected->width);
}

static void
check_load (DetFrame *frame, const NoisePicture *noise, DetFrameContent content)
{
  const DetPicture *picture = &noise->picture;

  load (frame, picture, content);
  g_assert_true (
      det_pixel_format_equal (&frame->color.format, &picture->format));
  for (gint i = 0; i < picture->format.n_planes; i++)
    assert_holds (
        frame, det_picture_plane (&frame->color, i), noise->originals[i]);

  if (content & DET_FRAME_GRAY) {
    g_autoptr (DetFrame) gray_only = det_frame_new (device, NULL);

    g_assert_nonnull (gray_only);
    load (gray_only, picture, DET_FRAME_GRAY);
    g_autoptr (DetPlane) expected = download (gray_only, gray_only->gray);
    g_assert_cmpint (expected->width, ==, picture->width);
    g_assert_cmpint (expected->height, ==, picture->height);
    assert_holds (frame, frame->gray, expected);
  }
}

/* One frame takes them all, so that its memory grows and is used again. Each
 * load has new noise, so that pixels left from the last one cannot pass. */
static void
test_format (gconstpointer named)
{
  static const struct {
    DetSize size;
    gint padding; /* in samples */
  } shapes[] = { { { 1, 1 }, 0 }, { { 64, 48 }, 0 }, { { 1101, 503 }, 7 },
    { { 37, 21 }, 0 }, { { 130, 3 }, 64 } };
  static const DetMemoryKind memories[] = { DET_MEMORY_HOST,
    DET_MEMORY_PINNED };
  static const DetFrameContent contents[] = { DET_FRAME_COLOR,
    DET_FRAME_COLOR | DET_FRAME_GRAY };
  g_autoptr (DetFrame) frame = det_frame_new (device, NULL);

  g_assert_nonnull (frame);
  for (guint s = 0; s < G_N_ELEMENTS (shapes); s++) {
    for (guint m = 0; m < G_N_ELEMENTS (memories); m++) {
      for (guint c = 0; c < G_N_ELEMENTS (contents); c++) {
        g_auto (NoisePicture) noise =
            noise_new (named, shapes[s].size, shapes[s].padding, memories[m]);

        check_load (frame, &noise, contents[c]);
      }
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  device = test_backend_open ();
  for (guint i = 0; i < G_N_ELEMENTS (pixel_formats); i++) {
    g_autofree gchar *path =
        g_strconcat ("/color/", pixel_formats[i].name, NULL);

    g_test_add_data_func (path, &pixel_formats[i], test_format);
  }

  int status = g_test_run ();

  det_device_unref (device);
  return status;
}
