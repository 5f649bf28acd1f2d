#include "gst/output/gstdetectroute.h"

#include "config.h"

#include "gst/base/gstdetectfilter.h"
#include "gst/base/gstdetectupstream.h"
#include "gst/output/gstdetectdelay.h"
#include "gst/results/gstdetectdebts.h"

/* In case a pipeline has a loop. */
#define MAX_DEPTH 8

/* What lies before a pad. */
typedef struct {
  GArray *owed; /* GQuark: once for each detector */
  GArray *hidden; /* GQuark: by overlays between here and the pad */
  gboolean hides_all;
  gboolean rearranges; /* an element may turn or mix pictures */
  DetPoint shrink; /* as the witness's foreign_shrink */
  gboolean is_past_stranger; /* an element that may be another's detector */
  guint depth;
} RouteSurvey;

/* The pictures that reach a pad from the nearest detectors for a label. */
typedef struct {
  GQuark label;
  GstDetectTally pictures;
  gboolean has_detector, has_unknown_turn;
  DetOrientation turn; /* between here and the pad */
  guint depth;
} PictureCount;

static guint
count_label (const GArray *labels, GQuark label)
{
  guint count = 0;

  for (guint i = 0; i < labels->len; i++)
    count += g_array_index (labels, GQuark, i) == label;
  return count;
}

/* What is played back is a new video, whatever was done before its recording.
 */
static gboolean
begins_video (GstElement *element)
{
  return gst_detect_is_of_class (element, "Demuxer") ||
      gst_detect_is_of_class (element, "Depayloader");
}

static gboolean
mixes (GstElement *element)
{
  return gst_detect_is_of_class (element, "Compositor");
}

/* NULL unless @element is a detector. */
static GArray *
get_labels (GstElement *element, GstDetectReach *reach)
{
  if (!GST_IS_DETECT_FILTER (element) ||
      !GST_DETECT_FILTER_GET_CLASS (element)->get_labels)
    return NULL;
  return GST_DETECT_FILTER_GET_CLASS (element)->get_labels (
      GST_DETECT_FILTER (element), reach);
}

/* NULL unless @element hides objects. */
static GArray *
get_hidden_labels (GstElement *element)
{
  if (!GST_IS_DETECT_DELAY (element))
    return NULL;
  return GST_DETECT_DELAY_GET_CLASS (element)->get_hidden_labels (
      GST_DETECT_DELAY (element));
}

static gboolean
add_if_video (GstElement *element, GstPad *pad, gpointer pads)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (caps && gst_caps_get_size (caps) > 0 &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw"))
    g_ptr_array_add (pads, gst_object_ref (pad));
  return TRUE;
}

/* The sink pads whose pictures all go into each frame of @element. Where it
 * chooses among several there are none, since its choice is unknown. */
static GPtrArray *
list_inputs (GstElement *element, guint depth)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  if (element && depth < MAX_DEPTH)
    gst_element_foreach_sink_pad (element, add_if_video, pads);
  if (pads->len > 1 && !mixes (element))
    g_ptr_array_set_size (pads, 0);
  return pads;
}

static gboolean
is_stranger (GstElement *element)
{
  static const gchar *const known[] = { "gstreamer", "gst-plugins-base",
    "gst-plugins-good", PACKAGE, NULL };
  GstElementFactory *factory = gst_element_get_factory (element);
  g_autoptr (GstPlugin) plugin = factory
      ? gst_plugin_feature_get_plugin (GST_PLUGIN_FEATURE (factory))
      : NULL;

  return !plugin || !g_strv_contains (known, gst_plugin_get_source (plugin));
}

static gboolean
read_info (GstPad *pad, GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps && gst_video_info_from_caps (info, caps);
}

/* From GStreamer 1.28 on, the boxes follow the picture. */
static gboolean
leaves_boxes_at_borders (GstElement *element)
{
  GParamSpec *property = g_object_class_find_property (
      G_OBJECT_GET_CLASS (element), "add-borders");
  gboolean adds_borders = FALSE;
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  if (minor < 28 && property && property->value_type == G_TYPE_BOOLEAN &&
      GST_IS_BASE_TRANSFORM (element))
    g_object_get (element, "add-borders", &adds_borders, NULL);
  return adds_borders;
}

/* Another plugin's boxes have no witness to see them scaled. */
static void
survey_borders (RouteSurvey *survey, GstElement *element)
{
  GstVideoInfo in, out;

  if (survey->is_past_stranger)
    return;
  if (!leaves_boxes_at_borders (element)) {
    survey->is_past_stranger = is_stranger (element);
  } else if (read_info (GST_BASE_TRANSFORM_SINK_PAD (element), &in) &&
      read_info (GST_BASE_TRANSFORM_SRC_PAD (element), &out)) {
    DetPoint shrink = gst_detect_find_shrink (&in, &out);

    survey->shrink.x *= shrink.x;
    survey->shrink.y *= shrink.y;
  }
}

static void
survey_element (RouteSurvey *survey, GstElement *element)
{
  GstDetectReach reach;
  g_autoptr (GArray) searched = get_labels (element, &reach);
  g_autoptr (GArray) hidden = get_hidden_labels (element);

  for (guint i = 0; searched && !survey->hides_all && i < searched->len; i++) {
    if (!count_label (survey->hidden, g_array_index (searched, GQuark, i)))
      g_array_append_val (survey->owed, g_array_index (searched, GQuark, i));
  }
  if (hidden) {
    g_array_append_vals (survey->hidden, hidden->data, hidden->len);
    survey->hides_all |= hidden->len == 0;
  }
  survey_borders (survey, element);
  survey->rearranges |= GST_IS_VIDEO_DIRECTION (element) || mixes (element);
}

static gboolean
visit_for_survey (
    GstPad *srcpad, GstElement *element, gboolean is_last, gpointer data)
{
  RouteSurvey *survey = data;

  if (!element)
    return TRUE;
  if (begins_video (element))
    return FALSE;
  survey_element (survey, element);
  if (!is_last)
    return TRUE;

  g_autoptr (GPtrArray) inputs = list_inputs (element, survey->depth);

  for (guint i = 0; i < inputs->len; i++) {
    g_autoptr (GArray) hidden = g_array_copy (survey->hidden);
    RouteSurvey branch = *survey;

    branch.hidden = hidden;
    branch.depth++;
    gst_detect_walk_upstream (inputs->pdata[i], visit_for_survey, &branch);
    survey->rearranges |= branch.rearranges;
    survey->shrink = branch.shrink;
  }
  return FALSE;
}

/* A stream's own tag goes before the global one. */
static gboolean
read_tag (GstPad *pad, GstEvent **event, gpointer method)
{
  GstTagList *tags;

  if (GST_EVENT_TYPE (*event) != GST_EVENT_TAG)
    return TRUE;
  gst_event_parse_tag (*event, &tags);
  return !gst_video_orientation_from_tag (tags, method) ||
      gst_tag_list_get_scope (tags) != GST_TAG_SCOPE_STREAM;
}

static gboolean
read_tags (GstElement *element, GstPad *pad, gpointer method)
{
  gst_pad_sticky_events_foreach (pad, read_tag, method);
  return TRUE;
}

/* GStreamer 1.28's videoflip moves the boxes of the first frame after a change
 * as it moved those before it. */
static void
count_turn (PictureCount *count, GstElement *element)
{
  GstVideoOrientationMethod method;

  g_object_get (element, "video-direction", &method, NULL);
  if (method == GST_VIDEO_ORIENTATION_AUTO)
    gst_element_foreach_sink_pad (element, read_tags, &method);
  if (method < GST_VIDEO_ORIENTATION_AUTO)
    count->turn =
        det_orientation_chain (gst_detect_orientation_of (method), count->turn);
  else
    count->has_unknown_turn = TRUE;
}

static PictureCount count_pictures (GstPad *sinkpad, GQuark label, guint depth);

static void
add_count (PictureCount *count, PictureCount before)
{
  gst_detect_tally_turn (&before.pictures, count->turn);
  gst_detect_tally_add (&count->pictures, &before.pictures);
  count->has_detector |= before.has_detector;
  count->has_unknown_turn |= before.has_unknown_turn;
}

/* A search of a part of the picture takes over the tally of an earlier one for
 * its label, or else that of its parents. */
static void
count_detector (PictureCount *count, GstElement *element, GstDetectReach reach)
{
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (element);
  PictureCount before = { 0 };

  if (count->depth < MAX_DEPTH && (reach.within || reach.is_masked))
    before = count_pictures (sinkpad, count->label, count->depth + 1);
  if (count->depth < MAX_DEPTH && reach.within && !before.has_detector)
    before = count_pictures (sinkpad, reach.within, count->depth + 1);
  if (!before.has_detector)
    before = (PictureCount){ .pictures.by_turn[DET_UPRIGHT] = 1,
      .has_detector = TRUE };
  add_count (count, before);
}

static gboolean
visit_for_count (
    GstPad *srcpad, GstElement *element, gboolean is_last, gpointer data)
{
  PictureCount *count = data;
  GstDetectReach reach = { 0 };
  g_autoptr (GArray) labels = get_labels (element, &reach);

  if (labels && count_label (labels, count->label)) {
    count_detector (count, element, reach);
    return FALSE;
  }
  if (GST_IS_VIDEO_DIRECTION (element))
    count_turn (count, element);
  if (!is_last && !(element && begins_video (element)))
    return TRUE;

  g_autoptr (GPtrArray) inputs = list_inputs (element, count->depth);

  for (guint i = 0; i < inputs->len; i++)
    add_count (count,
        count_pictures (inputs->pdata[i], count->label, count->depth + 1));
  if (inputs->len == 0)
    count->pictures.by_turn[count->turn] = 1;
  return FALSE;
}

static PictureCount
count_pictures (GstPad *sinkpad, GQuark label, guint depth)
{
  PictureCount count = { .label = label, .depth = depth };

  gst_detect_walk_upstream (sinkpad, visit_for_count, &count);
  return count;
}

static gboolean
accounts_for (const GstDetectMark *mark, const PictureCount *count)
{
  gint64 spare = 0;

  for (gint i = 0; i < DET_N_ORIENTATIONS; i++) {
    gint64 more =
        (gint64) mark->searched.by_turn[i] - count->pictures.by_turn[i];

    if (more < 0 && !count->has_unknown_turn)
      return FALSE;
    spare += more;
  }
  return spare >= 0;
}

static gboolean
holds (const GstDetectMark *mark, GstPad *sinkpad, const RouteSurvey *survey)
{
  if (mark->is_partial &&
      mark->n_searches < count_label (survey->owed, mark->label))
    return FALSE;
  if (!survey->rearranges)
    return TRUE;

  PictureCount count = count_pictures (sinkpad, mark->label, 0);

  return !count.has_detector || accounts_for (mark, &count);
}

void
gst_detect_route_check (GstPad *sinkpad, GstBuffer *buffer)
{
  g_autoptr (GArray) owed = g_array_new (FALSE, FALSE, sizeof (GQuark));
  g_autoptr (GArray) hidden = g_array_new (FALSE, FALSE, sizeof (GQuark));
  RouteSurvey survey = { .owed = owed, .hidden = hidden, .shrink = { 1, 1 } };

  gst_detect_walk_upstream (sinkpad, visit_for_survey, &survey);
  gst_detect_debts_add (buffer, (const GQuark *) owed->data, owed->len);
  if (survey.shrink.x < 1 || survey.shrink.y < 1)
    gst_detect_witness_edit (buffer)->foreign_shrink = survey.shrink;

  GstDetectWitness *witness = gst_detect_witness_get (buffer);

  for (guint i = witness ? witness->marks->len : 0; i-- > 0;) {
    if (!holds (&g_array_index (witness->marks, GstDetectMark, i), sinkpad,
            &survey))
      g_array_remove_index (witness->marks, i);
  }
}
