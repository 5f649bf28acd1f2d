/* What keeps a test's servers and commands from hanging it, outliving it or
 * disturbing the tests beside it. */

#pragma once

#include "tests/support/patience.h"

/* The life of a child that runs for as long as its test. */
#define SERVER_SECONDS (4 * PATIENCE_SECONDS)

/* A child set-up function. The child dies with the test, or after @seconds,
 * which is a GUINT_TO_POINTER(). */
void child_limit_life (gpointer seconds);

/* Finds a free loopback port. Until the returned socket is closed, the kernel
 * hands that port to nobody else, and refuses connections unless a server with
 * SO_REUSEADDR listens there. */
int child_reserve_port (guint *port);
