#include "tests/support/targets.h"

/* Between the response at a target's place and the best one beside it. */
#define HOG_THRESHOLD "7.5"

/* The name of a model determines its content. */
static const gchar *
model_file (const gchar *name, const gchar *content)
{
  const gchar *path = temporary_path (name);

  return g_file_test (path, G_FILE_TEST_EXISTS)
      ? path
      : temporary_file (name, content);
}

/* The first stage passes everything, because a scan skips the next window when
 * that stage fails. */
const gchar *
square_cascade (gint window, gdouble fit)
{
  gint inner = window * window / 4, rimless = (window - 2) * (window - 2);
  gdouble best = 3 * inner / sqrt (inner * (rimless - inner));
  gchar threshold[G_ASCII_DTOSTR_BUF_SIZE];

  return model_file (
      text_printf ("square-%d-%d.xml", window, (gint) (100 * fit)),
      text_printf (
          "<?xml version=\"1.0\"?><opencv_storage><cascade>"
          "<stageType>BOOST</stageType><featureType>HAAR</featureType>"
          "<width>%d</width><height>%d</height>"
          "<featureParams><maxCatCount>0</maxCatCount></featureParams><stages>"
          "<_><stageThreshold>0</stageThreshold><weakClassifiers><_>"
          "<internalNodes>0 -1 0 0</internalNodes><leafValues>1 1</leafValues>"
          "</_></weakClassifiers></_>"
          "<_><stageThreshold>0</stageThreshold><weakClassifiers><_>"
          "<internalNodes>0 -1 0 %s</internalNodes><leafValues>-1 "
          "1</leafValues>"
          "</_></weakClassifiers></_></stages>"
          "<features><_><rects><_>0 0 %d %d -1</_><_>%d %d %d %d 4</_></rects>"
          "</_></features></cascade></opencv_storage>",
          window, window,
          g_ascii_dtostr (threshold, sizeof threshold, fit * best), window,
          window, window / 4, window / 4, window / 2, window / 2));
}

const gchar *
square_weights (gint window)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gint last = window / 8 - 2;

  for (gint x = 0; x <= last; x++)
    for (gint y = 0; y <= last; y++)
      for (gint i = 0; i < 36; i++)
        g_string_append (text, x % last == 0 && y % last == 0 ? "1\n" : "0\n");
  g_string_append (text, "-" HOG_THRESHOLD "\n");
  return model_file (text_printf ("square-%d.txt", window), text->str);
}

static const gchar *
network_file (const gchar *name, const gchar *bytes, gsize size)
{
  const gchar *path = temporary_path (name);

  fail_unless (g_file_test (path, G_FILE_TEST_EXISTS) ||
      g_file_set_contents (path, bytes, size, NULL));
  return path;
}

const gchar *
square_network (void)
{
  extern const gchar det_square_onnx[];
  extern const gsize det_square_onnx_size;

  return network_file ("square.onnx", det_square_onnx, det_square_onnx_size);
}

const gchar *
colors_network (void)
{
  extern const gchar det_colors_onnx[];
  extern const gsize det_colors_onnx_size;

  return network_file ("colors.onnx", det_colors_onnx, det_colors_onnx_size);
}

const gchar *
square_detector (Detector detector, const gchar *properties)
{
  if (detector == CNN)
    return on_backend ("cudacnn",
        text_printf (
            "model=%s label=square %s", square_network (), properties));

  const gchar *model = detector == HAAR
      ? text_printf ("model=%s", square_cascade (TARGET, 0.94))
      : text_printf ("model=%s window-width=32 window-height=32 "
                     "margin-x=0.25 margin-y=0.25",
            square_weights (32));

  return on_backend (detector == HAAR ? "cudahaar" : "cudahog",
      text_printf ("%s label=square min-neighbors=0 scale-factor=2 "
                   "max-size-width=16 max-size-height=16 %s",
          model, properties));
}

const gchar *
on_backend (const gchar *element, const gchar *properties)
{
  return text_printf (
      "%s backend=%s %s", element, test_backend_name (), properties);
}

GstBuffer *
new_ground_frame (Harness *h)
{
  GstVideoInfo *info = &h->info;
  guint8 *bytes = g_malloc (info->size);
  guint bits = info->finfo->depth[0] + info->finfo->shift[0];

  /* Whoever reads padding, alpha or chroma sees a strong pattern. */
  for (gsize i = 0; i < info->size; i++)
    bytes[i] = i * i * 37;
  for (gsize i = 1; bits > 8 && i < info->size; i += 2)
    bytes[i] &= (1 << (bits - 8)) - 1;

  GstBuffer *buffer = gst_buffer_new_wrapped (bytes, info->size);

  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (info),
      info->width, info->height, GST_VIDEO_INFO_N_PLANES (info), info->offset,
      info->stride);
  paint (buffer, info, (DetBox){ 0, 0, info->width, info->height }, GROUND,
      GROUND, GROUND);
  GST_BUFFER_DURATION (buffer) = h->pts_step;
  return harness_stamp (h, buffer);
}

void
paint (GstBuffer *buffer, const GstVideoInfo *info, DetBox box, gint red,
    gint green, gint blue)
{
  gint luma = (299 * red + 587 * green + 114 * blue + 500) / 1000;
  gboolean is_rgb = GST_VIDEO_INFO_IS_RGB (info);
  const gint values[] = { is_rgb ? red : luma, green, blue };
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READWRITE));
  for (gint c = 0; c < (is_rgb ? 3 : 1); c++) {
    for (gint y = box.y; y < box.y + box.height; y++) {
      for (gint x = box.x; x < box.x + box.width; x++)
        set_sample (&frame, c, x, y, values[c] << (info->finfo->depth[c] - 8));
    }
  }
  gst_video_frame_unmap (&frame);
}

void
paint_target (
    GstBuffer *buffer, const GstVideoInfo *info, gint x, gint y, gint side)
{
  paint (buffer, info,
      (DetBox){ x + side / 4, y + side / 4, side / 2, side / 2 }, BRIGHT,
      BRIGHT, BRIGHT);
}

GstFlowReturn
push_target (Harness *h, gint x, gint y)
{
  GstBuffer *buffer = new_ground_frame (h);

  paint_target (buffer, &h->info, x, y, TARGET);
  return gst_harness_push (h->gst, buffer);
}

const gchar *
describe_boxes (GstBuffer *buffer)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GstVideoRegionOfInterestMeta *roi;

  for (gint id = 0;
       (roi = gst_buffer_get_video_region_of_interest_meta_id (buffer, id));
       id++) {
    g_string_append_printf (text, "%s%s %u,%u %ux%u", id ? "; " : "",
        g_quark_to_string (roi->roi_type), roi->x, roi->y, roi->w, roi->h);
    if (roi->parent_id >= 0)
      g_string_append_printf (text, " in %d", roi->parent_id);
  }
  return g_intern_string (text->str);
}

const gchar *
target_at (gint x, gint y)
{
  return text_printf ("square %d,%d %dx%d", x, y, TARGET, TARGET);
}

const gchar *
pull_boxes (Harness *h)
{
  g_autoptr (GstBuffer) frame = harness_pull (h);

  return describe_boxes (frame);
}

const gchar *
find_boxes (Harness *h, GstBuffer *frame)
{
  g_autoptr (GstBuffer) searched = harness_pass (h, frame);

  return describe_boxes (searched);
}

const gchar *
find_target (Harness *h, gint x, gint y, gint side)
{
  GstBuffer *frame = new_ground_frame (h);

  paint_target (frame, &h->info, x, y, side);
  return find_boxes (h, frame);
}
