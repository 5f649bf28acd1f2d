#include "review-page.h"

#include "failure.h"

/* Past the first size, only doubts get pictures, and past the second none. */
#define MAX_BYTES_WITH_SAMPLES (20 << 20)
#define MAX_BYTES_WITH_PICTURES (60 << 20)
#define MAX_OPEN_ROWS 20

struct ReviewPage {
  GString *failures, *results;
  guint n_omitted_pictures;
};

static const gchar page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
    "'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<title>Redaction report</title>\n<style>\n"
    ":root { color-scheme: light dark }\n"
    "body { font: 16px/1.4 system-ui, sans-serif; max-width: 75em;\n"
    "  margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
    "section { border-top: 1px solid #8888; margin-top: 2em }\n"
    "table { border-collapse: collapse; width: 100%; margin: .5em 0 1em }\n"
    "th, td { text-align: left; padding: .2em 1em .2em 0 }\n"
    ".doubt { color: #d2491a; font-weight: 600 }\n"
    ".time { width: 40% }\n"
    ".time div { background: #8883 }\n"
    ".time div div { background: #2f74d0; height: .8em; min-width: 2px }\n"
    ".pictures { display: grid; gap: 1em;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(min(22em, 100%), 1fr)) "
    "}\n"
    "figure { margin: 0 }\nimg { max-width: 100% }\n"
    "</style>\n<h1>Redaction report</h1>\n";

ReviewPage *
review_page_new (void)
{
  ReviewPage *self = g_new0 (ReviewPage, 1);

  self->failures = g_string_new (NULL);
  self->results = g_string_new (NULL);
  return self;
}

void
review_page_free (ReviewPage *self)
{
  g_string_free (self->failures, TRUE);
  g_string_free (self->results, TRUE);
  g_free (self);
}

/* Escapes the arguments. */
static void G_GNUC_PRINTF (2, 3)
    append_markup (GString *html, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);

  g_autofree gchar *markup = g_markup_vprintf_escaped (format, arguments);

  va_end (arguments);
  g_string_append (html, markup);
}

static void
append_times (GString *html, const Findings *findings, const Appearance *seen)
{
  gdouble start = MAX (seen->first_seen - findings->lead_seconds, 0);
  gdouble end =
      MIN (seen->last_seen + findings->hold_seconds, findings->seconds);
  g_autofree gchar *from = format_seconds (start, TRUE);
  g_autofree gchar *to = format_seconds (end, TRUE);
  gchar left[G_ASCII_DTOSTR_BUF_SIZE], width[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (left, sizeof left, "%.2f", 100 * start / findings->seconds);
  g_ascii_formatd (
      width, sizeof width, "%.2f", 100 * (end - start) / findings->seconds);
  append_markup (html,
      "<td>%s<td>%s<td class=\"time\"><div>"
      "<div style=\"margin-left: %s%%; width: %s%%\"></div></div>",
      from, to, left, width);
}

static void
append_appearances (GString *html, const Findings *findings)
{
  gboolean has_times = findings->seconds > 0;

  append_markup (html,
      "<details%s><summary>What was hidden</summary>\n"
      "<table>\n<tr><th>Object<th>Confidence",
      has_times && findings->appearances->len <= MAX_OPEN_ROWS ? " open" : "");
  g_string_append (html,
      has_times ? "<th>From<th>To<th>In the video\n" : "<th>Place<th>Size\n");

  for (guint i = 0; i < findings->appearances->len; i++) {
    const Appearance *seen =
        &g_array_index (findings->appearances, Appearance, i);
    g_autofree gchar *label = make_printable (g_quark_to_string (seen->label));

    append_markup (html, "<tr><td>%s %u<td class=\"%s\">%.0f%%", label, i + 1,
        seen->confidence < SURE_CONFIDENCE ? "doubt" : "sure",
        100 * seen->confidence);
    if (has_times)
      append_times (html, findings, seen);
    else
      append_markup (html, "<td>%d, %d<td>%d x %d", seen->box.x, seen->box.y,
          seen->box.w, seen->box.h);
    g_string_append_c (html, '\n');
  }
  g_string_append (html, "</table></details>\n");
}

static void
append_doubt (ReviewPage *self, const Doubt *doubt, gboolean has_time)
{
  g_autofree gchar *time = format_seconds (doubt->seconds, TRUE);
  GString *html = self->results;

  g_string_append (html, "<figure>");
  if (doubt->picture &&
      html->len <
          (doubt->urgency ? MAX_BYTES_WITH_PICTURES : MAX_BYTES_WITH_SAMPLES)) {
    g_autofree gchar *data =
        g_base64_encode (g_bytes_get_data (doubt->picture, NULL),
            g_bytes_get_size (doubt->picture));

    g_string_append_printf (html,
        "<img alt=\"The redacted picture\" src=\"data:image/jpeg;base64,%s\">",
        data);
  } else {
    self->n_omitted_pictures++;
  }
  append_markup (html,
      "<figcaption class=\"%s\">%s%s%s</figcaption></figure>\n",
      doubt->urgency ? "doubt" : "sure", has_time ? time : "",
      has_time ? " – " : "", doubt->reason);
}

void
review_page_add_result (ReviewPage *self, const RedactJob *job,
    const Findings *findings, const GArray *doubts)
{
  g_autofree gchar *input = make_printable (job->input);
  g_autofree gchar *output = make_printable (job->output);
  g_autofree gchar *summary = findings_summarise (findings);
  GString *html = self->results;

  append_markup (html, "<section>\n<h2>%s</h2>\n<p class=\"%s\">From %s: %s.\n",
      output, findings->appearances->len ? "sure" : "doubt", input, summary);
  for (guint i = 0; i < findings->notes->len; i++)
    append_markup (html, "<br>%s\n", (const gchar *) findings->notes->pdata[i]);
  g_string_append (html, "</p>\n");
  if (findings->appearances->len > 0)
    append_appearances (html, findings);

  g_string_append (html, "<div class=\"pictures\">\n");
  for (guint i = 0; i < doubts->len; i++)
    append_doubt (
        self, &g_array_index (doubts, Doubt, i), findings->seconds > 0);
  g_string_append (html, "</div>\n</section>\n");
}

void
review_page_add_failure (
    ReviewPage *self, const RedactJob *job, const gchar *message)
{
  g_autofree gchar *input = make_printable (job->input);
  g_autofree gchar *cause = make_printable (message);

  append_markup (self->failures, "<li>%s: %s\n", input, cause);
}

gchar *
review_page_to_html (const ReviewPage *self, const gchar *summary)
{
  GString *html = g_string_new (page_start);

  append_markup (html,
      "<p>%s</p>\n<p>Only what was detected is hidden. The pictures are taken "
      "from the redacted files, where a miss is likeliest. They are no "
      "substitute for watching those files.</p>\n",
      summary);
  if (self->n_omitted_pictures > 0)
    append_markup (html,
        "<p class=\"doubt\">%u pictures are left out, to keep this page "
        "small.</p>\n",
        self->n_omitted_pictures);
  if (self->failures->len > 0)
    g_string_append_printf (html,
        "<section>\n<h2 class=\"doubt\">Not written</h2>\n<ul>\n%s</ul>\n"
        "</section>\n",
        self->failures->str);
  g_string_append (html, self->results->str);
  g_string_append (html, "</html>\n");
  return g_string_free (html, FALSE);
}
