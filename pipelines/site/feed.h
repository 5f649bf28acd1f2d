/* One attempt to get a camera's video: a source and its decoder, in a pipeline
 * and a thread of their own. Nobody ever waits for that thread, so a source
 * that hangs as it starts or stops holds up nothing else. */

#pragma once

#include "address.h"
#include "gpus.h"

typedef struct Feed Feed;

/* The video goes into @input, a pad of the playing @pipeline, whose bus gets
 * the warnings. The end of a live stream is kept from it. @gpu may be NULL. */
Feed *feed_start (const Address *address, const Gpu *gpu, GstElement *pipeline,
    GstPad *input);

/* Why no more video will come, with no password; or NULL. */
gchar *feed_get_trouble (Feed *self);

/* The frames that its decoder had no time for, since the last call. */
guint feed_take_skipped (Feed *self);

/* Disconnects it at once, and leaves it to stop by itself. */
void feed_cut (Feed *self);

/* The feeds of the process that are cut, and have not stopped yet. */
guint feed_count_stopping (void);
