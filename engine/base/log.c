#include "engine/base/log.h"

static DetLogHandler current_handler;

void
det_log_set_handler (DetLogHandler handler)
{
  current_handler = handler;
}

void
det_log (const DetLogOrigin *origin, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (current_handler)
    current_handler (origin, format, arguments);
  va_end (arguments);
}
