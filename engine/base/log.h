/* Messages for developers, which the plugin passes to GStreamer's log. */

#pragma once

#include <glib.h>

typedef enum {
  DET_LOG_ENGINE,
  DET_LOG_DRIVER,
} DetLogSource;

typedef struct {
  DetLogSource source;
  gboolean is_warning;
  const gchar *file, *function;
  gint line;
} DetLogOrigin;

typedef void (*DetLogHandler) (
    const DetLogOrigin *origin, const gchar *format, va_list arguments);

/* Call it before any other thread logs. Until then, messages are dropped. */
void det_log_set_handler (DetLogHandler handler);

void det_log (const DetLogOrigin *origin, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

#define DET_LOG(source, is_warning, ...) \
  det_log ( \
      &(DetLogOrigin){ source, is_warning, __FILE__, G_STRFUNC, __LINE__ }, \
      __VA_ARGS__)
#define DET_DEBUG(source, ...) DET_LOG (source, FALSE, __VA_ARGS__)
#define DET_WARNING(source, ...) DET_LOG (source, TRUE, __VA_ARGS__)
