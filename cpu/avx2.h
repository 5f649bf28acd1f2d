/* Short names for what the AVX2 routines do most. */

#pragma once

#include <glib.h>
#include <immintrin.h>

/* For functions whose constant arguments must shape the code. */
#define DET_SPECIALISED static inline __attribute__ ((always_inline))

/* Clang needs no hint, and would follow it before it knows a loop's length. */
#ifdef __clang__
#define DET_UNROLLED
#else
#define DET_UNROLLED _Pragma ("GCC unroll 16")
#endif

static inline __m128i
load_half (gconstpointer at)
{
  return _mm_loadu_si128 (at);
}

static inline __m256i
load (gconstpointer at)
{
  return _mm256_loadu_si256 (at);
}

static inline void
store (gpointer at, __m256i value)
{
  _mm256_storeu_si256 (at, value);
}

static inline __m256i
load_halves (gconstpointer low, gconstpointer high)
{
  return _mm256_set_m128i (load_half (high), load_half (low));
}

static inline __m256i
load_twice (gconstpointer half)
{
  return _mm256_broadcastsi128_si256 (load_half (half));
}

/* Sixteen words as bytes, saturated. */
static inline __m128i
narrow_to_bytes (__m256i words)
{
  return _mm_packus_epi16 (
      _mm256_castsi256_si128 (words), _mm256_extracti128_si256 (words, 1));
}

/* Twice eight 32-bit numbers as sixteen words, in order and saturated. */
static inline __m256i
narrow_to_words (__m256i first, __m256i second)
{
  return _mm256_permute4x64_epi64 (_mm256_packs_epi32 (first, second), 0xd8);
}

/* A bit for each word of a comparison's result. */
static inline guint16
mask_of_words (__m256i words)
{
  return _mm_movemask_epi8 (_mm_packs_epi16 (
      _mm256_castsi256_si128 (words), _mm256_extracti128_si256 (words, 1)));
}
