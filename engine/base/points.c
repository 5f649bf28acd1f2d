#include "engine/base/points.h"

#include <string.h>

#define GAP_CHARACTERS " \t\n\v\f\r,;[]()"
#define MAX_SHOWN_BYTES 40

/* What stands between two numbers. */
enum {
  GAP_BROKEN,
  GAP_SPACE,
  GAP_COMMA,
  GAP_SEMICOLON,
  GAP_BRACKET, /* and one more for each further bracket that closes */
};

typedef struct {
  DetPoint point;
  const gchar *start, *end;
} WrittenPoint;

static guint
count_character (const gchar *start, const gchar *end, gchar character)
{
  guint count = 0;

  while (start < end)
    count += *start++ == character;
  return count;
}

static guint
skip_gap (const gchar **at)
{
  const gchar *start = *at, *end = start + strspn (start, GAP_CHARACTERS);
  guint commas = count_character (start, end, ',');
  guint brackets =
      count_character (start, end, ']') + count_character (start, end, ')');

  *at = end;
  if (count_character (start, end, ';') > 0)
    return GAP_SEMICOLON;
  if (brackets > 0)
    return GAP_BRACKET + brackets - 1;
  if (start == end || commas > 1)
    return GAP_BROKEN;
  return commas > 0 ? GAP_COMMA : GAP_SPACE;
}

static gboolean
read_number (const gchar **at, gdouble *number)
{
  const gchar *start = *at;

  *number = g_ascii_strtod (start, (gchar **) at);
  return *at != start;
}

static gboolean
refuse (
    const gchar *start, const gchar *end, const gchar *fault, GError **error)
{
  g_autofree gchar *shown =
      g_utf8_make_valid (start, MIN (end - start, MAX_SHOWN_BYTES));

  g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS, "\"%s\" %s",
      g_strstrip (shown), fault);
  return FALSE;
}

/* Tells why the point that starts @at does not fit into the list @text. */
static gboolean
refuse_layout (const gchar *text, const gchar *at, GError **error)
{
  const gchar *item = at, *end = at + strcspn (at, ";"), *rest = at;
  gdouble number;

  while (item > text && item[-1] != ';')
    item--;

  gboolean is_flat = item == text && !*end;

  if (!is_flat && count_character (item, end, ',') > 1)
    return refuse (item, end,
        count_character (item, end, '.') > 0
            ? "has more than one comma: put \";\" between all points, or "
              "between none"
            : "has more than one comma: put \";\" between all points or "
              "between none, and write decimal points, not decimal commas",
        error);
  if (is_flat && at > text && read_number (&rest, &number) &&
      !rest[strspn (rest, GAP_CHARACTERS)])
    return refuse (
        at, rest, "is left over: every point needs an x and a y", error);
  return refuse (at, end,
      "is not a point like \"0.25,0.5\", or is separated otherwise than the "
      "points before it",
      error);
}

/* Takes @gap as the list's way to separate, if it has none yet. */
static gboolean
is_usual_gap (guint gap, guint *usual)
{
  if (*usual == GAP_BROKEN)
    *usual = gap;
  return gap != GAP_BROKEN && gap == *usual;
}

static gboolean
can_pair (guint within, guint between)
{
  return within == GAP_COMMA || within == between ||
      (within == GAP_SPACE && between >= GAP_BRACKET);
}

/* All points must be written alike. That is what keeps decimal commas from
 * passing for separators. */
static gboolean
read_points (const gchar *text, GArray *written, GError **error)
{
  guint within = GAP_BROKEN, between = GAP_BROKEN;
  const gchar *at = text;

  for (skip_gap (&at); *at;) {
    WrittenPoint next = { .start = at };

    if (!read_number (&at, &next.point.x) ||
        !is_usual_gap (skip_gap (&at), &within) ||
        !read_number (&at, &next.point.y))
      return refuse_layout (text, next.start, error);
    next.end = at;

    guint gap = skip_gap (&at);

    if (*at && (!is_usual_gap (gap, &between) || !can_pair (within, between)))
      return refuse_layout (text, next.start, error);
    g_array_append_val (written, next);
  }
  return TRUE;
}

static const WrittenPoint *
find_outside (const GArray *written, DetSize frame)
{
  for (guint i = 0; i < written->len; i++) {
    const WrittenPoint *at = &g_array_index (written, WrittenPoint, i);

    if (!(at->point.x >= 0 && at->point.x <= frame.width && at->point.y >= 0 &&
            at->point.y <= frame.height))
      return at;
  }
  return NULL;
}

/* Whether every number above 1 could be the decimals of a "0," before it. */
static gboolean
may_have_decimal_commas (const gchar *text)
{
  return !g_regex_match_simple (
      "[.-]|(?<!\\d|\\b0,)([2-9]|\\d\\d)", text, G_REGEX_RAW, 0);
}

static gboolean
refuse_outside (const gchar *text, const WrittenPoint *outside, DetSize frame,
    const gchar *pixel_advice, GError **error)
{
  g_autofree gchar *fault = frame.width > 0
      ? g_strdup_printf (
            "is outside the frame of %dx%d pixels", frame.width, frame.height)
      : g_strconcat ("is outside the frame: x and y are fractions of it from 0 "
                     "to 1, not pixels. ",
            may_have_decimal_commas (text)
                ? "Write decimal points, not decimal commas. "
                : "",
            pixel_advice, NULL);

  return refuse (outside->start, outside->end, fault, error);
}

gboolean
det_points_parse_in_frame (const gchar *text, DetSize frame,
    const gchar *pixel_advice, GArray *points, GError **error)
{
  g_autoptr (GArray) written =
      g_array_new (FALSE, FALSE, sizeof (WrittenPoint));
  DetSize unit = { 1, 1 };
  const WrittenPoint *outside;

  if (!read_points (text, written, error))
    return FALSE;
  if (frame.width > 0 && find_outside (written, unit))
    unit = frame;
  if ((outside = find_outside (written, unit)))
    return refuse_outside (text, outside, frame, pixel_advice, error);

  for (guint i = 0; i < written->len; i++) {
    DetPoint point = g_array_index (written, WrittenPoint, i).point;

    point.x /= unit.width;
    point.y /= unit.height;
    g_array_append_val (points, point);
  }
  return TRUE;
}

gboolean
det_points_parse (const gchar *text, GArray *points, GError **error)
{
  return det_points_parse_in_frame (text, (DetSize){ 0, 0 },
      "Divide pixels by the frame's width and height", points, error);
}
