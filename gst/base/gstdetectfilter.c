#include "gst/base/gstdetectfilter.h"

#include "engine/base/limits.h"
#include "gst/base/gstdetectallocator.h"
#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectqueue.h"
#include "gst/base/gstdetectstats.h"
#include "gst/base/gstdetectworker.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_PRIVATE_OFFSET (GstDetectFilter, name)

#define COLOR_QUERY "GstDetectColorQuery"

/* One frame uploads, one is scanned and one leaves; the CPU has no upload. */
#define GPU_IN_FLIGHT 3
#define CPU_IN_FLIGHT 2
/* One waits to come in, and one is being pushed. */
#define BUFFERS_IN_TRANSIT 2

typedef struct {
  GstDetectBackend backend;
  GstDetectWorker worker;
  GstDetectQueue queue;

  /* Of the streaming thread. */
  GstVideoInfo info;
  GstDetectClock clock;
  gboolean after_drop;

  /* Of the thread that pushes. */
  gboolean warned_of_faintness;

  /* Under the object lock. */
  guint max_in_flight;
  DetMemoryKind memory;
  GstDetectRange range;
  gboolean stretch;
  GstDetectStats stats;
  guint depth;
  GstClockTime frame_duration, latency;
  gboolean live;
} GstDetectFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectFilter, gst_detect_filter, GST_TYPE_BASE_TRANSFORM)
#define parent_class gst_detect_filter_parent_class
#define private_of(self) \
  ((GstDetectFilterPrivate *) gst_detect_filter_get_instance_private ( \
      (gpointer) (self)))

static void
reset (GstDetectFilter *self)
{
  if (GST_DETECT_FILTER_GET_CLASS (self)->reset)
    GST_DETECT_FILTER_GET_CLASS (self)->reset (self);
}

static guint
choose_depth (GstDetectFilter *self, gboolean on_gpu)
{
  GST_OBJECT_LOCK (self);
  guint depth = private_of (self)->max_in_flight;
  GST_OBJECT_UNLOCK (self);

  return depth ? depth : on_gpu ? GPU_IN_FLIGHT : CPU_IN_FLIGHT;
}

/* The latency only grows, and in large steps, since each step upsets a live
 * pipeline. Beyond the frames in flight no latency would help. */
static void
count_job (GstDetectFilter *self, const GstDetectJob *job)
{
  GstDetectFilterPrivate *priv = private_of (self);

  GST_OBJECT_LOCK (self);
  const gchar *way = gst_detect_stats_add (&priv->stats, job);

  GstClockTime limit = priv->depth * priv->frame_duration;
  gboolean grows = priv->live && priv->latency < limit &&
      priv->stats.recent_cost > priv->latency;

  if (grows)
    priv->latency = MIN (2 * priv->stats.recent_cost + GST_MSECOND, limit);
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "frame %" GST_TIME_FORMAT ": %s, %u results, %.3f ms",
      GST_TIME_ARGS (GST_BUFFER_PTS (job->buffer)), way, job->n_results,
      (gdouble) job->cost / GST_MSECOND);
  if (grows)
    gst_element_post_message (
        GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static void
warn_if_faint (GstDetectFilter *self, const GstDetectJob *job)
{
  GstDetectFilterPrivate *priv = private_of (self);

  if (priv->warned_of_faintness || !job->upload || !job->upload->is_faint)
    return;
  priv->warned_of_faintness = TRUE;
  GST_ELEMENT_WARNING (self, STREAM, FORMAT,
      ("The picture uses a narrow band of its 16 bits, as a thermal camera's "
       "does, and little will be found in it: set stretch=true."),
      (NULL));
}

/* Returns the buffer that came in, if the job now has a copy of it. */
static GstBuffer *
finish_job (GstDetectFilter *self, GstDetectJob *job)
{
  GstBuffer *original = NULL;

  /* Not on arrival, when a decoder still holds a reference of its own. */
  if (!gst_buffer_is_writable (job->buffer)) {
    original = job->buffer;
    job->buffer = gst_buffer_copy (original);
  }
  if (job->after_drop)
    GST_BUFFER_FLAG_SET (job->buffer, GST_BUFFER_FLAG_DISCONT);
  GST_DETECT_FILTER_GET_CLASS (self)->job_ops.finish (self, job);
  warn_if_faint (self, job);
  count_job (self, job);
  return original;
}

static void
push_oldest (GstDetectFilter *self)
{
  GstDetectFilterPrivate *priv = private_of (self);
  gboolean discard;
  GstDetectJob *job = gst_detect_queue_begin_push (&priv->queue, &discard);
  GstFlowReturn flow = !gst_detect_worker_collect (&priv->worker, job)
      ? GST_FLOW_ERROR
      : discard ? GST_FLOW_FLUSHING
                : GST_FLOW_OK;
  GstBuffer *original = flow == GST_FLOW_OK ? finish_job (self, job) : NULL;
  GstBuffer *buffer = gst_detect_job_release (job);

  /* The device starts on the next frame while downstream takes this one. */
  gst_detect_queue_vacate (&priv->queue);
  if (flow == GST_FLOW_OK)
    flow = gst_pad_push (GST_BASE_TRANSFORM_SRC_PAD (self), buffer);
  else
    gst_buffer_unref (buffer);
  /* Only now: before GStreamer 1.22.8, a pool throws away a buffer that
   * returns while a copy of it lives. */
  gst_clear_buffer (&original);
  gst_detect_queue_end_push (&priv->queue, flow);
}

static void
run_source_task (gpointer self)
{
  while (gst_detect_queue_wait (&private_of (self)->queue))
    push_oldest (self);
  gst_pad_pause_task (GST_BASE_TRANSFORM_SRC_PAD (self));
}

static void
open_worker (GstDetectFilter *self, DetDevice *device, guint depth)
{
  GstDetectFilterPrivate *priv = private_of (self);

  GST_INFO_OBJECT (
      self, "working on %s, %u frames at a time", device->description, depth);
  gst_detect_queue_set_ring (&priv->queue,
      gst_detect_worker_open (&priv->worker, device, depth), depth);
  GST_OBJECT_LOCK (self);
  priv->depth = depth;
  GST_OBJECT_UNLOCK (self);
}

/* Follows a change of device or depth, once the frames in flight have left. */
static GstFlowReturn
open_for_buffer (GstDetectFilter *self, GstBuffer *buffer)
{
  GstDetectFilterPrivate *priv = private_of (self);

  /* The GPU may fail while they leave, so the choice is made again. */
  for (gboolean drained = FALSE;; drained = TRUE) {
    g_autoptr (DetDevice) device =
        gst_detect_worker_choose_device (&priv->worker, buffer);

    if (!device)
      return GST_FLOW_ERROR;

    guint depth = choose_depth (self, device->cuda_context != NULL);
    if (gst_detect_worker_is_open (&priv->worker, device, depth))
      return GST_FLOW_OK;
    if (drained) {
      open_worker (self, device, depth);
      return GST_FLOW_OK;
    }
    if (!gst_detect_queue_drain (&priv->queue))
      return GST_FLOW_FLUSHING;
  }
}

/* Takes @buffer. */
static void
start_job (GstDetectFilter *self, GstDetectJob *job, GstBuffer *buffer)
{
  GstDetectFilterPrivate *priv = private_of (self);

  GST_OBJECT_LOCK (self);
  GstDetectLayout layout =
      gst_detect_layout_of (buffer, &priv->info, priv->range);
  layout.stretch = priv->stretch;
  GST_OBJECT_UNLOCK (self);

  GstDetectJob arrival = {
    .buffer = buffer,
    .info = priv->info,
    .tick = gst_detect_clock_tick (
        &priv->clock, &GST_BASE_TRANSFORM (self)->segment, &priv->info, buffer),
    .layout = layout,
    .after_drop = priv->after_drop,
  };
  priv->after_drop = FALSE;
  gst_detect_worker_submit (&priv->worker, job, &arrival);
}

/* The parent checks the caps and QoS. It is left no buffer to transform. */
static GstFlowReturn
gst_detect_filter_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  GstDetectFilter *self = GST_DETECT_FILTER (trans);
  GstDetectFilterPrivate *priv = private_of (self);
  GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS (parent_class)
                           ->submit_input_buffer (trans, is_discont, input);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&trans->queued_buf);

  priv->after_drop |= flow == GST_BASE_TRANSFORM_FLOW_DROPPED;
  if (flow == GST_FLOW_OK)
    flow = open_for_buffer (self, buffer);
  if (flow != GST_FLOW_OK)
    return flow;

  GstDetectJob *job = gst_detect_queue_reserve (&priv->queue);
  if (!job)
    return GST_FLOW_FLUSHING;
  start_job (self, job, g_steal_pointer (&buffer));
  gst_detect_queue_commit (&priv->queue);

  if (priv->depth == 1)
    push_oldest (self);
  else if (gst_pad_get_task_state (trans->srcpad) != GST_TASK_STARTED)
    gst_pad_start_task (trans->srcpad, run_source_task, self, NULL);
  return gst_detect_queue_take_flow (&priv->queue);
}

static gboolean
gst_detect_filter_set_caps (
    GstBaseTransform *trans, GstCaps *caps, GstCaps *output_caps)
{
  GstDetectFilter *self = GST_DETECT_FILTER (trans);
  GstDetectFilterPrivate *priv = private_of (self);
  g_autoptr (GError) error = NULL;
  GstVideoInfo info;

  if (!gst_detect_video_info_from_caps (&info, caps))
    return FALSE;
  if (!det_frame_check_size (info.width, info.height, &error)) {
    GST_DETECT_POST_ERROR (trans, error);
    return FALSE;
  }
  /* A reconfigure event repeats the caps, with frames in flight. */
  if (gst_video_info_is_equal (&info, &priv->info))
    return TRUE;

  GST_DEBUG_OBJECT (self, "caps %" GST_PTR_FORMAT, caps);
  priv->info = info;
  GST_OBJECT_LOCK (trans);
  priv->frame_duration = gst_detect_frame_period (&info);
  GST_OBJECT_UNLOCK (trans);
  reset (self);
  return TRUE;
}

static gboolean
gst_detect_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstDetectFilter *self = GST_DETECT_FILTER (trans);
  GstDetectFilterPrivate *priv = private_of (self);

  if (GST_EVENT_IS_SERIALIZED (event) &&
      !gst_detect_queue_drain (&priv->queue)) {
    gst_event_unref (event);
    return FALSE;
  }

  gst_detect_clock_follow (&priv->clock, &trans->segment, event);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      gst_detect_queue_set_flushing (&priv->queue, TRUE);
      break;
    case GST_EVENT_FLUSH_STOP:
      gst_detect_worker_forget_failure (&priv->worker);
      gst_detect_queue_set_flushing (&priv->queue, FALSE);
      priv->after_drop = FALSE;
      reset (self);
      break;
    case GST_EVENT_STREAM_START:
      /* Downstream's EOS was that of the last stream. */
      gst_detect_queue_take_flow (&priv->queue);
      reset (self);
      break;
    case GST_EVENT_EOS:
      /* No buffer is left to tell upstream, which would post this. */
      if (gst_detect_queue_take_flow (&priv->queue) == GST_FLOW_NOT_NEGOTIATED)
        GST_ELEMENT_FLOW_ERROR (self, GST_FLOW_NOT_NEGOTIATED);
      break;
    default:
      break;
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static void
add_latency (GstDetectFilter *self, GstQuery *query)
{
  GstDetectFilterPrivate *priv = private_of (self);
  GstClockTime min, max;
  gboolean live;

  gst_query_parse_latency (query, &live, &min, &max);
  GST_OBJECT_LOCK (self);
  priv->live = live;
  min += priv->latency;
  if (GST_CLOCK_TIME_IS_VALID (max))
    max += MAX (priv->depth * priv->frame_duration, priv->latency);
  GST_OBJECT_UNLOCK (self);
  gst_query_set_latency (query, live, min, max);
}

gboolean
gst_detect_is_color_wanted (GstPad *srcpad)
{
  return gst_detect_ask_peer (srcpad, COLOR_QUERY);
}

static gboolean
gst_detect_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED (query) &&
      !gst_detect_queue_drain (&private_of (trans)->queue))
    return FALSE;

  if (direction == GST_PAD_SINK && gst_detect_query_asks (query, COLOR_QUERY) &&
      GST_DETECT_FILTER_GET_CLASS (trans)->reads_color)
    return TRUE;
  /* The parent only knows the position of buffers that it pushes itself. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION)
    return gst_pad_peer_query (
        direction == GST_PAD_SRC ? trans->sinkpad : trans->srcpad, query);

  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    add_latency (GST_DETECT_FILTER (trans), query);
  return TRUE;
}

static gboolean
gst_detect_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  GstDetectFilter *self = GST_DETECT_FILTER (trans);
  GstDetectFilterPrivate *priv = private_of (self);
  g_autoptr (DetDevice) device = NULL;
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || !gst_video_info_from_caps (&info, caps))
    return FALSE;
  gst_detect_pass_allocation (trans->srcpad, query);

  if (!gst_caps_features_contains (
          gst_caps_get_features (caps, 0), GST_DETECT_CUDA_MEMORY))
    device = gst_detect_worker_choose_device (&priv->worker, NULL);
  gst_detect_reserve_buffers (query, info.size,
      choose_depth (self, !device || device->cuda_context) +
          BUFFERS_IN_TRANSIT);

  GST_OBJECT_LOCK (self);
  DetMemoryKind memory = priv->memory;
  GST_OBJECT_UNLOCK (self);

  if (device && memory != DET_MEMORY_HOST)
    gst_detect_allocator_offer (query, device, memory);
  return TRUE;
}

static gboolean
activate_source_pad (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  gst_detect_queue_set_active (&private_of (parent)->queue, active);
  return active || gst_pad_stop_task (pad);
}

static gboolean
gst_detect_filter_start (GstBaseTransform *trans)
{
  GstDetectFilterPrivate *priv = private_of (trans);

  gst_detect_worker_forget_failure (&priv->worker);
  gst_video_info_init (&priv->info);
  gst_detect_clock_restart (&priv->clock);
  priv->after_drop = priv->warned_of_faintness = FALSE;
  GST_OBJECT_LOCK (trans);
  priv->stats = (GstDetectStats){ 0 };
  priv->latency = 0;
  priv->live = FALSE;
  GST_OBJECT_UNLOCK (trans);
  return gst_detect_backend_start (&priv->backend);
}

static gboolean
gst_detect_filter_stop (GstBaseTransform *trans)
{
  GstDetectFilterPrivate *priv = private_of (trans);

  /* A last buffer may have started it again while the pads were stopping. */
  gst_pad_stop_task (trans->srcpad);
  gst_detect_worker_close (&priv->worker);
  gst_detect_backend_stop (&priv->backend);
  return TRUE;
}

static void
set_and_renegotiate (gpointer self, GParamSpec *pspec, const GValue *value)
{
  GST_OBJECT_LOCK (self);
  gst_detect_property_store (self, pspec, value);
  GST_OBJECT_UNLOCK (self);
  gst_base_transform_reconfigure_sink (self);
}

static void
get_stats (gpointer self, GParamSpec *pspec, GValue *value)
{
  g_value_take_boxed (
      value, gst_detect_stats_to_structure (&private_of (self)->stats));
}

/* Not in init, where the subclass is not known yet. */
static void
gst_detect_filter_constructed (GObject *object)
{
  GstDetectFilter *self = GST_DETECT_FILTER (object);
  GstDetectFilterPrivate *priv = private_of (self);

  gst_detect_worker_init (&priv->worker, self,
      &GST_DETECT_FILTER_GET_CLASS (self)->job_ops, &priv->backend);
  G_OBJECT_CLASS (parent_class)->constructed (object);
}

static void
gst_detect_filter_finalize (GObject *object)
{
  GstDetectFilterPrivate *priv = private_of (object);

  gst_detect_queue_clear (&priv->queue);
  gst_detect_worker_clear (&priv->worker);
  gst_detect_backend_clear (&priv->backend);
  gst_detect_clock_clear (&priv->clock);
  gst_detect_clear_properties (object);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue memories[] = {
    { DET_MEMORY_PINNED, "Page-locked memory, uploaded directly", "pinned" },
    { DET_MEMORY_MANAGED, "Managed memory, read in place (Jetson)", "managed" },
    { DET_MEMORY_HOST, "Whatever upstream allocates", "system" },
    { 0, NULL, NULL },
  };
  static const GEnumValue ranges[] = {
    { GST_DETECT_RANGE_AUTO, "YUV as the caps say; GRAY8 is full", "auto" },
    { GST_DETECT_RANGE_FULL, "0 to 255: taken as it is", "full" },
    { GST_DETECT_RANGE_LIMITED, "16 to 235: expanded first", "limited" },
    { 0, NULL, NULL },
  };

  gst_detect_backend_add_properties (klass, FIELD (backend));
  gst_detect_add_property_full (klass, FIELD (max_in_flight),
      set_and_renegotiate, NULL,
      g_param_spec_uint ("max-in-flight", "Frames in flight",
          "How many frames are worked on at once; each leaves as soon as it is "
          "done (0 = 3 on a GPU and 2 on the CPU, 1 = no thread of its own)",
          0, DET_MAX_IN_FLIGHT, 0, GST_DETECT_PARAM_PLAYING));
  gst_detect_add_property_full (klass, FIELD (memory), set_and_renegotiate,
      NULL,
      g_param_spec_enum ("memory", "Input memory",
          "The memory offered to upstream for its frames, when a GPU is used",
          g_enum_register_static ("GstDetectMemoryKind", memories),
          DET_MEMORY_PINNED, GST_DETECT_PARAM_PLAYING));
  GST_DETECT_PROPERTY (enum, range, "luma-range", "Luma range",
      "The range of YUV and gray input, for caps that get it wrong",
      g_enum_register_static ("GstDetectRange", ranges), GST_DETECT_RANGE_AUTO);
  GST_DETECT_PROPERTY (boolean, stretch, "stretch", "Stretch",
      "Spreads the band of values that each frame uses from black to white, "
      "as a thermal camera needs",
      FALSE);
  gst_detect_add_property_full (klass, 0, NULL, get_stats,
      g_param_spec_boxed ("stats", "Statistics",
          "Since the start: frames, skipped-frames, uploads, direct-uploads, "
          "cuda-frames, shared-frames, reused-levels, windows, and "
          "time-per-frame in nanoseconds",
          GST_TYPE_STRUCTURE, GST_DETECT_PARAM_READ_ONLY));
}

static void
gst_detect_filter_class_init (GstDetectFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_detect_add_pad_templates (klass, GST_DETECT_CAPS, GST_DETECT_CAPS);

  object_class->constructed = gst_detect_filter_constructed;
  object_class->finalize = gst_detect_filter_finalize;
  install_properties (object_class);

  transform_class->start = gst_detect_filter_start;
  transform_class->stop = gst_detect_filter_stop;
  transform_class->set_caps = gst_detect_filter_set_caps;
  transform_class->sink_event = gst_detect_filter_sink_event;
  transform_class->query = gst_detect_filter_query;
  transform_class->propose_allocation = gst_detect_filter_propose_allocation;
  transform_class->submit_input_buffer = gst_detect_filter_submit_input_buffer;
}

static void
gst_detect_filter_init (GstDetectFilter *self)
{
  GstDetectFilterPrivate *priv = private_of (self);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  gst_detect_backend_init (&priv->backend, self);
  gst_detect_queue_init (&priv->queue);
  gst_base_transform_set_in_place (trans, TRUE);
  gst_pad_set_activatemode_function (trans->srcpad, activate_source_pad);
}
