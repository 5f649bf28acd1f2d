/* Searches a job's frame upright, and gives objects in stored pixels. Where it
 * cannot be told which way up that is, there are two views of it. Each has a
 * detector of its own, since those remember earlier frames. */

#pragma once

#include "gst/base/gstdetectjob.h"
#include "gst/detect/gstdetectoptions.h"

#define GST_DETECT_MAX_VIEWS 2

typedef struct {
  /*< private >*/
  /* Of the thread that submits. */
  DetDetector *detectors[GST_DETECT_MAX_VIEWS];
  DetOrientation turns[GST_DETECT_MAX_VIEWS]; /* of their last frames */
  GArray *upright_parents;

  /* Of the thread that collects. */
  GArray *other_objects;
} GstDetectViews;

/* A job's part, all zeros at first. */
typedef struct {
  DetSearch *of_view[GST_DETECT_MAX_VIEWS];
} GstDetectSearches;

void gst_detect_views_init (GstDetectViews *self);
void gst_detect_views_clear (GstDetectViews *self);

/* These follow GstDetectJobOps. @parents are as for det_search_submit(). */
gboolean gst_detect_views_submit (GstDetectViews *self,
    GstDetectSearches *searches, const GstDetectJob *job,
    const GstDetectSetup *setup, const GArray *parents, GError **error);
gboolean gst_detect_views_collect (GstDetectViews *self,
    GstDetectSearches *searches, GstDetectJob *job, GArray *objects,
    GError **error);
void gst_detect_views_close (GstDetectViews *self, GstDetectSearches *searches);

/* Forgets earlier frames. */
void gst_detect_views_reset (GstDetectViews *self);
