#include "gst/detect/gstdetectoptions.h"

#include "engine/base/limits.h"

#define MAX_UPSCALE 16

void
gst_detect_options_set (
    GstDetectOptions *options, guint id, const GValue *value, GParamSpec *pspec)
{
  gpointer field = G_STRUCT_MEMBER_P (options, id - 1);

  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value))) {
    case G_TYPE_STRING:
      g_free (*(gchar **) field);
      *(gchar **) field = g_value_dup_string (g_value_get_string (value)
              ? value
              : g_param_spec_get_default_value (pspec));
      break;
    case G_TYPE_DOUBLE:
      *(gdouble *) field = g_value_get_double (value);
      break;
    case G_TYPE_BOOLEAN:
      *(gboolean *) field = g_value_get_boolean (value);
      break;
    case G_TYPE_ENUM:
      *(gint *) field = g_value_get_enum (value);
      break;
    case G_TYPE_INT:
      *(gint *) field = g_value_get_int (value);
      break;
    default:
      *(guint *) field = g_value_get_uint (value);
  }
}

void
gst_detect_options_get (
    const GstDetectOptions *options, guint id, GValue *value)
{
  gconstpointer field = G_STRUCT_MEMBER_P (options, id - 1);

  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value))) {
    case G_TYPE_STRING:
      g_value_set_string (value, *(gchar *const *) field);
      break;
    case G_TYPE_DOUBLE:
      g_value_set_double (value, *(const gdouble *) field);
      break;
    case G_TYPE_BOOLEAN:
      g_value_set_boolean (value, *(const gboolean *) field);
      break;
    case G_TYPE_ENUM:
      g_value_set_enum (value, *(const gint *) field);
      break;
    case G_TYPE_INT:
      g_value_set_int (value, *(const gint *) field);
      break;
    default:
      g_value_set_uint (value, *(const guint *) field);
  }
}

static GParamSpec *
size_limit (const gchar *name, const gchar *nick, const gchar *blurb)
{
  return g_param_spec_int (
      name, nick, blurb, 0, G_MAXINT, 0, GST_DETECT_PARAM_PLAYING);
}

static void
install_sizes (GObjectClass *klass)
{
  g_object_class_install_property (klass,
      GST_DETECT_OPTION (settings.min_size.width),
      size_limit ("min-size-width", "Minimum width",
          "The narrowest object to look for, in frame pixels (0 = no limit)"));
  g_object_class_install_property (klass,
      GST_DETECT_OPTION (settings.min_size.height),
      size_limit ("min-size-height", "Minimum height",
          "The shortest object to look for, in frame pixels (0 = no limit)"));
  g_object_class_install_property (klass,
      GST_DETECT_OPTION (settings.max_size.width),
      size_limit ("max-size-width", "Maximum width",
          "The widest object to look for, in frame pixels (0 = no limit)"));
  g_object_class_install_property (klass,
      GST_DETECT_OPTION (settings.max_size.height),
      size_limit ("max-size-height", "Maximum height",
          "The tallest object to look for, in frame pixels (0 = no limit)"));
  g_object_class_install_property (klass, GST_DETECT_OPTION (settings.upscale),
      g_param_spec_double ("upscale", "Upscale",
          "Enlarges the frame first, to find objects smaller than the model's "
          "window; 2 costs four times the work, and below 1 saves work",
          1.0 / MAX_UPSCALE, MAX_UPSCALE, 1, GST_DETECT_PARAM_PLAYING));
}

static void
install_where_and_when (GObjectClass *klass)
{
  g_object_class_install_property (klass, GST_DETECT_OPTION (within),
      g_param_spec_string ("within", "Within",
          "Searches only inside the objects with this label that an earlier "
          "element found, and makes them the parents (NULL = the whole frame)",
          NULL, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, GST_DETECT_OPTION (mask),
      g_param_spec_string ("mask", "Mask",
          "Looks only for objects whose centre is in one of these polygons, in "
          "fractions of the frame: \"0,0; 0.5,0; 0.5,1 | ...\" (NULL = "
          "anywhere)",
          NULL, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, GST_DETECT_OPTION (exclude),
      g_param_spec_string ("exclude", "Exclude",
          "Ignores objects whose centre is in one of these polygons, written "
          "as for mask",
          NULL, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass,
      GST_DETECT_OPTION (settings.motion_gate),
      g_param_spec_boolean ("motion-gate", "Motion gate",
          "Scans only what has changed, for a fixed camera; objects that stand "
          "still stay reported",
          FALSE, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, GST_DETECT_OPTION (interval),
      g_param_spec_uint ("detect-interval", "Detect interval",
          "Scans every Nth frame; those between carry the last result, marked "
          "as not scanned",
          1, G_MAXINT, 1, GST_DETECT_PARAM_PLAYING));
}

void
gst_detect_options_install_shared (GObjectClass *klass)
{
  static const GEnumValue messages[] = {
    { GST_DETECT_MESSAGES_NONE, "No messages", "none" },
    { GST_DETECT_MESSAGES_DETECTIONS, "Labels, boxes and scores",
        "detections" },
    { GST_DETECT_MESSAGES_FACEDETECT, "As the facedetect element posts them",
        "facedetect" },
    { 0, NULL, NULL },
  };

  install_sizes (klass);
  install_where_and_when (klass);
  g_object_class_install_property (klass, GST_DETECT_OPTION (label),
      g_param_spec_string ("label", "Label",
          "The name given to the objects (NULL = face, eye or person for the "
          "known models, else the stem of the model's file name)",
          NULL, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, GST_DETECT_OPTION (messages),
      g_param_spec_enum ("messages", "Messages",
          "Posts an element message of this name on the bus for every frame",
          g_enum_register_static ("GstDetectMessages", messages),
          GST_DETECT_MESSAGES_NONE, GST_DETECT_PARAM_PLAYING));
}

void
gst_detect_options_install_grouping (
    GObjectClass *klass, gdouble scale_factor, guint min_neighbors)
{
  g_object_class_install_property (klass,
      GST_DETECT_OPTION (settings.scale_factor),
      g_param_spec_double ("scale-factor", "Scale factor",
          "The step between the object sizes that are tried; larger is faster "
          "and misses more",
          1.01, DET_MAX_FRAME_SIDE, scale_factor, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass,
      GST_DETECT_OPTION (settings.min_neighbors),
      g_param_spec_uint ("min-neighbors", "Minimum neighbors",
          "An object needs more overlapping hits than this, as in OpenCV; "
          "larger gives fewer false boxes (0 = report every raw hit)",
          0, G_MAXINT, min_neighbors, GST_DETECT_PARAM_PLAYING));
}
