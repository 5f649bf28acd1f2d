/* Moves results between the engine's structures and a buffer's metas. All that
 * write need a writable buffer, and leave its pixels alone. */

#pragma once

#include <gst/video/video.h>

#include "engine/base/results.h"
#include "gst/results/gstdetectevidence.h"
#include "gst/results/gstdetectmeta.h"

/* Replaces @results with all that @buffer carries, other detectors' objects
 * included. The points of zones last until the buffer's metas change. */
void gst_detect_results_read (
    GstBuffer *buffer, const GstVideoInfo *info, DetResults *results);

/* Records that a detector saw the frame, whatever it found. Returns whether
 * hiding can rely on that. */
gboolean gst_detect_results_add_search (GstBuffer *buffer,
    const GstVideoInfo *info, const GstDetectAttempt *attempt);
/* The same for a detector of which no more is known. */
void gst_detect_results_mark_searched (
    GstBuffer *buffer, const GQuark *labels, guint n_labels, gboolean scanned);

/* Gives the objects the next free ids, and adds them. */
void gst_detect_results_add_objects (GstBuffer *buffer,
    const GstVideoInfo *info, DetObject *objects, guint n_objects);

/* Makes @objects the buffer's objects. One that was read from it keeps its id
 * and its ROI, one with the id DET_NONE is added, and the rest are removed. */
void gst_detect_results_replace_objects (GstBuffer *buffer,
    const GstVideoInfo *info, DetObject *objects, guint n_objects);

/* Adds the events, unless @buffer is NULL, and posts each on @element's bus. */
void gst_detect_results_add_events (GstElement *element, GstBuffer *buffer,
    const DetEvent *events, guint n_events);

/* For a tracker that replaces the tracks of an earlier one. */
void gst_detect_results_remove_track_events (GstBuffer *buffer);

void gst_detect_results_add_zones (
    GstBuffer *buffer, const DetZoneStatus *zones, guint n_zones);

void gst_detect_results_set_keypoints (GstBuffer *buffer,
    const GstVideoInfo *info, const DetKeypoint *keypoints, guint n_keypoints);
