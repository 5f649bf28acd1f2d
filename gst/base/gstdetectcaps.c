#include "gst/base/gstdetectcaps.h"

static void
add_pad_template (gpointer klass, const gchar *name, GstPadDirection direction,
    const gchar *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

void
gst_detect_add_pad_templates (
    gpointer klass, const gchar *sink_caps, const gchar *source_caps)
{
  add_pad_template (klass, "sink", GST_PAD_SINK, sink_caps);
  add_pad_template (klass, "src", GST_PAD_SRC, source_caps);
}

gboolean
gst_detect_video_info_from_caps (GstVideoInfo *info, GstCaps *caps)
{
  GstVideoColorimetry stated;
  const gchar *text;

  if (!gst_video_info_from_caps (info, caps))
    return FALSE;
  text = gst_structure_get_string (
      gst_caps_get_structure (caps, 0), "colorimetry");
  if (text && GST_VIDEO_INFO_IS_YUV (info) &&
      gst_video_colorimetry_from_string (&stated, text) &&
      stated.range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    info->colorimetry.range = stated.range;
  return TRUE;
}

DetPixelFormat
gst_detect_pixel_format_of (const GstVideoInfo *info)
{
  const GstVideoFormatInfo *layout = info->finfo;
  GstVideoColorRange range = info->colorimetry.range;
  DetPixelFormat format = {
    .is_rgb = GST_VIDEO_INFO_IS_RGB (info),
    .limited_range = GST_VIDEO_INFO_IS_RGB (info)
        ? range == GST_VIDEO_COLOR_RANGE_16_235
        : GST_VIDEO_INFO_IS_YUV (info) && range != GST_VIDEO_COLOR_RANGE_0_255,
    .big_endian = layout->depth[0] > 8 && !GST_VIDEO_FORMAT_INFO_IS_LE (layout),
    .n_planes = layout->n_planes,
    .n_components = layout->n_components,
    .depth = layout->depth[0],
    .shift = layout->shift[0],
  };

  for (gint i = 0; i < format.n_components; i++)
    format.components[i] = (DetComponent){ .plane = layout->plane[i],
      /* GStreamer gives the offset of P010's V in words, not in bytes. */
      .offset = GST_ROUND_UP_N (layout->poffset[i], format.depth > 8 ? 2 : 1),
      .step = layout->pixel_stride[i],
      .x_shift = layout->w_sub[i],
      .y_shift = layout->h_sub[i] };

  if (!gst_video_color_matrix_get_Kr_Kb (
          info->colorimetry.matrix, &format.kr, &format.kb))
    gst_video_color_matrix_get_Kr_Kb (
        GST_VIDEO_COLOR_MATRIX_BT601, &format.kr, &format.kb);
  return format;
}

gboolean
gst_detect_pass_allocation (GstPad *srcpad, GstQuery *query)
{
  gboolean answered = gst_pad_peer_query (srcpad, query);
  guint index;

  while (gst_query_find_allocation_meta (
      query, GST_VIDEO_CROP_META_API_TYPE, &index))
    gst_query_remove_nth_allocation_meta (query, index);
  return answered;
}

void
gst_detect_reserve_buffers (GstQuery *query, guint frame_size, guint count)
{
  if (gst_query_get_n_allocation_pools (query) == 0)
    gst_query_add_allocation_pool (query, NULL, frame_size, 0, 0);

  for (guint i = 0; i < gst_query_get_n_allocation_pools (query); i++) {
    g_autoptr (GstBufferPool) pool = NULL;
    guint size, min, max;

    gst_query_parse_nth_allocation_pool (query, i, &pool, &size, &min, &max);
    gst_query_set_nth_allocation_pool (
        query, i, pool, size, max ? MIN (min + count, max) : min + count, max);
  }
}

gboolean
gst_detect_ask_peer (GstPad *pad, const gchar *question)
{
  g_autoptr (GstQuery) query = gst_query_new_custom (
      GST_QUERY_CUSTOM, gst_structure_new_empty (question));

  return gst_pad_peer_query (pad, query);
}

gboolean
gst_detect_query_asks (GstQuery *query, const gchar *question)
{
  const GstStructure *structure = gst_query_get_structure (query);

  return structure && gst_structure_has_name (structure, question);
}
