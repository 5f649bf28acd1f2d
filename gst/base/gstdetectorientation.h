/* Which way up the pictures are that arrive at a sink pad. The stream says so
 * in its `image-orientation` tag, but elements that turn pictures leave that
 * tag as it was, so the way that they came is looked at too. */

#pragma once

#include <gst/video/video.h>

#include "engine/base/orientation.h"

/* A detector's property, which overrides the tag for it and all after it. */
#define GST_DETECT_ORIENTATION_PROPERTY "orientation"

typedef struct {
  DetOrientation likely;
  DetOrientation other; /* the same, unless that cannot be told */
} GstDetectStance;

/* For the streaming thread. All zeros before the first event. */
typedef struct {
  /*< private >*/
  DetOrientation tagged, announced;
  gboolean is_announced;
  gboolean tag_is_used; /* by an earlier picture */

  /* Of the last look upstream, which holds until the next event. */
  gboolean is_settled, tag_is_for_one_picture;
  GstDetectStance stance;
} GstDetectOrientation;

/* @method is neither auto nor custom. */
DetOrientation gst_detect_orientation_of (GstVideoOrientationMethod method);

/* Tells the elements after a detector what its property says, auto too. */
GstEvent *gst_detect_orientation_new_event (GstVideoOrientationMethod method);

/* Takes every event of the pad. */
void gst_detect_orientation_follow (
    GstDetectOrientation *self, GstEvent *event);

/* Once for each picture. */
GstDetectStance gst_detect_orientation_next (
    GstDetectOrientation *self, GstPad *sinkpad);

/* Whether the pictures are JPEGs that no parser has read the EXIF data of, and
 * that nobody has turned by hand. */
gboolean gst_detect_orientation_is_unread (GstPad *sinkpad);
