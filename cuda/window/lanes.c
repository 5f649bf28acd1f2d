#include "cuda/window/lanes.h"

#include "engine/base/lock.h"

struct DetCudaLanes {
  DetDevice *device;
  guint references;
  gint turns[DET_CUDA_LANES]; /* atomic: for each number of usable lanes */
  DetCudaLane lanes[DET_CUDA_LANES];
};

/* The lock also guards the reference counts. */
static GList *all_lanes;
G_LOCK_DEFINE_STATIC (all_lanes);

static void
lanes_free (DetCudaLanes *self)
{
  for (DetCudaLane *lane = self->lanes; lane < self->lanes + DET_CUDA_LANES;
       lane++) {
    det_cuda_stream_clear (&lane->stream);
    det_cuda_buffer_clear (&lane->base);
    det_cuda_buffer_clear (&lane->atlas);
    det_cuda_buffer_clear (&lane->scratch);
    g_mutex_clear (&lane->lock);
  }
  g_free (self);
}

DetCudaLanes *
det_cuda_lanes_get (DetDevice *device, GError **error)
{
  DET_HOLD (&G_LOCK_NAME (all_lanes));
  DetCudaLanes *self;
  gboolean ok = TRUE;

  for (GList *link = all_lanes; link; link = link->next) {
    self = link->data;
    if (self->device == device) {
      self->references++;
      return self;
    }
  }

  self = g_new0 (DetCudaLanes, 1);
  self->device = device;
  self->references = 1;
  for (gint i = 0; i < DET_CUDA_LANES; i++) {
    g_mutex_init (&self->lanes[i].lock);
    ok = ok && det_cuda_stream_init (&self->lanes[i].stream, error);
  }
  if (!ok) {
    lanes_free (self);
    return NULL;
  }
  all_lanes = g_list_prepend (all_lanes, self);
  return self;
}

void
det_cuda_lanes_unref (DetCudaLanes *self)
{
  G_LOCK (all_lanes);
  gboolean was_last = --self->references == 0;
  if (was_last)
    all_lanes = g_list_remove (all_lanes, self);
  G_UNLOCK (all_lanes);

  if (was_last)
    lanes_free (self);
}

DetCudaLane *
det_cuda_lanes_next (DetCudaLanes *self, guint n_usable)
{
  guint turn = g_atomic_int_add (&self->turns[n_usable - 1], 1);

  return &self->lanes[turn % n_usable];
}
