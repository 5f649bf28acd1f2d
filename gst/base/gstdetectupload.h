/* A buffer's picture as a DetFrame, from a pool of such frames. */

#pragma once

#include <gst/video/video.h>

#include "engine/device/conversion.h"
#include "engine/device/frame.h"

typedef enum {
  GST_DETECT_RANGE_AUTO,
  GST_DETECT_RANGE_FULL,
  GST_DETECT_RANGE_LIMITED,
} GstDetectRange;

typedef struct GstDetectUploadPool GstDetectUploadPool;

/* Where in a buffer the picture is, and how it is read. */
typedef struct {
  DetPicture picture; /* without its planes and their memory */
  gsize offsets[DET_MAX_PLANES];
  DetOrientation turn; /* that is applied to it */
  gboolean stretch;
} GstDetectLayout;

typedef struct {
  DetFrame *frame;
  DetMemoryKind kind;
  GstDetectLayout layout;
  /* Mapped until the last reference goes, since the frame may alias it. */
  GstMemory *memory;
  gboolean is_faint; /* 16-bit gray that should have been stretched */

  /*< private >*/
  GByteArray *converted;
  GstMapInfo map;
  gatomicrefcount references;
  GstDetectUploadPool *pool;
} GstDetectUpload;

GstDetectLayout gst_detect_layout_of (
    GstBuffer *buffer, const GstVideoInfo *info, GstDetectRange range);

/* Its first @min_frames uploads each make a frame, as allocating later would
 * stall every stream on the GPU. After that it grows only on demand. It lives
 * until its last upload has returned. */
GstDetectUploadPool *gst_detect_upload_pool_new (
    DetDevice *device, guint min_frames);
void gst_detect_upload_pool_unref (GstDetectUploadPool *pool);
guint gst_detect_upload_pool_count_used (GstDetectUploadPool *pool);

/* Starts to load the picture. Wait for the frame before the last unref. */
GstDetectUpload *gst_detect_upload_new (GstDetectUploadPool *pool,
    GstBuffer *buffer, const GstDetectLayout *layout, DetFrameContent content,
    GError **error);
GstDetectUpload *gst_detect_upload_ref (GstDetectUpload *self);
void gst_detect_upload_unref (GstDetectUpload *self);

/* Whether loading the same memory in this way would give the same frame. */
gboolean gst_detect_upload_matches (const GstDetectUpload *self,
    const GstDetectLayout *layout, DetFrameContent content,
    const DetDevice *device);
