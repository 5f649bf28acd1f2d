/* Converts audio that a container cannot store as it is. */

#pragma once

#include "ffmpeg.h"

typedef struct AudioRecoder AudioRecoder;

/* To the usual codec of @muxer. NULL if FFmpeg cannot do that. */
AudioRecoder *audio_recoder_new (
    const AVStream *source, const AVOutputFormat *muxer);

AVCodecContext *audio_recoder_get_encoder (AudioRecoder *self);

/* Appends AVPackets to @recoded, and returns an FFmpeg code. A @packet of NULL
 * ends the stream. */
int audio_recoder_push (
    AudioRecoder *self, const AVPacket *packet, GQueue *recoded);

void audio_recoder_free (AudioRecoder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AudioRecoder, audio_recoder_free)
