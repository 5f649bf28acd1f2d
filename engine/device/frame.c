#include "engine/device/frame.h"

#include "engine/base/limits.h"

DetFrame *
det_frame_new (DetDevice *device, GError **error)
{
  DetFrame *frame = device->ops->frame_new (device, error);

  if (!frame)
    return NULL;
  frame->device = det_device_ref (device);
  frame->levels = g_array_new (FALSE, TRUE, sizeof (DetPlane));
  return frame;
}

void
det_frame_free (DetFrame *frame)
{
  DetDevice *device = frame->device;

  g_array_unref (frame->levels);
  frame->ops->free (frame);
  det_device_unref (device);
}

gboolean
det_frame_check_size (gint64 width, gint64 height, GError **error)
{
  if (MIN (width, height) >= 1 && MAX (width, height) <= DET_MAX_FRAME_SIDE &&
      width * height <= DET_MAX_FRAME_PIXELS)
    return TRUE;

  g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
      "a frame of %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT " is outside the "
      "limits of 1 to %d pixels a side and %d pixels in all",
      width, height, DET_MAX_FRAME_SIDE, DET_MAX_FRAME_PIXELS);
  return FALSE;
}

gboolean
det_frame_load (DetFrame *frame, const DetPicture *picture,
    DetFrameContent content, GError **error)
{
  g_array_set_size (frame->levels, 0);
  frame->content = content;
  frame->color = *picture;
  frame->gray =
      (DetPlane){ .width = picture->width, .height = picture->height };
  return det_frame_check_size (picture->width, picture->height, error) &&
      frame->ops->load (frame, error);
}

gboolean
det_frame_load_converted (DetFrame *frame, const DetPicture *source,
    const DetConversion *conversion, DetFrameContent content, GError **error)
{
  frame->content = content;
  frame->color = *source;
  return det_frame_check_size (source->width, source->height, error) &&
      frame->ops->convert (frame, conversion, error) &&
      det_frame_load (frame, &frame->color, content, error);
}

gboolean
det_frame_build_levels (
    DetFrame *frame, const DetSize *sizes, guint n_sizes, GError **error)
{
  g_array_set_size (frame->levels, n_sizes);
  for (guint i = 0; i < n_sizes; i++)
    g_array_index (frame->levels, DetPlane, i) =
        (DetPlane){ .width = sizes[i].width, .height = sizes[i].height };

  if (frame->ops->build_levels (frame, error))
    return TRUE;
  g_array_set_size (frame->levels, 0);
  return FALSE;
}

const DetPlane *
det_frame_find_level (const DetFrame *frame, gint width, gint height)
{
  if (frame->gray.width == width && frame->gray.height == height)
    return &frame->gray;

  for (guint i = 0; i < frame->levels->len; i++) {
    const DetPlane *level = &g_array_index (frame->levels, DetPlane, i);

    if (level->width == width && level->height == height)
      return level;
  }
  return NULL;
}
