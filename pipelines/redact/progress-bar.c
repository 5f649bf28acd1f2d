#include "progress-bar.h"

#include <unistd.h>

#include "failure.h"

#define BAR_WIDTH 24
#define ERASE_LINE "\r\033[K"
#define TERMINAL_INTERVAL (G_USEC_PER_SEC / 5)
#define LOG_INTERVAL (10 * G_USEC_PER_SEC)

void
progress_bar_init (ProgressBar *self, guint n_files, gdouble total_work)
{
  *self = (ProgressBar){ .n_files = n_files,
    .total_work = MAX (total_work, 1),
    .started = g_get_monotonic_time (),
    .is_terminal = isatty (STDERR_FILENO) };
  self->shown = self->started;
}

void
progress_bar_begin_file (ProgressBar *self, gdouble work)
{
  self->finished_work += self->file_work;
  self->file_work = work;
  self->file_number++;
  progress_bar_update (self, 0);
}

void
progress_bar_update (ProgressBar *self, gdouble done)
{
  gint64 now = g_get_monotonic_time ();
  gdouble share =
      (self->finished_work + done * self->file_work) / self->total_work;

  if (self->is_terminal
          ? self->is_visible && now - self->shown < TERMINAL_INTERVAL
          : now - self->shown < LOG_INTERVAL)
    return;

  g_autoptr (GString) line = g_string_new ("[");

  for (guint i = 0; i < BAR_WIDTH; i++)
    g_string_append_c (line, i + 1 <= share * BAR_WIDTH ? '#' : '.');
  g_string_append_printf (line, "] %3d%%", (gint) (share * 100));
  if (self->n_files > 1)
    g_string_append_printf (
        line, ", file %u of %u", self->file_number, self->n_files);
  if (share > 0) {
    g_autofree gchar *left = format_seconds (
        (gdouble) (now - self->started) / G_USEC_PER_SEC * (1 - share) / share,
        FALSE);

    g_string_append_printf (line, ", %s left", left);
  }
  g_printerr (self->is_terminal ? ERASE_LINE "%s" : "%s\n", line->str);
  self->is_visible = self->is_terminal;
  self->shown = now;
}

void
progress_bar_erase (ProgressBar *self)
{
  if (self->is_visible)
    g_printerr (ERASE_LINE);
  self->is_visible = FALSE;
}
