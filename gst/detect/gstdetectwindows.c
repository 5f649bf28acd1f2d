#include "gst/detect/gstdetectwindows.h"

#include "engine/window/window-detector.h"
#include "gst/base/gstdetectelement.h"
#include "gst/base/gstdetectproperties.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) (offset + G_STRUCT_OFFSET (DetWindowSettings, name))

#define MAX_UPSCALE 16

static const DetPerspective nothing_learnt;

typedef struct {
  /* Under the object lock. */
  gchar *perspective;
  DetPerspective learnt; /* stays after a stop, to be read */

  gboolean was_ruled_out; /* of the thread that collects */
} GstDetectWindowsPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectWindows, gst_detect_windows, GST_TYPE_DETECT_DETECTOR)
#define parent_class gst_detect_windows_parent_class
#define private_of(self) \
  ((GstDetectWindowsPrivate *) gst_detect_windows_get_instance_private ( \
      (gpointer) (self)))

DetSettings *
gst_detect_windows_make_settings (
    gpointer self, DetWindowSettings settings, GError **error)
{
  if (!det_perspective_parse (private_of (self)->perspective,
          &settings.perspective_mode, &settings.perspective, error))
    return NULL;
  return g_memdup2 (&settings, sizeof settings);
}

/* Returns whether it is news. */
static gboolean
set_learnt (gpointer self, const DetPerspective *learnt)
{
  GstDetectWindowsPrivate *priv = private_of (self);

  GST_OBJECT_LOCK (self);
  gboolean is_news = !det_perspective_equal (&priv->learnt, learnt);

  priv->learnt = *learnt;
  GST_OBJECT_UNLOCK (self);
  return is_news;
}

static void
set_perspective (gpointer self, GParamSpec *pspec, const GValue *value)
{
  set_learnt (self, &nothing_learnt);
  gst_detect_detector_set_option (self, pspec, value);
}

static void
get_perspective (gpointer self, GParamSpec *pspec, GValue *value)
{
  const DetPerspective *learnt = &private_of (self)->learnt;
  DetPerspectiveMode mode;
  DetPerspective given;

  /* A frame in flight may have told it after the property was changed. */
  gst_detect_detector_get_option (self, pspec, value);
  if (!det_perspective_equal (learnt, &nothing_learnt) &&
      det_perspective_parse (g_value_get_string (value), &mode, &given, NULL) &&
      mode == DET_PERSPECTIVE_AUTO)
    g_value_take_string (value, det_perspective_format (learnt));
}

static void
gst_detect_windows_searched (GstDetectDetector *self, const DetSearch *search)
{
  const DetPerspective *learnt = det_window_search_get_learnt (search);
  gboolean is_ruled_out = det_window_search_is_ruled_out (search);

  if (set_learnt (self, learnt ? learnt : &nothing_learnt))
    g_object_notify (G_OBJECT (self), "perspective");
  if (is_ruled_out && !private_of (self)->was_ruled_out)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("Nothing is scanned, because perspective allows none of the sizes "
         "that can be found. Check its heights and the size limits, or raise "
         "upscale."),
        (NULL));
  private_of (self)->was_ruled_out = is_ruled_out;
}

static gboolean
gst_detect_windows_start (GstBaseTransform *self)
{
  set_learnt (self, &nothing_learnt);
  private_of (self)->was_ruled_out = FALSE;
  return GST_BASE_TRANSFORM_CLASS (parent_class)->start (self);
}

void
gst_detect_add_window_properties (
    gpointer klass, glong offset, const DetWindowKind *kind)
{
  GST_DETECT_PROPERTY (double, scale_factor, "scale-factor", "Scale factor",
      "The step between the object sizes that are tried; larger is faster "
      "and misses more",
      1.01, DET_MAX_FRAME_SIDE, kind->scale_factor);
  GST_DETECT_PROPERTY (uint, min_neighbors, "min-neighbors",
      "Minimum neighbors",
      "An object needs more overlapping hits than this, as in OpenCV; "
      "larger gives fewer false boxes (0 = report every raw hit)",
      0, G_MAXINT, kind->min_neighbors);
  GST_DETECT_PROPERTY (double, upscale, "upscale", "Upscale",
      "Enlarges the frame first, to find objects smaller than the model's "
      "window; 2 costs four times the work, and below 1 saves work",
      1.0 / MAX_UPSCALE, MAX_UPSCALE, 1);
}

static void
gst_detect_windows_class_init (GstDetectWindowsClass *klass)
{
  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_detect_windows_start;
  GST_DETECT_DETECTOR_CLASS (klass)->searched = gst_detect_windows_searched;

  gst_detect_add_property_full (klass,
      G_PRIVATE_OFFSET (GstDetectWindows, perspective), set_perspective,
      get_perspective,
      g_param_spec_string ("perspective", "Perspective",
          "Scans only the sizes that can stand at each row of a fixed camera: "
          "auto, or a row of the feet and the height there, twice and in "
          "fractions of the frame's height, as in 0.3,0.1; 1,0.25. Reading it "
          "gives what auto has learnt (NULL = every size everywhere)",
          NULL, GST_DETECT_PARAM_PLAYING));
  gst_type_mark_as_plugin_api (GST_TYPE_DETECT_WINDOWS, 0);
}

static void
gst_detect_windows_init (GstDetectWindows *self)
{
}
