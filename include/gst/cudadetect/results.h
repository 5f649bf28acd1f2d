/* Reads what the cudadetect elements put on a buffer. There is no library to
 * link.
 *
 * Each object is a GstVideoRegionOfInterestMeta, which holds its label, box, id
 * and parent_id (-1 for none). The rest is in one GstCustomMeta, which outlives
 * conversion and scaling.
 *
 * Every pointer returned here belongs to the buffer: do not free it, and do not
 * use it once the buffer is released or passed on.
 */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

#define GST_DETECT_META_NAME "GstDetectResultsMeta"

/* The fields of the meta's structure. Each is absent until it applies. */

/* GVariant "au": the label, as a GQuark, of each detector that saw the frame */
#define GST_DETECT_FIELD_SEARCHED "searched"
/* gboolean: FALSE if one of them only repeated its last result */
#define GST_DETECT_FIELD_SCANNED "scanned"
/* GVariant: an array of GstDetectDetails, by rising id */
#define GST_DETECT_FIELD_OBJECTS "objects"
/* GVariant: an array of GstDetectLandmarkSet, by rising id */
#define GST_DETECT_FIELD_LANDMARK_SETS "landmark-sets"
/* GVariant: an array of GstDetectLandmark, which those sets divide up */
#define GST_DETECT_FIELD_LANDMARKS "landmarks"
/* GVariant: an array of GstDetectAlias */
#define GST_DETECT_FIELD_ALIASES "aliases"
/* GVariant "ai": the ids of the objects that a neural network found */
#define GST_DETECT_FIELD_NEURAL "neural"
/* GVariant: an array of GstDetectKeypoint */
#define GST_DETECT_FIELD_KEYPOINTS "keypoints"
/* GstValueArray of GST_DETECT_EVENT_NAME structures */
#define GST_DETECT_FIELD_EVENTS "events"
/* GstValueArray of GST_DETECT_LINE_NAME and GST_DETECT_ZONE_NAME structures */
#define GST_DETECT_FIELD_ZONES "zones"
/* guint: how many GstAnalytics entries the objects account for */
#define GST_DETECT_FIELD_ANALYTICS_SEEN "analytics-seen"
/* gboolean: TRUE if another plugin wrote some of them */
#define GST_DETECT_FIELD_ANALYTICS_SHARED "analytics-shared"

/* An event, in the meta and as an element message on the bus. It has the string
 * `type` and, where they apply, the strings `name`, `direction`, `kind` and
 * `label` and the gint64 `track`. The message adds the guint64 `timestamp`. */
#define GST_DETECT_EVENT_NAME "detect-event"

/* These have the string `name`, the guint64 `in` and `out`, the guint
 * `occupancy`, and `points`, a GVariant "a(dd)" in fractions of the frame. */
#define GST_DETECT_LINE_NAME "line"
#define GST_DETECT_ZONE_NAME "zone"

#define GST_DETECT_DETAILS_VARIANT "(iudddxuib)"
typedef struct {
  gint32 id; /* of the region of interest */
  GQuark label; /* its roi_type */
  gdouble confidence; /* 0 to 1 */
  gdouble score; /* NaN where the detector gave none */
  /* How far the detector's own box may reach past each side of one that the
   * tracker has smoothed, as a fraction of its width or height. */
  gdouble overhang;
  gint64 track; /* -1 for none */
  guint32 neighbors;
  gint32 analytics_id; /* of its GstAnalytics detection entry, or -1 */
  guint8 predicted; /* 1 if only the tracker expects the object here */
} GstDetectDetails;

/* A label that the detector gave an object to which the tracker gave another.
 * Whatever hides objects by label should heed these too. */
#define GST_DETECT_ALIAS_VARIANT "(iu)"
typedef struct {
  gint32 id; /* of the region of interest */
  GQuark label;
} GstDetectAlias;

#define GST_DETECT_LANDMARK_VARIANT "(dd)"
typedef struct {
  gdouble x, y; /* in fractions of the frame; may lie a little outside it */
} GstDetectLandmark;

#define GST_DETECT_LANDMARK_SET_VARIANT "(dddddiuuu)"
typedef struct {
  /* The region of interest, in fractions of the frame, and the frame's display
   * aspect ratio, when the landmarks were written. */
  gdouble x, y, width, height;
  gdouble aspect;
  gint32 id; /* of the region of interest */
  guint32 first, n_landmarks;
  guint32 reserved;
} GstDetectLandmarkSet;

#define GST_DETECT_KEYPOINT_VARIANT "(ddddi)"
typedef struct {
  gdouble x, y; /* in fractions of the frame's width and height */
  gdouble scale; /* in fractions of its width */
  gdouble response;
  gint32 sign; /* 1 for a dark blob on a light ground, else -1 */
} GstDetectKeypoint;

/* The meta's structure, or NULL if no cudadetect element wrote to @buffer. */
static inline const GstStructure *
gst_detect_get_results (GstBuffer *buffer)
{
  GstCustomMeta *meta =
      gst_buffer_get_custom_meta (buffer, GST_DETECT_META_NAME);

  return meta ? gst_custom_meta_get_structure (meta) : NULL;
}

/* The items of a field that is a GVariant array. @results may be NULL. */
static inline gconstpointer
gst_detect_get_array (const GstStructure *results, const gchar *field,
    gsize item_size, gsize *n_items)
{
  const GValue *value =
      results ? gst_structure_get_value (results, field) : NULL;

  *n_items = 0;
  if (!value)
    return NULL;
  return g_variant_get_fixed_array (
      g_value_get_variant (value), n_items, item_size);
}

/* As gst_detect_get_details(), among @all of GST_DETECT_FIELD_OBJECTS. */
static inline const GstDetectDetails *
gst_detect_find_details (const GstDetectDetails *all, gsize n_all,
    const GstVideoRegionOfInterestMeta *roi)
{
  gsize low = 0, high = n_all;

  while (low < high) {
    gsize middle = (low + high) / 2;

    if (all[middle].id == roi->id)
      return all[middle].label == roi->roi_type ? &all[middle] : NULL;
    if (all[middle].id < roi->id)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}

/* More about @roi, or NULL if another detector added it. */
static inline const GstDetectDetails *
gst_detect_get_details (
    const GstStructure *results, const GstVideoRegionOfInterestMeta *roi)
{
  gsize n_all;
  const GstDetectDetails *all =
      (const GstDetectDetails *) gst_detect_get_array (
          results, GST_DETECT_FIELD_OBJECTS, sizeof *all, &n_all);

  return gst_detect_find_details (all, n_all, roi);
}

/* The display aspect ratio of a frame. */
static inline gdouble
gst_detect_get_aspect (const GstVideoInfo *info)
{
  return (gdouble) info->width * info->par_n / info->height / info->par_d;
}

/* Whether the frame has at most been scaled since @set was written. A crop, a
 * turn or a border changes its shape, or moves @roi by more than rounding. */
static inline gboolean
gst_detect_landmarks_are_current (const GstDetectLandmarkSet *set,
    const GstVideoRegionOfInterestMeta *roi, const GstVideoInfo *info)
{
  gdouble across = 2 + roi->w / 20.0, down = 2 + roi->h / 20.0;

  return ABS (gst_detect_get_aspect (info) / set->aspect - 1) <= 0.01 &&
      ABS (set->x * info->width - roi->x) <= across &&
      ABS (set->width * info->width - roi->w) <= across &&
      ABS (set->y * info->height - roi->y) <= down &&
      ABS (set->height * info->height - roi->h) <= down;
}

/* The landmarks of @roi on a frame of @info, or NULL if it has none or they no
 * longer fit. A face has five: its right eye, left eye, nose, and the right and
 * left corners of its mouth. */
static inline const GstDetectLandmark *
gst_detect_get_landmarks (const GstStructure *results,
    const GstVideoRegionOfInterestMeta *roi, const GstVideoInfo *info,
    gsize *n_landmarks)
{
  gsize low = 0, high, n_sets, n_all;
  const GstDetectLandmarkSet *sets =
      (const GstDetectLandmarkSet *) gst_detect_get_array (
          results, GST_DETECT_FIELD_LANDMARK_SETS, sizeof *sets, &n_sets);
  const GstDetectLandmark *all =
      (const GstDetectLandmark *) gst_detect_get_array (
          results, GST_DETECT_FIELD_LANDMARKS, sizeof *all, &n_all);

  for (high = n_sets; low < high;) {
    gsize middle = (low + high) / 2;

    if (sets[middle].id < roi->id)
      low = middle + 1;
    else
      high = middle;
  }
  *n_landmarks = 0;
  if (low == n_sets || sets[low].id != roi->id ||
      !gst_detect_get_details (results, roi) ||
      !gst_detect_landmarks_are_current (&sets[low], roi, info))
    return NULL;
  *n_landmarks = sets[low].n_landmarks;
  return all + sets[low].first;
}

G_END_DECLS
