/* Written on GString, not json-glib, because detectjson must exist wherever the
 * plugin builds, which takes only GLib and GStreamer.
 *
 * Each append_ function first writes its @lead as it is: the punctuation and
 * the key that come before the value. */

#include "gst/output/gstdetectjsonline.h"

#include <math.h>

#define UNICODE_LINE_SEPARATOR 0x2028
#define UNICODE_PARAGRAPH_SEPARATOR 0x2029

static void
append_text (GString *line, const gchar *lead, const gchar *text)
{
  g_autofree gchar *mended = NULL;

  if (!g_utf8_validate (text, -1, NULL))
    text = mended = g_utf8_make_valid (text, -1);

  g_string_append (line, lead);
  g_string_append_c (line, '"');
  for (; *text; text = g_utf8_next_char (text)) {
    gunichar c = g_utf8_get_char (text);

    if (c == '"' || c == '\\')
      g_string_append_c (line, '\\');
    /* Some readers split lines at the separators too. */
    if (g_unichar_iscntrl (c) || c == UNICODE_LINE_SEPARATOR ||
        c == UNICODE_PARAGRAPH_SEPARATOR)
      g_string_append_printf (line, "\\u%04x", c);
    else
      g_string_append_unichar (line, c);
  }
  g_string_append_c (line, '"');
}

/* Leaves out the lead as well if there is no @name. */
static void
append_name (GString *line, const gchar *lead, GQuark name)
{
  if (name)
    append_text (line, lead, g_quark_to_string (name));
}

static void
append_integer (GString *line, const gchar *lead, gint64 value)
{
  gchar digits[sizeof "-9223372036854775808"];

  g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, value);
  g_string_append (line, lead);
  g_string_append (line, digits);
}

static void
append_real (GString *line, const gchar *lead, gdouble value)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (line, lead);
  g_string_append (line,
      isfinite (value) ? g_ascii_formatd (digits, sizeof digits, "%.8g", value)
                       : "null");
}

/* Leaves out the lead as well if the date is not one of the years 1 to 9999. */
static void
append_date (GString *line, const gchar *lead, gint64 microseconds)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) date = g_date_time_add (epoch, microseconds);

  if (date)
    g_string_append_printf (line, "%s\"%04d-%02d-%02dT%02d:%02d:%02d.%03dZ\"",
        lead, g_date_time_get_year (date), g_date_time_get_month (date),
        g_date_time_get_day_of_month (date), g_date_time_get_hour (date),
        g_date_time_get_minute (date), g_date_time_get_second (date),
        g_date_time_get_microsecond (date) / 1000);
}

/* To a hundredth of a pixel. */
static void
append_landmarks (GString *line, const DetObject *object)
{
  for (guint i = 0; i < object->n_landmarks; i++) {
    append_real (line, i ? "],[" : ",\"landmarks\":[[",
        round (object->landmarks[i].x * 100) / 100);
    append_real (line, ",", round (object->landmarks[i].y * 100) / 100);
  }
  if (object->n_landmarks > 0)
    g_string_append (line, "]]");
}

static void
append_object (GString *line, gconstpointer item)
{
  const DetObject *object = item;

  append_integer (line, "\"id\":", object->id);
  append_name (line, ",\"label\":", object->label);
  append_integer (line, ",\"x\":", object->box.x);
  append_integer (line, ",\"y\":", object->box.y);
  append_integer (line, ",\"w\":", object->box.width);
  append_integer (line, ",\"h\":", object->box.height);
  append_real (line, ",\"confidence\":", object->confidence);
  append_real (line, ",\"score\":", object->score);
  append_integer (line, ",\"neighbors\":", object->neighbors);
  if (object->parent != DET_NONE)
    append_integer (line, ",\"parent\":", object->parent);
  if (object->track != DET_NONE)
    append_integer (line, ",\"track\":", object->track);
  if (object->predicted)
    g_string_append (line, ",\"predicted\":true");
  append_landmarks (line, object);
  for (guint i = 0; i < object->n_aliases; i++)
    append_name (line, i ? "," : ",\"aliases\":[", object->aliases[i]);
  if (object->n_aliases > 0)
    g_string_append_c (line, ']');
}

static void
append_event (GString *line, gconstpointer item)
{
  const DetEvent *event = item;

  append_text (line, "\"type\":", det_event_type_name (event->type));
  append_name (line, ",\"name\":", event->name);
  append_name (line, ",\"direction\":", event->direction);
  append_name (line, ",\"kind\":", event->kind);
  append_name (line, ",\"label\":", event->label);
  if (event->track != DET_NONE)
    append_integer (line, ",\"track\":", event->track);
}

static void
append_zone (GString *line, gconstpointer item)
{
  const DetZoneStatus *zone = item;

  append_text (line, "\"type\":", zone->is_line ? "line" : "zone");
  append_name (line, ",\"name\":", zone->name);
  append_integer (line, ",\"in\":", MIN (zone->in, G_MAXINT64));
  append_integer (line, ",\"out\":", MIN (zone->out, G_MAXINT64));
  if (!zone->is_line)
    append_integer (line, ",\"occupancy\":", zone->occupancy);
}

static void
append_keypoint (GString *line, gconstpointer item)
{
  const DetKeypoint *keypoint = item;

  append_real (line, "\"x\":", keypoint->x);
  append_real (line, ",\"y\":", keypoint->y);
  append_real (line, ",\"scale\":", keypoint->scale);
  append_real (line, ",\"response\":", keypoint->response);
  append_integer (line, ",\"sign\":", keypoint->sign);
}

static void
append_array (GString *line, const gchar *lead, GArray *items,
    void (*append_members) (GString *, gconstpointer))
{
  gsize item_size = g_array_get_element_size (items);

  g_string_append (line, lead);
  g_string_append_c (line, '[');
  for (guint i = 0; i < items->len; i++) {
    g_string_append (line, i ? ",{" : "{");
    append_members (line, items->data + i * item_size);
    g_string_append_c (line, '}');
  }
  g_string_append_c (line, ']');
}

/* Another plugin's detector is known only from the objects that it finds. */
static gboolean
was_scanned (const DetResults *results)
{
  gboolean seen = results->searched->len > 0 || results->has_keypoints;

  for (guint i = 0; !seen && i < results->objects->len; i++)
    seen = !g_array_index (results->objects, DetObject, i).predicted;
  return seen && results->scanned;
}

void
gst_detect_json_append_line (
    GString *line, const GstDetectJsonFrame *frame, const DetResults *results)
{
  append_text (line, "{\"source\":", frame->source ? frame->source : "");
  if (frame->number != GST_DETECT_NO_FRAME_NUMBER)
    append_integer (line, ",\"frame\":", frame->number);
  if (frame->pts <= G_MAXINT64)
    append_integer (line, ",\"pts\":", frame->pts);
  else
    g_string_append (line, ",\"pts\":null");
  if (frame->date != GST_DETECT_NO_DATE)
    append_date (line, ",\"time\":", frame->date);
  append_integer (line, ",\"width\":", frame->width);
  append_integer (line, ",\"height\":", frame->height);
  g_string_append (
      line, was_scanned (results) ? ",\"scanned\":true" : ",\"scanned\":false");

  append_array (line, ",\"objects\":", results->objects, append_object);
  if (results->events->len > 0)
    append_array (line, ",\"events\":", results->events, append_event);
  if (results->zones->len > 0)
    append_array (line, ",\"zones\":", results->zones, append_zone);
  if (results->has_keypoints)
    append_array (line, ",\"keypoints\":", results->keypoints, append_keypoint);
  g_string_append (line, "}\n");
}
