/* A detector's properties, and the checked snapshot of them that frames use. */

#pragma once

#include "engine/detect/detector.h"

typedef enum {
  GST_DETECT_MESSAGES_NONE,
  GST_DETECT_MESSAGES_DETECTIONS,
  GST_DETECT_MESSAGES_FACEDETECT,
} GstDetectMessages;

typedef enum {
  GST_DETECT_BOXES_OBJECT,
  GST_DETECT_BOXES_WINDOW,
} GstDetectBoxes;

typedef struct {
  gchar *model, *label, *within, *mask, *exclude;
  DetSettings settings; /* without the mask and the margins */
  DetHogHints hints;
  GstDetectBoxes boxes;
  gdouble margin_x, margin_y; /* negative for the model's own */
  guint interval;
  GstDetectMessages messages;
} GstDetectOptions;

/* Immutable. */
typedef struct {
  GstDetectOptions options;
  DetModel *model;
  DetSettings settings;
  GQuark label, within;
} GstDetectSetup;

void gst_detect_options_copy (
    GstDetectOptions *options, const GstDetectOptions *from);
void gst_detect_options_clear (GstDetectOptions *options);

/* Takes the model from @earlier, if that is not NULL and names the same one. */
GstDetectSetup *gst_detect_setup_new (DetModelKind kind,
    const GstDetectOptions *options, const GstDetectSetup *earlier,
    GError **error);
GstDetectSetup *gst_detect_setup_ref (GstDetectSetup *self);
void gst_detect_setup_unref (GstDetectSetup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstDetectSetup, gst_detect_setup_unref)
