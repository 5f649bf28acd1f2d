#include "gst/scene/gstdetectheatfiles.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "gst/base/gstdetectdrawing.h"

#define ENCODING_TIMEOUT (60 * GST_SECOND)

static gboolean
fail (const gchar *path, GFileError code, const gchar *cause, GError **error)
{
  g_set_error (error, DET_ERROR, det_error_of_writing (code),
      "cannot save the heat map as %s: %s", path, cause);
  return FALSE;
}

gboolean
gst_detect_heat_check_location (const gchar *path, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);

  if (g_file_test (path, G_FILE_TEST_EXISTS) &&
      !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return fail (
        path, G_FILE_ERROR_FAILED, "that is not a regular file", error);
  return g_access (folder, W_OK | X_OK) == 0 ||
      fail (path, g_file_error_from_errno (errno), g_strerror (errno), error);
}

static gboolean
replace_file (const gchar *path, gconstpointer data, gsize size, GError **error)
{
  g_autoptr (GError) cause = NULL;

  return gst_detect_heat_check_location (path, error) &&
      (g_file_set_contents (path, data, size, &cause) ||
          fail (path, cause->code, cause->message, error));
}

gboolean
gst_detect_heat_save_csv (
    const DetHeatMap *map, const gchar *path, GError **error)
{
  g_autofree gchar *text = det_heat_map_to_csv (map);

  return replace_file (path, text, strlen (text), error);
}

static GstSample *
paint (const DetHeatMap *map, DetSize size, const DetHeatStyle *style)
{
  g_autoptr (DetDevice) cpu = det_cpu_device_open (1);
  g_autoptr (DetDrawing) drawing = det_drawing_new ();
  g_autoptr (DetHeatPainter) painter = det_heat_painter_new (cpu);
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, GST_VIDEO_FORMAT_RGB, size.width, size.height);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_wrapped (g_malloc0 (info.size), info.size);

  gst_detect_drawing_begin (drawing, &info);
  det_heat_painter_draw (painter, drawing, map, style);
  gst_detect_drawing_run (drawing, cpu, buffer, &info, NULL);
  return gst_sample_new (buffer, caps, NULL, NULL);
}

gboolean
gst_detect_heat_save_png (const DetHeatMap *map, DetSize size,
    const DetHeatStyle *style, const gchar *path, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstSample) picture = paint (map, size, style);
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("image/png");
  g_autoptr (GstSample) png =
      gst_video_convert_sample (picture, caps, ENCODING_TIMEOUT, &cause);
  g_autofree gpointer data = NULL;
  gsize length;

  if (!png) {
    g_prefix_error (&cause, "encoding needs pngenc, of gst-plugins-good: ");
    return fail (path, G_FILE_ERROR_FAILED,
        cause ? cause->message : "encoding failed", error);
  }
  gst_buffer_extract_dup (
      gst_sample_get_buffer (png), 0, G_MAXSSIZE, &data, &length);
  return replace_file (path, data, length, error);
}
