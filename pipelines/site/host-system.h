/* What the program asks of the system that runs it, and tells it. */

#pragma once

#include "list.h"

/* Raises the limit of open files as far as it goes. Fails if that is too little
 * for these entries. */
gboolean system_reserve_files (
    const GPtrArray *entries, gboolean listens, GError **error);

/* Sends a @state such as "READY=1" to systemd, if that has asked for them. */
void system_notify (const gchar *state);
