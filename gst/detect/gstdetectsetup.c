#include "gst/detect/gstdetectsetup.h"

#include "engine/base/box.h"
#include "engine/window/window-settings.h"

void
gst_detect_options_clear (GstDetectOptions *options)
{
  g_free (options->model);
  g_free (options->label);
  g_free (options->within);
  g_free (options->mask);
  g_free (options->exclude);
  *options = (GstDetectOptions){ 0 };
}

void
gst_detect_options_copy (
    GstDetectOptions *options, const GstDetectOptions *from)
{
  gst_detect_options_clear (options);
  *options = *from;
  options->model = g_strdup (from->model);
  options->label = g_strdup (from->label);
  options->within = g_strdup (from->within);
  options->mask = g_strdup (from->mask);
  options->exclude = g_strdup (from->exclude);
}

static const gchar *
unless_empty (const gchar *text)
{
  return text && *text ? text : NULL;
}

/* Labels end up in GstStructures, which take only UTF-8. */
static GQuark
label_quark (const gchar *text)
{
  g_autofree gchar *valid =
      unless_empty (text) ? g_utf8_make_valid (text, -1) : NULL;

  return g_quark_from_string (valid);
}

static gboolean
same_model (const GstDetectOptions *a, const GstDetectOptions *b)
{
  return g_strcmp0 (a->model, b->model) == 0 &&
      det_size_equal (a->hints.window, b->hints.window) &&
      a->hints.gamma == b->hints.gamma &&
      a->hints.signed_gradients == b->hints.signed_gradients;
}

static gboolean
resolve_settings (GstDetectSetup *self, GError **error)
{
  const GstDetectOptions *options = &self->options;
  const gchar *mask = unless_empty (options->mask);
  const gchar *exclude = unless_empty (options->exclude);

  self->settings = options->settings;
  if (options->boxes == GST_DETECT_BOXES_OBJECT) {
    self->settings.margin_x =
        options->margin_x < 0 ? self->model->margin_x : options->margin_x;
    self->settings.margin_y =
        options->margin_y < 0 ? self->model->margin_y : options->margin_y;
  }
  if (mask || exclude) {
    self->settings.mask = det_mask_parse (mask, exclude, error);
    if (!self->settings.mask) {
      g_prefix_error (error, "in the mask, ");
      return FALSE;
    }
  }
  return det_settings_check (&self->settings, self->model, error);
}

GstDetectSetup *
gst_detect_setup_new (DetModelKind kind, const GstDetectOptions *options,
    const GstDetectSetup *earlier, GError **error)
{
  g_autoptr (GstDetectSetup) self = g_atomic_rc_box_new0 (GstDetectSetup);

  gst_detect_options_copy (&self->options, options);
  self->model = earlier && same_model (options, &earlier->options)
      ? det_model_ref (earlier->model)
      : det_model_load (kind, options->model, &options->hints, error);
  if (!self->model || !resolve_settings (self, error))
    return NULL;

  self->label = label_quark (
      unless_empty (options->label) ? options->label : self->model->label);
  self->within = label_quark (options->within);
  return g_steal_pointer (&self);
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

  gst_detect_options_clear (&self->options);
  g_clear_pointer (&self->model, det_model_unref);
  g_clear_pointer (&self->settings.mask, det_mask_unref);
}

void
gst_detect_setup_unref (GstDetectSetup *self)
{
  g_atomic_rc_box_release_full (self, clear_setup);
}
