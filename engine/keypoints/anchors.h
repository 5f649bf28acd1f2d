/* Learns which keypoints of a view stay put, and finds them again. */

#pragma once

#include "engine/base/results.h"

typedef struct {
  DetKeypoint point; /* a running mean */
  gfloat credit; /* seconds; earned while it is seen and spent while not */
  gfloat seen_response; /* in the last frame; 0 if it was not there */
} DetAnchor;

typedef struct DetAnchors DetAnchors;

/* Takes frames of one size, with at most @max_points keypoints. */
DetAnchors *det_anchors_new (DetSize frame, guint max_points);
void det_anchors_free (DetAnchors *anchors);

/* Lends the DetAnchors. */
const GArray *det_anchors_get (const DetAnchors *anchors);

/* Looks for every anchor among @points. */
void det_anchors_match (
    DetAnchors *anchors, const DetKeypoint *points, guint n_points);

/* Learns from the @points that were just matched, which stand for @seconds. */
void det_anchors_learn (DetAnchors *anchors, const DetKeypoint *points,
    guint n_points, gdouble seconds);

/* The credit of an anchor that can be relied on; infinite at first. */
gfloat det_anchors_steady_credit (const DetAnchors *anchors);
