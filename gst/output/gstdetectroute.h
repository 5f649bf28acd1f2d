/* Compares a frame with the way that it came. Its metas cannot tell of an
 * element that drops them all, of a picture mixed in that has none, or of a
 * turn that was not passed on to them. */

#pragma once

#include <gst/gst.h>

/* Makes @buffer owe what the detectors before @sinkpad look for, and takes away
 * the marks that do not account for every picture and turn on the way. */
void gst_detect_route_check (GstPad *sinkpad, GstBuffer *buffer);
