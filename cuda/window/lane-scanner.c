#include "cuda/window/lane-scanner.h"

#include "cuda/frame.h"
#include "cuda/watcher.h"
#include "engine/base/limits.h"
#include "engine/base/lock.h"

#define FIRST_HIT_CAPACITY 4096
/* Confirming drops some, so that the limit on hits cannot apply to these. */
#define MAX_CANDIDATES (2 * DET_MAX_HITS)

typedef struct {
  DetScan parent;
  DetCudaResizer base_resizer, level_resizer;
  DetCudaTable jobs, tiles;
  guint64 queued_serial; /* of the last plan, or 0 if queuing failed */
  DetCudaBuffer candidates, confirmed;
  guint hit_capacity;
  gboolean is_put_off; /* until the look has told whether anything is due */
  DetCudaSequence sequence;
  DetCudaEvent done;
  DetCudaLane *lane;
} LaneScan;

static gboolean
add_resizing (LaneScan *scan, DetCudaResizer *resizer, DetCudaBuffer *atlas,
    GError **error)
{
  DetCudaLaunch launch;
  DetResizeArguments arguments;

  if (!det_cuda_resizer_prepare (
          resizer, atlas, &scan->lane->stream, &launch, &arguments, error))
    return FALSE;
  /* The sequence waits for the look, beside which the levels can be made. */
  if (scan->parent.look)
    return det_cuda_launch (&scan->lane->stream, launch, &arguments, error);
  det_cuda_sequence_add (&scan->sequence, launch, &arguments, sizeof arguments);
  return TRUE;
}

static gboolean
add_base (LaneScan *scan, DetPlane *base, GError **error)
{
  const DetPlane *gray = &scan->parent.frame->gray;

  *base = (DetPlane){ .width = scan->parent.plan->base.width,
    .height = scan->parent.plan->base.height };
  if (base->width == gray->width && base->height == gray->height) {
    *base = *gray;
    return TRUE;
  }
  det_cuda_resizer_add (&scan->base_resizer, gray, base);
  return add_resizing (scan, &scan->base_resizer, &scan->lane->base, error);
}

static void
add_level (LaneScan *scan, const DetPlane *base, const DetLevel *level,
    DetPlane *pixels)
{
  const DetPlane *shared =
      det_plan_find_level (scan->parent.plan, level, scan->parent.frame);
  const DetBox *box = &level->source;
  DetPlane source = { base->data + (gsize) box->y * base->stride + box->x,
    base->stride, box->width, box->height };

  /* Kernels read whole words, so rows that lie otherwise are copied. */
  if (shared && shared->stride % 4 == 0) {
    *pixels = *shared;
  } else if (level->size.width == box->width &&
      level->size.height == box->height && source.stride % 4 == 0) {
    *pixels = source;
  } else {
    *pixels =
        (DetPlane){ .width = level->size.width, .height = level->size.height };
    det_cuda_resizer_add (&scan->level_resizer, &source, pixels);
  }
}

static gboolean
add_levels (DetCudaScanner *self, LaneScan *scan, GError **error)
{
  const DetPlan *plan = scan->parent.plan;
  DetPlane base;

  if (!add_base (scan, &base, error))
    return FALSE;

  g_array_set_size (self->levels, plan->levels->len);
  gint previous = -1;
  for (guint i = 0; i < plan->patches->len; i++) {
    gint level = g_array_index (plan->patches, DetPatch, i).level;

    if (level != previous)
      add_level (scan, &base, &g_array_index (plan->levels, DetLevel, level),
          &g_array_index (self->levels, DetPlane, level));
    previous = level;
  }
  return add_resizing (scan, &scan->level_resizer, &scan->lane->atlas, error);
}

static gboolean
queue_empty_lists (LaneScan *scan, DetCudaStream *stream, GError **error)
{
  gsize size = sizeof (DetHitList) + scan->hit_capacity * sizeof (DetHit);
  /* As a whole scan leaves it. */
  gboolean is_empty = scan->queued_serial != 0 && size <= scan->candidates.size;

  return det_cuda_buffer_reserve (
             &scan->candidates, DET_MEMORY_DEVICE, size, stream, error) &&
      det_cuda_buffer_reserve (
          &scan->confirmed, DET_MEMORY_PINNED, size, stream, error) &&
      (is_empty ||
          DET_CU (error, cuMemsetD32Async,
              det_cuda_address (scan->candidates.data), 0,
              sizeof (DetHitList) / sizeof (guint32), stream->handle));
}

static gboolean
queue_on_lane (DetCudaScanner *self, LaneScan *scan, GError **error)
{
  const DetLook *look = scan->parent.look;
  DetCudaStream *stream = &scan->lane->stream;

  det_cuda_sequence_begin (&scan->sequence);
  if (!queue_empty_lists (scan, stream, error) ||
      !det_cuda_frame_order_before (scan->parent.frame, stream, error) ||
      !add_levels (self, scan, error))
    return FALSE;

  DetCudaScan queued = {
    .plan = scan->parent.plan,
    .levels = (DetPlane *) self->levels->data,
    .lane = scan->lane,
    .look = look,
    .due = look ? det_cuda_look_due (look) : NULL,
    .sequence = &scan->sequence,
    .jobs = &scan->jobs,
    .tiles = &scan->tiles,
    .repeats_plan = scan->queued_serial == scan->parent.plan->serial,
    .output = { scan->candidates.data, scan->confirmed.data,
        scan->hit_capacity },
  };

  return self->klass->queue (self, &queued, error) &&
      (!look || det_cuda_look_order_before (look, stream, error)) &&
      det_cuda_sequence_run (&scan->sequence, stream, error) &&
      DET_CU (error, cuEventRecord, scan->done.handle, stream->handle);
}

static gboolean
queue_scan (
    DetCudaScanner *self, LaneScan *scan, guint min_capacity, GError **error)
{
  DET_HOLD (&self->lock);

  self->hit_capacity = scan->hit_capacity =
      MAX (self->hit_capacity, min_capacity);

  g_mutex_lock (&scan->lane->lock);
  gboolean queued = queue_on_lane (self, scan, error);

  scan->queued_serial = queued ? scan->parent.plan->serial : 0;
  /* The caller is about to let go of the frame. */
  if (!queued)
    det_cuda_stream_wait (&scan->lane->stream, NULL);
  g_mutex_unlock (&scan->lane->lock);
  return queued;
}

static gboolean
scanner_submit (DetScanner *scanner, DetScan *scan, GError **error)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;
  LaneScan *own = (LaneScan *) scan;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);

  /* A scene that was still is likely to stay so, and then needs no scan. */
  own->is_put_off =
      scan->look && !scan->look->afresh && g_atomic_int_get (&self->was_still);
  return scope &&
      (own->is_put_off || queue_scan (self, own, FIRST_HIT_CAPACITY, error));
}

static gboolean
refuse_hits (GError **error)
{
  g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
      "more than %d windows of one frame are hits", DET_MAX_HITS);
  return FALSE;
}

static gboolean
collect_hits (
    DetCudaScanner *self, LaneScan *scan, GArray *hits, GError **error)
{
  const DetHitList *list;

  for (;;) {
    if (!det_cuda_event_wait (&scan->done, error))
      return FALSE;
    list = scan->confirmed.data;
    if (list->count <= scan->hit_capacity)
      break;
    if (list->count > MAX_CANDIDATES)
      return refuse_hits (error);
    if (!queue_scan (self, scan, MIN (2 * list->count, MAX_CANDIDATES), error))
      return FALSE;
  }

  guint before = hits->len;
  for (guint i = 0; i < list->count; i++) {
    if (list->hits[i].level != DET_HIT_DROPPED)
      g_array_append_val (hits, list->hits[i]);
  }
  return hits->len - before <= DET_MAX_HITS || refuse_hits (error);
}

static gboolean
scanner_collect (
    DetScanner *scanner, DetScan *scan, GArray *hits, GError **error)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  LaneScan *own = (LaneScan *) scan;
  DetLook *look = scan->look;

  if (!scope || (!own->is_put_off && !collect_hits (self, own, hits, error)))
    return FALSE;
  if (!look)
    return TRUE;
  if (!det_cuda_look_collect (look, error))
    return FALSE;
  g_atomic_int_set (&self->was_still, look->n_due == 0);
  return !own->is_put_off || look->n_due == 0 ||
      (queue_scan (self, own, FIRST_HIT_CAPACITY, error) &&
          collect_hits (self, own, hits, error));
}

static void
scan_free (DetScanner *scanner, DetScan *base)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (((DetCudaScanner *) scanner)->device, NULL);
  LaneScan *scan = (LaneScan *) base;

  if (scan->done.handle)
    det_cuda_event_wait (&scan->done, NULL);
  det_cuda_sequence_clear (&scan->sequence);
  det_cuda_resizer_clear (&scan->base_resizer);
  det_cuda_resizer_clear (&scan->level_resizer);
  det_cuda_table_clear (&scan->jobs);
  det_cuda_table_clear (&scan->tiles);
  det_cuda_buffer_clear (&scan->candidates);
  det_cuda_buffer_clear (&scan->confirmed);
  det_cuda_event_clear (&scan->done);
  g_free (scan);
}

static DetScan *
scan_new (DetScanner *scanner, GError **error)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;
  DetDevice *device = self->device;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  LaneScan *scan = g_new0 (LaneScan, 1);

  scan->lane = det_cuda_lanes_next (self->lanes, self->klass->n_lanes);
  det_cuda_sequence_init (&scan->sequence);
  if (scope && det_cuda_resizer_init (&scan->base_resizer, device, error) &&
      det_cuda_resizer_init (&scan->level_resizer, device, error) &&
      det_cuda_event_init (&scan->done, error))
    return &scan->parent;
  scan_free (scanner, &scan->parent);
  return NULL;
}

static void
scanner_settle (DetScanner *scanner)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;

  if (self->klass->settle)
    self->klass->settle (self);
}

static void
free_device_objects (DetCudaScanner *self)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (self->device, NULL);

  g_clear_pointer (&self->lanes, det_cuda_lanes_unref);
  self->klass->clear (self);
}

static void
scanner_free (DetScanner *scanner)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;

  free_device_objects (self);
  g_array_unref (self->levels);
  g_mutex_clear (&self->lock);
  det_model_unref (&self->model->parent);
  det_device_unref (self->device);
  g_free (self);
}

static const DetScannerOps scanner_ops = {
  .scan_new = scan_new,
  .submit = scanner_submit,
  .collect = scanner_collect,
  .scan_free = scan_free,
  .settle = scanner_settle,
  .free = scanner_free,
};

static gboolean
prepare (DetCudaScanner *self, GError **error)
{
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  DetCudaStream stream = { 0 };

  if (!scope)
    return FALSE;
  self->lanes = det_cuda_lanes_get (self->device, error);

  gboolean ok = self->lanes && det_cuda_stream_init (&stream, error) &&
      self->klass->prepare (self, &stream, error);

  det_cuda_stream_clear (&stream);
  return ok;
}

DetScanner *
det_cuda_scanner_init (DetCudaScanner *self, const DetCudaScannerClass *klass,
    DetDevice *device, DetWindowModel *model, GError **error)
{
  self->parent.ops = &scanner_ops;
  self->klass = klass;
  self->device = det_device_ref (device);
  self->model = DET_WINDOW_MODEL (det_model_ref (&model->parent));
  self->levels = g_array_new (FALSE, FALSE, sizeof (DetPlane));
  g_mutex_init (&self->lock);
  if (prepare (self, error))
    return &self->parent;
  scanner_free (&self->parent);
  return NULL;
}
