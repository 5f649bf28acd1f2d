/* How every element declares its properties. Each lives in a field of the
 * instance, under the object lock. */

#pragma once

#include <gst/gst.h>

#define GST_DETECT_PARAM_READ_ONLY (G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)
#define GST_DETECT_PARAM_WRITABLE \
  (GST_DETECT_PARAM_READ_ONLY | G_PARAM_WRITABLE)
#define GST_DETECT_PARAM_READY \
  (GST_DETECT_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY)
#define GST_DETECT_PARAM_PLAYING \
  (GST_DETECT_PARAM_WRITABLE | GST_PARAM_MUTABLE_PLAYING)

/* Called without the lock. */
typedef void (*GstDetectSetter) (
    gpointer element, GParamSpec *pspec, const GValue *value);
/* Called with the lock. */
typedef void (*GstDetectGetter) (
    gpointer element, GParamSpec *pspec, GValue *value);

/* The field at @offset has the property's own C type; an enum's is an int. */
void gst_detect_add_property (gpointer klass, glong offset, GParamSpec *pspec);

/* The same for one that can change while playing, where there is a `klass` and
 * a FIELD() that gives the offset. The rest is for g_param_spec_TYPE(). */
#define GST_DETECT_PROPERTY(type, field, ...) \
  gst_detect_add_property (klass, FIELD (field), \
      g_param_spec_##type (__VA_ARGS__, GST_DETECT_PARAM_PLAYING))

/* Replaces the plain accessors for what @klass and its subclasses add next. */
void gst_detect_set_accessors (
    gpointer klass, GstDetectSetter set, GstDetectGetter get);

/* With a @set or a @get, unless NULL, that replaces the plain one. */
void gst_detect_add_property_full (gpointer klass, glong offset,
    GstDetectSetter set, GstDetectGetter get, GParamSpec *pspec);

/* The plain accessors, for callers that hold the lock. */
void gst_detect_property_store (
    gpointer element, GParamSpec *pspec, const GValue *value);
void gst_detect_property_load (
    gpointer element, GParamSpec *pspec, GValue *value);

/* A setter that takes "" for NULL, which a launch line cannot say. */
void gst_detect_set_optional_text (
    gpointer element, GParamSpec *pspec, const GValue *value);

/* Sets the defaults, at the end of an element's own init. G_PARAM_CONSTRUCT
 * would refuse a launch line that sets a property twice. */
void gst_detect_init_properties (gpointer element);

/* Frees the strings, from finalize. */
void gst_detect_clear_properties (gpointer element);
