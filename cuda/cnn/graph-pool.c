#include "cuda/cnn/graph-pool.h"

#include "engine/base/box.h"
#include "engine/base/lock.h"
#include "engine/base/log.h"

/* Graphs of one size run side by side. Small ones need many to fill the GPU,
 * while for a large one a second only hides the gaps between its kernels. */
#define MIN_COPIES 2
#define MAX_COPIES 4
#define BYTES_FOR_COPIES (56 << 20)

/* Beyond this many, the idle graph that was used longest ago makes way. */
#define MAX_GRAPHS 48

typedef struct {
  DetCudaGraph *graph;
  DetSize size;
  guint users;
  guint64 last_use;
} PooledGraph;

struct DetGraphPool {
  DetDevice *device;
  DetNetwork *network;
  DetCudaWeights weights;
  guint references; /* under the lock of all pools */

  GMutex lock;
  GArray *graphs; /* PooledGraph */
  guint64 uses;
};

static GMutex pools_lock;
static GSList *pools;

static void
free_graph (gpointer entry)
{
  det_cuda_graph_free (((PooledGraph *) entry)->graph);
}

DetGraphPool *
det_graph_pool_open (DetDevice *device, DetNetwork *network, GError **error)
{
  DET_HOLD (&pools_lock);
  DetGraphPool *self;

  for (GSList *item = pools; item; item = item->next) {
    self = item->data;
    if (self->device == device && self->network == network) {
      self->references++;
      return self;
    }
  }

  self = g_new0 (DetGraphPool, 1);
  if (!det_cuda_weights_upload (&self->weights, network, error)) {
    det_cuda_weights_clear (&self->weights);
    g_free (self);
    return NULL;
  }
  self->device = device;
  self->network = det_network_ref (network);
  self->references = 1;
  self->graphs = g_array_new (FALSE, FALSE, sizeof (PooledGraph));
  g_array_set_clear_func (self->graphs, free_graph);
  g_mutex_init (&self->lock);
  pools = g_slist_prepend (pools, self);
  return self;
}

void
det_graph_pool_close (DetGraphPool *self)
{
  DET_HOLD (&pools_lock);

  if (--self->references > 0)
    return;
  pools = g_slist_remove (pools, self);
  g_array_unref (self->graphs);
  det_cuda_weights_clear (&self->weights);
  det_network_unref (self->network);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* The least busy graph of @size, or NULL. All its copies count as used. */
static PooledGraph *
find_graph (DetGraphPool *self, DetSize size, guint *copies)
{
  PooledGraph *best = NULL;

  *copies = 0;
  for (guint i = 0; i < self->graphs->len; i++) {
    PooledGraph *entry = &g_array_index (self->graphs, PooledGraph, i);

    if (det_size_equal (entry->size, size)) {
      ++*copies;
      entry->last_use = self->uses;
      if (!best || entry->users < best->users)
        best = entry;
    }
  }
  return best;
}

static void
drop_stalest (DetGraphPool *self)
{
  const PooledGraph *all = (const PooledGraph *) self->graphs->data,
                    *stalest = NULL;

  for (guint i = 0; i < self->graphs->len; i++)
    if (all[i].users == 0 && (!stalest || all[i].last_use < stalest->last_use))
      stalest = &all[i];
  if (stalest)
    g_array_remove_index_fast (self->graphs, stalest - all);
}

static PooledGraph *
add_graph (DetGraphPool *self, DetProgram *program, GError **error)
{
  if (self->graphs->len >= MAX_GRAPHS)
    drop_stalest (self);

  PooledGraph entry = { det_cuda_graph_new (
                            self->device, program, &self->weights, error),
    .size = program->size, .last_use = self->uses };
  if (!entry.graph)
    return NULL;
  DET_DEBUG (DET_LOG_DRIVER, "graph %u of a network: %u kernels for %dx%d",
      self->graphs->len + 1, self->network->n_steps, entry.size.width,
      entry.size.height);
  g_array_append_val (self->graphs, entry);
  return &g_array_index (self->graphs, PooledGraph, self->graphs->len - 1);
}

DetCudaGraph *
det_graph_pool_take (DetGraphPool *self, const DetPass *pass, GError **error)
{
  DET_HOLD (&self->lock);
  DetProgram *program = pass->program;
  gsize affordable =
      BYTES_FOR_COPIES / (program->arena_values * sizeof (guint16));
  guint copies, wanted = CLAMP (affordable, MIN_COPIES, MAX_COPIES);
  PooledGraph *entry = find_graph (self, program->size, &copies);

  /* A whole frame gets all its copies at once: an allocation in the first burst
   * would stall every stream on the device. */
  if (pass->is_crop)
    wanted = MIN (wanted, copies + (!entry || entry->users > 0));
  for (; copies < wanted; copies++)
    if (!(entry = add_graph (self, program, error)))
      return NULL;
  entry->users++;
  self->uses++;
  return entry->graph;
}

void
det_graph_pool_return (DetGraphPool *self, DetCudaGraph *graph)
{
  DET_HOLD (&self->lock);

  for (guint i = 0; i < self->graphs->len; i++) {
    PooledGraph *entry = &g_array_index (self->graphs, PooledGraph, i);

    entry->users -= entry->graph == graph;
  }
}
