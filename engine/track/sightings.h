/* One frame's boxes, without duplicates and in an order that finds the
 * neighbours of a place quickly. */

#pragma once

#include "engine/base/results.h"
#include "engine/track/motion.h"

typedef struct {
  guint object; /* an index into the frame's objects */
  GQuark group; /* its label, or what it shares with its lookalikes */
  DetBox box;
  DetPose pose;
  gdouble confidence;
  gdouble rivalry; /* its greatest overlap with a more confident box */
  gdouble contest; /* and with the predicted box of a missed track */
  gint original; /* the sighting that this one duplicates, or DET_NONE */
  gboolean taken; /* by a track */
} DetSighting;

/* A range of sightings. */
typedef struct {
  DetSighting *begin, *end;
} DetSightingSpan;

/* Fills @sightings from the @max_count most confident of @objects that are not
 * empty. Returns FALSE if there were more. */
gboolean det_sightings_collect (
    GArray *sightings, const GArray *objects, guint max_count);

/* Marks each box that overlaps a more confident one of its group by more than
 * @max_overlap. @scratch is an array of pointers. */
void det_sightings_mark_duplicates (
    GArray *sightings, gdouble max_overlap, GPtrArray *scratch);

/* Those of @group whose centres are within @reach of the column @x. */
DetSightingSpan det_sightings_near (
    const GArray *sightings, GQuark group, gdouble x, gdouble reach);

/* The area of the intersection over that of the union. */
gdouble det_box_overlap (const DetBox *a, const DetBox *b);

/* The share of @box that lies within @cover. */
gdouble det_box_covered (const DetBox *box, const DetBox *cover);
