/* What hiding can rely on: whether a frame was searched, and where all that was
 * found can be. Everything here needs a writable buffer. Each label that it
 * owes needs a mark in its witness. */

#pragma once

#include "engine/base/results.h"
#include "gst/results/gstdetectwitness.h"

typedef struct {
  const GQuark *labels;
  guint n_labels;
  GQuark within; /* or 0 */
  gboolean is_masked;
  gboolean may_repeat, is_repeated; /* as in a mark */
  gboolean is_void; /* it repeats a search that did not count */
} GstDetectAttempt;

/* Before the objects are added. Returns whether the search counts. @info may be
 * NULL. */
gboolean gst_detect_evidence_add_search (GstBuffer *buffer,
    const GstVideoInfo *info, const GstDetectAttempt *attempt);

/* Grows the objects of @results, as read from @buffer, over each place where
 * they can be. With @with_removed it appends those that have no box any more.
 */
void gst_detect_evidence_complete (GstBuffer *buffer, const GstVideoInfo *info,
    DetResults *results, gboolean with_removed);

typedef enum {
  GST_DETECT_SEEN,
  GST_DETECT_NOT_SEARCHED,
  GST_DETECT_SEARCH_LOST,
} GstDetectSight;

typedef struct {
  GstDetectSight sight;
  GQuark label; /* that is not seen, or 0 if any would have done */
  gboolean may_repeat, is_repeated; /* for any of the labels */
} GstDetectVerdict;

/* After that. No @labels means all that are owed. */
GstDetectVerdict gst_detect_evidence_judge (GstBuffer *buffer,
    const DetResults *results, const GQuark *labels, guint n_labels);
