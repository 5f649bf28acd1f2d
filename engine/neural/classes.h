/* The names of a network's classes, and which of them are reported. */

#pragma once

#include "engine/neural/neural-model.h"

/* Gives a model that is being read its labels: from the file, or "face", or
 * COCO's for 80 classes, or else "class-0" and so on. A network of one unnamed
 * class keeps the label that is there. */
void det_classes_name (DetModel *model);

/* Sets the labels of @settings from @names: a list with commas, or the path of
 * a file with one a line. */
gboolean det_classes_rename (const DetModel *model, const gchar *names,
    DetNeuralSettings *settings, GError **error);

/* Clears the labels of @settings that are not in the list @wanted. */
gboolean det_classes_choose (const DetModel *model, const gchar *wanted,
    DetNeuralSettings *settings, GError **error);
