/* A checked, immutable snapshot of a detector's properties, for frames to use.
 */

#pragma once

#include "engine/detect/detector.h"

typedef enum {
  GST_DETECT_MESSAGES_NONE,
  GST_DETECT_MESSAGES_DETECTIONS,
  GST_DETECT_MESSAGES_FACEDETECT,
} GstDetectMessages;

typedef struct {
  DetModel *model;
  GBytes *hints; /* that it was read with */
  DetSettings *settings; /* of the model's kind */
  GArray *labels; /* GQuark: all that it looks for */
  GQuark within;
  guint interval;
  GstDetectMessages messages;
} GstDetectSetup;

/* Zeroed. It frees what it is given, the settings' mask included. */
GstDetectSetup *gst_detect_setup_new (void);
GstDetectSetup *gst_detect_setup_ref (GstDetectSetup *self);
void gst_detect_setup_unref (GstDetectSetup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstDetectSetup, gst_detect_setup_unref)
