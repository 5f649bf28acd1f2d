/* Carries frames from FFmpeg to the elements and back. */

#pragma once

#include "frames.h"

/* @frame in the format that the elements take with least loss, and turned. */
AVFrame *bridge_prepare (FrameConverter *converter, const AVFrame *frame,
    GstVideoOrientationMethod turn, GError **error);

/* These take what bridge_prepare() gives, or a description of it. */
void bridge_describe (const AVFrame *frame, GstVideoInfo *info);
GstBuffer *bridge_to_buffer (const AVFrame *frame);
AVFrame *bridge_from_buffer (
    GstBuffer *buffer, const AVFrame *description, GError **error);
