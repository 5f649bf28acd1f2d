#include "gst/detect/gstdetectsetup.h"

GstDetectSetup *
gst_detect_setup_new (void)
{
  return g_atomic_rc_box_new0 (GstDetectSetup);
}

GstDetectSetup *
gst_detect_setup_ref (GstDetectSetup *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_setup (gpointer data)
{
  GstDetectSetup *self = data;

  if (self->settings)
    g_clear_pointer (&self->settings->mask, det_mask_unref);
  g_free (self->settings);
  g_clear_pointer (&self->labels, g_array_unref);
  g_bytes_unref (self->hints);
  g_clear_pointer (&self->model, det_model_unref);
}

void
gst_detect_setup_unref (GstDetectSetup *self)
{
  g_atomic_rc_box_release_full (self, clear_setup);
}
