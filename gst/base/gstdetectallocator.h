/* Pinned or managed memory for upstream elements to put their frames in. */

#pragma once

#include <gst/video/video.h>

#include "engine/device/device.h"

#define GST_TYPE_DETECT_ALLOCATOR (gst_detect_allocator_get_type ())
G_DECLARE_FINAL_TYPE (GstDetectAllocator, gst_detect_allocator, GST,
    DETECT_ALLOCATOR, GstAllocator)

/* Adds an allocator to an allocation query that downstream has answered and
 * that has a pool entry, unless downstream wants special memory of its own. */
void gst_detect_allocator_offer (
    GstQuery *query, DetDevice *device, DetMemoryKind kind);

/* What a plain map of @memory is to @device. */
DetMemoryKind gst_detect_allocator_kind_of (
    GstMemory *memory, const DetDevice *device);
