/* Frames whose luma is a chequerboard of single pixels, which every way of
 * hiding wipes out. */

#pragma once

#include "tests/support/buffers.h"

/* A detector for the label @searched has seen it, unless that is NULL. */
GstBuffer *new_chequered_frame (
    const GstVideoInfo *info, guint number, const gchar *searched);

/* These count pixels. */
gint count_clear (GstBuffer *buffer, const GstVideoInfo *info, DetBox box);
gint count_hidden (GstBuffer *buffer, const GstVideoInfo *info);
