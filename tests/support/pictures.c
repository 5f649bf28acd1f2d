#include "tests/support/pictures.h"

#include <gst/video/video.h>
#include <string.h>

#include "cpu/pixels.h"
#include "tests/support/backend.h"

#define MAX_WAIT (60 * GST_SECOND)

struct TestVideo {
  GstElement *pipeline, *sink;
};

DetPlane *
test_picture_new (gint width, gint height)
{
  DetPlane picture = { g_malloc0_n (height, width + 5), width + 5, width,
    height };

  return g_memdup2 (&picture, sizeof picture);
}

DetPlane *
test_picture_copy (const DetPlane *picture)
{
  DetPlane *copy = test_picture_new (picture->width, picture->height);

  for (gint y = 0; y < copy->height; y++)
    memcpy (det_plane_row (copy, y), det_plane_row (picture, y), copy->width);
  return copy;
}

void
test_picture_free (DetPlane *picture)
{
  g_free (picture->data);
  g_free (picture);
}

void
test_picture_fill (DetPlane *picture, DetBox box, guint8 gray)
{
  gint left = MAX (box.x, 0), right = MIN (box.x + box.width, picture->width);
  gint bottom = MIN (box.y + box.height, picture->height);

  for (gint y = MAX (box.y, 0); y < bottom && left < right; y++)
    memset (det_plane_row (picture, y) + left, gray, right - left);
}

DetPlane *
test_picture_new_discs (gint width, gint height, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  DetPlane *picture = test_picture_new (width, height);

  for (gint largest = 64; largest >= 4; largest /= 2) {
    for (gint i = 0; i <= width * height / (12 * largest * largest); i++) {
      gint radius = g_rand_int_range (random, largest / 2, largest + 1);
      gint x = g_rand_int_range (random, 0, width);
      gint y = g_rand_int_range (random, 0, height);
      guint8 gray = g_rand_int (random);

      for (gint row = -radius; row <= radius; row++) {
        gint half = (gint) sqrt (radius * radius - row * row);

        test_picture_fill (
            picture, (DetBox){ x - half, y + row, 2 * half + 1, 1 }, gray);
      }
    }
  }
  return picture;
}

void
test_picture_add_noise (DetPlane *picture, gint amplitude, guint32 seed)
{
  guint64 state = seed;

  for (gint y = 0; y < picture->height; y++) {
    guint8 *row = det_plane_row (picture, y);

    for (gint x = 0; x < picture->width; x++) {
      /* GRand would take most of a test's time. */
      state = state * 6364136223846793005u + 1;
      gint noisy = row[x] + (gint) ((state >> 32) * (2 * amplitude + 1) >> 32) -
          amplitude;

      row[x] = CLAMP (noisy, 0, 255);
    }
  }
}

void
test_picture_multiply (DetPlane *picture, gdouble gain)
{
  guint8 table[256];

  for (gint gray = 0; gray < 256; gray++)
    table[gray] = (guint8) MIN (gray * gain + 0.5, 255);
  for (gint i = 0, size = picture->stride * picture->height; i < size; i++)
    picture->data[i] = table[picture->data[i]];
}

static gint
mirror (gint position, gint length)
{
  return position < length ? ABS (position) : 2 * (length - 1) - position;
}

void
test_picture_shift (DetPlane *picture, gint x, gint y)
{
  g_autoptr (DetPlane) source = test_picture_copy (picture);

  for (gint row = 0; row < source->height; row++) {
    const guint8 *from =
        det_plane_row (source, mirror (row - y, source->height));
    guint8 *to = det_plane_row (picture, row);

    for (gint column = 0; column < source->width; column++)
      to[column] = from[mirror (column - x, source->width)];
  }
}

/* Box-filters the rows of @source into the columns of @target. */
static void
blur_across (const DetPlane *source, DetPlane *target, gint radius)
{
  gfloat weight = 1.0f / (2 * radius + 1);

  for (gint y = 0; y < source->height; y++) {
    const guint8 *row = det_plane_row (source, y);
    gint sum = 0;

    for (gint x = -radius; x < radius; x++)
      sum += row[ABS (x)];
    for (gint x = 0; x < source->width; x++) {
      sum += row[mirror (x + radius, source->width)];
      det_plane_row (target, x)[y] = (guint8) (sum * weight + 0.5f);
      sum -= row[ABS (x - radius)];
    }
  }
}

void
test_picture_blur (DetPlane *picture, gint radius)
{
  g_autoptr (DetPlane) turned =
      test_picture_new (picture->height, picture->width);

  for (gint pass = 0; pass < 3; pass++) {
    blur_across (picture, turned, radius);
    blur_across (turned, picture, radius);
  }
}

DetFrame *
test_picture_load (const DetPlane *picture, DetDevice *device)
{
  g_autoptr (GError) error = NULL;
  DetFrame *frame = det_frame_new (device, &error);
  DetPicture source = det_picture_of_gray (picture, DET_MEMORY_HOST);

  g_assert_no_error (error);
  det_frame_load (frame, &source, DET_FRAME_GRAY, &error);
  g_assert_no_error (error);
  return frame;
}

GArray *
test_picture_find_keypoints (const DetPlane *picture, DetDevice *device,
    const DetKeypointSettings *settings)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DetFrame) frame = test_picture_load (picture, device);
  g_autoptr (DetKeypointFinder) finder =
      det_keypoint_finder_new (device, &error);
  GArray *keypoints = g_array_new (FALSE, FALSE, sizeof (DetKeypoint));

  if (finder && det_keypoint_finder_submit (finder, frame, settings, &error))
    det_keypoint_finder_collect (finder, keypoints, &error);
  g_assert_no_error (error);
  return keypoints;
}

static gboolean
lacks_plugin (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);

    if (!message || gst_message_has_name (message, "missing-plugin"))
      return message != NULL;
  }
}

TestVideo *
test_video_open (const gchar *sample)
{
  g_autofree gchar *path = test_sample_path (sample);
  g_autoptr (GError) error = NULL;
  TestVideo *video = g_new (TestVideo, 1);

  gst_init (NULL, NULL);
  video->pipeline = gst_parse_launch (
      "filesrc name=source ! decodebin ! videoconvert ! "
      "video/x-raw,format=GRAY8 ! appsink name=sink sync=false max-buffers=2",
      &error);
  if (g_error_matches (error, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_ELEMENT))
    test_skip (error->message);
  g_assert_no_error (error);

  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (video->pipeline), "source");
  video->sink = gst_bin_get_by_name (GST_BIN (video->pipeline), "sink");
  g_object_set (source, "location", path, NULL);
  gst_element_set_state (video->pipeline, GST_STATE_PLAYING);

  GstStateChangeReturn started =
      gst_element_get_state (video->pipeline, NULL, NULL, MAX_WAIT);
  if (started != GST_STATE_CHANGE_SUCCESS && lacks_plugin (video->pipeline))
    test_skip ("no decoder for the samples: install gstreamer1.0-libav");
  g_assert_cmpint (started, ==, GST_STATE_CHANGE_SUCCESS);
  return video;
}

DetPlane *
test_video_read (TestVideo *video)
{
  g_autoptr (GstSample) sample = NULL;
  GstVideoInfo info;
  GstVideoFrame frame;

  g_signal_emit_by_name (
      video->sink, "try-pull-sample", (GstClockTime) MAX_WAIT, &sample);
  if (!sample) {
    gboolean has_ended;

    g_object_get (video->sink, "eos", &has_ended, NULL);
    g_assert_true (has_ended);
    return NULL;
  }
  g_assert_true (
      gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  g_assert_true (gst_video_frame_map (
      &frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ));

  DetPlane *picture = test_picture_copy (&(DetPlane){
      frame.data[0], frame.info.stride[0], info.width, info.height });
  gst_video_frame_unmap (&frame);
  return picture;
}

void
test_video_close (TestVideo *video)
{
  gst_element_set_state (video->pipeline, GST_STATE_NULL);
  gst_object_unref (video->sink);
  gst_object_unref (video->pipeline);
  g_free (video);
}
