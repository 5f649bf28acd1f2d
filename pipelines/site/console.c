#include "console.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "address.h"

#define FLUSH_PATIENCE (400 * G_TIME_SPAN_MILLISECOND)

static Printer *results, *messages;

static void
tell_warning (const gchar *domain, GLogLevelFlags level, const gchar *message,
    gpointer data)
{
  /* A fatal one has a further flag, and must be out before the end. */
  if (level == G_LOG_LEVEL_CRITICAL || level == G_LOG_LEVEL_WARNING) {
    console_tell ("%s-%s: %s", domain ? domain : g_get_prgname (),
        level == G_LOG_LEVEL_CRITICAL ? "CRITICAL" : "WARNING", message);
  } else {
    g_autofree gchar *safe = address_hide_passwords (message);

    g_log_default_handler (domain, level, safe, NULL);
  }
}

static gboolean
is_same_file (gint a, gint b)
{
  struct stat first, second;

  return fstat (a, &first) == 0 && fstat (b, &second) == 0 &&
      first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void
console_open (void)
{
  signal (SIGPIPE, SIG_IGN);
  results = printer_new (STDOUT_FILENO);
  /* After 2>&1, a second thread could write into the middle of a long line. */
  messages = is_same_file (STDOUT_FILENO, STDERR_FILENO)
      ? results
      : printer_new (STDERR_FILENO);
  g_log_set_default_handler (tell_warning, NULL);
}

Printer *
console_get_output (void)
{
  return results;
}

G_GNUC_PRINTF (2, 0)
static void
tell_line (const gchar *camera, const gchar *format, va_list arguments)
{
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  g_autofree gchar *safe = address_hide_passwords (text);
  g_autofree gchar *line = g_strconcat (camera, *camera ? ": " : "",
      g_strdelimit (safe, "\r\n\x1b", ' '), "\n", NULL);

  printer_add (messages, line, strlen (line), TRUE);
}

void
console_tell (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  tell_line ("", format, arguments);
  va_end (arguments);
}

void
console_tell_of (const gchar *camera, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  tell_line (camera, format, arguments);
  va_end (arguments);
}

void
console_flush (void)
{
  printer_flush (messages, g_get_monotonic_time () + FLUSH_PATIENCE);
}
