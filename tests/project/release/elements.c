/* Prints what the plugin's elements declare, one fact a line. */

#include <gst/base/gstbasesink.h>
#include <gst/video/gstvideofilter.h>
#include <stdio.h>

/* What these classes declare differs between versions of GStreamer. */
static gboolean
is_base_class (GType type)
{
  return g_type_is_a (GST_TYPE_VIDEO_FILTER, type) ||
      g_type_is_a (GST_TYPE_BASE_SINK, type);
}

static gchar *
format_value (const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    return g_strdup_printf ("%.15g", g_value_get_double (value));
  if (G_VALUE_HOLDS_FLOAT (value))
    return g_strdup_printf ("%.7g", g_value_get_float (value));
  if (G_VALUE_HOLDS_STRING (value))
    return g_strdup_value_contents (value);
  if (G_VALUE_HOLDS_ENUM (value))
    return g_strdup (g_enum_get_value (
        g_type_class_peek (G_VALUE_TYPE (value)), g_value_get_enum (value))
                         ->value_nick);
  if (G_VALUE_HOLDS_FLAGS (value))
    return g_strdup_printf ("%u", g_value_get_flags (value));
  return gst_value_serialize (value);
}

static void
print_range (const gchar *lead, GParamSpec *spec)
{
#define PRINT_IF(KIND, format) \
  if (G_IS_PARAM_SPEC_##KIND (spec)) \
  printf ("%s range value=%" format "..%" format "\n", lead, \
      G_PARAM_SPEC_##KIND (spec)->minimum, \
      G_PARAM_SPEC_##KIND (spec)->maximum)

  PRINT_IF (INT, "d");
  PRINT_IF (UINT, "u");
  PRINT_IF (INT64, G_GINT64_FORMAT);
  PRINT_IF (UINT64, G_GUINT64_FORMAT);
  PRINT_IF (FLOAT, ".7g");
  PRINT_IF (DOUBLE, ".15g");
}

/* A launch line can give a value by its number, its nick or its name. */
static void
print_choices (const gchar *lead, GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    for (const GEnumValue *v = G_PARAM_SPEC_ENUM (spec)->enum_class->values;
         v->value_name; v++)
      printf ("%s value %d %s \"%s\"\n", lead, v->value, v->value_nick,
          v->value_name);
  } else if (G_IS_PARAM_SPEC_FLAGS (spec)) {
    for (const GFlagsValue *v = G_PARAM_SPEC_FLAGS (spec)->flags_class->values;
         v->value_name; v++)
      printf ("%s value %u %s \"%s\"\n", lead, v->value, v->value_nick,
          v->value_name);
  }
}

/* A state implies those below it, so allowing a higher one only adds lines. */
static void
print_flags (const gchar *lead, guint flags)
{
  const guint playing = GST_PARAM_MUTABLE_PLAYING;
  const guint paused = playing | GST_PARAM_MUTABLE_PAUSED;
  const guint ready = paused | GST_PARAM_MUTABLE_READY;

  if (flags & G_PARAM_READABLE)
    printf ("%s readable\n", lead);
  if ((flags & G_PARAM_WRITABLE) && !(flags & G_PARAM_CONSTRUCT_ONLY))
    printf ("%s writable\n", lead);
  if (flags & GST_PARAM_CONTROLLABLE)
    printf ("%s controllable\n", lead);
  if (flags & ready)
    printf ("%s mutable-in ready\n", lead);
  if (flags & paused)
    printf ("%s mutable-in paused\n", lead);
  if (flags & playing)
    printf ("%s mutable-in playing\n", lead);
}

/* The value of a new element, and the declared one where that differs. */
static void
print_default (const gchar *lead, GstElement *element, GParamSpec *spec)
{
  g_autofree gchar *declared =
      format_value (g_param_spec_get_default_value (spec));
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, spec->value_type);
  if (spec->flags & G_PARAM_READABLE)
    g_object_get_property (G_OBJECT (element), spec->name, &value);
  else
    g_param_value_set_default (spec, &value);

  g_autofree gchar *actual = format_value (&value);
  if (is_base_class (spec->owner_type) || g_strcmp0 (actual, declared) == 0)
    printf ("%s default %s\n", lead, actual);
  else
    printf ("%s default %s declared %s\n", lead, actual, declared);
}

static void
print_properties (const gchar *name, GstElement *element)
{
  /* Inherited, but each element chooses their defaults. */
  static const gchar *const chosen[] = { "async", "qos", "sync", NULL };
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &n_specs);

  for (guint i = 0; i < n_specs; i++) {
    GParamSpec *spec = specs[i];
    g_autofree gchar *lead =
        g_strdup_printf ("%s property %s", name, spec->name);

    if (is_base_class (spec->owner_type)) {
      if (g_strv_contains (chosen, spec->name))
        print_default (lead, element, spec);
      continue;
    }
    printf ("%s type %s\n", lead, g_type_name (spec->value_type));
    print_flags (lead, spec->flags);
    print_range (lead, spec);
    print_choices (lead, spec);
    if (spec->value_type != GST_TYPE_STRUCTURE)
      print_default (lead, element, spec);
  }
}

static const gchar *
signal_type_name (GType type)
{
  return g_type_name (type & ~G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
print_signals (const gchar *name, GType type)
{
  guint n_ids;
  g_autofree guint *ids = g_signal_list_ids (type, &n_ids);

  for (guint i = 0; i < n_ids; i++) {
    GSignalQuery query;

    g_signal_query (ids[i], &query);
    printf ("%s signal %s %s (", name, query.signal_name,
        signal_type_name (query.return_type));
    for (guint p = 0; p < query.n_params; p++)
      printf ("%s%s", p ? ", " : "", signal_type_name (query.param_types[p]));
    printf (")\n");
    if (query.signal_flags & G_SIGNAL_ACTION)
      printf ("%s signal %s action\n", name, query.signal_name);
  }
}

static void
print_limit (const gchar *field, const GValue *value)
{
  if (GST_VALUE_HOLDS_INT_RANGE (value)) {
    printf (" %s=%d..%d", field, gst_value_get_int_range_min (value),
        gst_value_get_int_range_max (value));
  } else if (GST_VALUE_HOLDS_FRACTION_RANGE (value)) {
    g_autofree gchar *low =
        gst_value_serialize (gst_value_get_fraction_range_min (value));
    g_autofree gchar *high =
        gst_value_serialize (gst_value_get_fraction_range_max (value));

    printf (" %s=%s..%s", field, low, high);
  } else {
    g_autofree gchar *text = gst_value_serialize (value);

    printf (" %s=%s", field, text);
  }
}

static void
print_pad (const gchar *name, GstPadTemplate *pad)
{
  static const gchar *const presences[] = { "always", "sometimes", "request" };
  g_autoptr (GstCaps) caps =
      gst_caps_normalize (gst_pad_template_get_caps (pad));

  printf ("%s pad %s is %s %s\n", name, pad->name_template,
      pad->direction == GST_PAD_SRC ? "src" : "sink", presences[pad->presence]);
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *kind = gst_caps_get_structure (caps, i);
    g_autofree gchar *features =
        gst_caps_features_to_string (gst_caps_get_features (caps, i));

    printf ("%s pad %s caps %s(%s)", name, pad->name_template,
        gst_structure_get_name (kind), features);
    for (gint f = 0; f < gst_structure_n_fields (kind); f++) {
      const gchar *field = gst_structure_nth_field_name (kind, f);

      print_limit (field, gst_structure_get_value (kind, field));
    }
    printf ("\n");
  }
}

static void
print_element (GstElementFactory *factory)
{
  const gchar *name = GST_OBJECT_NAME (factory);
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_create (factory, NULL));
  GType type = G_OBJECT_TYPE (element);
  g_autofree GType *interfaces = g_type_interfaces (type, NULL);

  printf ("%s element type %s\n", name, g_type_name (type));
  printf ("%s element rank %u\n", name,
      gst_plugin_feature_get_rank (GST_PLUGIN_FEATURE (factory)));
  for (const GType *interface = interfaces; *interface; interface++)
    printf ("%s element implements %s\n", name, g_type_name (*interface));
  for (; type != GST_TYPE_OBJECT; type = g_type_parent (type)) {
    if (is_base_class (type))
      printf ("%s element is-a %s\n", name, g_type_name (type));
    else
      print_signals (name, type);
  }
  print_properties (name, element);
  for (const GList *link = gst_element_get_pad_template_list (element); link;
       link = link->next)
    print_pad (name, link->data);
}

int
main (void)
{
  gst_init (NULL, NULL);

  GList *features = gst_registry_get_feature_list_by_plugin (
      gst_registry_get (), "cudadetect");
  for (const GList *link = features; link; link = link->next) {
    if (GST_IS_ELEMENT_FACTORY (link->data))
      print_element (link->data);
  }
  gst_plugin_feature_list_free (features);
  return 0;
}
