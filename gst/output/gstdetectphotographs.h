/* Tells a series of photographs from a video. In doubt it is a video, where
 * more is hidden. */

#pragma once

#include <gst/video/video.h>

/* For the streaming thread. All zeros before the first event. */
typedef struct {
  /*< private >*/
  guint64 n_frames; /* in this stream */
  gboolean follows_single; /* the last stream had one frame */
  gboolean is_traced, from_files, from_images;
} GstDetectPhotographs;

/* Takes every serialized event of the pad. */
void gst_detect_photographs_follow (
    GstDetectPhotographs *self, GstEvent *event);

/* Once for each frame. Whether it has nothing to do with the one before. */
gboolean gst_detect_photographs_next (GstDetectPhotographs *self,
    GstPad *sinkpad, const GstVideoInfo *info, GstBuffer *buffer);
