/* Turns a plan into tiles for the cascade kernels. */

#include "cuda/cascade/program.h"
#include "cuda/window/lane-scanner.h"

#define CONFIRM_BLOCKS 8
#define CONFIRM_THREADS 128
#define GLOBAL_TILE_BYTES (16 << 20)
/* Compiling takes a moment, which one picture would never win back. */
#define FRAMES_BEFORE_TUNING 4

typedef struct {
  DetCudaScanner parent;
  DetCudaProgram *program;
  CUfunction confirm_hits;
  GArray *jobs; /* DetCascadeJob */
  GArray *tiles; /* DetTileStart */
  guint frames;
} CascadeScanner;

/* Returns how many words the map needs. */
static gint
list_jobs (CascadeScanner *self, const DetCudaScan *scan)
{
  gint map_words = 0;

  g_array_set_size (self->jobs, scan->plan->patches->len);
  for (guint i = 0; i < self->jobs->len; i++) {
    const DetPatch *patch = &g_array_index (scan->plan->patches, DetPatch, i);
    const DetPlane *level = &scan->levels[patch->level];
    DetCascadeJob *job = &g_array_index (self->jobs, DetCascadeJob, i);

    job->pixels = level->data + (gsize) patch->y * level->stride + patch->x;
    job->stride = level->stride;
    job->patch = *patch;
    job->first_map_word = map_words;
    job->due = det_cuda_scan_due_windows (scan, i);
    map_words += det_skip_words_in_row (patch) * patch->rows;
  }
  return map_words;
}

/* The tiles whose first row of windows is @top pixels below the patch's. */
static void
add_row_of_tiles (CascadeScanner *self, gint index, gint top)
{
  const DetTileShape *shape = &self->program->shape;
  const DetCascadeJob *job = &g_array_index (self->jobs, DetCascadeJob, index);
  const DetPatch *patch = &job->patch;
  gint step = patch->step_x, map_pitch = det_skip_words_in_row (patch);
  gint last_x = (patch->columns - 1) * step, last_y = (patch->rows - 1) * step;

  for (gint left = 0; left <= last_x && top <= last_y; left += shape->width) {
    DetTileStart tile = {
      .job = index,
      .step = step,
      .left = left,
      .top = top,
      .width = MIN (last_x - left, shape->width - step) + 1,
      .rows = MIN ((last_y - top) / 2 + 1, shape->rows),
      .first_map_word =
          job->first_map_word + top / step * map_pitch + left / DET_WARP,
      .map_pitch = 2 / step * map_pitch,
    };

    g_array_append_val (self->tiles, tile);
  }
}

static gint
compare_tiles (gconstpointer a, gconstpointer b)
{
  const DetTileStart *first = a, *second = b;

  if (first->step == 1 || second->step == 1)
    return first->step - second->step;
  return second->width * second->rows - first->width * first->rows;
}

/* The slowest start first, so that the blocks end together. Those are the last
 * levels', where an object has the most hits, and then the largest. */
static void
list_tiles (CascadeScanner *self)
{
  g_array_set_size (self->tiles, 0);
  for (gint i = (gint) self->jobs->len - 1; i >= 0; i--) {
    const DetPatch *patch = &g_array_index (self->jobs, DetCascadeJob, i).patch;

    for (gint top = 0; top < patch->rows * patch->step_y;
         top += 2 * self->program->shape.rows) {
      add_row_of_tiles (self, i, top);
      if (patch->step_y == 1)
        add_row_of_tiles (self, i, top + 1);
    }
  }
  g_array_sort (self->tiles, compare_tiles);
}

static gboolean
upload_tables (CascadeScanner *self, const DetCudaScan *scan, GError **error)
{
  DetCudaStream *stream = &scan->lane->stream;

  if (!det_cuda_table_set (scan->jobs, self->jobs->data,
          self->jobs->len * sizeof (DetCascadeJob), stream, error))
    return FALSE;
  if (scan->repeats_plan)
    return TRUE;
  list_tiles (self);
  return det_cuda_table_set (scan->tiles, self->tiles->data,
      self->tiles->len * sizeof (DetTileStart), stream, error);
}

static gboolean
queue (DetCudaScanner *scanner, const DetCudaScan *scan, GError **error)
{
  CascadeScanner *self = (CascadeScanner *) scanner;
  DetCudaProgram *program = self->program;
  DetCudaStream *stream = &scan->lane->stream;
  DetCudaBuffer *scratch = &scan->lane->scratch;
  gint map_words = list_jobs (self, scan);

  if (self->frames < FRAMES_BEFORE_TUNING &&
      ++self->frames == FRAMES_BEFORE_TUNING)
    det_cuda_program_tune (program, FALSE);
  if (!upload_tables (self, scan, error))
    return FALSE;

  gint n_tiles = (gint) (scan->tiles->size / sizeof (DetTileStart));
  gint tile_bytes = program->shape.words * sizeof (guint32), global_bytes = 0;
  DetCudaLaunch launch = { det_cuda_program_kernel (program), n_tiles,
    DET_TILE_THREADS, tile_bytes };
  if (!program->tile_is_shared) {
    launch.blocks = MIN (n_tiles, GLOBAL_TILE_BYTES / tile_bytes);
    launch.shared_bytes = 0;
    global_bytes = launch.blocks * tile_bytes;
  }

  if (!det_cuda_buffer_reserve (scratch, DET_MEMORY_DEVICE,
          global_bytes + map_words * sizeof (guint32), stream, error))
    return FALSE;

  DetCascadeArguments arguments = {
    .cascade = program->cascade,
    .shape = program->shape,
    .jobs = scan->jobs->device.data,
    .tiles = scan->tiles->device.data,
    .n_tiles = n_tiles,
    .due = scan->due,
    .tile_memory = scratch->data,
    .skip_map = (guint32 *) ((guint8 *) scratch->data + global_bytes),
    .output = scan->output,
  };

  det_cuda_sequence_add (scan->sequence, launch, &arguments, sizeof arguments);
  det_cuda_sequence_add (scan->sequence,
      (DetCudaLaunch){ self->confirm_hits, CONFIRM_BLOCKS, CONFIRM_THREADS, 0 },
      &arguments, sizeof arguments);
  return TRUE;
}

static gboolean
prepare (DetCudaScanner *scanner, DetCudaStream *stream, GError **error)
{
  CascadeScanner *self = (CascadeScanner *) scanner;

  self->program =
      det_cuda_program_get (scanner->device, scanner->model, stream, error);
  return self->program &&
      det_cuda_find_kernel (scanner->device, det_cascade_skip_fatbin,
          "confirm_hits", &self->confirm_hits, error);
}

static void
settle (DetCudaScanner *scanner)
{
  det_cuda_program_tune (((CascadeScanner *) scanner)->program, TRUE);
}

static void
clear (DetCudaScanner *scanner)
{
  CascadeScanner *self = (CascadeScanner *) scanner;

  g_clear_pointer (&self->program, det_cuda_program_unref);
  g_array_unref (self->jobs);
  g_array_unref (self->tiles);
}

DetScanner *
det_cuda_cascade_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error)
{
  static const DetCudaScannerClass klass = { prepare, queue, settle, clear,
    DET_CUDA_LANES };
  CascadeScanner *self = g_new0 (CascadeScanner, 1);

  self->jobs = g_array_new (FALSE, TRUE, sizeof (DetCascadeJob));
  self->tiles = g_array_new (FALSE, FALSE, sizeof (DetTileStart));
  return det_cuda_scanner_init (&self->parent, &klass, device, model, error);
}
