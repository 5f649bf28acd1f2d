#include "engine/zones/saver.h"

#include <stdlib.h>

/* Limits the writes, which wear out the flash memory of small boards. */
#define PAUSE G_TIME_SPAN_SECOND

struct DetSaver {
  gchar *path;
  DetSaverFailed failed;
  gpointer user_data;
  GThread *thread;
  gboolean failing;

  GMutex lock;
  GCond changed;
  gchar *pending;
  guint64 flushes_asked, flushes_done;
  gboolean stopping;
};

static gboolean
write_file (DetSaver *saver, const gchar *text)
{
  /* Renaming onto a symbolic link would replace the link. */
  g_autofree gchar *target = realpath (saver->path, NULL);
  g_autoptr (GError) cause = NULL;
  gboolean written = g_file_set_contents_full (target ? target : saver->path,
      text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
      0666, &cause);

  if (!written && !saver->failing) {
    g_autofree gchar *shown = g_filename_display_name (saver->path);
    g_autoptr (GError) error =
        g_error_new (DET_ERROR, det_error_of_writing (cause->code),
            "%s cannot be saved, which is tried again every second: %s", shown,
            cause->message);

    saver->failed (error, saver->user_data);
  }
  saver->failing = !written;
  return written;
}

/* Releases the lock meanwhile. */
static void
write_pending (DetSaver *saver)
{
  g_autofree gchar *text = g_steal_pointer (&saver->pending);
  gboolean written;

  g_mutex_unlock (&saver->lock);
  written = write_file (saver, text);
  g_mutex_lock (&saver->lock);
  if (!written && !saver->pending)
    saver->pending = g_steal_pointer (&text);
}

static gpointer
run (gpointer data)
{
  DetSaver *saver = data;
  gint64 next_write = 0;

  g_mutex_lock (&saver->lock);
  while (!saver->stopping) {
    guint64 asked = saver->flushes_asked;

    if (asked > saver->flushes_done ||
        (saver->pending && g_get_monotonic_time () >= next_write)) {
      if (saver->pending)
        write_pending (saver);
      next_write = g_get_monotonic_time () + PAUSE;
      saver->flushes_done = asked;
      g_cond_broadcast (&saver->changed);
    } else if (saver->pending) {
      g_cond_wait_until (&saver->changed, &saver->lock, next_write);
    } else {
      g_cond_wait (&saver->changed, &saver->lock);
    }
  }
  g_mutex_unlock (&saver->lock);
  return NULL;
}

DetSaver *
det_saver_new (const gchar *path, DetSaverFailed failed, gpointer user_data)
{
  DetSaver *saver = g_new0 (DetSaver, 1);

  saver->path = g_strdup (path);
  saver->failed = failed;
  saver->user_data = user_data;
  g_mutex_init (&saver->lock);
  g_cond_init (&saver->changed);
  saver->thread = g_thread_new ("detect-saver", run, saver);
  return saver;
}

void
det_saver_free (DetSaver *saver)
{
  det_saver_flush (saver);
  g_mutex_lock (&saver->lock);
  saver->stopping = TRUE;
  g_cond_broadcast (&saver->changed);
  g_mutex_unlock (&saver->lock);
  g_thread_join (saver->thread);

  g_mutex_clear (&saver->lock);
  g_cond_clear (&saver->changed);
  g_free (saver->pending);
  g_free (saver->path);
  g_free (saver);
}

void
det_saver_submit (DetSaver *saver, gchar *text)
{
  g_mutex_lock (&saver->lock);
  g_free (saver->pending);
  saver->pending = text;
  g_cond_broadcast (&saver->changed);
  g_mutex_unlock (&saver->lock);
}

void
det_saver_flush (DetSaver *saver)
{
  guint64 ticket;

  g_mutex_lock (&saver->lock);
  ticket = ++saver->flushes_asked;
  g_cond_broadcast (&saver->changed);
  while (saver->flushes_done < ticket)
    g_cond_wait (&saver->changed, &saver->lock);
  g_mutex_unlock (&saver->lock);
}
