/**
 * SECTION:element-detectjson
 * @title: detectjson
 *
 * Turns each video frame into one line of JSON that lists its objects, events,
 * zone counts and keypoints. It never maps the pixels, so frames can stay in
 * CUDA memory. A line without events has %GST_BUFFER_FLAG_DROPPABLE.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 -q filesrc location=video.avi ! decodebin ! cudahaar ! \
 *     detectjson source=door ! fdsink
 * ]|
 */

#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectelement.h"
#include "gst/base/gstdetectproperties.h"
#include "gst/output/gstdetectcalendar.h"
#include "gst/output/gstdetectjsonline.h"
#include "gst/output/gstdetectjsonsample.h"
#include "gst/results/gstdetectresults.h"

#define GST_TYPE_DETECT_JSON (gst_detect_json_get_type ())
G_DECLARE_FINAL_TYPE (
    GstDetectJson, gst_detect_json, GST, DETECT_JSON, GstElement)

struct _GstDetectJson {
  GstElement parent;
  GstPad *srcpad;

  gchar *source, *start_time; /* under the object lock */

  GstDetectCalendar *calendar;
  GstVideoInfo info;
  guint64 n_frames;
  DetResults *results;
  GArray *last_events; /* DetEvent */
  GString *line;
};

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectJson, name)

G_DEFINE_TYPE (GstDetectJson, gst_detect_json, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    detectjson, "detectjson", GST_RANK_NONE, GST_TYPE_DETECT_JSON);

static gboolean
is_same_event (const DetEvent *a, const DetEvent *b)
{
  return a->type == b->type && a->name == b->name &&
      a->direction == b->direction && a->kind == b->kind &&
      a->label == b->label && a->track == b->track;
}

/* Nothing happens twice in a row: videorate or the like repeated the frame. */
static void
drop_repeated_events (GArray *events, GArray *last)
{
  gboolean repeated = events->len == last->len;

  for (guint i = 0; repeated && i < events->len; i++)
    repeated = is_same_event (&g_array_index (events, DetEvent, i),
        &g_array_index (last, DetEvent, i));
  if (repeated)
    g_array_set_size (events, 0);
  else
    g_array_append_vals (g_array_set_size (last, 0), events->data, events->len);
}

static gboolean
start (GstDetectJson *self)
{
  g_autofree gchar *start_time = NULL;

  self->n_frames = 0;
  g_object_get (self, "start-time", &start_time, NULL);
  return gst_detect_calendar_open (self->calendar, start_time);
}

static GstBuffer *
describe_frame (GstDetectJson *self, GstBuffer *video)
{
  GstDetectJsonFrame frame = { NULL, self->n_frames++, GST_BUFFER_PTS (video),
    gst_detect_calendar_date (self->calendar, &self->info, video),
    self->info.width, self->info.height };
  GstBuffer *json;

  gst_detect_results_read (video, &self->info, self->results);
  drop_repeated_events (self->results->events, self->last_events);
  GST_OBJECT_LOCK (self);
  frame.source = self->source;
  gst_detect_json_append_line (
      g_string_truncate (self->line, 0), &frame, self->results);
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "frame %" GST_TIME_FORMAT ": %u objects, %u events",
      GST_TIME_ARGS (GST_BUFFER_PTS (video)), self->results->objects->len,
      self->results->events->len);
  json = gst_buffer_new_memdup (self->line->str, self->line->len);
  GST_BUFFER_PTS (json) = GST_BUFFER_PTS (video);
  GST_BUFFER_DURATION (json) = GST_BUFFER_DURATION (video);
  if (GST_BUFFER_IS_DISCONT (video))
    GST_BUFFER_FLAG_SET (json, GST_BUFFER_FLAG_DISCONT);
  if (self->results->events->len == 0)
    GST_BUFFER_FLAG_SET (json, GST_BUFFER_FLAG_DROPPABLE);
  return json;
}

static GstFlowReturn
gst_detect_json_chain (GstPad *pad, GstObject *parent, GstBuffer *video)
{
  GstDetectJson *self = GST_DETECT_JSON (parent);
  GstBuffer *json =
      gst_pad_has_current_caps (pad) ? describe_frame (self, video) : NULL;

  gst_buffer_unref (video);
  return json ? gst_pad_push (self->srcpad, json) : GST_FLOW_NOT_NEGOTIATED;
}

static gboolean
gst_detect_json_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstDetectJson *self = GST_DETECT_JSON (parent);
  g_autoptr (GstCaps) json_caps = NULL;
  GstCaps *caps;
  gboolean valid;

  gst_detect_calendar_follow (self->calendar, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    g_array_set_size (self->last_events, 0);
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, event);

  gst_event_parse_caps (event, &caps);
  GST_DEBUG_OBJECT (self, "caps %" GST_PTR_FORMAT, caps);
  valid = gst_video_info_from_caps (&self->info, caps);
  gst_event_unref (event);
  if (!valid || gst_pad_has_current_caps (self->srcpad))
    return valid;
  json_caps = gst_pad_get_pad_template_caps (self->srcpad);
  return gst_pad_set_caps (self->srcpad, json_caps);
}

static gboolean
gst_detect_json_sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);

  /* Any layout will do, so a decoder need not copy its padded frames. */
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
gst_detect_json_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_QOS)
    return gst_pad_event_default (pad, parent, event);

  /* A late reader of lines must not make the decoder skip frames. */
  gst_event_unref (event);
  return TRUE;
}

static GstStateChangeReturn
gst_detect_json_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !start (GST_DETECT_JSON (element)))
    return GST_STATE_CHANGE_FAILURE;
  return GST_ELEMENT_CLASS (gst_detect_json_parent_class)
      ->change_state (element, transition);
}

static void
gst_detect_json_finalize (GObject *object)
{
  GstDetectJson *self = GST_DETECT_JSON (object);

  gst_detect_clear_properties (self);
  gst_detect_calendar_free (self->calendar);
  det_results_free (self->results);
  g_array_unref (self->last_events);
  g_string_free (self->line, TRUE);
  G_OBJECT_CLASS (gst_detect_json_parent_class)->finalize (object);
}

static void
gst_detect_json_class_init (GstDetectJsonClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->finalize = gst_detect_json_finalize;
  element_class->change_state = gst_detect_json_change_state;

  GST_DETECT_PROPERTY (string, source, "source", "Source",
      "Name of the camera or file, written as \"source\" in every line", NULL);
  gst_detect_add_property (klass, FIELD (start_time),
      g_param_spec_string ("start-time", "Start time",
          "When a recording began, such as 2025-03-01T14:30:00Z, so that its "
          "lines get a \"time\"; live sources need none",
          NULL, GST_DETECT_PARAM_READY));
  gst_detect_json_add_describe_signal (element_class);

  gst_detect_add_pad_templates (klass, GST_DETECT_CAPS, "application/x-ndjson");
  gst_detect_describe_element (klass, "detectjson", "Detections as JSON",
      "Converter/Metadata/Video",
      "Writes one line of JSON for each frame, with its objects and events");
}

static void
gst_detect_json_init (GstDetectJson *self)
{
  GstPad *sinkpad = gst_pad_new_from_template (
      gst_element_get_pad_template (&self->parent, "sink"), "sink");

  gst_pad_set_chain_function (sinkpad, gst_detect_json_chain);
  gst_pad_set_event_function (sinkpad, gst_detect_json_sink_event);
  gst_pad_set_query_function (sinkpad, gst_detect_json_sink_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), sinkpad);
  self->calendar = gst_detect_calendar_new (&self->parent, sinkpad);

  self->srcpad = gst_pad_new_from_template (
      gst_element_get_pad_template (&self->parent, "src"), "src");
  gst_pad_set_event_function (self->srcpad, gst_detect_json_src_event);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);

  self->results = det_results_new ();
  self->last_events = g_array_new (FALSE, FALSE, sizeof (DetEvent));
  self->line = g_string_new (NULL);
  gst_detect_init_properties (self);
}
