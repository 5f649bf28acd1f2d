/* Runs networks with branches that use their memory again and again, so that a
 * tile which starts too early spoils the result. */

#include "cpu/cnn/executor.h"
#include "cpu/device.h"
#include "tests/support/naive-steps.h"

#define N_STEPS 40
#define N_TENSORS 6
#define SIDE 70
#define CHANNELS 16
#define TENSOR_VALUES (SIDE * SIDE * CHANNELS)
#define ARENA_VALUES ((gsize) N_TENSORS * TENSOR_VALUES)

typedef struct {
  DetStep steps[N_STEPS];
  gint32 after[N_STEPS][N_STEPS];
  DetTensor tensors[N_TENSORS];
} Tangle;

static gboolean
uses (const DetStep *step, gint tensor)
{
  return step->input == tensor || step->addend == tensor ||
      step->output == tensor;
}

/* A pool reads across tiles, and a sum joins two branches. Neither rounds
 * differently from the naive step. */
static DetStep
some_step (void)
{
  gint output = g_test_rand_int_range (0, N_TENSORS);
  DetStep step = { .kind = DET_STEP_MAX_POOL,
    .input = (output + g_test_rand_int_range (1, N_TENSORS)) % N_TENSORS,
    .addend = DET_NO_TENSOR,
    .output = output,
    .second_output = DET_NO_TENSOR,
    .pool = { .size = 3, .stride = 1, .padding = 1 },
    .combine.zoom = 1 };

  if (g_test_rand_bit ()) {
    step.kind = DET_STEP_COMBINE;
    step.addend = (output + g_test_rand_int_range (1, N_TENSORS)) % N_TENSORS;
  }
  return step;
}

static void
make_up (Tangle *tangle)
{
  for (gint i = 0; i < N_TENSORS; i++)
    tangle->tensors[i] =
        (DetTensor){ i * TENSOR_VALUES, CHANNELS, SIDE, SIDE, CHANNELS };

  for (gint i = 0; i < N_STEPS; i++) {
    DetStep *step = &tangle->steps[i];

    *step = some_step ();
    step->after = tangle->after[i];
    for (gint j = 0; j < i; j++)
      if (uses (step, tangle->steps[j].output) ||
          uses (&tangle->steps[j], step->output))
        tangle->after[i][step->n_after++] = j;
  }
}

static void
test_order (void)
{
  g_autofree Tangle *tangle = g_new (Tangle, 1);
  DetNetwork network = { .steps = tangle->steps, .n_steps = N_STEPS };
  DetProgram program = { .network = &network, .tensors = tangle->tensors };
  DetPass pass = { .program = &program };
  gsize size = ARENA_VALUES * sizeof (float);
  g_autofree float *before = g_malloc (size);

  make_up (tangle);
  for (gsize i = 0; i < ARENA_VALUES; i++)
    before[i] = (float) g_test_rand_int_range (-1000, 1000);
  g_autofree float *expected = g_memdup2 (before, size);
  for (gint i = 0; i < N_STEPS; i++)
    test_run_naive_step (&tangle->steps[i], &pass, NULL, expected);

  for (guint workers = 1; workers <= 16; workers *= 2) {
    g_autoptr (DetDevice) device =
        det_cpu_device_new (workers, det_cpu_flags ());
    g_autoptr (DetExecutor) executor = det_executor_new (device, &network);

    for (gint round = 0; round < 10; round++) {
      g_autofree float *arena = g_memdup2 (before, size);

      det_executor_run (executor, &pass, NULL, arena);
      g_assert_cmpmem (arena, size, expected, size);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/order/branches", test_order);
  return g_test_run ();
}
