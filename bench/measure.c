#include "bench/measure.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void
bench_check (const GError *error)
{
  if (error) {
    g_printerr ("%s: %s\n", g_get_prgname (), error->message);
    exit (EXIT_FAILURE);
  }
}

BenchClip
bench_clip_read (const gchar *path, const gchar *size)
{
  g_autoptr (GError) error = NULL;
  gchar *rest, *data = NULL;
  gsize length = 0;
  BenchClip clip = { .width = (gint) g_ascii_strtoll (size, &rest, 10) };

  if (*rest == 'x')
    clip.height = (gint) g_ascii_strtoll (rest + 1, NULL, 10);
  clip.frame_size = (gsize) clip.width * clip.height;

  if (g_file_get_contents (path, &data, &length, &error)) {
    if (clip.width > 0 && clip.height > 0 && length % clip.frame_size == 0)
      clip.n_frames = length / clip.frame_size;
    if (clip.n_frames == 0)
      g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          "%s does not hold whole gray frames of %s", path, size);
  }
  bench_check (error);
  clip.data = (guint8 *) data;
  return clip;
}

void
bench_parse_options (
    gint argc, gchar ***argv, const gchar *usage, const GOptionEntry *entries)
{
  g_autoptr (GOptionContext) context = g_option_context_new (usage);
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  if (g_option_context_parse (context, &argc, argv, &error) && argc != 2)
    g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
        "name one file; see --help");
  bench_check (error);
}

static gdouble
clock_ms (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return 1e3 * (gdouble) now.tv_sec + 1e-6 * (gdouble) now.tv_nsec;
}

gdouble
bench_wall_ms (void)
{
  return clock_ms (CLOCK_MONOTONIC);
}

gdouble
bench_cpu_ms (void)
{
  return clock_ms (CLOCK_PROCESS_CPUTIME_ID);
}

static gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  gdouble first = *(const gdouble *) a, second = *(const gdouble *) b;

  return (first > second) - (first < second);
}

gdouble
bench_quantile (GArray *values, gdouble fraction)
{
  if (values->len == 0)
    return NAN;
  g_array_sort (values, compare_doubles);
  return g_array_index (values, gdouble, lround (fraction * (values->len - 1)));
}

gdouble
bench_resident_mb (void)
{
  g_autofree gchar *text = NULL;
  gchar *second_field;

  if (!g_file_get_contents ("/proc/self/statm", &text, NULL, NULL))
    return NAN;
  g_ascii_strtod (text, &second_field);
  return g_ascii_strtod (second_field, NULL) * getpagesize () / 1e6;
}

gdouble
bench_device_mb (void)
{
  g_autofree gchar *mebibytes = NULL;

  if (!g_spawn_command_line_sync ("nvidia-smi --id=0 --query-gpu=memory.used "
                                  "--format=csv,noheader,nounits",
          &mebibytes, NULL, NULL, NULL) ||
      !g_ascii_isdigit (*g_strchug (mebibytes)))
    return NAN;
  return g_ascii_strtod (mebibytes, NULL) * (1 << 20) / 1e6;
}

void
bench_print (const gchar *device, const BenchFigure *figures)
{
  g_print ("{");
  if (device)
    g_print ("\"device\":\"%s\",", device);
  for (; figures->name; figures++) {
    gchar text[G_ASCII_DTOSTR_BUF_SIZE] = "null";

    if (isfinite (figures->value))
      g_ascii_formatd (text, sizeof text, "%.6g", figures->value);
    g_print ("\"%s\":%s%s", figures->name, text, figures[1].name ? "," : "");
  }
  g_print ("}\n");
}
