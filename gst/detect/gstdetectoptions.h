/* Properties that are plain fields of GstDetectOptions. */

#pragma once

#include <glib-object.h>

#include "gst/base/gstdetectbackend.h"
#include "gst/detect/gstdetectsetup.h"

/* The id of the property that is stored in this field. */
#define GST_DETECT_OPTION(field) (G_STRUCT_OFFSET (GstDetectOptions, field) + 1)

/* A NULL string sets the default. */
void gst_detect_options_set (GstDetectOptions *options, guint id,
    const GValue *value, GParamSpec *pspec);
void gst_detect_options_get (
    const GstDetectOptions *options, guint id, GValue *value);

/* Those that every detector has, with the same defaults. */
void gst_detect_options_install_shared (GObjectClass *klass);

/* Those that every detector has, with defaults of its own. */
void gst_detect_options_install_grouping (
    GObjectClass *klass, gdouble scale_factor, guint min_neighbors);
