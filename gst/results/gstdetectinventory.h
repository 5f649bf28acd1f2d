/* A buffer's objects: its ROI metas and GstAnalytics detections, whoever added
 * them, joined with our details. Private to this folder. */

#pragma once

#include <gst/video/video.h>

#include "engine/base/results.h"

/* The ROI params of Intel's DL Streamer, which other consumers know. Looking up
 * a name takes a lock that all streams of a process share, so what is done for
 * each object goes by these. */
typedef struct {
  GQuark detection, x_min, x_max, y_min, y_max, confidence;
  GQuark track, id;
} ParamQuarks;

const ParamQuarks *gst_detect_param_quarks (void);

typedef GstVideoRegionOfInterestMeta Roi;

GstStructure *gst_detect_roi_get_param (Roi *roi, GQuark name);

typedef struct {
  DetObject object;
  Roi *roi; /* NULL until the object is stored */
  gboolean kept;
  gint analytics_id; /* or DET_NONE */
  gint64 analytics_track;
  gdouble overhang; /* as in GstDetectDetails */
  gboolean had_details; /* when it was read */
} Entry;

typedef struct {
  GArray *entries; /* Entry, in the order of the buffer's metas */
  GHashTable *positions; /* from an id to 1 + the index of its entry */
  gint next_id;
  gboolean analytics_shared, analytics_stale;
} Inventory;

/* The first ROI with an id keeps it, and the others get the next free ones. */
Inventory gst_detect_inventory_take (GstBuffer *buffer);
void gst_detect_inventory_clear (Inventory *inventory);

Entry *gst_detect_inventory_find (const Inventory *inventory, gint id);
void gst_detect_inventory_assign_id (
    Inventory *inventory, guint index, gint id);

/* The entry's box, grown to hold the one that the detector found. */
DetBox gst_detect_entry_get_cover (const Entry *entry);

/* Clears each parent that is missing or not kept. */
void gst_detect_inventory_mend_parents (Inventory *inventory);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Inventory, gst_detect_inventory_clear)

static inline Entry *
entry_at (const Inventory *inventory, guint index)
{
  return &g_array_index (inventory->entries, Entry, index);
}
