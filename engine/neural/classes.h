/* The names of a network's classes, and which of them are reported. */

#pragma once

#include "engine/cnn/network.h"

/* From the file, or "face", or COCO's for 80 classes, or else "class-0" and so
 * on. A network of one unnamed class gets @only_name. */
GStrv det_classes_name (const DetNetwork *network, const gchar *only_name);

/* Sets @labels, one for each class, from @names: a list with commas, or the
 * path of a file with one a line. */
gboolean det_classes_rename (const DetNetwork *network, const gchar *names,
    GQuark *labels, GError **error);

/* Clears those of @labels that are not in the list @wanted. */
gboolean det_classes_choose (const DetNetwork *network, const gchar *wanted,
    GQuark *labels, GError **error);
