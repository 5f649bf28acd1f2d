/* Runs a launch line to its end. Prints the fields of the messages and
 * structure properties of the plugin's elements, and those of the metas that
 * reach a fakesink named `metas`. Lines repeat.
 *
 * usage: release-play LINE */

#include <gst/base/gstbasesink.h>
#include <gst/cudadetect/pyramid.h>
#include <gst/cudadetect/results.h>
#include <stdio.h>

#define PATIENCE (60 * GST_SECOND)

static void print_structure (const gchar *lead, const GstStructure *structure);

static void
print_value (const gchar *lead, const GValue *value)
{
  if (G_VALUE_HOLDS_VARIANT (value))
    printf ("%s GVariant %s\n", lead,
        g_variant_get_type_string (g_value_get_variant (value)));
  else
    printf ("%s %s\n", lead, G_VALUE_TYPE_NAME (value));

  if (GST_VALUE_HOLDS_STRUCTURE (value)) {
    print_structure (lead, gst_value_get_structure (value));
  } else if (GST_VALUE_HOLDS_LIST (value)) {
    for (guint i = 0; i < gst_value_list_get_size (value); i++)
      print_value (lead, gst_value_list_get_value (value, i));
  } else if (GST_VALUE_HOLDS_ARRAY (value)) {
    for (guint i = 0; i < gst_value_array_get_size (value); i++)
      print_value (lead, gst_value_array_get_value (value, i));
  }
}

/* Which fields an event has depends on its type. */
static void
print_structure (const gchar *lead, const GstStructure *structure)
{
  const gchar *type = gst_structure_get_string (structure, "type");

  for (gint i = 0; i < gst_structure_n_fields (structure); i++) {
    const gchar *field = gst_structure_nth_field_name (structure, i);
    g_autofree gchar *path = g_strdup_printf ("%s %s%s%s %s", lead,
        gst_structure_get_name (structure), type ? ":" : "", type ? type : "",
        field);

    print_value (path, gst_structure_get_value (structure, field));
  }
}

/* The JSON has no points, so this is the only sign of them. */
static void
print_outlines (const GstStructure *results)
{
  const GValue *zones =
      gst_structure_get_value (results, GST_DETECT_FIELD_ZONES);

  for (guint i = 0; zones && i < gst_value_array_get_size (zones); i++) {
    const GstStructure *zone =
        gst_value_get_structure (gst_value_array_get_value (zones, i));
    gsize n_points;
    const gdouble *xy =
        gst_detect_get_array (zone, "points", 2 * sizeof *xy, &n_points);

    for (gsize p = 0; p < n_points; p++)
      printf ("outline %s %s point %u at %g,%g\n",
          gst_structure_get_name (zone),
          gst_structure_get_string (zone, "name"), (guint) p, xy[2 * p],
          xy[2 * p + 1]);
  }
}

static void
print_metas (GstElement *sink, GstBuffer *buffer, GstPad *pad, gpointer unused)
{
  const GstStructure *results = gst_detect_get_results (buffer);
  const GstDetectPyramidMeta *pyramid = gst_detect_pyramid_get (buffer);
  GstVideoRegionOfInterestMeta *roi;
  gpointer state = NULL;

  if (results) {
    print_structure ("meta", results);
    print_outlines (results);
  }
  if (pyramid)
    printf ("meta %s level 0 is %dx%d\n", g_type_name (pyramid->meta.info->api),
        pyramid->levels[0].width, pyramid->levels[0].height);
  while ((roi = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    if (gst_detect_get_details (results, roi))
      printf ("meta GstVideoRegionOfInterestMeta has details\n");
    for (const GList *link = roi->params; link; link = link->next)
      print_structure ("meta GstVideoRegionOfInterestMeta", link->data);
  }
}

/* NULL for what belongs to another plugin. */
static const gchar *
get_factory_name (gpointer object)
{
  GstElementFactory *factory =
      GST_IS_ELEMENT (object) ? gst_element_get_factory (object) : NULL;
  const gchar *plugin = factory
      ? gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory))
      : NULL;

  return g_strcmp0 (plugin, "cudadetect") ? NULL : GST_OBJECT_NAME (factory);
}

static void
print_message (GstMessage *message)
{
  const gchar *name = get_factory_name (message->src);
  const GstStructure *fields = NULL;

  if (message->type == GST_MESSAGE_ELEMENT)
    fields = gst_message_get_structure (message);
  else
    gst_message_parse_warning_details (message, &fields);
  if (name && fields) {
    g_autofree gchar *lead = g_strdup_printf (
        "%s message %s", name, GST_MESSAGE_TYPE_NAME (message));

    print_structure (lead, fields);
  }
}

static void
print_structure_properties (GObject *element)
{
  const gchar *name = get_factory_name (element);
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &n_specs);

  for (guint i = 0; name && i < n_specs; i++) {
    g_autoptr (GstStructure) structure = NULL;
    g_autofree gchar *lead =
        g_strdup_printf ("%s property %s holds", name, specs[i]->name);

    if (specs[i]->value_type == GST_TYPE_STRUCTURE &&
        specs[i]->owner_type != GST_TYPE_BASE_SINK)
      g_object_get (element, specs[i]->name, &structure, NULL);
    if (structure)
      print_structure (lead, structure);
  }
}

static gboolean
follow_to_end (GstBus *bus)
{
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, PATIENCE,
        GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
            GST_MESSAGE_ELEMENT);
    g_autoptr (GError) error = NULL;

    if (!message) {
      g_printerr ("The stream does not end\n");
      return FALSE;
    }
    if (message->type == GST_MESSAGE_EOS)
      return TRUE;
    if (message->type == GST_MESSAGE_ERROR) {
      gst_message_parse_error (message, &error, NULL);
      g_printerr ("%s\n", error->message);
      return FALSE;
    }
    print_message (message);
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (NULL, NULL);
  g_assert_cmpint (argc, ==, 2);
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      argv[1], NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "metas");
  if (sink) {
    g_object_set (sink, "signal-handoffs", TRUE, NULL);
    g_signal_connect (sink, "handoff", G_CALLBACK (print_metas), NULL);
  }

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gboolean ended = follow_to_end (bus);
  for (GList *link = GST_BIN_CHILDREN (pipeline); link; link = link->next)
    print_structure_properties (link->data);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ended ? 0 : 1;
}
