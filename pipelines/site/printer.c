#include "printer.h"

#include <errno.h>
#include <unistd.h>

#include "engine/base/lock.h"

/* Of the lines that wait. Those who can wait for room leave most of it to those
 * who cannot. */
#define ROOMY_BYTES (256 << 10)
#define MAX_ORDINARY_BYTES (4 << 20)
#define MAX_BYTES (16 << 20)

#define HURRY_POLL (100 * G_TIME_SPAN_MILLISECOND)

struct Printer {
  gint fd;
  GMutex lock;
  GCond added, written;
  GQueue lines; /* GString; the first is being written */
  gsize bytes;
  gint failure;
};

/* Returns an errno. */
static gint
write_line (gint fd, const GString *line)
{
  for (gsize done = 0; done < line->len;) {
    gssize written = write (fd, line->str + done, line->len - done);

    if (written >= 0)
      done += written;
    else if (errno == EAGAIN)
      g_poll (&(GPollFD){ fd, G_IO_OUT, 0 }, 1, -1);
    else if (errno != EINTR)
      return errno;
  }
  return 0;
}

static gpointer
print_lines (gpointer data)
{
  Printer *self = data;

  while (TRUE) {
    GString *line;

    g_mutex_lock (&self->lock);
    while (!(line = g_queue_peek_head (&self->lines)))
      g_cond_wait (&self->added, &self->lock);
    g_mutex_unlock (&self->lock);

    gint failure = write_line (self->fd, line);

    DET_HOLD (&self->lock);
    if (failure)
      self->failure = failure;
    self->bytes -= line->len;
    g_string_free (g_queue_pop_head (&self->lines), TRUE);
    g_cond_broadcast (&self->written);
  }
  return NULL;
}

Printer *
printer_new (gint fd)
{
  Printer *self = g_new0 (Printer, 1);

  self->fd = fd;
  g_mutex_init (&self->lock);
  g_cond_init (&self->added);
  g_cond_init (&self->written);
  g_thread_unref (g_thread_new ("printer", print_lines, self));
  return self;
}

void
printer_wait_for_room (Printer *self, const gint *hurry)
{
  DET_HOLD (&self->lock);

  while (self->bytes > ROOMY_BYTES && !g_atomic_int_get (hurry))
    g_cond_wait_until (
        &self->written, &self->lock, g_get_monotonic_time () + HURRY_POLL);
}

gboolean
printer_add (Printer *self, const gchar *line, gsize size, gboolean precious)
{
  DET_HOLD (&self->lock);

  if (self->bytes > (precious ? MAX_BYTES : MAX_ORDINARY_BYTES))
    return FALSE;
  g_queue_push_tail (&self->lines, g_string_new_len (line, (gssize) size));
  self->bytes += size;
  g_cond_signal (&self->added);
  return TRUE;
}

void
printer_flush (Printer *self, gint64 deadline)
{
  DET_HOLD (&self->lock);

  while (self->lines.length > 0 &&
      g_cond_wait_until (&self->written, &self->lock, deadline))
    continue;
}

gint
printer_get_failure (Printer *self)
{
  DET_HOLD (&self->lock);

  return self->failure;
}

guint
printer_count_waiting (Printer *self)
{
  DET_HOLD (&self->lock);

  return self->lines.length;
}
