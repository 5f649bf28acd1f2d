/* The lines and zones of a zone file. */

#pragma once

#include "engine/base/keyfile.h"
#include "engine/base/plain.h"

#define DET_MAX_SHAPES 256
#define DET_MAX_SHAPE_POINTS 256

typedef struct {
  gchar *name;
  gboolean is_line;
  GArray *points; /* DetPoint, in fractions of the frame */
  DetSize frame; /* the size that its file states, or 0 x 0 */
  GPtrArray *labels; /* folded; none stands for all */
  gdouble loiter_seconds; /* 0 for never */
} DetShape;

/* Both return an array of DetShape. @text is valid UTF-8, and is changed. */
GArray *det_shapes_parse (gchar *text, GError **error);
GArray *det_shapes_load (const gchar *path, GError **error);

gboolean det_shape_takes_label (const DetShape *shape, GQuark label);

/* Reads the header "[line NAME]" or "[zone NAME]". */
gboolean det_shape_parse_header (
    const DetKeyGroup *group, gboolean *is_line, GError **error);
