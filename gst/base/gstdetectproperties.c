#include "gst/base/gstdetectproperties.h"

typedef struct {
  glong offset;
  GstDetectSetter set;
  GstDetectGetter get;
} Property;

static G_DEFINE_QUARK (gst_detect_property, property);

static const Property *
property_of (GParamSpec *pspec)
{
  return g_param_spec_get_qdata (pspec, property_quark ());
}

#define FOR_EACH_NUMBER(ACTION) \
  ACTION (G_TYPE_BOOLEAN, gboolean, boolean) \
  ACTION (G_TYPE_ENUM, gint, enum) \
  ACTION (G_TYPE_INT, gint, int) \
  ACTION (G_TYPE_UINT, guint, uint) \
  ACTION (G_TYPE_UINT64, guint64, uint64) \
  ACTION (G_TYPE_DOUBLE, gdouble, double)

void
gst_detect_property_store (
    gpointer element, GParamSpec *pspec, const GValue *value)
{
  gpointer field = G_STRUCT_MEMBER_P (element, property_of (pspec)->offset);

#define STORE(fundamental, Type, name) \
  case fundamental: \
    *(Type *) field = g_value_get_##name (value); \
    break;

  switch (G_TYPE_FUNDAMENTAL (pspec->value_type)) {
    FOR_EACH_NUMBER (STORE)
    default:
      g_free (*(gchar **) field);
      *(gchar **) field = g_value_dup_string (value);
  }
}

void
gst_detect_property_load (gpointer element, GParamSpec *pspec, GValue *value)
{
  gpointer field = G_STRUCT_MEMBER_P (element, property_of (pspec)->offset);

#define LOAD(fundamental, Type, name) \
  case fundamental: \
    g_value_set_##name (value, *(Type *) field); \
    break;

  switch (G_TYPE_FUNDAMENTAL (pspec->value_type)) {
    FOR_EACH_NUMBER (LOAD)
    default:
      g_value_set_string (value, *(gchar **) field);
  }
}

static void
lock_and_store (gpointer element, GParamSpec *pspec, const GValue *value)
{
  GST_OBJECT_LOCK (element);
  gst_detect_property_store (element, pspec, value);
  GST_OBJECT_UNLOCK (element);
}

void
gst_detect_set_optional_text (
    gpointer element, GParamSpec *pspec, const GValue *value)
{
  gboolean empty = g_strcmp0 (g_value_get_string (value), "") == 0;

  lock_and_store (
      element, pspec, empty ? g_param_spec_get_default_value (pspec) : value);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  property_of (pspec)->set (object, pspec, value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  property_of (pspec)->get (object, pspec, value);
  GST_OBJECT_UNLOCK (object);
}

void
gst_detect_add_property_full (gpointer klass, glong offset, GstDetectSetter set,
    GstDetectGetter get, GParamSpec *pspec)
{
  Property property = { offset, set ? set : lock_and_store,
    get ? get : gst_detect_property_load };

  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_param_spec_set_qdata_full (
      pspec, property_quark (), g_memdup2 (&property, sizeof property), g_free);
  /* The accessors go by the GParamSpec, so any id will do. */
  g_object_class_install_property (klass, 1, pspec);
}

void
gst_detect_set_accessors (
    gpointer klass, GstDetectSetter set, GstDetectGetter get)
{
  g_type_set_qdata (G_TYPE_FROM_CLASS (klass), property_quark (),
      g_memdup2 (&(Property){ 0, set, get }, sizeof (Property)));
}

void
gst_detect_add_property (gpointer klass, glong offset, GParamSpec *pspec)
{
  const Property *usual = NULL;

  for (GType type = G_TYPE_FROM_CLASS (klass); type && !usual;
       type = g_type_parent (type))
    usual = g_type_get_qdata (type, property_quark ());
  gst_detect_add_property_full (klass, offset, usual ? usual->set : NULL,
      usual ? usual->get : NULL, pspec);
}

void
gst_detect_init_properties (gpointer element)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++)
    if (property_of (pspecs[i]) && pspecs[i]->flags & G_PARAM_WRITABLE)
      set_property (
          element, 0, g_param_spec_get_default_value (pspecs[i]), pspecs[i]);
}

void
gst_detect_clear_properties (gpointer element)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++) {
    const Property *property = property_of (pspecs[i]);

    if (property && property->offset && G_IS_PARAM_SPEC_STRING (pspecs[i]))
      g_clear_pointer (
          (gchar **) G_STRUCT_MEMBER_P (element, property->offset), g_free);
  }
}
