/* The heat map's sums on a back end. */

#include <math.h>

#include "engine/heat/footprints.h"
#include "engine/heat/heat-map.h"
#include "tests/support/backend.h"

#define MONTH_SECONDS (31 * 24 * 3600)

static const DetSize grid = { 24, 18 }, frame = { 480, 360 };
static DetDevice *device, *cpu;

static DetHeatMap *
new_map (DetSize size, DetDevice *on)
{
  g_autoptr (GError) error = NULL;
  DetHeatMap *map = det_heat_map_new (size);

  det_heat_map_set_device (map, on, &error);
  g_assert_no_error (error);
  return map;
}

static GArray *
new_particles (void)
{
  return g_array_new (FALSE, FALSE, sizeof (DetParticle));
}

/* Many lie on or beyond the edges. */
static GArray *
random_particles (DetSize size, guint count, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  GArray *particles = new_particles ();

  while (particles->len < count) {
    gdouble draws[5];

    for (guint i = 0; i < G_N_ELEMENTS (draws); i++)
      draws[i] = g_rand_double_range (random, -0.1, 1.1);
    DetParticle particle =
        det_particle_make (size, (DetPoint){ draws[0], draws[1] }, draws[2],
            (DetPoint){ draws[3] - 0.5, 0.3 - draws[4] });
    g_array_append_val (particles, particle);
  }
  return particles;
}

static void
advance (DetHeatMap *map, const GArray *particles, gdouble seconds,
    gdouble half_life)
{
  g_autoptr (GError) error = NULL;

  det_heat_map_advance (map, particles, seconds, half_life, &error);
  g_assert_no_error (error);
}

static gdouble
total_seconds (const DetHeatMap *map)
{
  gdouble total = 0;

  for (gint i = 0; i < grid.width * grid.height; i++)
    total += det_heat_map_at (map, i % grid.width, i / grid.width).seconds;
  return total;
}

static void
assert_same (const DetHeatMap *first, const DetHeatMap *second)
{
  for (gint i = 0; i < grid.width * grid.height; i++) {
    DetHeat one = det_heat_map_at (first, i % grid.width, i / grid.width);
    DetHeat other = det_heat_map_at (second, i % grid.width, i / grid.width);

    g_assert_cmpfloat (one.seconds, ==, other.seconds);
    g_assert_cmpfloat (one.velocity.x, ==, other.velocity.x);
    g_assert_cmpfloat (one.velocity.y, ==, other.velocity.y);
  }
}

static void
test_conservation (gconstpointer data)
{
  const DetSize *size = data;
  gint n_nodes = size->width * size->height;
  g_autoptr (GArray) particles = random_particles (*size, 10000, 1);
  g_autofree DetHeatNode *nodes = g_new0 (DetHeatNode, n_nodes);
  DetHeatGrid *sums =
      device->ops->heat_grid_new (device, size->width, size->height, NULL);
  DetHeatStep step = { 1, (gconstpointer) particles->data, particles->len };

  g_assert_true (sums->ops->load (sums, nodes, NULL));
  g_assert_true (sums->ops->advance (sums, &step, nodes, NULL));
  sums->ops->free (sums);

  for (gint quantity = 0; quantity < DET_HEAT_QUANTITIES; quantity++) {
    gint64 given = 0, held = 0;

    for (guint i = 0; i < step.n_particles; i++)
      given += step.particles[i].amounts[quantity];
    for (gint i = 0; i < n_nodes; i++)
      held += nodes[i].amounts[quantity];
    g_assert_cmpint (given, !=, 0);
    g_assert_cmpint (held, ==, given);
  }
}

static gdouble
cubic_b_spline (gdouble distance)
{
  gdouble d = fabs (distance);

  if (d < 1)
    return d * d * d / 2 - d * d + 2.0 / 3;
  return d < 2 ? pow (2 - d, 3) / 6 : 0;
}

static void
test_weights (void)
{
  g_autoptr (DetHeatMap) map = new_map (grid, device);
  g_autoptr (GArray) particles = new_particles ();
  DetParticle particle = det_particle_make (grid,
      (DetPoint){ 7.125 / grid.width, 9.75 / grid.height }, 2, (DetPoint){ 0 });

  advance (map, g_array_append_val (particles, particle), 2, 0);
  for (gint row = 0; row < grid.height; row++)
    for (gint column = 0; column < grid.width; column++)
      g_assert_cmpfloat_with_epsilon (
          det_heat_map_at (map, column, row).seconds,
          2 * cubic_b_spline (column + 0.5 - 7.125) *
              cubic_b_spline (row + 0.5 - 9.75),
          1e-8);
}

/* Also across a move to another device, as when a GPU fails. */
static void
test_same_as_cpu_in_any_order (void)
{
  g_autoptr (DetHeatMap) map = new_map (grid, device);
  g_autoptr (DetHeatMap) expected = new_map (grid, cpu);

  for (guint round = 0; round < 20; round++) {
    g_autoptr (GArray) particles = random_particles (grid, round * 37, round);
    g_autoptr (GArray) reversed = new_particles ();

    for (guint i = particles->len; i > 0; i--)
      g_array_append_val (
          reversed, g_array_index (particles, DetParticle, i - 1));
    if (round == 10 || round == 12)
      g_assert_true (
          det_heat_map_set_device (map, round == 10 ? cpu : device, NULL));
    advance (map, particles, 0.1, 60);
    advance (expected, reversed, 0.1, 60);
    assert_same (map, expected);
  }
  g_assert_cmpfloat (total_seconds (map), >, 1000);
}

/* A month of a crowd of 100 that races through the corner, where the most falls
 * on one node. Each particle is the heaviest there can be, and the grid is
 * given all but the last hour as a multiple of the first. */
static void
test_month (void)
{
  const gint crowd = 100, hours = MONTH_SECONDS / 3600;
  g_autoptr (GArray) particles = new_particles ();
  DetParticle particle = det_particle_make (
      (DetSize){ 1, 1 }, (DetPoint){ 0 }, 1e9, (DetPoint){ 1e9, -1e9 });
  DetHeatGrid *sums = device->ops->heat_grid_new (device, 1, 1, NULL);
  DetHeatNode node = { 0 };

  for (gint i = 0; i < crowd * 3600 / DET_HEAT_MAX_SECONDS; i++)
    g_array_append_val (particles, particle);
  DetHeatStep hour = { 1, (gconstpointer) particles->data, particles->len };

  g_assert_true (sums->ops->load (sums, &node, NULL));
  g_assert_true (sums->ops->advance (sums, &hour, &node, NULL));
  for (gint quantity = 0; quantity < DET_HEAT_QUANTITIES; quantity++)
    g_assert_false (__builtin_mul_overflow (
        node.amounts[quantity], hours - 1, &node.amounts[quantity]));
  g_assert_true (sums->ops->load (sums, &node, NULL));
  g_assert_true (sums->ops->advance (sums, &hour, &node, NULL));
  sums->ops->free (sums);

  gdouble mass = (gdouble) crowd * MONTH_SECONDS * DET_HEAT_UNIT;
  g_assert_cmpfloat (node.amounts[DET_HEAT_MASS], ==, mass);
  g_assert_cmpfloat (
      node.amounts[DET_HEAT_MOMENTUM_X], ==, DET_HEAT_MAX_SPEED * mass);
  g_assert_cmpfloat (
      node.amounts[DET_HEAT_MOMENTUM_Y], ==, -DET_HEAT_MAX_SPEED * mass);
}

static void
test_half_life (void)
{
  g_autoptr (DetHeatMap) map = new_map (grid, device);
  g_autoptr (GArray) particles = random_particles (grid, 100, 2);

  advance (map, particles, 0, 0);
  gdouble before = total_seconds (map);
  g_array_set_size (particles, 0);

  advance (map, particles, 1e6, 0);
  g_assert_cmpfloat (total_seconds (map), ==, before);
  for (gint i = 0; i < 3600 * 25; i++)
    advance (map, particles, 0.04, 3600);
  g_assert_cmpfloat_with_epsilon (total_seconds (map) / before, 0.5, 0.002);
  advance (map, particles, 40 * 3600, 3600);
  g_assert_cmpfloat (total_seconds (map), ==, 0);
}

/* 4 pixels right and 1 up a frame, at 25 frames a second. It is hidden for a
 * while, and the object beside it has no track. */
static void
test_constant_velocity (void)
{
  g_autoptr (DetHeatMap) map = new_map (grid, device);
  g_autoptr (DetFootprints) footprints = det_footprints_new (grid);
  g_autoptr (GArray) objects = g_array_new (FALSE, FALSE, sizeof (DetObject));
  guint warm_nodes = 0;

  for (gint i = 0; i < 100; i++) {
    DetObject seen[] = { { .box = { 9, 9, 20, 50 }, .track = DET_NONE },
      { .box = { 20 + 4 * i, 200 - i, 20, 50 }, .track = 7 } };

    g_array_set_size (objects, 0);
    g_array_append_vals (objects, seen, i / 10 == 5 ? 1 : 2);
    advance (map,
        det_footprints_follow (footprints, objects, frame, DET_UPRIGHT, 0.04),
        0.04, 0);
  }

  g_assert_cmpfloat_with_epsilon (total_seconds (map), 90 * 0.04, 1e-6);
  for (gint i = 0; i < grid.width * grid.height; i++) {
    gint column = i % grid.width, row = i / grid.width;
    DetHeat heat = det_heat_map_at (map, column, row);
    gdouble path_y = 250 - (column * 20 + 10 - 30) / 4.0;

    if (heat.seconds < 1e-3)
      continue;
    warm_nodes++;
    g_assert_cmpfloat_with_epsilon (row * 20 + 10, path_y, 45);
    g_assert_cmpfloat_with_epsilon (heat.velocity.x * frame.width, 100, 0.02);
    g_assert_cmpfloat_with_epsilon (heat.velocity.y * frame.height, -25, 0.02);
  }
  g_assert_cmpuint (warm_nodes, >, 50);
}

int
main (int argc, char **argv)
{
  static const DetSize tiny = { 2, 1 };
  static const DetSize largest = { DET_MAX_HEAT_SIDE, DET_MAX_HEAT_SIDE };

  g_test_init (&argc, &argv, NULL);
  device = test_backend_open ();
  cpu = det_cpu_device_open (1);

  g_test_add_data_func ("/heat/conservation/usual", &grid, test_conservation);
  g_test_add_data_func ("/heat/conservation/tiny", &tiny, test_conservation);
  g_test_add_data_func (
      "/heat/conservation/largest", &largest, test_conservation);
  g_test_add_func ("/heat/weights", test_weights);
  g_test_add_func ("/heat/any-order", test_same_as_cpu_in_any_order);
  g_test_add_func ("/heat/month", test_month);
  g_test_add_func ("/heat/half-life", test_half_life);
  g_test_add_func ("/heat/constant-velocity", test_constant_velocity);
  int status = g_test_run ();

  det_device_unref (device);
  det_device_unref (cpu);
  return status;
}
