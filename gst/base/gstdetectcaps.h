/* The video that the elements take, and how they negotiate it. */

#pragma once

#include <gst/video/video.h>

#include "engine/device/picture.h"

#if GST_CHECK_VERSION(1, 26, 0)
#define GST_DETECT_NEWER_FORMATS \
  ", GRAY10_LE16, GBR_16LE, A422, A444, A422_12LE, A444_12LE, A444_16LE"
#elif GST_CHECK_VERSION(1, 24, 0)
#define GST_DETECT_NEWER_FORMATS \
  ", GBR_16LE, A422, A444, A422_12LE, A444_12LE, A444_16LE"
#else
#define GST_DETECT_NEWER_FORMATS ""
#endif

/* A source that can make any of them takes the first. */
#define GST_DETECT_FORMATS \
  "GRAY8, NV12, NV21, I420, YV12, Y42B, Y444, YUY2, UYVY, RGB, BGR, RGBx, " \
  "BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, P010_10LE, I420_10LE, " \
  "NV16, NV24, Y41B, YUV9, YVYU, AYUV, VUYA, A420, I422_10LE, Y444_10LE, " \
  "A420_10LE, A422_10LE, A444_10LE, I420_12LE, I422_12LE, Y444_12LE, " \
  "P012_LE, P016_LE, Y444_16LE, GRAY16_LE, GRAY16_BE, GBR, GBRA, RGBP, " \
  "BGRP, GBR_10LE, GBRA_10LE, GBR_12LE, GBRA_12LE, ARGB64, RGBA64_LE, " \
  "RGBA64_BE" GST_DETECT_NEWER_FORMATS
#define GST_DETECT_CUDA_MEMORY "memory:CUDAMemory"

#define GST_DETECT_HOST_CAPS GST_VIDEO_CAPS_MAKE ("{ " GST_DETECT_FORMATS " }")
#define GST_DETECT_CAPS \
  GST_DETECT_HOST_CAPS "; " GST_VIDEO_CAPS_MAKE_WITH_FEATURES ( \
      GST_DETECT_CUDA_MEMORY, "{ " GST_DETECT_FORMATS " }")

/* Gives @klass a sink and a source pad, in place of any that it inherits. */
void gst_detect_add_pad_templates (
    gpointer klass, const gchar *sink_caps, const gchar *source_caps);

/* As gst_video_info_from_caps(), which drops the range of a colorimetry that
 * names no matrix. */
gboolean gst_detect_video_info_from_caps (GstVideoInfo *info, GstCaps *caps);

/* For @info with one of GST_DETECT_FORMATS. */
DetPixelFormat gst_detect_pixel_format_of (const GstVideoInfo *info);

/* Answers the allocation query of an in-place element with downstream's needs.
 * Boxes are in the frame that the caps describe, so upstream has to crop. */
gboolean gst_detect_pass_allocation (GstPad *srcpad, GstQuery *query);

/* Has every pool of an allocation query hold @count more buffers. */
void gst_detect_reserve_buffers (
    GstQuery *query, guint frame_size, guint count);

/* Questions among our elements, which others pass on. The answer is yes if one
 * of ours takes the query. */
gboolean gst_detect_ask_peer (GstPad *pad, const gchar *question);
gboolean gst_detect_query_asks (GstQuery *query, const gchar *question);
