/* Frames with results on them, for the tests and the benchmark. */

#pragma once

#include <gst/check/gstharness.h>

#include "gst/results/gstdetectresults.h"

GstVideoInfo video_info (const gchar *format, gint width, gint height);

/* Every byte is @fill. Frames are 40 ms apart. */
GstBuffer *new_frame (const GstVideoInfo *info, guint8 fill, guint number);

DetObject make_object (const gchar *label, gint x, gint y, gint w, gint h);

/* As a detector for @object's label would. */
void add_object (GstBuffer *buffer, const GstVideoInfo *info, DetObject object);

DetResults *read_results (GstBuffer *buffer, const GstVideoInfo *info);

GstHarness *new_harness (const gchar *launch_line, const GstVideoInfo *info);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

#define OBJECT(results, index) \
  (&g_array_index ((results)->objects, DetObject, index))
