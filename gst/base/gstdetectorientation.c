#include "gst/base/gstdetectorientation.h"

#include <gst/base/gstbasesrc.h>

#include "gst/base/gstdetectupstream.h"

#define EVENT_NAME "GstDetectOrientation"

/* What lies between a pad and the origin of its tag. */
typedef struct {
  gboolean to_detector; /* whose property is the origin */
  DetOrientation turned; /* by the elements on the way, together */
  gboolean is_set_upright; /* by one that follows the tag itself */
  gboolean has_turner; /* whose direction may change at any time */
  gboolean may_be_turned; /* by an element that does not say how */
  gboolean may_be_relayed; /* from a pipeline that cannot be seen */
  gboolean has_photographs, has_demuxer;
} Route;

DetOrientation
gst_detect_orientation_of (GstVideoOrientationMethod method)
{
  static const DetOrientation orientations[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = DET_UPRIGHT,
    [GST_VIDEO_ORIENTATION_90R] = DET_FLIP_Y | DET_TRANSPOSE,
    [GST_VIDEO_ORIENTATION_180] = DET_FLIP_X | DET_FLIP_Y,
    [GST_VIDEO_ORIENTATION_90L] = DET_FLIP_X | DET_TRANSPOSE,
    [GST_VIDEO_ORIENTATION_HORIZ] = DET_FLIP_X,
    [GST_VIDEO_ORIENTATION_VERT] = DET_FLIP_Y,
    [GST_VIDEO_ORIENTATION_UL_LR] = DET_TRANSPOSE,
    [GST_VIDEO_ORIENTATION_UR_LL] = DET_FLIP_X | DET_FLIP_Y | DET_TRANSPOSE,
  };

  return orientations[method];
}

GstEvent *
gst_detect_orientation_new_event (GstVideoOrientationMethod method)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
      gst_structure_new (EVENT_NAME, "method",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, method, NULL));
}

void
gst_detect_orientation_follow (GstDetectOrientation *self, GstEvent *event)
{
  GstVideoOrientationMethod method;
  GstTagList *tags;

  if (!GST_EVENT_IS_STICKY (event))
    return;
  self->is_settled = FALSE;
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    self->tagged = DET_UPRIGHT;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    if (gst_video_orientation_from_tag (tags, &method)) {
      self->tagged = gst_detect_orientation_of (method);
      self->tag_is_used = FALSE;
    }
  } else if (gst_event_has_name (event, EVENT_NAME) &&
      gst_structure_get (gst_event_get_structure (event), "method",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, &method, NULL)) {
    self->is_announced = method < GST_VIDEO_ORIENTATION_AUTO;
    if (self->is_announced)
      self->announced = gst_detect_orientation_of (method);
  }
}

static gboolean
has_property (GstElement *element, const gchar *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (element), name) !=
      NULL;
}

static GstVideoOrientationMethod
read_method (GstElement *element, const gchar *property)
{
  GstVideoOrientationMethod method;

  g_object_get (element, property, &method, NULL);
  return method;
}

/* AUTO if the tags that have passed that pad of @element have none. */
static GstVideoOrientationMethod
read_tag (GstElement *element, const gchar *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_AUTO;
  GstEvent *event;

  for (guint i = 0; (event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i));
       i++) {
    GstTagList *tags;

    gst_event_parse_tag (event, &tags);
    gst_video_orientation_from_tag (tags, &method);
    gst_event_unref (event);
  }
  return method;
}

static gboolean
injects_orientation (GstElement *element)
{
  return g_str_equal (G_OBJECT_TYPE_NAME (element), "GstTagInject") &&
      read_tag (element, "sink") != read_tag (element, "src");
}

static gboolean
announces_orientation (GstElement *element)
{
  GParamSpec *pspec = g_object_class_find_property (
      G_OBJECT_GET_CLASS (element), GST_DETECT_ORIENTATION_PROPERTY);

  return pspec && pspec->value_type == GST_TYPE_VIDEO_ORIENTATION_METHOD &&
      read_method (element, pspec->name) != GST_VIDEO_ORIENTATION_AUTO;
}

/* Such as nvvidconv, rotate and gltransformation. */
static gboolean
may_turn (GstElement *element)
{
  return has_property (element, "flip-method") ||
      has_property (element, "angle") || has_property (element, "rotation") ||
      has_property (element, "rotation-z");
}

/* Returns FALSE if nothing before @element matters. */
static gboolean
pass_element (Route *route, GstElement *element)
{
  if (GST_IS_VIDEO_DIRECTION (element)) {
    GstVideoOrientationMethod method = read_method (element, "video-direction");

    route->has_turner = TRUE;
    route->is_set_upright = method == GST_VIDEO_ORIENTATION_AUTO;
    route->may_be_turned |= method == GST_VIDEO_ORIENTATION_CUSTOM;
    if (method < GST_VIDEO_ORIENTATION_AUTO)
      route->turned = det_orientation_chain (
          gst_detect_orientation_of (method), route->turned);
    return !route->is_set_upright;
  }
  route->may_be_turned |= may_turn (element);
  if (route->to_detector)
    return !announces_orientation (element);

  route->has_photographs |= gst_detect_is_of_class (element, "Parser") &&
      gst_detect_is_of_class (element, "Image");
  route->has_demuxer = gst_detect_is_of_class (element, "Demuxer");
  return !route->has_demuxer && !injects_orientation (element);
}

/* A file or a network stream has its tag from whoever wrote it. Raw video can
 * come with the tag of a picture that was turned since. */
static void
end_route (Route *route, GstPad *srcpad, GstElement *element)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (srcpad);

  if (!caps ||
      !gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw"))
    return;
  if (!element || GST_IS_BASE_SRC (element))
    route->may_be_relayed = TRUE;
  else
    route->may_be_turned = TRUE;
}

static gboolean
trace_route (
    GstPad *srcpad, GstElement *element, gboolean is_last, gpointer route)
{
  if (element && !pass_element (route, element))
    return FALSE;
  if (is_last)
    end_route (route, srcpad, element);
  return TRUE;
}

/* Whoever turns a picture means to set it upright, so the tag is then only the
 * second guess. */
static GstDetectStance
judge (DetOrientation stated, const Route *route)
{
  DetOrientation left =
      det_orientation_chain (det_orientation_invert (route->turned), stated);

  if (route->is_set_upright)
    return (GstDetectStance){ DET_UPRIGHT, DET_UPRIGHT };
  if (route->turned != DET_UPRIGHT || route->may_be_turned)
    return (GstDetectStance){ DET_UPRIGHT, left };
  return (
      GstDetectStance){ stated, route->may_be_relayed ? DET_UPRIGHT : stated };
}

GstDetectStance
gst_detect_orientation_next (GstDetectOrientation *self, GstPad *sinkpad)
{
  DetOrientation stated = self->is_announced ? self->announced : self->tagged;

  if (stated == DET_UPRIGHT)
    return (GstDetectStance){ DET_UPRIGHT, DET_UPRIGHT };
  if (!self->is_settled) {
    Route route = { .to_detector = self->is_announced };

    gst_detect_walk_upstream (sinkpad, trace_route, &route);
    self->stance = judge (stated, &route);
    self->is_settled = !route.has_turner;
    self->tag_is_for_one_picture = route.has_photographs && !route.has_demuxer;
  }

  GstDetectStance stance = self->stance;

  /* A photograph without EXIF data brings no tag to replace the last one. */
  if (self->tag_is_for_one_picture && self->tag_is_used &&
      stance.other == stance.likely)
    stance.other = DET_UPRIGHT;
  self->tag_is_used = TRUE;
  return stance;
}

static gboolean
find_unparsed_jpeg (
    GstPad *srcpad, GstElement *element, gboolean is_last, gpointer found)
{
  if (GST_IS_VIDEO_DIRECTION (element))
    return read_method (element, "video-direction") ==
        GST_VIDEO_ORIENTATION_AUTO;
  if (!GST_IS_VIDEO_DECODER (element))
    return TRUE;

  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (GST_VIDEO_DECODER_SINK_PAD (element));
  const GstStructure *input = caps ? gst_caps_get_structure (caps, 0) : NULL;

  /* Without caps, it reads a file's bytes as they come. */
  *(gboolean *) found = input
      ? gst_structure_has_name (input, "image/jpeg") &&
          !gst_structure_has_field (input, "parsed")
      : g_str_equal (G_OBJECT_TYPE_NAME (element), "GstJpegDec");
  return FALSE;
}

gboolean
gst_detect_orientation_is_unread (GstPad *sinkpad)
{
  gboolean found = FALSE;

  gst_detect_walk_upstream (sinkpad, find_unparsed_jpeg, &found);
  return found;
}
