/* From a file's top-level entry to a model. Failures go to the storage, and
 * leave a model that can be freed. */

#pragma once

#include "engine/detect/model.h"
#include "engine/storage/storage.h"

/* The format of opencv_traincascade, with `stageType`. */
void det_read_cascade (DetStorage *storage, const DetEntry *top,
    DetModel *model, const DetHogHints *hints);
/* The format of opencv_haartraining, with `size`. */
void det_read_old_cascade (DetStorage *storage, const DetEntry *top,
    DetModel *model, const DetHogHints *hints);

void det_read_hog_descriptor (DetStorage *storage, const DetEntry *top,
    DetModel *model, const DetHogHints *hints);
void det_read_hog_svm (DetStorage *storage, const DetEntry *top,
    DetModel *model, const DetHogHints *hints);
void det_read_hog_weights (DetStorage *storage, const DetEntry *top,
    DetModel *model, const DetHogHints *hints);

/* The usual 16-pixel blocks of four cells and 9 bins, with @hints. */
DetHog det_hog_standard (const DetHogHints *hints);
