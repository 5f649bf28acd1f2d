#include "gst/detect/gstdetectoptions.h"

#include "engine/catalog/catalog.h"
#include "gst/base/gstdetectorientation.h"
#include "gst/base/gstdetectproperties.h"

#define FIELD(name) (offset + G_STRUCT_OFFSET (GstDetectOptions, name))

void
gst_detect_options_add_properties (gpointer klass, glong offset)
{
  static const GEnumValue messages[] = {
    { GST_DETECT_MESSAGES_NONE, "No messages", "none" },
    { GST_DETECT_MESSAGES_DETECTIONS, "Labels, boxes and scores",
        "detections" },
    { GST_DETECT_MESSAGES_FACEDETECT, "As the facedetect element posts them",
        "facedetect" },
    { 0, NULL, NULL },
  };

  GST_DETECT_PROPERTY (int, settings.min_size.width, "min-size-width",
      "Minimum width",
      "The narrowest object to look for, in frame pixels (0 = no limit)", 0,
      G_MAXINT, 0);
  GST_DETECT_PROPERTY (int, settings.min_size.height, "min-size-height",
      "Minimum height",
      "The shortest object to look for, in frame pixels (0 = no limit)", 0,
      G_MAXINT, 0);
  GST_DETECT_PROPERTY (int, settings.max_size.width, "max-size-width",
      "Maximum width",
      "The widest object to look for, in frame pixels (0 = no limit)", 0,
      G_MAXINT, 0);
  GST_DETECT_PROPERTY (int, settings.max_size.height, "max-size-height",
      "Maximum height",
      "The tallest object to look for, in frame pixels (0 = no limit)", 0,
      G_MAXINT, 0);
  GST_DETECT_PROPERTY (enum, orientation, GST_DETECT_ORIENTATION_PROPERTY,
      "Orientation",
      "What would set the picture upright, which is how it is scanned; boxes "
      "stay in stored pixels (auto = as the image-orientation tag says)",
      GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO);
  GST_DETECT_PROPERTY (string, within, "within", "Within",
      "Searches only inside the objects with this label that an earlier "
      "element found, and makes them the parents (NULL = the whole frame)",
      NULL);
  GST_DETECT_PROPERTY (string, mask, "mask", "Mask",
      "Looks only for objects whose centre is in one of these polygons, in "
      "fractions of the frame: \"0,0; 0.5,0; 0.5,1 | ...\" (NULL = "
      "anywhere)",
      NULL);
  GST_DETECT_PROPERTY (string, exclude, "exclude", "Exclude",
      "Ignores objects whose centre is in one of these polygons, written "
      "as for mask",
      NULL);
  GST_DETECT_PROPERTY (boolean, settings.motion_gate, "motion-gate",
      "Motion gate",
      "Scans only what has changed, for a fixed camera; objects that stand "
      "still stay reported",
      FALSE);
  GST_DETECT_PROPERTY (uint, interval, "detect-interval", "Detect interval",
      "Scans every Nth frame; those between carry the last result, marked "
      "as not scanned",
      1, G_MAXINT, 1);
  GST_DETECT_PROPERTY (string, label, "label", "Label",
      "The name given to all objects (NULL = a network's class names; face, "
      "eye or person for the known models; else the stem of the model's file "
      "name)",
      NULL);
  GST_DETECT_PROPERTY (enum, messages, "messages", "Messages",
      "Posts an element message of this name on the bus for every frame",
      g_enum_register_static ("GstDetectMessages", messages),
      GST_DETECT_MESSAGES_NONE);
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
resolve_settings (
    const GstDetectOptions *options, DetSettings *settings, GError **error)
{
  const gchar *mask = unless_empty (options->mask);
  const gchar *exclude = unless_empty (options->exclude);
  gdouble own_confidence = settings->min_confidence;

  *settings = options->settings;
  if (settings->min_confidence < 0)
    settings->min_confidence = own_confidence;
  settings->label = label_quark (options->label);
  if (!mask && !exclude)
    return TRUE;
  settings->mask = det_mask_parse (mask, exclude, error);
  if (!settings->mask)
    g_prefix_error (error, "in the mask, ");
  return settings->mask != NULL;
}

static gboolean
resolve_orientation (
    const GstDetectOptions *options, GstDetectSetup *setup, GError **error)
{
  const DetSettings *stored = setup->settings;

  if (options->orientation == GST_VIDEO_ORIENTATION_CUSTOM) {
    g_set_error_literal (error, DET_ERROR, DET_ERROR_SETTINGS,
        "orientation=custom names no way to turn a picture: choose auto or "
        "one of the eight directions");
    return FALSE;
  }
  setup->orientation = options->orientation;
  for (gint turn = 1; stored->mask && turn < DET_N_ORIENTATIONS; turn++) {
    DetSettings *turned = g_memdup2 (stored, setup->model->kind->settings_size);

    turned->mask = det_mask_to_upright (stored->mask, turn);
    setup->turned_settings[turn] = turned;
  }
  return TRUE;
}

GstDetectSetup *
gst_detect_options_resolve (const GstDetectOptions *options,
    const GstDetectRecipe *recipe, gpointer element,
    const GstDetectSetup *earlier, GError **error)
{
  g_autoptr (GstDetectSetup) setup = g_atomic_rc_box_new0 (GstDetectSetup);
  const DetModelKind *kind = recipe->kind;
  gconstpointer hints = G_STRUCT_MEMBER_P (element, recipe->hints_offset);

  setup->hints = g_bytes_new (hints, kind->hints_size);
  setup->model = earlier && g_bytes_equal (earlier->hints, setup->hints)
      ? det_model_ref (earlier->model)
      : det_model_load (kind, options->model, hints, error);
  if (!setup->model)
    return NULL;

  setup->settings = recipe->make_settings (element, setup->model, error);
  if (!setup->settings || !resolve_settings (options, setup->settings, error) ||
      !kind->check_settings (setup->model, setup->settings, error) ||
      !resolve_orientation (options, setup, error))
    return NULL;

  setup->labels = det_model_list_labels (setup->model, setup->settings);
  setup->within = label_quark (options->within);
  setup->interval = options->interval;
  setup->messages = options->messages;
  return g_steal_pointer (&setup);
}

const DetSettings *
gst_detect_setup_get_settings (const GstDetectSetup *self, DetOrientation turn)
{
  return self->turned_settings[turn] ? self->turned_settings[turn]
                                     : self->settings;
}

static void
free_settings (DetSettings *settings)
{
  g_clear_pointer (&settings->mask, det_mask_unref);
  g_free (settings);
}

static void
clear_setup (gpointer data)
{
  GstDetectSetup *self = data;

  g_clear_pointer (&self->settings, free_settings);
  for (gint turn = 0; turn < DET_N_ORIENTATIONS; turn++)
    g_clear_pointer (&self->turned_settings[turn], free_settings);
  g_clear_pointer (&self->labels, g_array_unref);
  g_bytes_unref (self->hints);
  g_clear_pointer (&self->model, det_model_unref);
}

void
gst_detect_setup_unref (GstDetectSetup *self)
{
  g_atomic_rc_box_release_full (self, clear_setup);
}
