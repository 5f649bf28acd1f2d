/* The graphs that all streams of a network share: a pass finds the same
 * whatever else is in flight, and whatever ran before it. */

#include "engine/catalog/catalog.h"
#include "engine/neural/neural-model.h"
#include "tests/support/backend.h"
#include "tests/support/made-up-network.h"

#define N_STREAMS 4
#define IN_FLIGHT 4
/* More than the pool keeps. */
#define N_SIZES 60

typedef struct {
  DetPicture *picture;
  DetFrame *frame;
  DetPass pass;
  GArray *expected; /* every cell, which overflows the first list */
} Job;

static DetDevice *device;
static DetNetwork *network;
static Job jobs[N_SIZES];

static DetRunner *
new_runner (void)
{
  g_autoptr (GError) error = NULL;
  DetRunner *runner = device->ops->runner_new (device, network, &error);

  g_assert_no_error (error);
  return runner;
}

static DetInference *
submit (DetRunner *runner, DetInference *reused, const Job *job)
{
  g_autoptr (GError) error = NULL;
  DetInference *inference =
      reused ? reused : runner->ops->inference_new (runner, &error);

  g_assert_no_error (error);
  *inference = (DetInference){ job->frame, &job->pass, .n_passes = 1,
    .selection.classes = { 1 } };
  runner->ops->submit (runner, inference, &error);
  g_assert_no_error (error);
  return inference;
}

static gint
compare_places (gconstpointer a, gconstpointer b)
{
  return ((const DetCandidate *) a)->place - ((const DetCandidate *) b)->place;
}

static GArray *
collect (DetRunner *runner, DetInference *inference)
{
  g_autoptr (GError) error = NULL;
  GArray *found = g_array_new (FALSE, FALSE, sizeof (DetCandidate));

  runner->ops->collect (runner, inference, found, &error);
  g_assert_no_error (error);
  g_array_sort (found, compare_places);
  return found;
}

/* With nothing else on the device, and on a graph of its own. */
static void
prepare_job (Job *job, DetSize size, GRand *rand)
{
  g_autoptr (GError) error = NULL;
  DetRunner *runner = new_runner ();

  job->picture = test_noise_new (&test_pixel_formats[0], size, rand);
  job->pass = (DetPass){ det_program_new (network, size, NULL),
    { .source = { 0, 0, size.width, size.height },
        .scaled = size,
        .size = size },
    .is_crop = job != jobs };
  det_input_prepare (&job->pass.input, &job->picture->format);
  job->frame = det_frame_new (device, NULL);
  det_frame_load (job->frame, job->picture, DET_FRAME_COLOR, &error);
  g_assert_no_error (error);

  DetInference *inference = submit (runner, NULL, job);
  job->expected = collect (runner, inference);
  /* Strides of 8, 16 and 32. */
  g_assert_cmpuint (
      job->expected->len, ==, size.width * size.height / 1024 * (16 + 4 + 1));
  runner->ops->inference_free (runner, inference);
  runner->ops->free (runner);
}

static gpointer
run_stream (gpointer n_sizes)
{
  g_autoptr (GRand) rand = g_rand_new ();
  guint n_passes = g_test_thorough () ? 1000 : 2 * IN_FLIGHT;
  DetRunner *runner = new_runner ();
  DetInference *inferences[IN_FLIGHT] = { NULL };
  const Job *running[IN_FLIGHT] = { NULL };

  for (guint i = 0; i < n_passes; i++) {
    guint slot = i % IN_FLIGHT;

    if (running[slot]) {
      g_autoptr (GArray) found = collect (runner, inferences[slot]);
      const GArray *expected = running[slot]->expected;

      g_assert_cmpmem (found->data, found->len * sizeof (DetCandidate),
          expected->data, expected->len * sizeof (DetCandidate));
    }
    running[slot] =
        &jobs[g_rand_int_range (rand, 0, GPOINTER_TO_INT (n_sizes))];
    inferences[slot] = submit (runner, inferences[slot], running[slot]);
  }
  /* Still in flight, as when a stream is flushed. */
  for (guint slot = 0; slot < IN_FLIGHT; slot++)
    runner->ops->inference_free (runner, inferences[slot]);
  runner->ops->free (runner);
  return NULL;
}

static void
test_streams (gconstpointer n_sizes)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  GThread *streams[N_STREAMS];
  /* racecheck loses track of graphs that several threads launch. */
  guint n_streams = g_test_thorough () ? N_STREAMS : 1;

  for (gint i = 0; i < GPOINTER_TO_INT (n_sizes); i++)
    if (!jobs[i].expected)
      prepare_job (
          &jobs[i], (DetSize){ 352 - i % 10 * 32, 224 - i / 10 * 32 }, rand);
  for (guint i = 0; i < n_streams; i++)
    streams[i] = g_thread_new ("stream", run_stream, (gpointer) n_sizes);
  for (guint i = 0; i < n_streams; i++)
    g_thread_join (streams[i]);
}

/* usage: networks [-m thorough] NETWORK */
int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  g_test_init (&argc, &argv, NULL);
  test_backend_require ();
  g_assert_cmpint (argc, ==, 2);

  DetModel *model = det_model_load (DET_MODEL_NEURAL, argv[1], NULL, &error);
  g_assert_no_error (error);
  network = det_network_of (model);
  device = test_backend_open ();

  g_test_add_data_func ("/frozen", GINT_TO_POINTER (1), test_streams);
  g_test_add_data_func ("/few-sizes", GINT_TO_POINTER (3), test_streams);
  g_test_add_data_func ("/many-sizes", GINT_TO_POINTER (N_SIZES), test_streams);
  return g_test_run ();
}
