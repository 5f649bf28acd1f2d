#include <gst/cudadetect/results.h>
