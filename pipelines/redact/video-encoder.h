/* Chooses and opens the encoder of a video. */

#pragma once

#include "video-reader.h"

/* For the video of @reader after @turn: its own codec if that can be, else one
 * that @muxer takes. It counts time in frames, and never reorders them. */
AVCodecContext *video_encoder_open (const VideoReader *reader,
    GstVideoOrientationMethod turn, const AVOutputFormat *muxer,
    gboolean is_same_container, GError **error);

/* Whether @muxer can store @codec. Some do not tell. */
gboolean muxer_takes (
    const AVOutputFormat *muxer, enum AVCodecID codec, gboolean if_unknown);
