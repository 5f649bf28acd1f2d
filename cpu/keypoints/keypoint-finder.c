/* Keypoints on the CPU. Threads share bands of the integral, and then strips of
 * the octaves, whose responses never leave a worker's cache. */

#include <string.h>

#include "cpu/device.h"
#include "cpu/keypoints/hessian-routines.h"
#include "engine/keypoints/keypoints.h"

#define BAND_ROWS 64
#define STRIP_ROWS 32
/* Suppression looks a row up and a row down. */
#define STRIP_ROWS_READ (STRIP_ROWS + 2)

typedef struct {
  GArray *responses; /* gfloat, by row, layer and column */
  GArray *marks; /* guint8 */
  GArray *blobs; /* DetBlob */
} StripWorker;

typedef struct {
  DetOctave octave;
  gint first_row, end_row;
} Strip;

typedef struct {
  DetKeypointFinder parent;
  DetDevice *device;
  DetHessianRoutines routines;
  StripWorker *workers;
  guint n_workers;

  /* Of the frame in flight. */
  DetPlane gray;
  DetKeypointSettings settings;
  GArray *blobs; /* DetBlob */
  DetHessianIntegral integral;
  GArray *sums; /* guint32: the integral's memory */
  GArray *column_sums; /* guint32: of all that is above each band */
  GArray *strips; /* Strip */
} CpuFinder;

static guint32 *
sums_above_band (const CpuFinder *self, guint band)
{
  return &g_array_index (self->column_sums, guint32, band * self->gray.width);
}

static void
add_pixel_row (const CpuFinder *self, gint y, guint32 *sums)
{
  const DetCpuDevice *cpu = DET_CPU_DEVICE (self->device);

  cpu->pixels.add_row (det_plane_row (&self->gray, y), sums, self->gray.width);
}

static void
sum_band (gpointer data, guint band, guint worker)
{
  CpuFinder *self = data;
  guint32 *sums = sums_above_band (self, band + 1);

  for (guint y = band * BAND_ROWS; y < (band + 1) * BAND_ROWS; y++)
    add_pixel_row (self, y, sums);
}

static void
integrate_band (gpointer data, guint band, guint worker)
{
  CpuFinder *self = data;
  guint32 *sums = sums_above_band (self, band);
  gint end = MIN ((gint) (band + 1) * BAND_ROWS, self->gray.height);
  gint stride = self->integral.stride, width = self->gray.width;

  for (gint y = band * BAND_ROWS; y < end; y++) {
    self->routines.integrate (
        self->integral.sums + y * stride, stride, sums, width);
    add_pixel_row (self, y, sums);
  }
}

/* Leaves out the row below the frame, which no sample reads. */
static void
build_integral (CpuFinder *self)
{
  gint width = self->gray.width, stride = det_hessian_integral_stride (width);
  guint n_bands = (self->gray.height + BAND_ROWS - 1) / BAND_ROWS;

  g_array_set_size (self->sums, stride * self->gray.height);
  self->integral =
      (DetHessianIntegral){ &g_array_index (self->sums, guint32, 0), stride };
  g_array_set_size (self->column_sums, n_bands * width);
  memset (self->column_sums->data, 0, sizeof (guint32) * n_bands * width);

  det_cpu_run (self->device, sum_band, self, n_bands - 1);
  guint32 *sums = sums_above_band (self, 0);
  for (guint i = width; i < n_bands * width; i++)
    sums[i] += sums[i - width];
  det_cpu_run (self->device, integrate_band, self, n_bands);
}

/* @responses are those of the row, from column 0 of layer 0 on. */
static void
search_row (const CpuFinder *self, StripWorker *worker, const gfloat *responses,
    DetOctave octave, gint layer, gint row)
{
  gint margin = det_hessian_margin (1), count = octave.columns - 2 * margin;
  const gfloat *first = responses + layer * octave.columns + margin;
  DetNeighbourhood around = { first, DET_HESSIAN_LAYERS * octave.columns,
    octave.columns };
  guint8 *marks = (guint8 *) worker->marks->data;

  self->routines.shortlist (marks, around, count, self->settings.threshold);
  for (guint8 *mark = marks; (mark = memchr (mark, 1, marks + count - mark));
       mark++) {
    DetBlob blob;

    around.centre = first + (mark - marks);
    if (det_hessian_find_blob (around, octave, layer, margin + (mark - marks),
            row, self->settings.threshold, &blob))
      g_array_append_val (worker->blobs, blob);
  }
}

static void
search_strip (gpointer data, guint index, guint worker_index)
{
  CpuFinder *self = data;
  StripWorker *worker = &self->workers[worker_index];
  const Strip *strip = &g_array_index (self->strips, Strip, index);
  DetOctave octave = strip->octave;
  gint row_stride = DET_HESSIAN_LAYERS * octave.columns;
  gfloat *responses = &g_array_index (worker->responses, gfloat, 0);

  for (gint row = strip->first_row - 1; row <= strip->end_row; row++) {
    for (gint layer = 0; layer < DET_HESSIAN_LAYERS; layer++)
      self->routines.respond (responses + layer * octave.columns,
          self->integral, octave, layer, row);
    for (gint layer = 1; layer <= 2 && row > strip->first_row; layer++)
      search_row (self, worker, responses - row_stride, octave, layer, row - 1);
    responses += row_stride;
  }
}

static void
plan_strips (CpuFinder *self, guint octaves)
{
  g_array_set_size (self->strips, 0);
  for (guint index = 0; index < octaves; index++) {
    DetOctave octave =
        det_octave_of_frame (self->gray.width, self->gray.height, index);
    gint end = octave.rows - det_hessian_margin (1);

    if (!det_octave_has_room (octave))
      break;
    for (gint row = det_hessian_margin (1); row < end; row += STRIP_ROWS) {
      Strip strip = { octave, row, MIN (row + STRIP_ROWS, end) };

      g_array_append_val (self->strips, strip);
    }
  }
}

/* Puts @blob into the hole at @index of a heap with the strongest on top. */
static void
sift_down (DetBlob *heap, guint count, guint index, DetBlob blob)
{
  for (guint child; (child = 2 * index + 1) < count; index = child) {
    child +=
        child + 1 < count && det_blob_precedes (&heap[child + 1], &heap[child]);
    if (!det_blob_precedes (&heap[child], &blob))
      break;
    heap[index] = heap[child];
  }
  heap[index] = blob;
}

/* Unlike GLib's sort this allocates nothing, and stops when it has enough. */
static void
take_strongest (GArray *found, guint max_points, GArray *strongest)
{
  DetBlob *heap = (gpointer) found->data;
  guint count = found->len;

  for (guint i = count / 2; i > 0; i--)
    sift_down (heap, count, i - 1, heap[i - 1]);
  while (count > 0 && strongest->len < max_points) {
    g_array_append_val (strongest, heap[0]);
    count--;
    sift_down (heap, count, 0, heap[count]);
  }
}

static void
find_blobs (CpuFinder *self)
{
  gint columns = self->gray.width / 2;
  GArray *found = self->workers[0].blobs;

  for (guint i = 0; i < self->n_workers; i++) {
    g_array_set_size (self->workers[i].responses,
        STRIP_ROWS_READ * DET_HESSIAN_LAYERS * columns);
    g_array_set_size (self->workers[i].marks, columns);
    g_array_set_size (self->workers[i].blobs, 0);
  }
  build_integral (self);
  det_cpu_run (self->device, search_strip, self, self->strips->len);

  for (guint i = 1; i < self->n_workers; i++)
    g_array_append_vals (
        found, self->workers[i].blobs->data, self->workers[i].blobs->len);
  take_strongest (found, self->settings.max_points, self->blobs);
}

static gboolean
finder_submit (DetKeypointFinder *finder, DetFrame *frame,
    const DetKeypointSettings *settings, GError **error)
{
  CpuFinder *self = (CpuFinder *) finder;

  self->gray = frame->gray;
  self->settings = *settings;
  return TRUE;
}

static gboolean
finder_collect (DetKeypointFinder *finder, const DetBlob **blobs,
    guint *n_blobs, GError **error)
{
  CpuFinder *self = (CpuFinder *) finder;

  plan_strips (self, self->settings.octaves);
  g_array_set_size (self->blobs, 0);
  if (self->strips->len > 0)
    find_blobs (self);

  *blobs = (gconstpointer) self->blobs->data;
  *n_blobs = self->blobs->len;
  return TRUE;
}

static void
finder_free (DetKeypointFinder *finder)
{
  CpuFinder *self = (CpuFinder *) finder;

  g_array_unref (self->blobs);
  for (guint i = 0; i < self->n_workers; i++) {
    g_array_unref (self->workers[i].responses);
    g_array_unref (self->workers[i].marks);
    g_array_unref (self->workers[i].blobs);
  }
  g_free (self->workers);
  g_array_unref (self->sums);
  g_array_unref (self->column_sums);
  g_array_unref (self->strips);
  det_device_unref (self->device);
  g_free (self);
}

DetKeypointFinder *
det_cpu_keypoint_finder_new (DetDevice *device, GError **error)
{
  static const DetKeypointFinderOps ops = { finder_submit, finder_collect,
    finder_free };
  CpuFinder *self = g_new0 (CpuFinder, 1);

  self->parent.ops = &ops;
  self->device = det_device_ref (device);
  self->routines = det_hessian_routines (DET_CPU_DEVICE (device)->flags);
  self->sums = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->column_sums = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->strips = g_array_new (FALSE, FALSE, sizeof (Strip));
  self->blobs = g_array_new (FALSE, FALSE, sizeof (DetBlob));

  self->n_workers = det_cpu_device_workers (device);
  self->workers = g_new (StripWorker, self->n_workers);
  for (guint i = 0; i < self->n_workers; i++)
    self->workers[i] = (StripWorker){
      .responses = g_array_new (FALSE, FALSE, sizeof (gfloat)),
      .marks = g_array_new (FALSE, FALSE, sizeof (guint8)),
      .blobs = g_array_new (FALSE, FALSE, sizeof (DetBlob)),
    };
  return &self->parent;
}
