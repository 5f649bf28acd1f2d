/* The properties that every detector has, and how a setup is made of them. */

#pragma once

#include <gst/gst.h>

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
  GArray *labels; /* GQuark: all that it looks for */
  GQuark within;
  guint interval;
  GstDetectMessages messages;
} GstDetectSetup;

typedef struct {
  gchar *model, *label, *within, *mask, *exclude;
  DetSettings settings; /* without the label and the mask */
  guint interval;
  GstDetectMessages messages;
} GstDetectOptions;

/* What a subclass adds to them. */
typedef struct {
  const DetModelKind *kind;
  glong hints_offset; /* in the instance, if the kind takes hints */
  /* Returns the kind's settings, for g_free(). Their DetSettings are filled in
   * afterwards. No property changes meanwhile. */
  DetSettings *(*make_settings) (gpointer element, const DetModel *model);
} GstDetectRecipe;

/* All but `model`, for instances that have their options at @offset. */
void gst_detect_options_add_properties (gpointer klass, glong offset);

/* Takes the model of @earlier, if that is not NULL and has the same hints. */
GstDetectSetup *gst_detect_options_resolve (const GstDetectOptions *options,
    const GstDetectRecipe *recipe, gpointer element,
    const GstDetectSetup *earlier, GError **error);
#define gst_detect_setup_ref g_atomic_rc_box_acquire
void gst_detect_setup_unref (GstDetectSetup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstDetectSetup, gst_detect_setup_unref)
