/* Runs the steps of a network on a device's threads. */

#pragma once

#include "cpu/cnn/demand.h"
#include "engine/cnn/runner.h"

typedef struct DetExecutor DetExecutor;

/* Packs the weights. @device and @network must outlive it. */
DetExecutor *det_executor_new (DetDevice *device, const DetNetwork *network);
void det_executor_free (DetExecutor *executor);

/* Runs the steps that are needed everywhere. Leaves the results in @arena,
 * which has the program's `arena_values`. */
void det_executor_run (DetExecutor *executor, const DetPass *pass,
    const DetPicture *picture, float *arena);

gboolean det_executor_has_more (const DetExecutor *executor);
/* Then runs the others, near the open @cells of each head. */
void det_executor_finish (DetExecutor *executor, const DetOpenCells *cells);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetExecutor, det_executor_free)
