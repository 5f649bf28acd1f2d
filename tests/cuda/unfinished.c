/* From GStreamer 1.24 on, a decoder pushes a picture that its CUDA stream is
 * yet to write. Whoever reads it or draws on it has to come after that. */

#include "cuda/device.h"
#include "cuda/memory.h"
#include "engine/device/drawing.h"
#include "engine/device/frame.h"
#include "tests/support/backend.h"

#define SIDE 64
/* In the first, allocations may wait for the whole device. */
#define N_ROUNDS 3

typedef struct {
  DetDevice *gpu;
  DetCudaScope *scope;
  DetCudaStream stream;
  DetCudaBuffer pixels, other_work;
  DetPicture picture;
} Producer;

static void
set_up (Producer *self, gconstpointer unused)
{
  self->gpu = test_backend_open ();
  self->scope = det_cuda_enter (self->gpu, NULL);
  g_assert_true (det_cuda_stream_init (&self->stream, NULL));
  g_assert_true (det_cuda_buffer_reserve (&self->pixels, DET_MEMORY_PINNED,
      (gsize) SIDE * SIDE, &self->stream, NULL));
  g_assert_true (det_cuda_buffer_reserve (
      &self->other_work, DET_MEMORY_DEVICE, 64 << 20, &self->stream, NULL));
  self->picture = det_picture_of_gray (
      &(DetPlane){ self->pixels.data, SIDE, SIDE, SIDE }, DET_MEMORY_DEVICE);
  self->picture.cuda_stream = self->stream.handle;
}

static void
tear_down (Producer *self, gconstpointer unused)
{
  det_cuda_stream_clear (&self->stream);
  det_cuda_buffer_clear (&self->pixels);
  det_cuda_buffer_clear (&self->other_work);
  det_cuda_leave (self->scope);
  det_device_unref (self->gpu);
}

static void
queue_fill (Producer *self, const DetCudaBuffer *buffer, guint8 value)
{
  g_assert_true (DET_CU (NULL, cuMemsetD32Async,
      det_cuda_address (buffer->data), value * 0x01010101u,
      buffer->size / sizeof (guint32), self->stream.handle));
}

static void
produce_late (Producer *self, guint8 value)
{
  for (gint i = 0; i < 100; i++)
    queue_fill (self, &self->other_work, 0);
  queue_fill (self, &self->pixels, value);
}

static void
test_reading (Producer *self, gconstpointer unused)
{
  g_autoptr (DetFrame) frame = det_frame_new (self->gpu, NULL);

  for (guint8 value = 1; value <= N_ROUNDS; value++) {
    guint8 mean = 0;

    produce_late (self, value);
    g_assert_true (
        det_frame_load (frame, &self->picture, DET_FRAME_GRAY, NULL));
    g_assert_true (frame->ops->cell_means (
        frame, SIDE, &(DetPlane){ &mean, 1, 1, 1 }, NULL));
    g_assert_cmpuint (mean, ==, value);
  }
}

static void
test_drawing (Producer *self, gconstpointer unused)
{
  g_autoptr (DetDrawing) drawing = det_drawing_new ();
  const guint8 *pixels = self->pixels.data;

  det_drawing_begin (drawing, &self->picture.format, SIDE, SIDE);
  det_drawing_outline (drawing, (DetBox){ 0, 0, SIDE, SIDE }, 2,
      (DetColor){ 255, 255, 255, 255 });
  for (guint8 value = 1; value <= N_ROUNDS; value++) {
    produce_late (self, value);
    g_assert_true (
        self->gpu->ops->draw (self->gpu, drawing, &self->picture, NULL));
    g_assert_true (det_cuda_stream_wait (&self->stream, NULL));
    g_assert_cmpuint (pixels[0], ==, 255);
    g_assert_cmpuint (pixels[SIDE / 2 * SIDE + SIDE / 2], ==, value);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_backend_require ();
  g_test_add ("/reading", Producer, NULL, set_up, test_reading, tear_down);
  g_test_add ("/drawing", Producer, NULL, set_up, test_drawing, tear_down);
  return g_test_run ();
}
