/* A model at work on one video stream: frames in, grouped boxes out. */

#pragma once

#include "engine/base/results.h"
#include "engine/window/scanner.h"

typedef struct DetDetector DetDetector;

/* Where to look, in any frame size. Immutable. */
typedef struct DetMask DetMask;

typedef struct {
  gdouble scale_factor;
  guint min_neighbors; /* 0 gives raw hits */
  DetSize min_size, max_size; /* of reported boxes; 0 is no limit */
  gdouble upscale;
  gdouble margin_x, margin_y; /* cut off each side, in fractions of a box */
  gdouble hit_threshold; /* HOG only, as are stride and padding */
  guint stride, padding;
  DetMask *mask; /* or NULL */
  gboolean motion_gate;
} DetSettings;

/* What one frame cost. */
typedef struct {
  guint64 windows; /* that were scanned */
  guint hits;
  guint reused_levels; /* taken from the frame's own levels */
} DetScanReport;

/* The defaults for this model. */
DetSettings det_settings_for_model (const DetModel *model);

/* From polygons in fractions of the frame, "0,0; 1,0; 1,0.5 | ...". An object
 * counts if its centre is in one of @include (NULL: anywhere) and in none of
 * @exclude (may be NULL). */
DetMask *det_mask_parse (
    const gchar *include, const gchar *exclude, GError **error);
DetMask *det_mask_ref (DetMask *mask);
void det_mask_unref (DetMask *mask);

/* Takes at most @max_in_flight frames before the first is collected. */
DetDetector *det_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error);
void det_detector_free (DetDetector *detector);

/* Applies from the next submit on, from the thread that submits. */
gboolean det_detector_configure (
    DetDetector *detector, const DetSettings *settings, GError **error);

/* Makes the motion gate forget earlier frames, from the thread that submits. */
void det_detector_reset (DetDetector *detector);

/* Starts a scan of the whole of @frame or, if @parents is not NULL, only inside
 * the boxes of those DetObjects. Frames may change in size. */
gboolean det_detector_submit (DetDetector *detector, DetFrame *frame,
    const GArray *parents, GError **error);

/* Waits for the oldest frame and replaces @objects with its DetObjects, in a
 * repeatable order, without ids or labels. The frame leaves even on an error.
 * May run beside a submit. @report may be NULL. */
gboolean det_detector_collect (DetDetector *detector, GArray *objects,
    DetScanReport *report, GError **error);

/* Waits until the back end runs at its full speed. */
void det_detector_settle (DetDetector *detector);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetDetector, det_detector_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetMask, det_mask_unref)
