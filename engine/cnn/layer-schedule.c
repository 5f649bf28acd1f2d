#include "engine/cnn/layer-schedule.h"

#include <string.h>

#define SET_WORDS (DET_MAX_STEPS / 64)

typedef struct {
  guint64 words[SET_WORDS];
} LayerSet;

/* The memory of features that are linked. */
typedef struct {
  gint stride, pitch;
  gint64 start, size; /* in values for each cell */
  gboolean has_head;
  LayerSet users;
  LayerSet ended; /* the layers that all of its writers wait for */
} ArenaBuffer;

typedef struct {
  const DetLayerGraph *graph;
  DetLayerSchedule *schedule;
  GPtrArray *buffers;
  /* By the index of a feature. */
  ArenaBuffer **buffer_of;
  guint *writer_of;
} LayerScheduler;

static void
set_add (LayerSet *set, guint layer)
{
  set->words[layer / 64] |= G_GUINT64_CONSTANT (1) << layer % 64;
}

static gboolean
set_has (const LayerSet *set, guint layer)
{
  return set->words[layer / 64] >> layer % 64 & 1;
}

static void
add_buffer (LayerScheduler *self, const DetFeature *member)
{
  ArenaBuffer *buffer = g_new0 (ArenaBuffer, 1);

  buffer->stride = member->stride;
  memset (&buffer->ended, 0xff, sizeof buffer->ended);
  while (member->previous)
    member = member->previous;
  for (; member; member = member->next) {
    self->buffer_of[member->index] = buffer;
    self->schedule->places[member->index].first_channel = buffer->pitch;
    buffer->pitch += det_pad_channels (member->channels);
    buffer->has_head |= member->is_head;
  }
  self->schedule->cell_side = MAX (self->schedule->cell_side, buffer->stride);
  g_ptr_array_add (self->buffers, buffer);
}

static void
note_reads (
    LayerScheduler *self, guint layer, const DetView *view, LayerSet *writers)
{
  for (gint i = 0; i < view->n_spans; i++) {
    gint feature = view->spans[i].feature->index;

    set_add (writers, self->writer_of[feature]);
    set_add (&self->buffer_of[feature]->users, layer);
  }
}

static void
note_write (LayerScheduler *self, guint layer, const DetFeature *feature,
    const LayerSet *ancestors)
{
  if (!feature)
    return;
  if (!self->buffer_of[feature->index])
    add_buffer (self, feature);

  ArenaBuffer *buffer = self->buffer_of[feature->index];
  self->writer_of[feature->index] = layer;
  set_add (&buffer->users, layer);
  for (gint i = 0; i < SET_WORDS; i++)
    buffer->ended.words[i] &= ancestors->words[i];
}

static void
follow_data (LayerScheduler *self)
{
  const GPtrArray *layers = self->graph->layers;
  g_autofree LayerSet *ancestors = g_new0 (LayerSet, layers->len);

  for (guint i = 0; i < layers->len; i++) {
    const DetLayer *layer = layers->pdata[i];
    GArray *waits = g_array_new (FALSE, FALSE, sizeof (gint32));
    LayerSet writers = { 0 };

    note_reads (self, i, &layer->input, &writers);
    note_reads (self, i, &layer->addend, &writers);
    /* Latest first, so that a writer that another waits for is left out. */
    for (gint32 j = (gint32) i - 1; j >= 0; j--) {
      if (!set_has (&writers, j) || set_has (&ancestors[i], j))
        continue;
      g_array_prepend_val (waits, j);
      set_add (&ancestors[i], j);
      for (gint k = 0; k < SET_WORDS; k++)
        ancestors[i].words[k] |= ancestors[j].words[k];
    }
    g_ptr_array_add (self->schedule->waits, waits);
    note_write (self, i, layer->output, &ancestors[i]);
    note_write (self, i, layer->second_output, &ancestors[i]);
  }
}

static gboolean
is_over_before (const ArenaBuffer *old, const ArenaBuffer *new)
{
  for (gint i = 0; i < SET_WORDS; i++)
    if (old->users.words[i] & ~new->ended.words[i])
      return FALSE;
  return !old->has_head;
}

static gint
compare_largest_first (gconstpointer a, gconstpointer b)
{
  gint64 first = (*(ArenaBuffer *const *) a)->size;
  gint64 second = (*(ArenaBuffer *const *) b)->size;

  return (first < second) - (first > second);
}

/* Gives @buffer the lowest free start, and keeps @placed sorted by that. */
static void
place_buffer (GPtrArray *placed, ArenaBuffer *buffer)
{
  guint position = 0;

  for (guint i = 0; i < placed->len; i++) {
    const ArenaBuffer *other = placed->pdata[i];

    if (other->start >= buffer->start + buffer->size)
      break;
    if (!is_over_before (other, buffer) && !is_over_before (buffer, other))
      buffer->start = MAX (buffer->start, other->start + other->size);
  }
  while (position < placed->len &&
      ((ArenaBuffer *) placed->pdata[position])->start < buffer->start)
    position++;
  g_ptr_array_insert (placed, position, buffer);
}

static void
place_buffers (LayerScheduler *self)
{
  DetLayerSchedule *schedule = self->schedule;
  g_autoptr (GPtrArray) placed = g_ptr_array_new ();

  for (guint i = 0; i < self->buffers->len; i++) {
    ArenaBuffer *buffer = self->buffers->pdata[i];
    gint64 side = schedule->cell_side / buffer->stride;

    buffer->size = side * side * buffer->pitch;
  }
  g_ptr_array_sort (self->buffers, compare_largest_first);
  for (guint i = 0; i < self->buffers->len; i++) {
    ArenaBuffer *buffer = self->buffers->pdata[i];

    place_buffer (placed, buffer);
    schedule->arena_per_cell =
        MAX (schedule->arena_per_cell, buffer->start + buffer->size);
  }
  for (guint i = 0; i < self->graph->features->len; i++) {
    if (self->buffer_of[i]) {
      schedule->places[i].buffer_start = self->buffer_of[i]->start;
      schedule->places[i].pitch = self->buffer_of[i]->pitch;
    }
  }
}

DetLayerSchedule *
det_layer_schedule_new (const DetLayerGraph *graph)
{
  guint n_features = graph->features->len;
  DetLayerSchedule *schedule = g_new0 (DetLayerSchedule, 1);
  g_autoptr (GPtrArray) buffers = g_ptr_array_new_with_free_func (g_free);
  g_autofree ArenaBuffer **buffer_of = g_new0 (ArenaBuffer *, n_features);
  g_autofree guint *writer_of = g_new0 (guint, n_features);
  LayerScheduler self = { graph, schedule, buffers, buffer_of, writer_of };

  schedule->places = g_new0 (DetFeaturePlace, n_features);
  schedule->waits =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  follow_data (&self);
  place_buffers (&self);
  return schedule;
}

void
det_layer_schedule_free (DetLayerSchedule *schedule)
{
  g_ptr_array_unref (schedule->waits);
  g_free (schedule->places);
  g_free (schedule);
}
