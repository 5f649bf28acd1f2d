/* A request and its answer, apart from libsoup's message, which belongs to the
 * server's own thread. */

#pragma once

#include <json-glib/json-glib.h>
#include <libsoup/soup.h>

#include "web.h"

#define WEB_PLAIN_TEXT "text/plain; charset=utf-8"

/* What the answers are made from. */
typedef struct {
  const WebHost *host;
  gpointer host_data;
  History *history; /* or NULL */
  gchar *snapshots; /* or NULL */
} WebSite;

typedef struct {
  const WebSite *site;
  gchar *path;
  GHashTable *query;
  GBytes *form;

  SoupStatus status;
  const gchar *type;
  GBytes *answer;
  const gchar *header_name; /* of one further header, or NULL */
  gchar *header_value;
} WebRequest;

typedef void (*WebHandler) (WebRequest *request);

void web_request_clear (WebRequest *self);

/* Takes @answer. */
void web_answer (WebRequest *self, const gchar *type, GBytes *answer);
void web_answer_json (WebRequest *self, JsonBuilder *json);

/* Answers with a sentence that the page shows. Returns FALSE. */
gboolean web_refuse (WebRequest *self, SoupStatus status, const gchar *format,
    ...) G_GNUC_PRINTF (3, 4);

/* Those that fail below have refused the request. */

/* Leaves @number as it is if the query lacks @key. */
gboolean web_get_number (
    WebRequest *self, const gchar *key, gint64 min, gint64 max, gint64 *number);

/* An array of WebCamera. */
GArray *web_list_cameras (const WebRequest *self);

/* The one of @cameras that the query names. */
const WebCamera *web_find_camera (WebRequest *self, const GArray *cameras);

const gchar *web_get_history_path (WebRequest *self);

/* Adds a member, or with no @key an element. @text may be NULL, or invalid. */
void web_json_text (JsonBuilder *json, const gchar *key, const gchar *text);
void web_json_integer (JsonBuilder *json, const gchar *key, gint64 number);
void web_json_boolean (JsonBuilder *json, const gchar *key, gboolean value);
void web_json_begin_array (JsonBuilder *json, const gchar *key);

/* In the local time zone, as for g_date_time_format(). */
gchar *web_format_time (gint64 milliseconds, const gchar *format);
