#include "cuda/window/lane-scanner.h"

#include "cuda/frame.h"
#include "engine/base/limits.h"
#include "engine/base/lock.h"

#define FIRST_HIT_CAPACITY 4096
/* Confirming drops some, so that the limit on hits cannot apply to these. */
#define MAX_CANDIDATES (2 * DET_MAX_HITS)

typedef struct {
  DetScan parent;
  DetCudaResizer base_resizer, level_resizer;
  DetCudaTable jobs;
  DetCudaBuffer candidates, confirmed;
  guint hit_capacity;
  DetCudaEvent done;
  DetCudaLane *lane; /* until it is done */
} LaneScan;

static gboolean
queue_base (LaneScan *scan, DetCudaLane *lane, DetPlane *base, GError **error)
{
  const DetPlane *gray = &scan->parent.frame->gray;

  *base = (DetPlane){ .width = scan->parent.plan->base.width,
    .height = scan->parent.plan->base.height };
  if (base->width == gray->width && base->height == gray->height) {
    *base = *gray;
    return TRUE;
  }
  det_cuda_resizer_add (&scan->base_resizer, gray, base);
  return det_cuda_resizer_run (
      &scan->base_resizer, &lane->base, &lane->stream, error);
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

  if (shared) {
    *pixels = *shared;
  } else if (level->size.width == box->width &&
      level->size.height == box->height) {
    *pixels = source;
  } else {
    *pixels =
        (DetPlane){ .width = level->size.width, .height = level->size.height };
    det_cuda_resizer_add (&scan->level_resizer, &source, pixels);
  }
}

static gboolean
queue_levels (
    DetCudaScanner *self, LaneScan *scan, DetCudaLane *lane, GError **error)
{
  const DetPlan *plan = scan->parent.plan;
  DetPlane base;

  if (!queue_base (scan, lane, &base, error))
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
  return det_cuda_resizer_run (
      &scan->level_resizer, &lane->atlas, &lane->stream, error);
}

static gboolean
queue_empty_lists (LaneScan *scan, DetCudaStream *stream, GError **error)
{
  gsize size = sizeof (DetHitList) + scan->hit_capacity * sizeof (DetHit);

  return det_cuda_buffer_reserve (
             &scan->candidates, DET_MEMORY_DEVICE, size, stream, error) &&
      det_cuda_buffer_reserve (
          &scan->confirmed, DET_MEMORY_PINNED, size, stream, error) &&
      DET_CU (error, cuMemsetD32Async, det_cuda_address (scan->candidates.data),
          0, 1, stream->handle);
}

static gboolean
queue_scan (
    DetCudaScanner *self, LaneScan *scan, guint min_capacity, GError **error)
{
  DET_HOLD (&self->lock);
  DetCudaLane *lane = scan->lane = &self->lanes[self->next_lane];

  self->next_lane = (self->next_lane + 1) % self->n_lanes;
  self->hit_capacity = scan->hit_capacity =
      MAX (self->hit_capacity, min_capacity);

  if (queue_empty_lists (scan, &lane->stream, error) &&
      det_cuda_frame_order_before (scan->parent.frame, &lane->stream, error) &&
      queue_levels (self, scan, lane, error)) {
    DetCudaScan queued = {
      .plan = scan->parent.plan,
      .levels = (DetPlane *) self->levels->data,
      .lane = lane,
      .jobs = &scan->jobs,
      .output = { scan->candidates.data, scan->confirmed.data,
          scan->hit_capacity },
    };

    if (self->klass->queue (self, &queued, error) &&
        DET_CU (error, cuEventRecord, scan->done.handle, lane->stream.handle))
      return TRUE;
  }

  /* The caller is about to let go of the frame. */
  det_cuda_stream_wait (&lane->stream, NULL);
  return FALSE;
}

static gboolean
scanner_submit (DetScanner *scanner, DetScan *scan, GError **error)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);

  return scope &&
      queue_scan (self, (LaneScan *) scan, FIRST_HIT_CAPACITY, error);
}

static gboolean
refuse_hits (GError **error)
{
  g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
      "more than %d windows of one frame are hits", DET_MAX_HITS);
  return FALSE;
}

static gboolean
scanner_collect (
    DetScanner *scanner, DetScan *base, GArray *hits, GError **error)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  LaneScan *scan = (LaneScan *) base;
  const DetHitList *list;

  if (!scope)
    return FALSE;

  for (;;) {
    if (!det_cuda_event_wait (&scan->done, error))
      return FALSE;
    scan->lane = NULL;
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

static void
scan_free (DetScanner *scanner, DetScan *base)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (((DetCudaScanner *) scanner)->device, NULL);
  LaneScan *scan = (LaneScan *) base;

  if (scan->lane)
    det_cuda_stream_wait (&scan->lane->stream, NULL);
  det_cuda_resizer_clear (&scan->base_resizer);
  det_cuda_resizer_clear (&scan->level_resizer);
  det_cuda_table_clear (&scan->jobs);
  det_cuda_buffer_clear (&scan->candidates);
  det_cuda_buffer_clear (&scan->confirmed);
  det_cuda_event_clear (&scan->done);
  g_free (scan);
}

static DetScan *
scan_new (DetScanner *scanner, GError **error)
{
  DetDevice *device = ((DetCudaScanner *) scanner)->device;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  LaneScan *scan = g_new0 (LaneScan, 1);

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

  for (DetCudaLane *lane = self->lanes; lane < self->lanes + self->n_lanes;
       lane++) {
    det_cuda_stream_clear (&lane->stream);
    det_cuda_buffer_clear (&lane->base);
    det_cuda_buffer_clear (&lane->atlas);
    det_cuda_buffer_clear (&lane->scratch);
  }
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
  g_free (self->lanes);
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

gboolean
det_cuda_scanner_init (DetCudaScanner *self, const DetCudaScannerClass *klass,
    DetDevice *device, DetWindowModel *model, guint n_lanes, GError **error)
{
  self->parent.ops = &scanner_ops;
  self->klass = klass;
  self->device = det_device_ref (device);
  self->model = DET_WINDOW_MODEL (det_model_ref (&model->parent));
  self->n_lanes = n_lanes;
  self->lanes = g_new0 (DetCudaLane, self->n_lanes);
  self->levels = g_array_new (FALSE, FALSE, sizeof (DetPlane));
  g_mutex_init (&self->lock);

  for (guint i = 0; i < self->n_lanes; i++) {
    if (!det_cuda_stream_init (&self->lanes[i].stream, error))
      return FALSE;
  }
  return TRUE;
}
