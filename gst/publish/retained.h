/* The latest text of each topic that the broker is to retain. They are sent one
 * at a time, and all again on each connection. It is not locked. */

#pragma once

#include <glib.h>

typedef struct {
  GHashTable *texts; /* by topic */
  GHashTable *due; /* the topics that are to be sent */
  gchar *topic, *text; /* in flight, or NULL */
  gint id; /* the sender's own name for that */
} GstDetectRetained;

void gst_detect_retained_init (GstDetectRetained *self);
void gst_detect_retained_clear (GstDetectRetained *self);

void gst_detect_retained_set (
    GstDetectRetained *self, const gchar *topic, const gchar *text);

/* Puts a topic in flight; FALSE if none can go now. */
gboolean gst_detect_retained_take (GstDetectRetained *self);
void gst_detect_retained_confirm (GstDetectRetained *self, gint id);

/* After a lost connection, whose broker may have forgotten them. */
void gst_detect_retained_recall (GstDetectRetained *self);

gboolean gst_detect_retained_is_sent (const GstDetectRetained *self);
