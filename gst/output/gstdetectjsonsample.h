/* Results as text, for bindings that cannot read the metas' arrays. */

#pragma once

#include <gst/gst.h>

/* Gives detectjson's class the action signal "describe-sample". */
void gst_detect_json_add_describe_signal (GstElementClass *klass);
