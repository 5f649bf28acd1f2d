/* The program's life: it starts the cameras, follows signals, and ends in time
 * whatever hangs. */

#pragma once

#include "site-options.h"

/* Finds what service_run() would refuse, and prints that all is well if so. */
gboolean service_check (const SiteOptions *options, GError **error);

/* Fails without an error if a camera has. If threads hang at the end, it ends
 * the process instead of returning. */
gboolean service_run (const SiteOptions *options, GError **error);
