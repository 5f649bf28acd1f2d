#include "chain.h"

#include "roles.h"

#define QUEUED_FRAMES 4

static GstPadProbeReturn
count_arrival (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_atomic_int_inc (&((Chain *) data)->n_arrived);
  return GST_PAD_PROBE_OK;
}

static void
count_drop (GstElement *queue, Chain *self)
{
  g_atomic_int_inc (&self->n_dropped);
}

static void
follow_event (Chain *self, GstEvent *event)
{
  GstTagList *tags;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      self->tagged_turn = GST_VIDEO_ORIENTATION_IDENTITY;
      break;
    case GST_EVENT_TAG:
      gst_event_parse_tag (event, &tags);
      gst_video_orientation_from_tag (tags, &self->tagged_turn);
      break;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      gst_caps_replace (&self->frame.caps, caps);
      break;
    case GST_EVENT_EOS:
      self->hooks->on_end (self->data);
      break;
    default:
      break;
  }
}

static GstPadProbeReturn
watch_frames (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Chain *self = data;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    gst_buffer_replace (&self->frame.buffer, info->data);
  else
    follow_event (self, info->data);
  return GST_PAD_PROBE_OK;
}

/* detectjson pushes a frame's line before it takes the next frame. */
static GstPadProbeReturn
watch_lines (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Chain *self = data;

  self->frame.turn = self->fixed_turn == GST_VIDEO_ORIENTATION_AUTO
      ? self->tagged_turn
      : self->fixed_turn;
  self->hooks->on_line (&self->frame, (GstBuffer **) &info->data, self->data);
  gst_clear_buffer (&self->frame.buffer);
  return GST_PAD_PROBE_OK;
}

static void
add_probe (Chain *self, GstElement *element, const gchar *pad_name,
    GstPadProbeType type, GstPadProbeCallback callback)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_pad_add_probe (pad, type, callback, self, NULL);
}

/* The list's check has seen that they fit, and asking them again takes long. */
static void
link_pair (GstElement *first, GstElement *second)
{
  gst_element_link_pads_full (
      first, "src", second, "sink", GST_PAD_LINK_CHECK_NOTHING);
}

static GstElement *
append_element (Chain *self, GstElement *element)
{
  gst_bin_add (GST_BIN (self->pipeline), element);
  if (self->last)
    link_pair (self->last, element);
  return self->last = element;
}

static GstElement *
append_stock (Chain *self, const gchar *factory, GError **error)
{
  GstElement *element = gst_element_factory_make (factory, NULL);

  if (element)
    return append_element (self, element);
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
      "The element %s is not installed.", factory);
  return NULL;
}

static GstElement *
append_role (Chain *self, const CameraEntry *entry, const gchar *role, gint gpu,
    GError **error)
{
  g_autoptr (GstElement) element = role_make_element (entry, role, gpu, error);

  return element ? append_element (self, element) : NULL;
}

static gboolean
append_queue (Chain *self, gboolean live, GError **error)
{
  GstElement *queue = append_stock (self, "queue", error);

  if (!queue)
    return FALSE;
  g_object_set (queue, "max-size-buffers", QUEUED_FRAMES, "max-size-bytes", 0,
      "max-size-time", G_GUINT64_CONSTANT (0), NULL);
  /* A live camera that outruns the detector loses frames, not time. */
  if (live) {
    gst_util_set_object_arg (G_OBJECT (queue), "leaky", "downstream");
    g_signal_connect (queue, "overrun", G_CALLBACK (count_drop), self);
  }
  self->input = gst_element_get_static_pad (queue, "sink");
  add_probe (self, queue, "sink", GST_PAD_PROBE_TYPE_BUFFER, count_arrival);
  return TRUE;
}

static gboolean
append_detectors (
    Chain *self, const CameraEntry *entry, gint gpu, GError **error)
{
  for (const gchar *const *role = detector_roles; *role; role++) {
    GstVideoOrientationMethod turn = GST_VIDEO_ORIENTATION_AUTO;

    if (!role_get_factory (entry, *role))
      continue;
    if (!append_role (self, entry, *role, gpu, error))
      return FALSE;
    if (g_object_class_find_property (
            G_OBJECT_GET_CLASS (self->last), "orientation"))
      g_object_get (self->last, "orientation", &turn, NULL);
    if (turn < GST_VIDEO_ORIENTATION_AUTO)
      self->fixed_turn = turn;
  }
  return TRUE;
}

static gboolean
append_tracking (
    Chain *self, const CameraEntry *entry, gint gpu, GError **error)
{
  g_autoptr (GstPad) before = gst_element_get_static_pad (self->last, "src");

  if (!append_detectors (self, entry, gpu, error))
    return FALSE;

  g_autoptr (GstPad) after = gst_element_get_static_pad (self->last, "src");
  return (self->track = append_role (self, entry, "track", gpu, error)) &&
      (self->adapter = adapter_new (self->pipeline, before, after, error));
}

static gboolean
append_output (Chain *self, const CameraEntry *entry, GError **error)
{
  if (!(self->json = append_role (self, entry, "json", -1, error)))
    return FALSE;
  add_probe (self, self->json, "sink",
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_frames);
  add_probe (self, self->json, "src", GST_PAD_PROBE_TYPE_BUFFER, watch_lines);

  if (entry_get (entry, "mqtt.host", NULL)) {
    self->publisher = append_role (self, entry, "mqtt", -1, error);
    return self->publisher != NULL;
  }
  if (!append_stock (self, "fakesink", error))
    return FALSE;
  g_object_set (self->last, "async", FALSE, "sync", FALSE, NULL);
  return TRUE;
}

Chain *
chain_new (CameraEntry *entry, gint gpu, const ChainHooks *hooks, gpointer data,
    GError **error)
{
  Chain *self = g_new0 (Chain, 1);

  self->hooks = hooks;
  self->data = data;
  self->fixed_turn = GST_VIDEO_ORIENTATION_AUTO;
  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  if (append_queue (self, entry->address.live, error) &&
      append_tracking (self, entry, gpu, error) &&
      (self->zones = role_make_element (entry, "zones", gpu, error)) &&
      append_output (self, entry, error))
    return self;
  chain_free (self);
  return NULL;
}

void
chain_free (Chain *self)
{
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  g_clear_pointer (&self->adapter, adapter_free);
  gst_clear_object (&self->input);
  gst_clear_object (&self->zones);
  gst_object_unref (self->pipeline);
  still_clear (&self->frame);
  g_free (self);
}

static void
remove_zones (Chain *self)
{
  gst_element_set_state (self->zones, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (self->pipeline), self->zones);
  link_pair (self->track, self->json);
}

static gboolean
insert_zones (Chain *self)
{
  gst_element_unlink (self->track, self->json);
  gst_bin_add (GST_BIN (self->pipeline), self->zones);
  link_pair (self->track, self->zones);
  link_pair (self->zones, self->json);
  if (gst_element_sync_state_with_parent (self->zones))
    return TRUE;
  remove_zones (self);
  return FALSE;
}

gboolean
chain_use_zones (Chain *self, gboolean wanted)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->track, "sink");
  g_autofree gchar *path = NULL;
  gboolean ok = TRUE;

  if (wanted == self->is_counting) {
    g_object_get (self->zones, "config", &path, NULL);
    g_object_set (self->zones, "config", path, NULL);
    return TRUE;
  }

  /* One thread carries a frame from the tracker to the sink. */
  GST_PAD_STREAM_LOCK (pad);
  if (wanted)
    ok = insert_zones (self);
  else
    remove_zones (self);
  self->is_counting = wanted && ok;
  GST_PAD_STREAM_UNLOCK (pad);
  return ok;
}

GstStructure *
chain_get_counts (Chain *self)
{
  GstStructure *counts = NULL;

  if (self->is_counting)
    g_object_get (self->zones, "counts", &counts, NULL);
  return counts;
}

void
chain_flush (Chain *self)
{
  gst_pad_send_event (self->input, gst_event_new_flush_start ());
  gst_pad_send_event (self->input, gst_event_new_flush_stop (FALSE));
}
