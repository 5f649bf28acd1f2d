/* Plays bright targets through a launch line that ends in `overlay mode=fill`,
 * and looks for them in what comes out. */

#pragma once

#include "tests/support/targets.h"

#define TRIAL_WIDTH 160
#define TRIAL_HEIGHT 128
#define TRIAL_FRAMES 8

typedef struct Trial Trial;

struct Trial {
  guint32 seed;
  /* Targets appear and stay, instead of lying elsewhere in each frame. */
  gboolean is_steady;
  /* They come with plain ROI metas, as from another plugin's detector. */
  gboolean has_rois;
  /* Optional. Before the frames are pushed. */
  void (*prepare) (GstElement *pipeline);

  /* A letter for each frame that came out: `!` if a target is visible, `W` if
   * it is hidden whole, `#` if some of it is black, and otherwise `.`. */
  const gchar *frames;
  const gchar *warning, *error; /* the first, or NULL */
};

/* Frames 0, 3 and 6 have no targets, or if it is steady only frame 0. */
void trial_run (Trial *trial, const gchar *line);
