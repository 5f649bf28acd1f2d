/* The launches of one frame, one after the other. Video needs the same ones
 * again and again, so they soon become a graph, which takes one call. */

#pragma once

#include "cuda/stream.h"

typedef struct {
  /*< private >*/
  GByteArray *steps; /* each launch, and its arguments */
  GByteArray *last_steps, *graph_steps;
  guint repeats;
  CUgraphExec graph;
} DetCudaSequence;

void det_cuda_sequence_init (DetCudaSequence *sequence);
/* It may be zeroed. */
void det_cuda_sequence_clear (DetCudaSequence *sequence);

void det_cuda_sequence_begin (DetCudaSequence *sequence);
/* Copies the kernel's @arguments. Does nothing for no blocks. */
void det_cuda_sequence_add (DetCudaSequence *sequence, DetCudaLaunch launch,
    gconstpointer arguments, gsize size);
gboolean det_cuda_sequence_run (
    DetCudaSequence *sequence, DetCudaStream *stream, GError **error);
