/* A model at work on one video stream: a frame and areas in, labelled objects
 * out. One thread submits frames, and one, maybe another, collects them in the
 * same order. */

#pragma once

#include "engine/detect/mask.h"
#include "engine/detect/model.h"
#include "engine/device/frame.h"

typedef struct DetSearch DetSearch;

/* What every detector takes. Each kind's own settings begin with these. */
struct DetSettings {
  GQuark label; /* for all objects; 0 for the model's own */
  DetSize min_size, max_size; /* of reported boxes; 0 is no limit */
  DetMask *mask; /* or NULL */
  gboolean motion_gate;
};

/* What one frame cost. */
typedef struct {
  guint64 windows; /* places that were looked at */
  guint hits; /* candidates, before they were merged into objects */
  guint reused_levels; /* taken from the frame's own levels */
} DetSearchReport;

typedef struct {
  DetSearch *(*search_new) (DetDetector *detector, GError **error);
  gboolean (*submit) (DetSearch *search, GError **error);
  /* Waits, and fills the empty @objects, with the model's labels and the ids of
   * their areas' parents. The mask has yet to be applied. */
  gboolean (*collect) (DetSearch *search, GArray *objects,
      DetSearchReport *report, GError **error);
  /* Waits if it was not collected. */
  void (*search_free) (DetSearch *search);

  void (*reset) (DetDetector *detector);
  void (*settle) (DetDetector *detector);
  void (*clear) (DetDetector *detector);
} DetDetectorOps;

struct DetDetector {
  const DetDetectorOps *ops;
  DetDevice *device;
  DetModel *model;
};

/* All that a detector knows about one frame in flight. It keeps its memory from
 * one frame to the next. */
struct DetSearch {
  DetDetector *detector;
  const DetSettings *settings;
  DetFrame *frame;
  DetSize size;
  GArray *areas; /* DetBox: inside the frame, and not empty */
  GArray *parents; /* gint: the id that each area came from, or DET_NONE */
};

/* The GQuarks of all that a detector with these @settings looks for. */
GArray *det_model_list_labels (
    const DetModel *model, const DetSettings *settings);

/* It is tuned for @max_in_flight searches at once. */
DetDetector *det_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error);
void det_detector_unref (DetDetector *detector);

/* For a kind's `detector_new`: @size bytes that begin with a DetDetector. */
gpointer det_detector_alloc (
    gsize size, const DetDetectorOps *ops, DetDevice *device, DetModel *model);

/* Forgets earlier frames, from the thread that submits. */
void det_detector_reset (DetDetector *detector);

/* Waits until the back end runs at its full speed. */
void det_detector_settle (DetDetector *detector);

/* Holds a reference to @detector. */
DetSearch *det_search_new (DetDetector *detector, GError **error);
/* If it is in flight, those submitted after it must be freed too. */
void det_search_free (DetSearch *search);

/* Starts to search the whole of @frame or, if @parents is not NULL, only inside
 * the boxes of those DetObjects. @settings are of the model's kind. They and
 * the frame stay as they are until the search is collected or freed. */
gboolean det_search_submit (DetSearch *search, const DetSettings *settings,
    DetFrame *frame, const GArray *parents, GError **error);

/* Waits, and replaces @objects with the DetObjects, in a repeatable order and
 * without ids. The search ends even on an error. @report may be NULL. */
gboolean det_search_collect (DetSearch *search, GArray *objects,
    DetSearchReport *report, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetDetector, det_detector_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetSearch, det_search_free)
