#include "tests/elements/detect/spots.h"

const gchar *
spot_detector (const gchar *properties)
{
  return on_backend ("cudacnn",
      text_printf ("name=d model=%s %s", colors_network (), properties));
}

Harness *
spot_harness_new (const gchar *properties)
{
  GstVideoInfo info = video_info ("RGB", 96, 64);

  return harness_new_for (&info, spot_detector (properties));
}

static void
encode_color (const GstVideoInfo *info, guint32 color, gint samples[3])
{
  gdouble red = (color >> 16) / 255.0, green = (color >> 8 & 255) / 255.0;
  gdouble blue = (color & 255) / 255.0, kr = 0.299, kb = 0.114;
  gint offsets[GST_VIDEO_MAX_COMPONENTS], scales[GST_VIDEO_MAX_COMPONENTS];

  if (GST_VIDEO_INFO_IS_YUV (info))
    gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb);
  gst_video_color_range_offsets (
      info->colorimetry.range, info->finfo, offsets, scales);

  gdouble luma = kr * red + (1 - kr - kb) * green + kb * blue;
  const gdouble rgb[] = { red, green, blue };
  const gdouble yuv[] = { luma, (blue - luma) / (2 - 2 * kb),
    (red - luma) / (2 - 2 * kr) };

  for (gint c = 0; c < 3; c++)
    samples[c] = MIN ((1 << info->finfo->depth[0]) - 1,
        lround (offsets[c] +
            scales[c] * (GST_VIDEO_INFO_IS_RGB (info) ? rgb : yuv)[c]));
}

static void
fill (GstVideoFrame *frame, DetBox box, guint32 color)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  gint samples[3];

  encode_color (&frame->info, color, samples);
  for (guint c = 0; c < MIN (format->n_components, 3); c++)
    for (gint y = box.y; y < box.y + box.height; y++)
      for (gint x = box.x; x < box.x + box.width; x++)
        set_sample (
            frame, c, x >> format->w_sub[c], y >> format->h_sub[c], samples[c]);
}

GstBuffer *
new_spot_frame (Harness *h, const Spot *spots)
{
  GstBuffer *buffer = new_ground_frame (h);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &h->info, buffer, GST_MAP_WRITE));
  fill (&frame, (DetBox){ 0, 0, h->info.width, h->info.height }, 0);
  for (const Spot *spot = spots; spot->color; spot++)
    fill (&frame,
        (DetBox){ spot->x + TARGET / 4, spot->y + TARGET / 4, TARGET / 2,
            TARGET / 2 },
        spot->color);
  gst_video_frame_unmap (&frame);
  return buffer;
}

const gchar *
find_spots (Harness *h, const Spot *spots)
{
  return find_boxes (h, new_spot_frame (h, spots));
}
