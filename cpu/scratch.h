/* Memory that is kept from frame to frame, and grows when it must. */

#pragma once

#include <glib.h>

#define DET_CACHE_LINE 64

typedef struct {
  gpointer data;
  gsize size;
} DetScratch;

/* At least @size bytes on a cache line. Growing replaces them with zeros. */
static inline gpointer
det_scratch_reserve (DetScratch *scratch, gsize size)
{
  if (size > scratch->size) {
    g_aligned_free (scratch->data);
    scratch->size = (size / DET_CACHE_LINE + 1) * DET_CACHE_LINE;
    scratch->data = g_aligned_alloc0 (1, scratch->size, DET_CACHE_LINE);
  }
  return scratch->data;
}

static inline void
det_scratch_clear (DetScratch *scratch)
{
  g_aligned_free (scratch->data);
  *scratch = (DetScratch){ 0 };
}
