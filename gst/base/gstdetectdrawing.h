/* Runs the engine's drawings on video buffers. */

#pragma once

#include <gst/video/video.h>

#include "engine/device/device.h"
#include "engine/device/drawing.h"

/* Empties @drawing for a frame of @info, with one of GST_DETECT_FORMATS. */
void gst_detect_drawing_begin (DetDrawing *drawing, const GstVideoInfo *info);

/* Draws on the writable @buffer, which loses its pyramid. Pixels that someone
 * else holds are copied first, so an empty drawing leaves them alone. */
gboolean gst_detect_drawing_run (const DetDrawing *drawing, DetDevice *cpu,
    GstBuffer *buffer, const GstVideoInfo *info, GError **error);

/* Draws for one element, wherever its frames are. */
typedef struct {
  DetDevice *cpu;

  /*< private >*/
  GstElement *element;
  DetDevice *gpu;
  gboolean gpu_failed;
} GstDetectCanvas;

void gst_detect_canvas_init (GstDetectCanvas *canvas, gpointer element);
void gst_detect_canvas_clear (GstDetectCanvas *canvas);
/* Lets go of the GPU, and forgets that it has failed. */
void gst_detect_canvas_stop (GstDetectCanvas *canvas);

/* As gst_detect_drawing_run(), but a frame in CUDA memory stays there if it
 * @may_use_gpu, and while that works. Returns FALSE with an error on the bus,
 * and the frame must then not be shown. */
gboolean gst_detect_canvas_draw (GstDetectCanvas *canvas,
    const DetDrawing *drawing, GstBuffer *buffer, const GstVideoInfo *info,
    gboolean may_use_gpu);
