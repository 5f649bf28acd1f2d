#include "gst/detect/gstdetectmessages.h"

static GstStructure *
describe_box (const gchar *name, const DetBox *box)
{
  return gst_structure_new (name, "x", G_TYPE_UINT, box->x, "y", G_TYPE_UINT,
      box->y, "width", G_TYPE_UINT, box->width, "height", G_TYPE_UINT,
      box->height, NULL);
}

static void
append_number (GValue *array, gdouble number)
{
  GValue value = G_VALUE_INIT;

  g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), number);
  gst_value_array_append_and_take_value (array, &value);
}

static void
set_landmarks (GstStructure *item, const DetObject *object)
{
  GValue points = G_VALUE_INIT;

  gst_value_array_init (&points, object->n_landmarks);
  for (guint i = 0; i < object->n_landmarks; i++) {
    GValue point = G_VALUE_INIT;

    gst_value_array_init (&point, 2);
    append_number (&point, object->landmarks[i].x);
    append_number (&point, object->landmarks[i].y);
    gst_value_array_append_and_take_value (&points, &point);
  }
  gst_structure_take_value (item, "landmarks", &points);
}

static GstStructure *
describe_object (const DetObject *object)
{
  GstStructure *item = describe_box ("object", &object->box);

  gst_structure_set (item, "id", G_TYPE_INT, object->id, "label", G_TYPE_STRING,
      g_quark_to_string (object->label), "confidence", G_TYPE_DOUBLE,
      object->confidence, "score", G_TYPE_DOUBLE, object->score, "neighbors",
      G_TYPE_UINT, object->neighbors, NULL);
  if (object->parent != DET_NONE)
    gst_structure_set (item, "parent", G_TYPE_INT, object->parent, NULL);
  if (object->n_landmarks > 0)
    set_landmarks (item, object);
  return item;
}

static GstStructure *
describe_frame (const gchar *name, const GstSegment *segment, GstBuffer *buffer)
{
  GstClockTime pts = GST_BUFFER_PTS (buffer);
  GstClockTime stream_time = GST_CLOCK_TIME_NONE;
  GstClockTime running_time = GST_CLOCK_TIME_NONE;

  if (segment->format == GST_FORMAT_TIME) {
    stream_time = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts);
    running_time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);
  }
  return gst_structure_new (name, "timestamp", G_TYPE_UINT64, pts,
      "stream-time", G_TYPE_UINT64, stream_time, "running-time", G_TYPE_UINT64,
      running_time, "duration", G_TYPE_UINT64, GST_BUFFER_DURATION (buffer),
      NULL);
}

void
gst_detect_post_objects (GstBaseTransform *element, GstDetectMessages kind,
    GstBuffer *buffer, const GArray *objects, gboolean scanned)
{
  if (kind == GST_DETECT_MESSAGES_NONE)
    return;

  gboolean as_faces = kind == GST_DETECT_MESSAGES_FACEDETECT;
  GstStructure *frame = describe_frame (
      as_faces ? "facedetect" : "detections", &element->segment, buffer);
  GValue list = G_VALUE_INIT;

  gst_value_list_init (&list, objects->len);
  for (guint i = 0; i < objects->len; i++) {
    const DetObject *object = &g_array_index (objects, DetObject, i);
    GValue item = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&item, GST_TYPE_STRUCTURE),
        as_faces ? describe_box ("face", &object->box)
                 : describe_object (object));
    gst_value_list_append_and_take_value (&list, &item);
  }
  gst_structure_take_value (frame, as_faces ? "faces" : "objects", &list);
  if (!as_faces)
    gst_structure_set (frame, "scanned", G_TYPE_BOOLEAN, scanned, NULL);
  gst_element_post_message (GST_ELEMENT (element),
      gst_message_new_element (GST_OBJECT (element), frame));
}
