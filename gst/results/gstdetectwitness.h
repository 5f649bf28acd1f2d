/* A private meta with the tags of a region of interest, so that every element
 * treats it as it treats those. Where they are dropped it is too, even from a
 * frame without objects, and where they are moved it learns how.
 *
 * It says which labels the picture has been searched for, and where the boxes
 * that were found can be by now. */

#pragma once

#include <gst/video/video.h>

#include "engine/base/orientation.h"

/* How many pictures went into a frame, by the turn that each has been given. */
typedef struct {
  guint by_turn[DET_N_ORIENTATIONS];
} GstDetectTally;

void gst_detect_tally_turn (GstDetectTally *self, DetOrientation turn);
void gst_detect_tally_add (GstDetectTally *self, const GstDetectTally *other);

typedef struct {
  GQuark label;
  GstDetectTally searched; /* more than one picture behind a compositor */
  guint n_searches;
  gboolean is_partial; /* each only where a mask or parents led it */
  gboolean is_foreign; /* another plugin's objects stand for the search */
  gboolean may_repeat; /* the detector skips frames */
  gboolean is_repeated; /* as it did this one */
} GstDetectMark;

typedef struct {
  gint id; /* of its region of interest, or DET_NONE if that is gone */
  GQuark label;
  gdouble left, top, right, bottom; /* in pixels */
  gboolean predicted;
  gboolean is_vague; /* so its region of interest may be in the wrong place */
} GstDetectFinding;

typedef struct {
  GstMeta meta;
  DetSize size; /* of the picture that it speaks of; 0 if unknown */
  GArray *marks; /* GstDetectMark, one for each label */
  GArray *findings; /* GstDetectFinding */
  gboolean was_clipped; /* which removes some regions of interest */
  /* To what share of each side a scaler's borders may have shrunk the picture,
   * without moving another plugin's boxes. The overlay sets it for itself. */
  DetPoint foreign_shrink;
} GstDetectWitness;

/* The share of each side that the picture keeps if a scaler adds borders. */
DetPoint gst_detect_find_shrink (
    const GstVideoInfo *in, const GstVideoInfo *out);

/* Whether a crop meta shows pixels outside the size in @info. */
gboolean gst_detect_shows_beyond_caps (
    GstBuffer *buffer, const GstVideoInfo *info);

void gst_detect_witness_register (void);

/* These two return NULL if there is none. */
GstDetectWitness *gst_detect_witness_get (GstBuffer *buffer);
GstDetectMark *gst_detect_witness_find_mark (
    const GstDetectWitness *self, GQuark label);

/* Adds one if it is missing. */
GstDetectWitness *gst_detect_witness_edit (GstBuffer *buffer);
void gst_detect_witness_remove_mark (GstDetectWitness *self, GQuark label);
