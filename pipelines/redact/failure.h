/* Errors, and text that is safe to print. */

#pragma once

#include <glib.h>

/* Sets @error, and returns FALSE. */
gboolean fail (GError **error, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* As fail(), with FFmpeg's words for @code after @what. An errno is given as
 * AVERROR (errno). */
gboolean fail_with_code (GError **error, const gchar *what, int code);

/* Keeps FFmpeg's log off the terminal. */
void capture_ffmpeg_log (void);

/* The error that a demuxer has logged on this thread since the last call, or
 * NULL. Some report damage in no other way. */
gchar *take_demuxer_complaint (void);

/* A file name or label as UTF-8 without control characters. */
gchar *make_printable (const gchar *text);

/* As 1:02:03.4 or 2:03.4 with @tenths, else as 2:03. */
gchar *format_seconds (gdouble seconds, gboolean tenths);
