/* Standard output, for results, and standard error, for the operator. */

#pragma once

#include "printer.h"

/* Also takes over GLib's warnings. */
void console_open (void);

Printer *console_get_output (void);

/* Says one line, without any password in it. Never waits. */
void console_tell (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* The same, after the name of a camera. */
void console_tell_of (const gchar *camera, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

/* Waits a moment for what has been told to be written. */
void console_flush (void);
