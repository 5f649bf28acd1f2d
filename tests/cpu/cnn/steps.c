/* Holds every kind of step to a naive one, for every table of routines. */

#include <float.h>

#include "cpu/cnn/executor.h"
#include "cpu/device.h"
#include "tests/support/made-up-network.h"
#include "tests/support/naive-steps.h"

#define TOLERANCE 1e-4f

typedef struct {
  TestStep *made;
  gsize n_values;
  float *before; /* the arena */
} StepCase;

static gboolean
tensor_holds (const TestStep *made, gint index, gsize place)
{
  if (index == DET_NO_TENSOR)
    return FALSE;

  const DetTensor *tensor = &made->tensors[index];
  gssize from_start = (gssize) place - tensor->offset;
  return from_start >= 0 &&
      from_start / tensor->pitch < (gssize) tensor->width * tensor->height &&
      from_start % tensor->pitch < tensor->channels;
}

/* All but the inputs is NaN, which spreads if it is read, and shows if it is
 * overwritten or left. */
static StepCase
case_new (DetStepKind kind, gint max_side, float range, GRand *rand)
{
  TestStep *made = test_step_new (kind, max_side, rand);
  gsize n_values = made->program.arena_values;
  StepCase test = { made, n_values, g_new (float, n_values) };

  for (gsize i = 0; i < n_values; i++)
    test.before[i] = tensor_holds (made, made->step.input, i) ||
            tensor_holds (made, made->step.addend, i)
        ? (float) g_rand_double_range (rand, -range, range)
        : NAN;
  return test;
}

static void
case_clear (StepCase *test)
{
  test_step_free (test->made);
  g_free (test->before);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StepCase, case_clear)

static float *
run_on_cpu (const StepCase *test, guint workers, DetCpuFlags flags)
{
  g_autoptr (DetDevice) device = det_cpu_device_new (workers, flags);
  g_autoptr (DetExecutor) executor =
      det_executor_new (device, &test->made->network);
  float *arena = g_memdup2 (test->before, test->n_values * sizeof (float));

  det_executor_run (executor, &test->made->pass, test->made->picture, arena);
  return arena;
}

static void
assert_close (const float *values, const float *expected, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    if (isnan (expected[i]))
      g_assert_true (isnan (values[i]));
    else
      g_assert_cmpfloat_with_epsilon (
          values[i], expected[i], TOLERANCE * (1 + fabsf (expected[i])));
  }
}

static void
check_case (const StepCase *test)
{
  const TestStep *made = test->made;
  const DetCpuFlags flags[] = { 0, det_cpu_flags () & DET_CPU_AVX2,
    det_cpu_flags () };
  gsize size = test->n_values * sizeof (float);
  g_autofree float *expected = g_memdup2 (test->before, size);

  test_run_naive_step (&made->step, &made->pass, made->picture, expected);
  for (guint i = 0; i < G_N_ELEMENTS (flags); i++) {
    g_autofree float *alone = run_on_cpu (test, 1, flags[i]);

    assert_close (alone, expected, test->n_values);
    for (guint workers = 2; workers <= 5; workers += 3) {
      g_autofree float *shared = run_on_cpu (test, workers, flags[i]);

      g_assert_cmpmem (shared, size, alone, size);
    }
  }
}

static void
test_kind (gconstpointer data)
{
  /* From one pixel, through every remainder of a block, to several tiles. */
  static const struct {
    gint max_side, count;
  } sizes[] = { { 1, 10 }, { 4, 40 }, { 15, 60 }, { 40, 8 }, { 130, 4 } };
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_rand_int ());

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    for (gint j = 0; j < sizes[i].count * (g_test_thorough () ? 10 : 1); j++) {
      g_auto (StepCase) test =
          case_new (GPOINTER_TO_INT (data), sizes[i].max_side, 1, rand);

      check_case (&test);
    }
  }
}

/* The fast exponential must hold up far beyond where a sigmoid is flat. */
static void
test_large_values (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_rand_int ());

  for (gint i = 0; i < 120; i++) {
    g_auto (StepCase) test =
        case_new (DET_STEP_COMBINE, 9, i % 2 ? 200 : 60000, rand);

    check_case (&test);
  }
}

static void
test_subnormals (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_rand_int ());
  g_auto (StepCase) test = case_new (DET_STEP_COMBINE, 60, FLT_MIN / 2, rand);
  DetStep *step = &test.made->step;
  volatile float tiny = FLT_MIN;

  step->combine.activation.kind = DET_ACTIVATION_SILU;
  g_autofree float *arena = run_on_cpu (&test, 3, det_cpu_flags ());
  for (gsize i = 0; i < test.n_values; i++)
    if (tensor_holds (test.made, step->output, i))
      g_assert_cmpfloat (arena[i], ==, 0);

  /* The caller's own arithmetic is as it was. */
  g_assert_cmpfloat (tiny / 2, >, 0);
}

int
main (int argc, char **argv)
{
  static const gchar *const paths[TEST_N_STEP_KINDS] = {
    [DET_STEP_STEM] = "/steps/stem",
    [DET_STEP_DENSE] = "/steps/dense",
    [DET_STEP_DEPTHWISE] = "/steps/depthwise",
    [DET_STEP_DEPTH_POINT] = "/steps/depth-point",
    [DET_STEP_POINT_DEPTH] = "/steps/point-depth",
    [DET_STEP_MAX_POOL] = "/steps/max-pool",
    [DET_STEP_COMBINE] = "/steps/combine",
    [DET_STEP_ATTENTION] = "/steps/attention",
  };

  g_test_init (&argc, &argv, NULL);
  for (gint kind = 0; kind < TEST_N_STEP_KINDS; kind++)
    g_test_add_data_func (paths[kind], GINT_TO_POINTER (kind), test_kind);
  g_test_add_func ("/steps/large-values", test_large_values);
  g_test_add_func ("/steps/subnormals", test_subnormals);
  return g_test_run ();
}
