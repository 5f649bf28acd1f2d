/* Chooses and sets up the elements that find and hide. */

#pragma once

#include <gst/video/video.h>

typedef struct {
  gchar *mode, *labels, *model; /* the last two may be NULL */
  gdouble min_confidence; /* negative for one that favours hiding */
  /* A detector that has loaded the model. It stays started, so that a GPU's
   * context lasts from file to file. */
  GstElement *proven_detector;
} HidingSettings;

/* Finds the element that takes the model, and so checks the settings. */
gboolean hiding_settings_prove (HidingSettings *self, GError **error);
gboolean hiding_settings_use_gpu (const HidingSettings *self);
void hiding_settings_clear (HidingSettings *self);

typedef struct {
  gboolean is_video;
  gint longer_side;
  GstVideoOrientationMethod orientation;
  gdouble lead_seconds, hold_seconds;
} HidingSubject;

/* The elements in order, which are floating. The last is the overlay. */
GPtrArray *hiding_chain_new (
    const HidingSettings *settings, const HidingSubject *subject);

/* Takes all messages off @bus. Fails on an error, and on a warning from
 * @overlay, which may be NULL: it warns when it has to hide whole frames. */
gboolean check_bus (GstBus *bus, GstElement *overlay, GError **error);
