#include "tests/elements/output/chequer.h"

GstBuffer *
new_chequered_frame (
    const GstVideoInfo *info, guint number, const gchar *searched)
{
  GstBuffer *buffer = new_frame (info, 128, number);
  GstMapInfo map;

  gst_buffer_map (buffer, &map, GST_MAP_WRITE);
  for (gint y = 0; y < info->height; y++) {
    for (gint x = 0; x < info->width; x++)
      map.data[y * info->stride[0] + x] = (x + y) % 2 ? 250 : 30;
  }
  gst_buffer_unmap (buffer, &map);
  if (searched)
    gst_detect_results_mark_searched (
        buffer, &(GQuark){ g_quark_from_string (searched) }, 1, TRUE);
  return buffer;
}

gint
count_clear (GstBuffer *buffer, const GstVideoInfo *info, DetBox box)
{
  gint count = 0;
  GstMapInfo map;

  gst_buffer_map (buffer, &map, GST_MAP_READ);
  for (gint y = box.y; y < box.y + box.height; y++) {
    for (gint x = box.x; x < box.x + box.width; x++)
      count += map.data[y * info->stride[0] + x] == ((x + y) % 2 ? 250 : 30);
  }
  gst_buffer_unmap (buffer, &map);
  return count;
}

gint
count_hidden (GstBuffer *buffer, const GstVideoInfo *info)
{
  return info->width * info->height -
      count_clear (buffer, info, (DetBox){ 0, 0, info->width, info->height });
}
