/* What the benchmarks that call the engine directly share. */

#pragma once

#include "bench/measure.h"
#include "engine/device/device.h"

/* "cpu" or "cuda". No @threads means all. */
DetDevice *bench_open_device (const gchar *backend, gint threads);

/* A copy of @clip in pinned memory, or NULL if @device has none. */
guint8 *bench_pin_clip (DetDevice *device, const BenchClip *clip);

typedef void (*BenchFrameFunc) (gpointer data, guint number);

/* Submits on this thread and collects on another, at most @in_flight apart. */
gdouble bench_frames_per_second (BenchFrameFunc submit, BenchFrameFunc collect,
    gpointer data, guint n_frames, guint in_flight);
