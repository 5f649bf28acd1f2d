/* Writes whole lines to a descriptor, from a thread of its own, so that a
 * reader who stops reading holds up nobody else. */

#pragma once

#include <glib.h>

typedef struct Printer Printer;

/* It lasts as long as the process, because a write cannot be interrupted. */
Printer *printer_new (gint fd);

/* Waits until the reader has nearly caught up, or the atomic @hurry is set. */
void printer_wait_for_room (Printer *self, const gint *hurry);

/* Never waits. Returns FALSE if the line is dropped because the reader is far
 * behind, which happens to those that are not @precious first. */
gboolean printer_add (
    Printer *self, const gchar *line, gsize size, gboolean precious);

/* Waits until all is written, or until the monotonic time @deadline. */
void printer_flush (Printer *self, gint64 deadline);

/* The errno of the write that failed, or 0. */
gint printer_get_failure (Printer *self);

/* The lines that are not written yet. */
guint printer_count_waiting (Printer *self);
