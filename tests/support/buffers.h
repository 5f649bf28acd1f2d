/* Video frames, and results on them. Benchmarks use these too, so nothing here
 * needs a running test. */

#pragma once

#include "gst/results/gstdetectresults.h"

#define FRAME_RATE 25
#define FRAME_DURATION (GST_SECOND / FRAME_RATE)

GstVideoInfo video_info (const gchar *format, gint width, gint height);

/* Every byte is @fill, and the timestamp is that of frame @number. */
GstBuffer *new_frame (const GstVideoInfo *info, guint8 fill, guint number);

/* @value has the format's depth; @x and @y count the component's samples. */
void set_sample (
    GstVideoFrame *frame, gint component, gint x, gint y, gint value);

DetObject make_object (const gchar *label, gint x, gint y, gint w, gint h);

/* As a detector for @object's label would. */
void add_object (GstBuffer *buffer, const GstVideoInfo *info, DetObject object);

DetResults *read_results (GstBuffer *buffer, const GstVideoInfo *info);

#define OBJECT(results, index) \
  (&g_array_index ((results)->objects, DetObject, index))
