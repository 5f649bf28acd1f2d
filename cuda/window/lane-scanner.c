#include "cuda/window/lane-scanner.h"

#include "cuda/frame.h"
#include "engine/base/limits.h"

#define FIRST_HIT_CAPACITY 4096
/* Confirming drops some, so that the limit on hits cannot apply to these. */
#define MAX_CANDIDATES (2 * DET_MAX_HITS)

typedef struct DetCudaSlot {
  DetFrame *frame;
  const DetPlan *plan;
  DetCudaResizer base_resizer, level_resizer;
  DetCudaTable jobs;
  DetCudaBuffer candidates, confirmed;
  guint hit_capacity;
  DetCudaEvent done;
} Slot;

static gboolean
queue_base (Slot *slot, DetCudaLane *lane, DetPlane *base, GError **error)
{
  const DetPlane *gray = &slot->frame->gray;

  *base = (DetPlane){ .width = slot->plan->base.width,
    .height = slot->plan->base.height };
  if (base->width == gray->width && base->height == gray->height) {
    *base = *gray;
    return TRUE;
  }
  det_cuda_resizer_add (&slot->base_resizer, gray, base);
  return det_cuda_resizer_run (
      &slot->base_resizer, &lane->base, &lane->stream, error);
}

static void
add_level (
    Slot *slot, const DetPlane *base, const DetLevel *level, DetPlane *pixels)
{
  const DetPlane *shared = det_plan_find_level (slot->plan, level, slot->frame);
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
    det_cuda_resizer_add (&slot->level_resizer, &source, pixels);
  }
}

static gboolean
queue_levels (
    DetCudaScanner *self, Slot *slot, DetCudaLane *lane, GError **error)
{
  const DetPlan *plan = slot->plan;
  DetPlane base;

  if (!queue_base (slot, lane, &base, error))
    return FALSE;

  g_array_set_size (self->levels, plan->levels->len);
  gint previous = -1;
  for (guint i = 0; i < plan->patches->len; i++) {
    gint level = g_array_index (plan->patches, DetPatch, i).level;

    if (level != previous)
      add_level (slot, &base, &g_array_index (plan->levels, DetLevel, level),
          &g_array_index (self->levels, DetPlane, level));
    previous = level;
  }
  return det_cuda_resizer_run (
      &slot->level_resizer, &lane->atlas, &lane->stream, error);
}

static gboolean
queue_empty_lists (Slot *slot, DetCudaStream *stream, GError **error)
{
  gsize size = sizeof (DetHitList) + slot->hit_capacity * sizeof (DetHit);

  return det_cuda_buffer_reserve (
             &slot->candidates, DET_MEMORY_DEVICE, size, stream, error) &&
      det_cuda_buffer_reserve (
          &slot->confirmed, DET_MEMORY_PINNED, size, stream, error) &&
      DET_CU (error, cuMemsetD32Async, det_cuda_address (slot->candidates.data),
          0, 1, stream->handle);
}

static gboolean
queue_scan (
    DetCudaScanner *self, Slot *slot, guint min_capacity, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  DetCudaLane *lane = &self->lanes[self->next_lane];

  self->next_lane = (self->next_lane + 1) % self->n_lanes;
  self->hit_capacity = slot->hit_capacity =
      MAX (self->hit_capacity, min_capacity);

  if (queue_empty_lists (slot, &lane->stream, error) &&
      det_cuda_frame_order_before (slot->frame, &lane->stream, error) &&
      queue_levels (self, slot, lane, error)) {
    DetCudaScan scan = {
      .plan = slot->plan,
      .levels = (DetPlane *) self->levels->data,
      .lane = lane,
      .jobs = &slot->jobs,
      .output = { slot->candidates.data, slot->confirmed.data,
          slot->hit_capacity },
    };

    if (self->klass->queue (self, &scan, error) &&
        DET_CU (error, cuEventRecord, slot->done.handle, lane->stream.handle))
      return TRUE;
  }

  /* The caller is about to let go of the frame. */
  det_cuda_stream_wait (&lane->stream, NULL);
  return FALSE;
}

static gboolean
scanner_submit (DetScanner *scanner, guint index, DetFrame *frame,
    const DetPlan *plan, GError **error)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  Slot *slot = &self->slots[index];

  slot->frame = frame;
  slot->plan = plan;
  return scope && queue_scan (self, slot, FIRST_HIT_CAPACITY, error);
}

static gboolean
refuse_hits (GError **error)
{
  g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
      "more than %d windows of one frame are hits", DET_MAX_HITS);
  return FALSE;
}

static gboolean
scanner_collect (DetScanner *scanner, guint index, GArray *hits, GError **error)
{
  DetCudaScanner *self = (DetCudaScanner *) scanner;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  Slot *slot = &self->slots[index];
  const DetHitList *list;

  if (!scope)
    return FALSE;

  for (;;) {
    if (!det_cuda_event_wait (&slot->done, error))
      return FALSE;
    list = slot->confirmed.data;
    if (list->count <= slot->hit_capacity)
      break;
    if (list->count > MAX_CANDIDATES)
      return refuse_hits (error);
    if (!queue_scan (self, slot, MIN (2 * list->count, MAX_CANDIDATES), error))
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
  for (Slot *slot = self->slots; slot < self->slots + self->n_slots; slot++) {
    det_cuda_resizer_clear (&slot->base_resizer);
    det_cuda_resizer_clear (&slot->level_resizer);
    det_cuda_table_clear (&slot->jobs);
    det_cuda_buffer_clear (&slot->candidates);
    det_cuda_buffer_clear (&slot->confirmed);
    det_cuda_event_clear (&slot->done);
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
  det_model_unref (self->model);
  det_device_unref (self->device);
  g_free (self->lanes);
  g_free (self->slots);
  g_free (self);
}

static const DetScannerOps scanner_ops = {
  .submit = scanner_submit,
  .collect = scanner_collect,
  .settle = scanner_settle,
  .free = scanner_free,
};

gboolean
det_cuda_scanner_init (DetCudaScanner *self, const DetCudaScannerClass *klass,
    DetDevice *device, DetModel *model, guint n_slots, guint max_lanes,
    GError **error)
{
  self->parent.ops = &scanner_ops;
  self->klass = klass;
  self->device = det_device_ref (device);
  self->model = det_model_ref (model);
  self->n_slots = n_slots;
  self->slots = g_new0 (Slot, n_slots);
  self->n_lanes = MIN (n_slots, max_lanes);
  self->lanes = g_new0 (DetCudaLane, self->n_lanes);
  self->levels = g_array_new (FALSE, FALSE, sizeof (DetPlane));
  g_mutex_init (&self->lock);

  for (guint i = 0; i < self->n_lanes; i++) {
    if (!det_cuda_stream_init (&self->lanes[i].stream, error))
      return FALSE;
  }
  for (Slot *slot = self->slots; slot < self->slots + n_slots; slot++) {
    if (!det_cuda_resizer_init (&slot->base_resizer, device, error) ||
        !det_cuda_resizer_init (&slot->level_resizer, device, error) ||
        !det_cuda_event_init (&slot->done, error))
      return FALSE;
  }
  return TRUE;
}
