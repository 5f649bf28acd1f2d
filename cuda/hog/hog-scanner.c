/* Turns a plan into tiles for the HOG kernels. */

#include "cuda/window/lane-scanner.h"

#include "cuda/hog/hog-weights.h"
#include "engine/hog/hog-tables.h"

/* A 1080p frame's blocks take 48 MB, and a third lane gains nothing. */
#define LANES 2
/* Larger plans run in batches that use the same memory. */
#define BATCH_VALUES (13 << 20)
/* For the rare frame that is undecided all over. */
#define REMAKE_TEAMS 5
#define CONFIRM_BLOCKS 16
#define RESCORE_BLOCKS 1024

typedef struct {
  DetCudaScanner parent;
  gboolean is_fast;
  gfloat doubt;
  DetHogRounding rounding;
  DetHogArguments arguments; /* those that the model decides */
  DetCudaBuffer pixels, weights, fast_weights;
  CUfunction make_blocks, score_windows, rescore_candidates;
  CUfunction remake_blocks, confirm_hits;
  GArray *jobs; /* DetHogJob */
  GArray *batches; /* Batch */
} HogScanner;

typedef struct {
  gint first_job, n_jobs;
  gint block_tiles, score_tiles;
  gint64 values;
} Batch;

static DetSize
block_grid (const DetHogShape *shape, const DetPatch *patch)
{
  return (DetSize){
    (patch->columns - 1) * patch->step_x / shape->block_stride.width +
        shape->window_blocks.width,
    (patch->rows - 1) * patch->step_y / shape->block_stride.height +
        shape->window_blocks.height,
  };
}

static void
count_tiles (
    const HogScanner *self, const DetPatch *patch, DetSize grid, Batch *batch)
{
  DetSize window = self->arguments.shape.window_blocks;

  if (self->is_fast) {
    batch->block_tiles +=
        det_divide_up (grid.width, DET_HOG_BLOCK_TILE_COLUMNS) *
        det_divide_up (grid.height, DET_HOG_BLOCK_TILE_ROWS);
    batch->score_tiles += det_divide_up (grid.width - window.width + 1,
                              DET_HOG_SCORE_TILE_COLUMNS) *
        det_divide_up (
            grid.height - window.height + 1, DET_HOG_SCORE_TILE_ROWS);
  } else {
    batch->block_tiles +=
        det_divide_up (grid.width * grid.height, DET_HOG_EXACT_THREADS);
    batch->score_tiles +=
        det_divide_up (patch->columns * patch->rows, DET_HOG_EXACT_THREADS);
  }
}

/* Starts a new batch if the last one is full, and returns the job's. */
static const Batch *
add_job (HogScanner *self, const DetPlane *level, const DetPatch *patch,
    const DetDueWindows *due)
{
  const DetHogShape *shape = &self->arguments.shape;
  Batch *batch = &g_array_index (self->batches, Batch, self->batches->len - 1);
  DetSize grid = block_grid (shape, patch);
  gint64 values = (gint64) grid.width * grid.height * shape->block_values;

  if (batch->n_jobs > 0 && batch->values + values > BATCH_VALUES) {
    g_array_append_vals (
        self->batches, &(Batch){ .first_job = self->jobs->len }, 1);
    batch = &g_array_index (self->batches, Batch, self->batches->len - 1);
  }

  DetHogJob job = { *level, *patch, grid, *due, batch->block_tiles,
    batch->score_tiles, batch->values };
  g_array_append_val (self->jobs, job);
  count_tiles (self, patch, grid, batch);
  batch->n_jobs++;
  /* The next job starts on a cache line. */
  batch->values += (values + 31) & ~31;
  return batch;
}

static gint
window_rows_in_batch (const DetHogShape *shape, const DetPatch *patch)
{
  gint block_rows =
      BATCH_VALUES / (block_grid (shape, patch).width * shape->block_values);

  return MAX (block_rows - shape->window_blocks.height, 0) *
      shape->block_stride.height / patch->step_y +
      1;
}

/* Returns how many values the largest batch has. */
static gint64
list_jobs (HogScanner *self, const DetCudaScan *scan)
{
  gint64 most_values = 0;

  g_array_set_size (self->jobs, 0);
  g_array_set_size (self->batches, 0);
  g_array_append_vals (self->batches, &(Batch){ 0 }, 1);
  for (guint i = 0; i < scan->plan->patches->len; i++) {
    DetPatch band = g_array_index (scan->plan->patches, DetPatch, i);
    DetDueWindows due = det_cuda_scan_due_windows (scan, i);
    gint most_rows = window_rows_in_batch (&self->arguments.shape, &band);

    for (gint rows_left = band.rows; rows_left > 0; rows_left -= band.rows) {
      band.rows = MIN (rows_left, most_rows);

      gint64 values =
          add_job (self, &scan->levels[band.level], &band, &due)->values;
      most_values = MAX (most_values, values);
      band.y += band.rows * band.step_y;
      due.first_row += band.rows;
    }
  }
  return most_values;
}

static void
add_batch (HogScanner *self, const Batch *batch, DetHogArguments *arguments,
    DetCudaSequence *sequence)
{
  DetSize window = arguments->shape.window_blocks;
  const DetCudaLaunch launches[] = {
    { self->make_blocks, batch->block_tiles, DET_HOG_BLOCK_THREADS, 0 },
    { self->score_windows, batch->score_tiles,
        self->is_fast ? DET_HOG_SCORE_THREADS : DET_HOG_EXACT_THREADS, 0 },
    { self->rescore_candidates, self->is_fast ? RESCORE_BLOCKS : 0,
        DET_HOG_RESCORE_THREADS, 0 },
    { self->remake_blocks,
        self->is_fast ? window.width * window.height * REMAKE_TEAMS : 0,
        DET_HOG_CONFIRM_THREADS, 0 },
    { self->confirm_hits, CONFIRM_BLOCKS, DET_HOG_CONFIRM_THREADS, 0 },
  };

  arguments->first_job = batch->first_job;
  arguments->n_jobs = batch->n_jobs;
  arguments->is_last_batch =
      batch->first_job + batch->n_jobs == (gint) self->jobs->len;
  for (guint i = 0; i < G_N_ELEMENTS (launches); i++)
    det_cuda_sequence_add (sequence, launches[i], arguments, sizeof *arguments);
}

static gboolean
queue (DetCudaScanner *scanner, const DetCudaScan *scan, GError **error)
{
  HogScanner *self = (HogScanner *) scanner;
  DetCudaStream *stream = &scan->lane->stream;
  DetHogArguments arguments = self->arguments;
  gint64 values = list_jobs (self, scan);

  if (!det_cuda_buffer_reserve (&scan->lane->scratch, DET_MEMORY_DEVICE,
          values * sizeof (gfloat), stream, error) ||
      !det_cuda_table_set (scan->jobs, self->jobs->data,
          self->jobs->len * sizeof (DetHogJob), stream, error))
    return FALSE;

  arguments.threshold = scan->plan->hit_threshold;
  arguments.fast.miss_below = arguments.threshold - self->doubt;
  arguments.fast.hit_above = arguments.threshold + self->doubt;
  arguments.fast.least_sum = det_hog_least_sum (det_hog_of (scanner->model),
      &self->rounding, arguments.threshold - self->doubt);
  arguments.jobs = scan->jobs->device.data;
  arguments.due = scan->due;
  arguments.blocks = scan->lane->scratch.data;
  arguments.output = scan->output;

  for (guint i = 0; i < self->batches->len; i++)
    add_batch (self, &g_array_index (self->batches, Batch, i), &arguments,
        scan->sequence);
  return TRUE;
}

static gboolean
prepare_fast_model (HogScanner *self, DetCudaStream *stream, GError **error)
{
  const DetHog *hog = det_hog_of (self->parent.model);
  DetHogKernelModel *fast = &self->arguments.fast;
  g_autoptr (GArray) weights = det_hog_round_weights (
      hog, self->arguments.shape.window_blocks, &self->rounding);
  gdouble bins_per_degree =
      DET_HOG_BINS / (hog->signed_gradients ? 360.0 : 180.0);

  if (!det_cuda_buffer_upload (&self->fast_weights, weights->data,
          weights->len * sizeof (DetHogWeightColumn), stream, error) ||
      !det_cuda_find_kernel (self->parent.device, det_hog_scores_fatbin,
          "rescore_candidates", &self->rescore_candidates, error))
    return FALSE;

  *fast = (DetHogKernelModel){
    .weights = self->fast_weights.data,
    .axis_weights = det_hog_axis_weights (hog),
    .arctangent = { DET_HOG_ATAN_C1 * bins_per_degree,
        DET_HOG_ATAN_C3 * bins_per_degree, DET_HOG_ATAN_C5 * bins_per_degree,
        DET_HOG_ATAN_C7 * bins_per_degree },
    .quarter_turn = 90 * bins_per_degree,
  };

  self->doubt = det_hog_doubt (hog);
  return TRUE;
}

static gboolean
prepare (DetCudaScanner *scanner, DetCudaStream *stream, GError **error)
{
  HogScanner *self = (HogScanner *) scanner;
  DetDevice *device = scanner->device;
  const DetHog *hog = det_hog_of (self->parent.model);
  gsize descriptor_bytes = hog->n_weights * sizeof (gfloat);
  g_autofree DetHogPixel *pixels = det_hog_pixels (hog);

  if (!det_cuda_buffer_upload (&self->pixels, pixels,
          sizeof *pixels * hog->block.width * hog->block.height, stream,
          error) ||
      !det_cuda_buffer_upload (
          &self->weights, hog->weights, descriptor_bytes, stream, error))
    return FALSE;

  self->arguments.shape = det_hog_shape (self->parent.model);
  self->arguments.pixels = self->pixels.data;
  self->arguments.weights = self->weights.data;
  self->is_fast = det_hog_is_standard (hog);

  return (!self->is_fast || prepare_fast_model (self, stream, error)) &&
      det_cuda_find_kernel (device,
          self->is_fast ? det_hog_blocks_fatbin : det_hog_exact_fatbin,
          "make_blocks", &self->make_blocks, error) &&
      det_cuda_find_kernel (device,
          self->is_fast ? det_hog_scores_fatbin : det_hog_exact_fatbin,
          "score_windows", &self->score_windows, error) &&
      det_cuda_find_kernel (device, det_hog_confirm_fatbin, "remake_blocks",
          &self->remake_blocks, error) &&
      det_cuda_find_kernel (device, det_hog_confirm_fatbin, "confirm_hits",
          &self->confirm_hits, error);
}

static void
clear (DetCudaScanner *scanner)
{
  HogScanner *self = (HogScanner *) scanner;

  det_cuda_buffer_clear (&self->pixels);
  det_cuda_buffer_clear (&self->weights);
  det_cuda_buffer_clear (&self->fast_weights);
  g_array_unref (self->jobs);
  g_array_unref (self->batches);
}

DetScanner *
det_cuda_hog_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error)
{
  static const DetCudaScannerClass klass = { prepare, queue, NULL, clear,
    LANES };
  HogScanner *self = g_new0 (HogScanner, 1);

  self->jobs = g_array_new (FALSE, TRUE, sizeof (DetHogJob));
  self->batches = g_array_new (FALSE, FALSE, sizeof (Batch));
  return det_cuda_scanner_init (&self->parent, &klass, device, model, error);
}
