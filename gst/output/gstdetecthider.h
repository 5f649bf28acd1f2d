/* The overlay's modes that hide: what to cover in each frame, and when to cover
 * all of it. */

#pragma once

#include "engine/draw/privacy.h"
#include "gst/output/gstdetectdelay.h"

typedef struct {
  DetPrivacySettings privacy;
  gboolean fail_closed;
} GstDetectHiding;

typedef struct GstDetectHider GstDetectHider;

/* It posts warnings on @element, which must outlive it. */
GstDetectHider *gst_detect_hider_new (GstDetectDelay *element);
void gst_detect_hider_free (GstDetectHider *self);

/* These follow GstDetectDelayClass. */
void gst_detect_hider_preview (GstDetectHider *self,
    const GstDetectHiding *hiding, GstBuffer *buffer, const GstVideoInfo *info,
    gdouble seconds);
void gst_detect_hider_forget_previews (GstDetectHider *self);

/* Takes every frame, in any mode, before it is drawn on. */
void gst_detect_hider_begin_frame (GstDetectHider *self);

/* Begins @drawing and fills it. It is for a picture of the returned size, which
 * may be larger than the caps say. */
GstVideoInfo gst_detect_hider_hide (GstDetectHider *self,
    const GstDetectHiding *hiding, const GstDetectMoment *moment,
    DetDrawing *drawing);
