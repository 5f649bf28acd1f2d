/* Helps a GTest program compare SIMD routines with the scalar ones.
 *
 * With `-m perf` the program also prints how long each routine takes.
 */

#pragma once

#include <string.h>
#include <time.h>

#include "cpu/cpu.h"

/* Skips the running test, and returns FALSE, if there is no SIMD to compare. */
static inline gboolean
check_has_simd (void)
{
  if (det_cpu_flags () == 0)
    g_test_skip ("this processor runs only the scalar code");
  return det_cpu_flags () != 0;
}

typedef enum {
  CHECK_RANDOM,
  CHECK_EXTREMES, /* each byte 0 or 255 */
  CHECK_WHITE,
  CHECK_BLACK,
  CHECK_N_PATTERNS,
} CheckPattern;

/* Follows GTest's seed. */
static inline void
check_fill (gpointer data, gsize size, CheckPattern pattern)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_rand_int ());
  guint8 *bytes = data;
  guint32 bits = 0;

  for (gsize i = 0; i < size; i++) {
    bits = i % 4 ? bits >> 8 : g_rand_int (rand);
    if (pattern == CHECK_RANDOM)
      bytes[i] = bits;
    else if (pattern == CHECK_EXTREMES)
      bytes[i] = bits & 1 ? 255 : 0;
    else
      bytes[i] = pattern == CHECK_WHITE ? 255 : 0;
  }
}

/* An input of exactly @size bytes, so that ASan sees a read beyond it. */
static inline gpointer
check_input_new (gsize size, CheckPattern pattern)
{
  gpointer data = g_malloc (size);

  check_fill (data, size, pattern);
  return data;
}

#define CHECK_GUARD_SIZE 128
#define CHECK_GUARD_BYTE 0xa5

/* Memory for a routine to write, aligned to 64 bytes, between guard bytes. It
 * starts out filled with them too. */
typedef struct {
  gpointer data;
  gsize size;
} CheckOutput;

static inline CheckOutput
check_output_new (gsize size)
{
  gsize padded = (size / 64 + 1) * 64 + 2 * (gsize) CHECK_GUARD_SIZE;
  guint8 *block = g_aligned_alloc (1, padded, 64);

  memset (block, CHECK_GUARD_BYTE, padded);
  return (CheckOutput){ block + CHECK_GUARD_SIZE, size };
}

/* Asserts that the guards are whole, and frees it. */
static inline void
check_output_clear (CheckOutput *output)
{
  guint8 *block = (guint8 *) output->data - CHECK_GUARD_SIZE;

  for (gsize i = 0; i < CHECK_GUARD_SIZE; i++) {
    g_assert_cmphex (block[i], ==, CHECK_GUARD_BYTE);
    g_assert_cmphex (
        block[CHECK_GUARD_SIZE + output->size + i], ==, CHECK_GUARD_BYTE);
  }
  g_aligned_free (block);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CheckOutput, check_output_clear)

#define check_outputs_equal(a, b) \
  g_assert_cmpmem ((a).data, (a).size, (b).data, (b).size)

static inline gdouble
check_thread_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

/* With `-m perf`, repeats a statement and prints its CPU time. */
#define CHECK_TIME(name, ...) \
  G_STMT_START \
  { \
    gdouble start_ = check_thread_seconds (), spent_ = 0; \
    guint runs_ = 0; \
\
    for (; g_test_perf () && spent_ < 0.05; \
         spent_ = check_thread_seconds () - start_) \
      for (guint end_ = 2 * runs_ + 1; runs_ < end_; runs_++) { \
        __VA_ARGS__; \
      } \
    if (runs_ > 0) \
      g_print ("# %-32s %10.3f us\n", name, 1e6 * spent_ / runs_); \
  } \
  G_STMT_END
