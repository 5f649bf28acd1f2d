/* The properties that every detector has, and how a setup is made of them. */

#pragma once

#include <gst/gst.h>

#include "gst/detect/gstdetectsetup.h"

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
  /* Returns the kind's settings, for g_free(). Of their DetSettings, only the
   * model's own least confidence counts. No property changes meanwhile. */
  DetSettings *(*make_settings) (
      gpointer element, const DetModel *model, GError **error);
} GstDetectRecipe;

typedef void (*GstDetectAddProperty) (
    gpointer klass, glong offset, GParamSpec *pspec);

/* All but `model` and `min-confidence`, for instances that have their options
 * at @offset. */
void gst_detect_options_add_properties (
    gpointer klass, glong offset, GstDetectAddProperty add);

/* Takes the model of @earlier, if that is not NULL and has the same hints. */
GstDetectSetup *gst_detect_options_resolve (const GstDetectOptions *options,
    const GstDetectRecipe *recipe, gpointer element,
    const GstDetectSetup *earlier, GError **error);
