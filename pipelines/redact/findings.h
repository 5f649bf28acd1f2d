/* What was hidden in one file and when, and what the user should know. */

#pragma once

#include <gst/cudadetect/results.h>

/* One object, for as long as its cover lasts. Times are seconds from the first
 * frame. */
typedef struct {
  GQuark label;
  gint64 track; /* -1 for none */
  GstVideoRectangle box; /* the latest */
  gdouble first_seen, last_seen;
  gdouble confidence, surest_at; /* the highest */
  gdouble longest_miss, missed_at;
  guint64 last_frame;
} Appearance;

typedef struct {
  gdouble lead_seconds, hold_seconds;
  guint64 n_frames, n_frames_with_objects;
  gdouble seconds; /* of the latest frame */
  GArray *appearances; /* Appearance, by first_seen */
  GArray *recent; /* guint: those that a detection may continue */
  GPtrArray *notes; /* sentences */
} Findings;

Findings *findings_new (void);
void findings_free (Findings *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Findings, findings_free)

/* Reads the objects on @buffer. */
void findings_add_frame (Findings *self, GstBuffer *buffer, gdouble seconds);

void findings_note (Findings *self, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

/* Such as "hid 2 (face), detected in 50 of 56 frames". */
gchar *findings_summarise (const Findings *self);
