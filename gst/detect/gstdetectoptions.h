/* The properties that every detector has, and how a setup is made of them. */

#pragma once

#include <gst/video/video.h>

#include "engine/detect/detector.h"

typedef enum {
  GST_DETECT_MESSAGES_NONE,
  GST_DETECT_MESSAGES_DETECTIONS,
  GST_DETECT_MESSAGES_FACEDETECT,
} GstDetectMessages;

/* A checked, immutable snapshot of the properties, for frames to use. */
typedef struct {
  DetModel *model;
  GBytes *hints; /* that it was read with */
  DetSettings *settings; /* of the model's kind */
  /* The same for a frame that was turned, where the mask makes them differ. */
  DetSettings *turned_settings[DET_N_ORIENTATIONS];
  GstVideoOrientationMethod orientation;
  GArray *labels; /* GQuark: all that it looks for */
  GQuark within;
  guint interval;
  GstDetectMessages messages;
} GstDetectSetup;

typedef struct {
  gchar *model, *label, *within, *mask, *exclude;
  DetSettings settings; /* without the label and the mask */
  GstVideoOrientationMethod orientation;
  guint interval;
  GstDetectMessages messages;
} GstDetectOptions;

/* What a subclass adds to them. */
typedef struct {
  const DetModelKind *kind;
  glong hints_offset; /* in the instance, if the kind takes hints */
  /* Returns the kind's settings, for g_free(). Of their DetSettings, only the
   * model's own least confidence counts. No property changes meanwhile. */
  DetSettings *(*make_settings) (
      gpointer element, const DetModel *model, GError **error);
} GstDetectRecipe;

/* All but `model` and `min-confidence`, for instances that have their options
 * at @offset. */
void gst_detect_options_add_properties (gpointer klass, glong offset);

/* Takes the model of @earlier, if that is not NULL and has the same hints. */
GstDetectSetup *gst_detect_options_resolve (const GstDetectOptions *options,
    const GstDetectRecipe *recipe, gpointer element,
    const GstDetectSetup *earlier, GError **error);
const DetSettings *gst_detect_setup_get_settings (
    const GstDetectSetup *self, DetOrientation turn);
#define gst_detect_setup_ref g_atomic_rc_box_acquire
void gst_detect_setup_unref (GstDetectSetup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstDetectSetup, gst_detect_setup_unref)
