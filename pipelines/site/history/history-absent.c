/* What a build without SQLite has in the history's place. */

#include "history.h"

History *
history_open (const gchar *path, guint days, HistoryTell tell, gpointer data,
    GError **error)
{
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOSYS,
      "--history needs SQLite, and this program was built without it");
  return NULL;
}

void
history_close (History *self)
{
}

void
history_add_event (History *self, const HistoryEvent *event)
{
}

void
history_camera_up (History *self, const gchar *camera)
{
}

void
history_camera_down (
    History *self, const gchar *camera, const gchar *why, GTimeSpan silence)
{
}

HistoryStatus
history_get_status (History *self)
{
  return (HistoryStatus){ 0 };
}

const gchar *
history_get_path (const History *self)
{
  return NULL;
}
