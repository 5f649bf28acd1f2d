/* What a camera's frames go through:
 *
 *   queue ! detectors ! detecttrack ! [detectzones] ! detectjson !
 * sink
 *
 * It outlasts the camera's feeds, so counts and unsent events are kept. */

#pragma once

#include "adapter.h"
#include "list.h"
#include "still.h"

/* They run on streaming threads. */
typedef struct {
  /* May replace @line, which describes @frame. */
  void (*on_line) (const Still *frame, GstBuffer **line, gpointer data);
  /* Before the sink sends what it has left. */
  void (*on_end) (gpointer data);
} ChainHooks;

typedef struct {
  GstElement *pipeline;
  GstPad *input;
  GstElement *publisher; /* or NULL, if the lines are not published */
  gint n_arrived, n_dropped; /* atomic: frames, which may wrap around */

  /*< private >*/
  const ChainHooks *hooks;
  gpointer data;
  GstElement *last, *track, *zones, *json;
  Adapter *adapter;
  gboolean is_counting; /* the zones are linked in */
  GstVideoOrientationMethod fixed_turn, tagged_turn;
  Still frame; /* that is being described */
} Chain;

/* @gpu is -1 for the CPU. */
Chain *chain_new (CameraEntry *entry, gint gpu, const ChainHooks *hooks,
    gpointer data, GError **error);
void chain_free (Chain *self);

/* Starts or stops counting, or reads the zone file again. It waits for the
 * frame that is being counted. If it fails, the bus has the error. */
gboolean chain_use_zones (Chain *self, gboolean wanted);

/* The `counts` of its detectzones, or NULL. */
GstStructure *chain_get_counts (Chain *self);

/* Makes it ready for another stream, also after an error. */
void chain_flush (Chain *self);
