#include "failure.h"

#include <gst/gst.h>
#include <libavutil/error.h>
#include <libavutil/log.h>
#include <math.h>

static G_DEFINE_QUARK (cudadetect_redact_error, redact_error);

static GPrivate demuxer_complaint = G_PRIVATE_INIT (g_free);

GST_DEBUG_CATEGORY_STATIC (ffmpeg_category);

gboolean
fail (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (
      error, g_error_new_valist (redact_error_quark (), 0, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
fail_with_code (GError **error, const gchar *what, int code)
{
  return fail (error, "%s: %s", what, av_err2str (code));
}

static void
on_ffmpeg_log (void *object, int level, const char *format, va_list arguments)
{
  if (level > AV_LOG_WARNING)
    return;

  const AVClass *klass = object ? *(const AVClass **) object : NULL;
  g_autofree gchar *text = g_strchomp (g_strdup_vprintf (format, arguments));

  GST_CAT_WARNING (ffmpeg_category, "%s", text);
  if (level <= AV_LOG_ERROR && klass && klass->get_category &&
      klass->get_category (object) == AV_CLASS_CATEGORY_DEMUXER)
    g_private_replace (&demuxer_complaint, make_printable (text));
}

void
capture_ffmpeg_log (void)
{
  GST_DEBUG_CATEGORY_INIT (ffmpeg_category, "redact", 0, "FFmpeg's warnings");
  av_log_set_callback (on_ffmpeg_log);
}

gchar *
take_demuxer_complaint (void)
{
  gchar *text = g_private_get (&demuxer_complaint);

  g_private_set (&demuxer_complaint, NULL);
  return text;
}

gchar *
make_printable (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  GString *printable = g_string_new (NULL);

  for (const gchar *next = valid; *next; next = g_utf8_next_char (next)) {
    gunichar character = g_utf8_get_char (next);

    g_string_append_unichar (
        printable, g_unichar_iscntrl (character) ? '?' : character);
  }
  return g_string_free (printable, FALSE);
}

gchar *
format_seconds (gdouble seconds, gboolean tenths)
{
  guint64 all_tenths = llround (CLAMP (seconds, 0, G_MAXINT) * 10);
  guint whole = all_tenths / 10;
  GString *text = g_string_new (NULL);

  if (whole >= 3600)
    g_string_printf (text, "%u:%02u", whole / 3600, whole / 60 % 60);
  else
    g_string_printf (text, "%u", whole / 60);
  g_string_append_printf (text, ":%02u", whole % 60);
  if (tenths)
    g_string_append_printf (text, ".%u", (guint) (all_tenths % 10));
  return g_string_free (text, FALSE);
}
