#include "adapter.h"

#include "engine/base/lock.h"
#include "still.h"

/* Models bear pixels that are this much wider than high, or the reverse. */
#define MAX_STRETCH 1.25

/* A way from one pad to the next, straight or through a converter. */
typedef struct {
  GstPad *from, *to;
  GstElement *converter, *filter;
  gint is_taken; /* atomic */
} Detour;

struct Adapter {
  Detour in, out;
  GMutex lock;
  GstCaps *stored; /* to scale back to, or NULL */
};

static gboolean
open_detour (Detour *self, GstElement *pipeline, GstPad *from, GError **error)
{
  self->from = gst_object_ref (from);
  self->to = gst_pad_get_peer (from);
  self->converter = gst_element_factory_make_full (
      "videoconvertscale", "add-borders", FALSE, NULL);
  if (!self->converter) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "The element videoconvertscale is not installed.");
    return FALSE;
  }
  self->filter = gst_element_factory_make ("capsfilter", NULL);
  gst_bin_add_many (GST_BIN (pipeline), self->converter, self->filter, NULL);
  return gst_element_link_pads_full (
      self->converter, "src", self->filter, "sink", GST_PAD_LINK_CHECK_NOTHING);
}

/* Goes straight if @caps is NULL. */
static void
route_detour (Detour *self, GstCaps *caps)
{
  g_autoptr (GstPad) entry =
      gst_element_get_static_pad (self->converter, "sink");
  g_autoptr (GstPad) exit = gst_element_get_static_pad (self->filter, "src");

  if (caps)
    g_object_set (self->filter, "caps", caps, NULL);
  if (g_atomic_int_get (&self->is_taken) == (caps != NULL))
    return;
  if (caps) {
    gst_pad_unlink (self->from, self->to);
    gst_pad_link_full (exit, self->to, GST_PAD_LINK_CHECK_NOTHING);
    gst_pad_link_full (self->from, entry, GST_PAD_LINK_CHECK_NOTHING);
  } else {
    gst_pad_unlink (self->from, entry);
    gst_pad_unlink (exit, self->to);
    gst_pad_link_full (self->from, self->to, GST_PAD_LINK_CHECK_NOTHING);
  }
  g_atomic_int_set (&self->is_taken, caps != NULL);
}

static gboolean
is_convertible (GstCaps *caps, GstVideoInfo *info)
{
  return gst_caps_is_fixed (caps) && gst_video_info_from_caps (info, caps) &&
      gst_caps_features_contains (gst_caps_get_features (caps, 0),
          GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
}

static GstCaps *
make_size_caps (gint width, gint height, gint par_n, gint par_d)
{
  return gst_caps_new_simple ("video/x-raw", "width", G_TYPE_INT, width,
      "height", G_TYPE_INT, height, "pixel-aspect-ratio", GST_TYPE_FRACTION,
      par_n, par_d, NULL);
}

static gboolean
is_stretched (const GstVideoInfo *info)
{
  gdouble stretch = (gdouble) info->par_n / info->par_d;

  return stretch > MAX_STRETCH || stretch < 1 / MAX_STRETCH;
}

static void
choose_route (Adapter *self, GstCaps *caps)
{
  g_autoptr (GstCaps) wanted = NULL, stored = NULL;
  GstVideoInfo info;

  if (is_convertible (caps, &info)) {
    gint width =
        (gint) CLAMP ((gdouble) info.width * info.par_n / info.par_d + 0.5, 1,
            STILL_MAX_SIDE);

    if (is_stretched (&info)) {
      wanted = make_size_caps (width, info.height, 1, 1);
      stored = make_size_caps (info.width, info.height, info.par_n, info.par_d);
    } else if (!gst_pad_query_accept_caps (self->in.to, caps)) {
      wanted = gst_caps_new_empty_simple ("video/x-raw");
    }
  }
  route_detour (&self->in, wanted);

  DET_HOLD (&self->lock);
  gst_caps_replace (&self->stored, stored);
}

/* What the detectors take comes first, and then all that can be converted. */
static void
answer_caps (Adapter *self, GstQuery *query)
{
  g_autoptr (GstCaps) raw = gst_caps_new_empty_simple ("video/x-raw");
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps =
      gst_caps_merge (gst_pad_query_caps (self->in.to, filter),
          filter ? gst_caps_intersect (filter, raw) : gst_caps_ref (raw));
  gst_query_set_caps_result (query, caps);
}

static gboolean
answer_query (Adapter *self, GstQuery *query)
{
  GstVideoInfo info;
  GstCaps *caps;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_ACCEPT_CAPS:
      gst_query_parse_accept_caps (query, &caps);
      gst_query_set_accept_caps_result (query,
          is_convertible (caps, &info) ||
              gst_pad_query_accept_caps (self->in.to, caps));
      return TRUE;
    case GST_QUERY_CAPS:
      if (g_atomic_int_get (&self->in.is_taken))
        return FALSE;
      answer_caps (self, query);
      return TRUE;
    default:
      return FALSE;
  }
}

static GstCaps *
get_new_caps (GstPadProbeInfo *info)
{
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS)
    gst_event_parse_caps (info->data, &caps);
  return caps;
}

/* The converter cannot take CUDA memory by that name, but a map downloads it.
 * The decoder sees the new link, and soon sends system memory itself. */
static void
call_it_system_memory (GstPadProbeInfo *info)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (get_new_caps (info));
  GstVideoInfo video;

  if (!gst_caps_features_contains (
          gst_caps_get_features (caps, 0), "memory:CUDAMemory") ||
      !gst_video_info_from_caps (&video, caps) || !is_stretched (&video))
    return;
  gst_caps_set_features (caps, 0, NULL);
  gst_event_unref (info->data);
  info->data = gst_event_new_caps (caps);
}

static GstPadProbeReturn
watch_input (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (info->type & GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM)
    return answer_query (data, info->data) ? GST_PAD_PROBE_HANDLED
                                           : GST_PAD_PROBE_OK;
  if (get_new_caps (info)) {
    call_it_system_memory (info);
    choose_route (data, get_new_caps (info));
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
watch_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Adapter *self = data;
  g_autoptr (GstCaps) stored = NULL;

  if (!get_new_caps (info))
    return GST_PAD_PROBE_OK;
  g_mutex_lock (&self->lock);
  gst_caps_replace (&stored, self->stored);
  g_mutex_unlock (&self->lock);
  route_detour (&self->out, stored);
  return GST_PAD_PROBE_OK;
}

Adapter *
adapter_new (
    GstElement *pipeline, GstPad *before, GstPad *after, GError **error)
{
  Adapter *self = g_new0 (Adapter, 1);

  g_mutex_init (&self->lock);
  if (!open_detour (&self->in, pipeline, before, error) ||
      !open_detour (&self->out, pipeline, after, error)) {
    adapter_free (self);
    return NULL;
  }
  gst_pad_add_probe (before,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      watch_input, self, NULL);
  gst_pad_add_probe (
      after, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch_output, self, NULL);
  return self;
}

void
adapter_free (Adapter *self)
{
  gst_clear_object (&self->in.from);
  gst_clear_object (&self->in.to);
  gst_clear_object (&self->out.from);
  gst_clear_object (&self->out.to);
  gst_clear_caps (&self->stored);
  g_mutex_clear (&self->lock);
  g_free (self);
}
