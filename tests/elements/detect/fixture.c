#include "tests/elements/detect/fixture.h"

#include <glib/gstdio.h>
#include <math.h>

#include "tests/support/backend.h"

#define TARGET_CONTRAST 150
/* Between the response at a target's place and the best one beside it. */
#define HOG_THRESHOLD "7.5"

static gchar *folder;

static void
remove_folder (void)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const gchar *name;

  while ((name = g_dir_read_name (dir)))
    g_remove (fixture_text ("%s/%s", folder, name));
  g_rmdir (folder);
  g_free (folder);
}

int
fixture_run (Suite *(*make_suite) (void), int argc, char **argv)
{
  test_backend_require ();
  /* Thread pools do not survive a fork, and the hang guard is Meson's. */
  g_setenv ("CK_FORK", "no", TRUE);
  gst_check_init (&argc, &argv);
  folder = g_dir_make_tmp ("detect-XXXXXX", NULL);

  int failures = gst_check_run_suite (make_suite (), "detect", argv[0]);

  remove_folder ();
  if (failures) {
    /* A failed test leaves tasks running, which exit() would wait for. */
    fflush (NULL);
    _Exit (EXIT_FAILURE);
  }
  return EXIT_SUCCESS;
}

guint
fixture_count (guint full)
{
  const gchar *divisor = g_getenv ("DETECT_TEST_DIVISOR");

  return divisor ? full / g_ascii_strtoull (divisor, NULL, 10) : full;
}

const gchar *
fixture_text (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_intern_string (text);
}

const gchar *
fixture_file (const gchar *name, const gchar *content)
{
  const gchar *path = fixture_text ("%s/%s", folder, name);

  fail_unless (g_file_set_contents_full (
      path, content, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}

/* The first stage passes everything, since a failure there skips a window. */
const gchar *
fixture_cascade (gint window, gdouble fit)
{
  gint inner = window * window / 4, rimless = (window - 2) * (window - 2);
  gdouble best = 3 * inner / sqrt (inner * (rimless - inner));
  gchar threshold[G_ASCII_DTOSTR_BUF_SIZE];

  return fixture_file (
      fixture_text ("square-%d-%d.xml", window, (gint) (100 * fit)),
      fixture_text (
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
fixture_weights (gint window)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gint last = window / 8 - 2;

  for (gint x = 0; x <= last; x++)
    for (gint y = 0; y <= last; y++)
      for (gint i = 0; i < 36; i++)
        g_string_append (text, x % last == 0 && y % last == 0 ? "1\n" : "0\n");
  g_string_append (text, "-" HOG_THRESHOLD "\n");
  return fixture_file (fixture_text ("square-%d.txt", window), text->str);
}

const gchar *
fixture_element (const gchar *name, const gchar *properties)
{
  return fixture_text (
      "%s backend=%s %s", name, test_backend_name (), properties);
}

const gchar *
fixture_detector (Detector detector, const gchar *properties)
{
  static const gchar *kinds[N_DETECTORS];

  if (!kinds[HAAR]) {
    kinds[HAAR] = fixture_text ("model=%s", fixture_cascade (TARGET, 0.94));
    kinds[HOG] = fixture_text ("model=%s window-width=32 window-height=32 "
                               "margin-x=0.25 margin-y=0.25",
        fixture_weights (32));
  }
  return fixture_element (detector == HAAR ? "cudahaar" : "cudahog",
      fixture_text ("%s label=square min-neighbors=0 scale-factor=2 "
                    "max-size-width=16 max-size-height=16 %s",
          kinds[detector], properties));
}

Rig *
rig_new (const gchar *format, ...)
{
  g_autoptr (GError) error = NULL;
  Rig *rig = g_new0 (Rig, 1);
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *chain = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autoptr (GstElement) bin = gst_object_ref_sink (
      gst_parse_bin_from_description (chain, TRUE, &error));

  g_assert_no_error (error);
  rig->bus = gst_bus_new ();
  gst_element_set_bus (bin, rig->bus);
  rig->harness = gst_harness_new_with_element (bin, "sink", "src");
  rig_set_video (rig, "GRAY8", 96, 64, "");
  return rig;
}

void
rig_free (Rig *rig)
{
  gst_bus_set_flushing (rig->bus, TRUE);
  gst_harness_teardown (rig->harness);
  gst_object_unref (rig->bus);
  g_free (rig);
}

GstElement *
rig_get (Rig *rig, const gchar *name)
{
  GstElement *element =
      gst_bin_get_by_name (GST_BIN (rig->harness->element), name);

  gst_object_unref (element);
  return element;
}

guint64
element_stat (GstElement *bin, const gchar *name, const gchar *field)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), name);
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (element, "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, field, &value));
  return value;
}

guint64
rig_stat (Rig *rig, const gchar *name, const gchar *field)
{
  return element_stat (rig->harness->element, name, field);
}

void
rig_set_video (
    Rig *rig, const gchar *format, gint width, gint height, const gchar *more)
{
  GstCaps *caps = gst_caps_from_string (
      fixture_text ("video/x-raw,format=%s,width=%d,height=%d,framerate=25/1%s",
          format, width, height, more));

  fail_unless (gst_video_info_from_caps (&rig->info, caps));
  gst_harness_set_src_caps (rig->harness, caps);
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
      for (gint x = box.x; x < box.x + box.width; x++) {
        guint8 *sample = GST_VIDEO_FRAME_COMP_DATA (&frame, c) +
            y * GST_VIDEO_FRAME_COMP_STRIDE (&frame, c) +
            x * GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, c);

        if (GST_VIDEO_INFO_COMP_DEPTH (info, c) == 8)
          *sample = values[c];
        else
          GST_WRITE_UINT16_LE (sample, values[c] << 2 << info->finfo->shift[c]);
      }
    }
  }
  gst_video_frame_unmap (&frame);
}

void
paint_target (
    GstBuffer *buffer, const GstVideoInfo *info, gint x, gint y, gint side)
{
  gint gray = GROUND + TARGET_CONTRAST;

  paint (buffer, info,
      (DetBox){ x + side / 4, y + side / 4, side / 2, side / 2 }, gray, gray,
      gray);
}

GstBuffer *
rig_frame (Rig *rig)
{
  GstVideoInfo *info = &rig->info;
  guint8 *bytes = g_malloc (info->size);

  /* Whoever reads padding, alpha or chroma sees a strong pattern. */
  for (gsize i = 0; i < info->size; i++)
    bytes[i] = i * i * 37;

  GstBuffer *buffer = gst_buffer_new_wrapped (bytes, info->size);

  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (info),
      info->width, info->height, GST_VIDEO_INFO_N_PLANES (info), info->offset,
      info->stride);
  paint (buffer, info, (DetBox){ 0, 0, info->width, info->height }, GROUND,
      GROUND, GROUND);
  GST_BUFFER_PTS (buffer) = rig->pushed++ * FRAME_DURATION;
  GST_BUFFER_DURATION (buffer) = FRAME_DURATION;
  return buffer;
}

GstFlowReturn
rig_push_target (Rig *rig, gint x, gint y)
{
  GstBuffer *buffer = rig_frame (rig);

  paint_target (buffer, &rig->info, x, y, TARGET);
  return gst_harness_push (rig->harness, buffer);
}

const gchar *
describe (GstBuffer *buffer)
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
  return fixture_text ("square %d,%d %dx%d", x, y, TARGET, TARGET);
}

const gchar *
rig_pull (Rig *rig)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);

  fail_unless (
      buffer, "%s", GST_STR_NULL (pop_text (rig->bus, GST_MESSAGE_ERROR)));
  return describe (buffer);
}

const gchar *
rig_process (Rig *rig, GstBuffer *buffer)
{
  fail_unless_equals_int (gst_harness_push (rig->harness, buffer), GST_FLOW_OK);
  return rig_pull (rig);
}

void
rig_flush (Rig *rig)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
}

const gchar *
message_text (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else
    gst_message_parse_warning (message, &error, NULL);
  return g_intern_string (error->message);
}

const gchar *
pop_text (GstBus *bus, GstMessageType type)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, type);

  return message ? message_text (message) : NULL;
}

GstElement *
launch (const gchar *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *line = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  GstElement *pipeline = gst_parse_launch (line, &error);

  g_assert_no_error (error);
  return gst_object_ref_sink (pipeline);
}

static GstPadProbeReturn
append_bytes (GstPad *pad, GstPadProbeInfo *info, gpointer text)
{
  GstMapInfo map;

  gst_buffer_map (info->data, &map, GST_MAP_READ);
  g_string_append_len (text, (const gchar *) map.data, map.size);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

gchar *
play_to_text (GstElement *pipeline)
{
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  GString *text = g_string_new (NULL);

  gst_pad_add_probe (
      out->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, append_bytes, text, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      pipeline->bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    fail ("%s", message_text (end));
  return g_string_free (text, FALSE);
}
