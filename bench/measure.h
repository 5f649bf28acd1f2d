/* What the detectors' benchmark programs share. Each prints one JSON object. */

#pragma once

#include <glib.h>

/* Raw gray frames, back to back, in ordinary memory. */
typedef struct {
  guint8 *data;
  gint width, height;
  gsize frame_size;
  guint n_frames;
} BenchClip;

/* @size is like "1920x1080". */
BenchClip bench_clip_read (const gchar *path, const gchar *size);

/* Ends the program with the message, if there is an error. */
void bench_check (const GError *error);

/* Leaves the program's name and one file in @argv, or ends with the usage. */
void bench_parse_options (
    gint argc, gchar ***argv, const gchar *usage, const GOptionEntry *entries);

gdouble bench_wall_ms (void);

/* Of all threads. */
gdouble bench_cpu_ms (void);

/* Sorts @values, which are gdouble. NAN if there are none. */
gdouble bench_quantile (GArray *values, gdouble fraction);

gdouble bench_resident_mb (void);

/* In use on the first GPU, by anyone. NAN without nvidia-smi. */
gdouble bench_device_mb (void);

typedef struct {
  const gchar *name;
  gdouble value; /* NAN is printed as null */
} BenchFigure;

/* @figures ends with an empty entry. */
void bench_print (const gchar *device, const BenchFigure *figures);
