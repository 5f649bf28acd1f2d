/* One frame's boxes, and which of them are neighbours or duplicates. */

#pragma once

#include "engine/base/results.h"
#include "engine/track/box-tree.h"
#include "engine/track/motion.h"

typedef struct {
  guint object; /* an index into the frame's objects */
  GQuark group; /* its label, or what it shares with its lookalikes */
  DetBox box;
  DetPose pose;
  gdouble column; /* of its centre in the upright picture, from any origin */
  gdouble confidence;
  gdouble rivalry; /* its greatest overlap with a more confident box */
  gdouble contest; /* and with the predicted box of a missed track */
  gint original; /* the sighting that this one duplicates, or DET_NONE */
  gboolean taken; /* by a track */
} DetSighting;

typedef struct {
  GArray *all; /* DetSighting, by group and from left to right */
  /*< private >*/
  DetOrientation orientation;
  DetBoxTree *tree;
  GPtrArray *near, *by_confidence;
} DetSightings;

#define DET_SIGHTING(sightings, i) \
  (&g_array_index ((sightings)->all, DetSighting, i))

DetSightings *det_sightings_new (void);
void det_sightings_free (DetSightings *sightings);

/* Fills @sightings from the @max_count most confident of the objects that are
 * not empty. Returns FALSE if there were more. */
gboolean det_sightings_collect (
    DetSightings *sightings, const DetResults *results, guint max_count);

/* Marks each box that overlaps a more confident one of its group by more than
 * @max_overlap. */
void det_sightings_mark_duplicates (
    DetSightings *sightings, gdouble max_overlap);

/* Those of @group that meet @area, and whose centres are within @reach to the
 * left or right of @pose in the upright picture. The list ends in NULL, and
 * lasts until the next call. */
DetSighting **det_sightings_near (DetSightings *sightings, GQuark group,
    DetBox area, const DetPose *pose, gdouble reach);

/* In the upright picture. */
gint det_sightings_width_of (const DetSightings *sightings, const DetBox *box);

/* The area of the intersection over that of the union. */
gdouble det_box_overlap (const DetBox *a, const DetBox *b);

/* The share of @box that lies within @cover. */
gdouble det_box_covered (const DetBox *box, const DetBox *cover);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetSightings, det_sightings_free)
