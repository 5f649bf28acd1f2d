/* What the stand-in's calls keep track of. All of it is thread-safe. */

#pragma once

#include "tests/support/stand-in/stand-in.h"

/* Counts a call, and returns the result that is planned for it. */
CUresult ledger_call (const gchar *call);
/* The same for a call that needs a current context. */
CUresult ledger_call_in_context (const gchar *call);

void ledger_push (const gchar *call, CUcontext context);
CUcontext ledger_pop (const gchar *call);

/* Zeroed, and owned by the current context. */
gpointer ledger_add (StandInKind kind, gsize size);
void ledger_remove (const gchar *call, StandInKind kind, gpointer object);

/* Whether @size bytes at @address are in one live object of this @kind that the
 * current context may use. If not, that is a misuse. */
gboolean ledger_check (
    const gchar *call, StandInKind kind, gconstpointer address, gsize size);

void ledger_note_source (gconstpointer source);
void ledger_note_misuse (const gchar *call, const gchar *what);
