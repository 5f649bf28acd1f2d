/* Follows a stream back towards its source, into bins and out of them. */

#pragma once

#include <gst/gst.h>

/* @element is NULL at the edge of a bin, and for a pad without a parent.
 * @is_last says that no single pad feeds @srcpad, as in a source or a mixer.
 * Returns FALSE to stop. */
typedef gboolean (*GstDetectVisitor) (
    GstPad *srcpad, GstElement *element, gboolean is_last, gpointer data);

/* Visits the source pads before @sinkpad, the nearest first. */
void gst_detect_walk_upstream (
    GstPad *sinkpad, GstDetectVisitor visit, gpointer data);

/* Whether its class, such as "Codec/Decoder/Image", has @word. */
gboolean gst_detect_is_of_class (GstElement *element, const gchar *word);
