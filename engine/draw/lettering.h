/* Draws lines of text on plates, which are rectangles of one colour. Each is
 * rendered once, in the frame's format, and copied from a cache after that. For
 * one thread at a time. */

#pragma once

#include "engine/device/device.h"
#include "engine/device/drawing.h"

typedef struct DetLettering DetLettering;

/* @host renders the plates, in host memory. It must outlive the lettering. */
DetLettering *det_lettering_new (DetDevice *host);
void det_lettering_free (DetLettering *lettering);

/* Text goes to @drawing from now on. May free the plates of earlier ones. */
void det_lettering_begin (DetLettering *lettering, DetDrawing *drawing);

/* The text is black or white, whichever reads better on @plate, which is drawn
 * opaque. @text may be any bytes; a long one is cut short. The plate's top left
 * corner is at @x, @y of the upright frame, and both return its width. */
gint det_lettering_draw (DetLettering *lettering, gint x, gint y,
    const gchar *text, gint height, DetColor plate);
gint det_lettering_measure (
    DetLettering *lettering, const gchar *text, gint height, DetColor plate);
