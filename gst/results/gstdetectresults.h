/* Moves results between the engine's structures and a buffer's metas. All that
 * write need a writable buffer, and leave its pixels alone. */

#pragma once

#include <gst/video/video.h>

#include "engine/base/results.h"

/* The formats that every video element takes, and those of readers. */
#define GST_DETECT_DRAW_FORMATS \
  "GRAY8, NV12, NV21, I420, YV12, Y42B, Y444, YUY2, UYVY, RGB, BGR, " \
  "RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR"
#define GST_DETECT_READ_FORMATS GST_DETECT_DRAW_FORMATS ", P010_10LE, I420_10LE"

#define GST_DETECT_CUDA_MEMORY "memory:CUDAMemory"

#define GST_DETECT_DRAW_CAPS \
  GST_VIDEO_CAPS_MAKE ("{ " GST_DETECT_DRAW_FORMATS " }")
#define GST_DETECT_READ_CAPS \
  GST_VIDEO_CAPS_MAKE ("{ " GST_DETECT_READ_FORMATS " }") \
  "; " GST_VIDEO_CAPS_MAKE_WITH_FEATURES ( \
      GST_DETECT_CUDA_MEMORY, "{ " GST_DETECT_READ_FORMATS " }")

#define GST_DETECT_AUTHOR "The gst-cudadetect authors"

void gst_detect_results_register (void);

/* Replaces @results with all that @buffer carries, other detectors' objects
 * included. The points of zones last until the buffer's metas change. */
void gst_detect_results_read (
    GstBuffer *buffer, const GstVideoInfo *info, DetResults *results);

/* Grows the @objects read from @buffer to hold their detectors' own boxes,
 * which a smoothed box can lag behind. */
void gst_detect_results_grow_to_detections (GstBuffer *buffer, GArray *objects);

/* Records that a detector for @label saw the frame, even if it found nothing.
 */
void gst_detect_results_mark_searched (
    GstBuffer *buffer, GQuark label, gboolean scanned);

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

/* Answers the allocation query of an in-place element with downstream's needs.
 * Boxes are in the frame that the caps describe, so upstream has to crop. */
gboolean gst_detect_results_pass_allocation (GstPad *srcpad, GstQuery *query);

/* Posts an engine error on @element's bus, under the fitting GStreamer code. */
void gst_detect_post_error (GstElement *element, const GError *error);
void gst_detect_post_warning (GstElement *element, const GError *error);
