/* The names of the classes, as Ultralytics leaves them in a file. */

#pragma once

#include <glib.h>

/* Reads a dictionary such as {0: 'person', 1: 'car'} or a list, in Python's or
 * JSON's spelling. NULL unless it has a printable name for each class. */
GStrv det_onnx_parse_names (const gchar *text, gint n_classes);
