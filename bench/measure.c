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

void
bench_parse_size (const gchar *text, gint *width, gint *height)
{
  g_autoptr (GError) error = NULL;
  gchar *rest;

  *width = (gint) g_ascii_strtoll (text, &rest, 10);
  *height = *rest == 'x' ? (gint) g_ascii_strtoll (rest + 1, NULL, 10) : 0;
  if (*width <= 0 || *height <= 0)
    g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "%s is not a size like 1920x1080", text);
  bench_check (error);
}

void
bench_clip_load (BenchClip *clip, const gchar *path)
{
  g_autoptr (GError) error = NULL;
  gchar *data = NULL;
  gsize length = 0;

  if (g_file_get_contents (path, &data, &length, &error)) {
    if (clip->frame_size > 0 && length % clip->frame_size == 0)
      clip->n_frames = length / clip->frame_size;
    if (clip->n_frames == 0)
      g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          "%s does not hold whole frames of %dx%d", path, clip->width,
          clip->height);
  }
  bench_check (error);
  clip->data = (guint8 *) data;
}

BenchClip
bench_clip_read (const gchar *path, const gchar *size)
{
  BenchClip clip = { 0 };

  bench_parse_size (size, &clip.width, &clip.height);
  clip.frame_size = (gsize) clip.width * clip.height;
  bench_clip_load (&clip, path);
  return clip;
}

void
bench_parse_options (
    gint argc, gchar ***argv, const gchar *usage, const GOptionEntry *entries)
{
  g_autoptr (GOptionContext) context = g_option_context_new (usage);
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  if (g_option_context_parse (context, &argc, argv, &error) &&
      argc != (usage ? 2 : 1))
    g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
        "%s; see --help", usage ? "name one file" : "give only options");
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
