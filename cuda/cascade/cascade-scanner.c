/* Turns a plan into tiles for the cascade kernels. */

#include "cuda/cascade/program.h"
#include "cuda/window/lane-scanner.h"

/* A scan ends with a few busy blocks, beside which the next one can start. */
#define LANES 3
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
  guint frames;
} CascadeScanner;

static void
list_jobs (CascadeScanner *self, const DetCudaScan *scan, gint *n_tiles,
    gint *map_words)
{
  const DetTileShape *shape = &self->program->shape;

  g_array_set_size (self->jobs, scan->plan->patches->len);
  for (guint i = 0; i < self->jobs->len; i++) {
    const DetPatch *patch = &g_array_index (scan->plan->patches, DetPatch, i);

    g_array_index (self->jobs, DetCascadeJob, i) =
        (DetCascadeJob){ scan->levels[patch->level], *patch, *n_tiles,
          *map_words };
    *n_tiles += det_tiles_across (shape, patch) * det_tiles_down (shape, patch);
    *map_words += det_skip_words_in_row (patch) * patch->rows;
  }
}

static gboolean
queue (DetCudaScanner *scanner, const DetCudaScan *scan, GError **error)
{
  CascadeScanner *self = (CascadeScanner *) scanner;
  DetCudaProgram *program = self->program;
  DetCudaStream *stream = &scan->lane->stream;
  DetCudaBuffer *scratch = &scan->lane->scratch;
  gint n_tiles = 0, map_words = 0;

  if (self->frames < FRAMES_BEFORE_TUNING &&
      ++self->frames == FRAMES_BEFORE_TUNING)
    det_cuda_program_tune (program, FALSE);
  list_jobs (self, scan, &n_tiles, &map_words);

  gint tile_bytes = program->shape.words * sizeof (guint32), global_bytes = 0;
  DetCudaLaunch launch = { det_cuda_program_kernel (program), n_tiles,
    program->shape.threads, tile_bytes };
  if (!program->tile_is_shared) {
    launch.blocks = MIN (n_tiles, GLOBAL_TILE_BYTES / tile_bytes);
    launch.shared_bytes = 0;
    global_bytes = launch.blocks * tile_bytes;
  }

  if (!det_cuda_buffer_reserve (scratch, DET_MEMORY_DEVICE,
          global_bytes + map_words * sizeof (DetSkipWord), stream, error) ||
      !det_cuda_table_set (scan->jobs, self->jobs->data,
          self->jobs->len * sizeof (DetCascadeJob), stream, error))
    return FALSE;

  DetCascadeArguments arguments = {
    .cascade = program->cascade,
    .shape = program->shape,
    .jobs = scan->jobs->device.data,
    .n_jobs = self->jobs->len,
    .n_tiles = n_tiles,
    .tile_memory = scratch->data,
    .skip_map = (DetSkipWord *) ((guint8 *) scratch->data + global_bytes),
    .output = scan->output,
  };
  return det_cuda_launch (stream, launch, &arguments, error) &&
      det_cuda_launch (stream,
          (DetCudaLaunch){
              self->confirm_hits, CONFIRM_BLOCKS, CONFIRM_THREADS, 0 },
          &arguments, error);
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
}

DetScanner *
det_cuda_cascade_scanner_new (DetDevice *device, DetWindowModel *model,
    guint max_in_flight, GError **error)
{
  static const DetCudaScannerClass klass = { queue, settle, clear };
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);

  if (!scope)
    return NULL;

  CascadeScanner *self = g_new0 (CascadeScanner, 1);
  DetScanner *scanner = &self->parent.parent;

  self->jobs = g_array_new (FALSE, TRUE, sizeof (DetCascadeJob));
  if (det_cuda_scanner_init (&self->parent, &klass, device, model,
          MIN (max_in_flight, LANES), error) &&
      det_cuda_find_kernel (device, det_cascade_skip_fatbin, "confirm_hits",
          &self->confirm_hits, error))
    self->program = det_cuda_program_get (
        device, model, &self->parent.lanes[0].stream, error);
  if (self->program)
    return scanner;

  scanner->ops->free (scanner);
  return NULL;
}
