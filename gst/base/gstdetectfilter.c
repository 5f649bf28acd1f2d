#include "gst/base/gstdetectfilter.h"

#include "gst/base/gstdetectallocator.h"
#include "gst/base/gstdetectqueue.h"
#include "gst/base/gstdetectstats.h"
#include "gst/base/gstdetectworker.h"
#include "gst/results/gstdetectresults.h"

GST_DEBUG_CATEGORY (gst_detect_filter_debug);
#define GST_CAT_DEFAULT gst_detect_filter_debug

/* One frame uploads, one is scanned and one leaves; the CPU has no upload. */
#define GPU_IN_FLIGHT 3
#define CPU_IN_FLIGHT 2
/* One waits to come in, and one is being pushed. */
#define BUFFERS_IN_TRANSIT 2

/* For video that states no frame rate. */
#define FALLBACK_FRAME_DURATION (GST_SECOND / 25)

enum {
  PROP_MAX_IN_FLIGHT = GST_DETECT_BACKEND_PROP_LAST,
  PROP_MEMORY,
  PROP_LUMA_RANGE,
  PROP_STATS,
};

typedef struct {
  GstDetectBackend *backend;
  GstDetectWorker *worker;
  GstDetectQueue *queue;

  /* Of the streaming thread. */
  GstVideoInfo info;
  gboolean discont;

  gboolean after_drop[DET_MAX_IN_FLIGHT]; /* of the job in each slot */

  /* Under the object lock. */
  guint max_in_flight;
  DetMemoryKind memory;
  GstDetectRange range;
  GstDetectStats stats;
  guint depth;
  GstClockTime frame_duration, latency;
  gboolean live;
} GstDetectFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectFilter, gst_detect_filter, GST_TYPE_BASE_TRANSFORM)
#define parent_class gst_detect_filter_parent_class

static GstDetectFilterPrivate *
private_of (gpointer self)
{
  return gst_detect_filter_get_instance_private (self);
}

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
  gst_detect_stats_add (&priv->stats, job);

  GstClockTime limit = priv->depth * priv->frame_duration;
  gboolean grows = priv->live && priv->latency < limit &&
      priv->stats.recent_cost > priv->latency;

  if (grows)
    priv->latency = MIN (2 * priv->stats.recent_cost + GST_MSECOND, limit);
  GST_OBJECT_UNLOCK (self);

  if (grows)
    gst_element_post_message (
        GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static GstFlowReturn
complete_job (gpointer data, guint slot, gboolean discard, GstBuffer **buffer,
    GstBuffer **original)
{
  GstDetectFilter *self = data;
  GstDetectWorker *worker = private_of (self)->worker;
  GstDetectJob *job = gst_detect_worker_collect (worker, slot);

  if (!job || discard) {
    gst_buffer_unref (gst_detect_worker_release (worker, slot));
    return job ? GST_FLOW_FLUSHING : GST_FLOW_ERROR;
  }

  /* This late, as decoders keep a reference while they push. Before GStreamer
   * 1.22.8 a pool frees a buffer that returns while a copy of it lives. */
  if (!gst_buffer_is_writable (job->buffer)) {
    *original = job->buffer;
    job->buffer = gst_buffer_copy (*original);
  }
  if (private_of (self)->after_drop[slot])
    GST_BUFFER_FLAG_SET (job->buffer, GST_BUFFER_FLAG_DISCONT);
  GST_DETECT_FILTER_GET_CLASS (self)->finish (self, job);
  count_job (self, job);
  *buffer = gst_detect_worker_release (worker, slot);
  return GST_FLOW_OK;
}

gboolean
gst_detect_filter_close (GstDetectFilter *self)
{
  GstDetectFilterPrivate *priv = private_of (self);

  if (!gst_detect_queue_drain (priv->queue))
    return FALSE;
  gst_detect_worker_close (priv->worker);
  return TRUE;
}

guint
gst_detect_filter_count_frames (GstDetectFilter *self)
{
  return gst_detect_worker_count_frames (private_of (self)->worker);
}

static GstFlowReturn
open_for_buffer (GstDetectFilter *self, GstBuffer *buffer)
{
  GstDetectFilterPrivate *priv = private_of (self);
  g_autoptr (DetDevice) device =
      gst_detect_worker_choose_device (priv->worker, buffer);

  if (!device)
    return GST_FLOW_ERROR;

  guint depth = choose_depth (self, device->cuda_context != NULL);
  if (gst_detect_worker_is_open (priv->worker, device, depth))
    return GST_FLOW_OK;
  if (!gst_detect_filter_close (self))
    return GST_FLOW_FLUSHING;

  gst_detect_queue_set_depth (priv->queue, depth);
  GST_OBJECT_LOCK (self);
  priv->depth = depth;
  GST_OBJECT_UNLOCK (self);
  return gst_detect_worker_open (priv->worker, buffer, depth) ? GST_FLOW_OK
                                                              : GST_FLOW_ERROR;
}

static GstFlowReturn
gst_detect_filter_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *buffer)
{
  GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS (parent_class)
                           ->submit_input_buffer (trans, is_discont, buffer);

  /* The parent only marks the buffers that it pushes itself. */
  if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED)
    private_of (trans)->discont = TRUE;
  return flow;
}

static GstFlowReturn
gst_detect_filter_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstDetectFilter *self = GST_DETECT_FILTER (trans);
  GstDetectFilterPrivate *priv = private_of (self);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&trans->queued_buf);
  GstFlowReturn flow = open_for_buffer (self, buffer);
  guint slot;

  if (flow != GST_FLOW_OK)
    return flow;
  if (!gst_detect_queue_reserve (priv->queue, &slot))
    return GST_FLOW_FLUSHING;

  priv->after_drop[slot] = priv->discont;
  priv->discont = FALSE;

  GST_OBJECT_LOCK (self);
  GstDetectRange range = priv->range;
  GST_OBJECT_UNLOCK (self);

  gst_detect_worker_submit (
      priv->worker, slot, g_steal_pointer (&buffer), &priv->info, range);
  gst_detect_queue_commit (priv->queue);
  return gst_detect_queue_take_flow (priv->queue);
}

static gboolean
gst_detect_filter_set_caps (
    GstBaseTransform *trans, GstCaps *caps, GstCaps *output_caps)
{
  GstDetectFilterPrivate *priv = private_of (trans);
  g_autoptr (GError) error = NULL;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return FALSE;
  if (!det_frame_check_size (info.width, info.height, &error)) {
    gst_detect_post_error (GST_ELEMENT (trans), error);
    return FALSE;
  }
  /* A reconfigure event repeats the caps, with frames in flight. */
  if (gst_video_info_is_equal (&info, &priv->info))
    return TRUE;

  priv->info = info;
  GST_OBJECT_LOCK (trans);
  priv->frame_duration = info.fps_n > 0
      ? gst_util_uint64_scale_int (GST_SECOND, info.fps_d, info.fps_n)
      : FALLBACK_FRAME_DURATION;
  GST_OBJECT_UNLOCK (trans);
  reset (GST_DETECT_FILTER (trans));
  return TRUE;
}

static gboolean
gst_detect_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstDetectFilter *self = GST_DETECT_FILTER (trans);
  GstDetectFilterPrivate *priv = private_of (self);

  if (GST_EVENT_IS_SERIALIZED (event) &&
      !gst_detect_queue_drain (priv->queue)) {
    gst_event_unref (event);
    return FALSE;
  }

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      gst_detect_queue_set_flushing (priv->queue, TRUE);
      break;
    case GST_EVENT_FLUSH_STOP:
      gst_detect_worker_forget_failure (priv->worker);
      gst_detect_queue_set_flushing (priv->queue, FALSE);
      priv->discont = FALSE;
      reset (self);
      break;
    case GST_EVENT_STREAM_START:
      /* Downstream's EOS was that of the last stream. */
      gst_detect_queue_take_flow (priv->queue);
      reset (self);
      break;
    case GST_EVENT_EOS:
      /* No buffer is left to tell upstream, which would post this. */
      if (gst_detect_queue_take_flow (priv->queue) == GST_FLOW_NOT_NEGOTIATED)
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

static gboolean
gst_detect_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED (query) &&
      !gst_detect_queue_drain (private_of (trans)->queue))
    return FALSE;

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

static void
reserve_buffers (GstQuery *query, guint frame_size, guint count)
{
  if (gst_query_get_n_allocation_pools (query) == 0)
    gst_query_add_allocation_pool (query, NULL, frame_size, 0, 0);

  for (guint i = 0; i < gst_query_get_n_allocation_pools (query); i++) {
    g_autoptr (GstBufferPool) pool = NULL;
    guint size, min, max;

    gst_query_parse_nth_allocation_pool (query, i, &pool, &size, &min, &max);
    gst_query_set_nth_allocation_pool (
        query, i, pool, size, max ? MIN (min + count, max) : min + count, max);
  }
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
  gst_detect_results_pass_allocation (trans->srcpad, query);

  if (!gst_caps_features_contains (
          gst_caps_get_features (caps, 0), GST_DETECT_CUDA_MEMORY))
    device = gst_detect_worker_choose_device (priv->worker, NULL);
  reserve_buffers (query, info.size,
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
  gst_detect_queue_set_active (private_of (parent)->queue, active);
  return TRUE;
}

static gboolean
gst_detect_filter_start (GstBaseTransform *trans)
{
  GstDetectFilterPrivate *priv = private_of (trans);

  gst_detect_worker_forget_failure (priv->worker);
  gst_video_info_init (&priv->info);
  priv->discont = FALSE;
  GST_OBJECT_LOCK (trans);
  priv->stats = (GstDetectStats){ 0 };
  priv->latency = 0;
  priv->live = FALSE;
  GST_OBJECT_UNLOCK (trans);
  return gst_detect_backend_start (priv->backend);
}

static gboolean
gst_detect_filter_stop (GstBaseTransform *trans)
{
  GstDetectFilterPrivate *priv = private_of (trans);

  gst_detect_worker_close (priv->worker);
  gst_detect_backend_stop (priv->backend);
  return TRUE;
}

static void
gst_detect_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstDetectFilterPrivate *priv = private_of (object);

  if (id < GST_DETECT_BACKEND_PROP_LAST) {
    gst_detect_backend_set_property (priv->backend, id, value, pspec);
    return;
  }

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_MAX_IN_FLIGHT:
      priv->max_in_flight = g_value_get_uint (value);
      break;
    case PROP_MEMORY:
      priv->memory = g_value_get_enum (value);
      break;
    case PROP_LUMA_RANGE:
      priv->range = g_value_get_enum (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);

  if (id != PROP_LUMA_RANGE)
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (object));
}

static void
gst_detect_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstDetectFilterPrivate *priv = private_of (object);

  if (id < GST_DETECT_BACKEND_PROP_LAST) {
    gst_detect_backend_get_property (priv->backend, id, value, pspec);
    return;
  }

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_MAX_IN_FLIGHT:
      g_value_set_uint (value, priv->max_in_flight);
      break;
    case PROP_MEMORY:
      g_value_set_enum (value, priv->memory);
      break;
    case PROP_LUMA_RANGE:
      g_value_set_enum (value, priv->range);
      break;
    case PROP_STATS:
      g_value_take_boxed (value, gst_detect_stats_to_structure (&priv->stats));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_detect_filter_finalize (GObject *object)
{
  GstDetectFilterPrivate *priv = private_of (object);

  gst_detect_queue_free (priv->queue);
  gst_detect_worker_free (priv->worker);
  gst_detect_backend_free (priv->backend);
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

  gst_detect_backend_install_properties (klass);
  g_object_class_install_property (klass, PROP_MAX_IN_FLIGHT,
      g_param_spec_uint ("max-in-flight", "Frames in flight",
          "How many frames are worked on at once; each leaves as soon as it is "
          "done (0 = 3 on a GPU and 2 on the CPU, 1 = no thread of its own)",
          0, DET_MAX_IN_FLIGHT, 0, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_MEMORY,
      g_param_spec_enum ("memory", "Input memory",
          "The memory offered to upstream for its frames, when a GPU is used",
          g_enum_register_static ("GstDetectMemoryKind", memories),
          DET_MEMORY_PINNED, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_LUMA_RANGE,
      g_param_spec_enum ("luma-range", "Luma range",
          "The range of YUV and gray input, for caps that get it wrong",
          g_enum_register_static ("GstDetectRange", ranges),
          GST_DETECT_RANGE_AUTO, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Since the start: frames, skipped-frames, uploads, direct-uploads, "
          "cuda-frames, shared-frames, reused-levels, windows, and "
          "time-per-frame in nanoseconds",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_detect_filter_class_init (GstDetectFilterClass *klass)
{
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE ("sink",
      GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_DETECT_READ_CAPS));
  static GstStaticPadTemplate source = GST_STATIC_PAD_TEMPLATE ("src",
      GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_DETECT_READ_CAPS));
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_detect_filter_debug, "detectfilter", 0, "Frames on a device");
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &sink);
  gst_element_class_add_static_pad_template (
      GST_ELEMENT_CLASS (klass), &source);

  object_class->set_property = gst_detect_filter_set_property;
  object_class->get_property = gst_detect_filter_get_property;
  object_class->finalize = gst_detect_filter_finalize;
  install_properties (object_class);

  transform_class->start = gst_detect_filter_start;
  transform_class->stop = gst_detect_filter_stop;
  transform_class->set_caps = gst_detect_filter_set_caps;
  transform_class->sink_event = gst_detect_filter_sink_event;
  transform_class->query = gst_detect_filter_query;
  transform_class->propose_allocation = gst_detect_filter_propose_allocation;
  transform_class->submit_input_buffer = gst_detect_filter_submit_input_buffer;
  transform_class->generate_output = gst_detect_filter_generate_output;
}

static void
gst_detect_filter_init (GstDetectFilter *self)
{
  GstDetectFilterPrivate *priv = private_of (self);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  priv->backend = gst_detect_backend_new (GST_ELEMENT (self));
  priv->worker = gst_detect_worker_new (self, priv->backend);
  priv->queue = gst_detect_queue_new (trans->srcpad, complete_job, self);
  priv->memory = DET_MEMORY_PINNED;

  gst_base_transform_set_in_place (trans, TRUE);
  gst_pad_set_activatemode_function (trans->srcpad, activate_source_pad);
}
