/* Passes the frames of one file through the elements. */

#pragma once

#include "ffmpeg.h"
#include "findings.h"
#include "hiding-chain.h"

typedef struct Hider Hider;

/* Gets each redacted frame, in order, on the thread that pushes. */
typedef gboolean (*HiddenFrameFunc) (
    const AVFrame *frame, gpointer user_data, GError **error);

typedef struct {
  AVRational time_base, frame_rate; /* zeros for a photograph */
  /* What is done to the pixels, and what would then set them upright. */
  GstVideoOrientationMethod turn, orientation;
} HiderInput;

Hider *hider_new (const HidingSettings *settings, const HiderInput *input,
    Findings *findings, HiddenFrameFunc deliver, gpointer user_data);

/* Timestamps must not fall. Size and format may change. */
gboolean hider_push (Hider *self, const AVFrame *frame, GError **error);

/* Delivers the frames that still wait. */
gboolean hider_finish (Hider *self, GError **error);

void hider_free (Hider *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Hider, hider_free)
