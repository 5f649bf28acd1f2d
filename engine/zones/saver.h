/* Keeps a file up to date from a thread of its own, so that a slow disk holds
 * up nobody. The file is replaced atomically and durably, at most once a second
 * unless someone waits for it. */

#pragma once

#include "engine/base/error.h"

typedef struct DetSaver DetSaver;

/* Called from the saver's thread at the first failure in a row. The file then
 * keeps its old content, and the saver goes on trying. */
typedef void (*DetSaverFailed) (const GError *error, gpointer user_data);

DetSaver *det_saver_new (
    const gchar *path, DetSaverFailed failed, gpointer user_data);

/* Flushes first. */
void det_saver_free (DetSaver *saver);

/* Takes @text, which supersedes any that is not yet written. */
void det_saver_submit (DetSaver *saver, gchar *text);

/* Waits until the latest text is written, or has failed once more. */
void det_saver_flush (DetSaver *saver);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetSaver, det_saver_free)
