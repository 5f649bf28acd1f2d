/* Changes of properties that wait to be tried, and are taken back if they fail.
 * Those of one g_object_set() stand or fall together, apart from any that
 * another thread makes meanwhile. Callers hold the element's object lock. */

#pragma once

#include <gst/gst.h>

void gst_detect_changes_add (
    GQueue *changes, GParamSpec *pspec, const GValue *value);
void gst_detect_changes_clear (GQueue *changes);

/* The latest value that waits for @pspec, or NULL. */
const GValue *gst_detect_changes_find (GQueue *changes, GParamSpec *pspec);

/* Moves to the empty @batch the changes of one thread to any of @pspecs.
 * Returns FALSE if there are none. */
gboolean gst_detect_changes_take (
    GQueue *changes, GParamSpec **pspecs, guint n_pspecs, GQueue *batch);

/* Stores the values in @element. Doing so again brings the old ones back. */
void gst_detect_changes_swap (GQueue *batch, gpointer element);
