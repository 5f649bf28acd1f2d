/* What is known about one frame, apart from how it travels on a buffer. */

#pragma once

#include <glib.h>

#include "engine/base/orientation.h"

#define DET_NONE (-1)
#define DET_MAX_ALIASES 4

typedef struct {
  gint id; /* unique in its frame */
  gint parent; /* an id, or DET_NONE */
  GQuark label;
  DetBox box; /* in frame pixels */
  gdouble confidence; /* 0 to 1 */
  gdouble score; /* NAN where the detector gave none */
  guint neighbors;
  gint64 track; /* or DET_NONE */
  gboolean predicted;
  guint n_landmarks;
  DetPoint landmarks[DET_MAX_LANDMARKS]; /* in frame pixels */
  gboolean neural; /* a network found it */
  /* What else its detector called it, before the tracker chose one label. */
  guint n_aliases;
  GQuark aliases[DET_MAX_ALIASES];
  /* Around the duplicates that the tracker has just removed for it, or empty.
   * On a buffer this becomes part of its overhang. */
  DetBox absorbed;
} DetObject;

/* Does nothing if @label is its label or one of its aliases already. */
void det_object_add_alias (DetObject *object, GQuark label);
/* The old label becomes an alias. */
void det_object_relabel (DetObject *object, GQuark label);

typedef enum {
  DET_EVENT_TRACK_START,
  DET_EVENT_TRACK_END,
  DET_EVENT_LINE_CROSS,
  DET_EVENT_ZONE_ENTER,
  DET_EVENT_ZONE_LEAVE,
  DET_EVENT_LOITER,
  DET_EVENT_TAMPER,
} DetEventType;

/* A quark is 0 where it does not apply. */
typedef struct {
  DetEventType type;
  GQuark name; /* of the line or zone */
  GQuark direction; /* "in" or "out" */
  GQuark kind; /* of tampering: "moved", "covered", "defocused", "restored" */
  GQuark label;
  gint64 track; /* or DET_NONE */
} DetEvent;

typedef struct {
  gfloat x, y, scale; /* in frame pixels */
  gfloat response;
  gint32 sign; /* 1 for a dark blob on a light ground, else -1 */
} DetKeypoint;

/* A line or a zone, with its counts up to this frame. */
typedef struct {
  GQuark name;
  gboolean is_line;
  const DetPoint *points; /* in fractions of the frame */
  guint n_points;
  guint64 in, out; /* crossings of a line; entries and exits of a zone */
  guint occupancy;
} DetZoneStatus;

typedef struct {
  GArray *searched; /* GQuark: the label of each detector that saw the frame */
  gboolean scanned; /* FALSE if a detector only repeated its last result */
  gboolean has_keypoints; /* even if there are none */
  /* Of the picture as it reaches this element. Boxes are in stored pixels. */
  DetOrientation orientation;
  GArray *objects; /* DetObject */
  GArray *events; /* DetEvent */
  GArray *keypoints; /* DetKeypoint */
  GArray *zones; /* DetZoneStatus */
} DetResults;

DetResults *det_results_new (void);
void det_results_clear (DetResults *results);
void det_results_free (DetResults *results);

/* "track-start", "line-cross" and so on. */
const gchar *det_event_type_name (DetEventType type);
gboolean det_event_type_parse (const gchar *name, DetEventType *type);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetResults, det_results_free)
