/* A camera's totals by hour or by day, for the chart and as CSV. */

#include "history-query.h"
#include "web-counts.h"
#include "web-routes.h"

/* JSON-GLib takes about 100 bytes for each. */
#define MAX_JSON_COUNTS 300000

static gboolean
parse_day (const gchar *text, GDate *day)
{
  g_autofree gchar *midnight = g_strconcat (text, "T00:00:00Z", NULL);
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (midnight, NULL);
  gint year, month, day_of_month;

  if (!time)
    return FALSE;
  g_date_time_get_ymd (time, &year, &month, &day_of_month);
  g_date_set_dmy (day, day_of_month, month, year);
  return year >= 1970 && year < 9000;
}

static gchar *
format_today (void)
{
  return web_format_time (g_get_real_time () / 1000, "%F");
}

/* Leaves the range's zone to the caller. */
static gboolean
parse_range (WebRequest *request, HistoryRange *range)
{
  const gchar *by = g_hash_table_lookup (request->query, "by");
  const gchar *from = g_hash_table_lookup (request->query, "from");
  g_autofree gchar *today = format_today ();
  gint64 n_days = 1;

  if (!web_get_number (request, "days", 1, HISTORY_MAX_QUERY_DAYS, &n_days))
    return FALSE;
  if (by && !g_str_equal (by, "hour") && !g_str_equal (by, "day"))
    return web_refuse (
        request, SOUP_STATUS_BAD_REQUEST, "\"by\" takes hour or day.");
  if (!parse_day (from ? from : today, &range->first))
    return web_refuse (request, SOUP_STATUS_BAD_REQUEST,
        "\"from\" takes a day from 1970 on, as in 2026-03-29.");
  if (!from)
    g_date_subtract_days (&range->first, n_days - 1);
  range->n_days = n_days;
  range->by_hour = g_strcmp0 (by, "day") != 0;
  return TRUE;
}

/* A line that nobody has crossed has zeros, like any other. */
static void
add_present_shapes (HistoryTotals *totals, const WebCamera *camera)
{
  WebCount count;

  for (guint i = 0; web_get_count (camera, i, &count); i++) {
    if (count.is_line) {
      history_totals_get_series (totals, "line-cross", count.name, "in");
      history_totals_get_series (totals, "line-cross", count.name, "out");
    } else {
      history_totals_get_series (totals, "zone-enter", count.name, "");
      history_totals_get_series (totals, "zone-leave", count.name, "");
    }
  }
}

static gint
rank_of (const HistorySeries *series)
{
  if (g_str_equal (series->type, "line-cross"))
    return 0;
  if (g_str_has_prefix (series->type, "zone-"))
    return 1;
  return g_str_equal (series->type, "loiter") ? 2 : 3;
}

static gint
compare_series (gconstpointer first, gconstpointer second)
{
  const HistorySeries *a = *(HistorySeries **) first;
  const HistorySeries *b = *(HistorySeries **) second;
  gint order = rank_of (a) - rank_of (b);

  order = order ? order : strcmp (a->name, b->name);
  order = order ? order : strcmp (a->type, b->type);
  return order ? order : strcmp (a->direction, b->direction);
}

static HistoryTotals *
read_totals (WebRequest *request, HistoryRange *range)
{
  g_autoptr (GArray) cameras = web_list_cameras (request);
  const WebCamera *camera = web_find_camera (request, cameras);
  const gchar *path = camera ? web_get_history_path (request) : NULL;
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  g_autoptr (GError) error = NULL;

  if (!path || !parse_range (request, range))
    return NULL;

  range->zone = zone;
  HistoryTotals *totals =
      history_read_totals (path, camera->name, range, &error);
  range->zone = NULL;
  if (!totals) {
    web_refuse (request, SOUP_STATUS_INTERNAL_SERVER_ERROR,
        "The history cannot be read: %s.", error->message);
    return NULL;
  }
  add_present_shapes (totals, camera);
  g_ptr_array_sort (totals->series, compare_series);
  return totals;
}

/* How much of the bucket lies before @now, in milliseconds. */
static gint64
elapsed_in (const HistoryBucket *bucket, gint64 now)
{
  return CLAMP (now, bucket->start, bucket->end) - bucket->start;
}

static void
add_buckets (JsonBuilder *json, const GArray *buckets)
{
  gint64 now = g_get_real_time () / 1000;

  web_json_begin_array (json, "buckets");
  for (guint i = 0; i < buckets->len; i++) {
    const HistoryBucket *bucket = &g_array_index (buckets, HistoryBucket, i);
    g_autofree gchar *start = web_format_time (bucket->start, "%FT%T%:z");

    json_builder_begin_object (json);
    web_json_text (json, "start", start);
    web_json_integer (json, "seconds", elapsed_in (bucket, now) / 1000);
    web_json_integer (json, "watched_seconds", bucket->watched / 1000);
    web_json_boolean (json, "gap", bucket->is_gap);
    json_builder_end_object (json);
  }
  json_builder_end_array (json);
}

static void
add_series (
    JsonBuilder *json, const HistorySeries *series, const GArray *buckets)
{
  json_builder_begin_object (json);
  web_json_text (json, "type", series->type);
  web_json_text (json, "name", series->name);
  web_json_text (json, "direction", series->direction);
  web_json_begin_array (json, "counts");
  for (guint i = 0; i < buckets->len; i++) {
    if (g_array_index (buckets, HistoryBucket, i).is_gap)
      json_builder_add_null_value (json);
    else
      json_builder_add_int_value (json, series->counts[i]);
  }
  json_builder_end_array (json);
  json_builder_end_object (json);
}

void
web_get_totals (WebRequest *request)
{
  HistoryRange range = { 0 };
  g_autoptr (HistoryTotals) totals = read_totals (request, &range);
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_autofree gchar *today = format_today ();

  if (!totals)
    return;
  if (totals->series->len * totals->buckets->len > MAX_JSON_COUNTS) {
    web_refuse (request, SOUP_STATUS_BAD_REQUEST,
        "These are more than %d counts. Ask for fewer days, or for the CSV.",
        MAX_JSON_COUNTS);
    return;
  }

  json_builder_begin_object (json);
  web_json_text (json, "today", today);
  add_buckets (json, totals->buckets);
  web_json_begin_array (json, "series");
  for (guint i = 0; i < totals->series->len; i++)
    add_series (json, totals->series->pdata[i], totals->buckets);
  json_builder_end_array (json);
  json_builder_end_object (json);
  web_answer_json (request, json);
}

/* An apostrophe keeps a spreadsheet from taking a cell for a formula. One that
 * splits at semicolons or tabs starts a cell after those too. */
static void
append_heading (GString *csv, const HistorySeries *series)
{
  g_autofree gchar *words = g_strjoin (" ", series->name,
      *series->direction ? series->direction : series->type, NULL);
  g_autofree gchar *heading = g_utf8_make_valid (g_strstrip (words), -1);
  gboolean starts_cell = TRUE;

  g_string_append (csv, ",\"");
  for (const gchar *c = heading; *c; c++) {
    if (starts_cell && strchr ("=+-@", *c))
      g_string_append_c (csv, '\'');
    if (*c == '"')
      g_string_append_c (csv, '"');
    g_string_append_c (csv, *c);
    starts_cell =
        strchr (",;\t\r\n", *c) || (starts_cell && strchr (" \"", *c));
  }
  g_string_append_c (csv, '"');
}

static void
append_row (GString *csv, const HistoryTotals *totals, guint index,
    gboolean by_hour, gint64 elapsed)
{
  const HistoryBucket *bucket =
      &g_array_index (totals->buckets, HistoryBucket, index);
  g_autofree gchar *start =
      web_format_time (bucket->start, by_hour ? "%F %R,UTC%:z" : "%F,UTC%:z");

  g_string_append_printf (csv, "%s,%d,%d", start, (gint) (elapsed / 1000),
      (gint) (bucket->watched / 1000));
  for (guint i = 0; i < totals->series->len; i++) {
    const HistorySeries *series = totals->series->pdata[i];

    g_string_append_c (csv, ',');
    if (!bucket->is_gap)
      g_string_append_printf (csv, "%u", series->counts[index]);
  }
  g_string_append (csv, "\r\n");
}

static gchar *
name_download (const gchar *camera, const HistoryRange *range)
{
  g_autofree gchar *name = g_uri_escape_string (camera, NULL, FALSE);
  gchar day[16];

  g_date_strftime (day, sizeof day, "%F", &range->first);
  return g_strdup_printf ("attachment; filename*=UTF-8''%s_%s_by-%s.csv", name,
      day, range->by_hour ? "hour" : "day");
}

void
web_get_totals_csv (WebRequest *request)
{
  HistoryRange range = { 0 };
  g_autoptr (HistoryTotals) totals = read_totals (request, &range);
  gint64 now = g_get_real_time () / 1000;

  if (!totals)
    return;

  GString *csv = g_string_new ("start,time_zone,seconds,watched_seconds");
  for (guint i = 0; i < totals->series->len; i++)
    append_heading (csv, totals->series->pdata[i]);
  g_string_append (csv, "\r\n");
  /* Excel needs the mark to read UTF-8, and scripts are better off without. */
  if (!g_str_is_ascii (csv->str))
    g_string_prepend (csv, "\ufeff");
  for (guint i = 0; i < totals->buckets->len; i++) {
    gint64 elapsed =
        elapsed_in (&g_array_index (totals->buckets, HistoryBucket, i), now);

    if (elapsed > 0)
      append_row (csv, totals, i, range.by_hour, elapsed);
  }

  request->header_name = "Content-Disposition";
  request->header_value =
      name_download (g_hash_table_lookup (request->query, "camera"), &range);
  web_answer (request, "text/csv; charset=utf-8", g_string_free_to_bytes (csv));
}
