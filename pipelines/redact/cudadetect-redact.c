/* Hides faces in videos, photographs and folders. */

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "failure.h"
#include "redaction.h"
#include "review-page.h"

/* Nothing was tried. */
#define EXIT_USAGE 2

typedef struct {
  HidingSettings hiding;
  gchar **inputs, *output, *report;
  gboolean force, show_version;
} RedactOptions;

typedef struct {
  const RedactOptions *options;
  ProgressBar progress;
  ReviewPage *page; /* NULL without --report */
  guint n_written, n_without_objects, n_failed, n_left_out;
} RedactRun;

static gboolean
is_blank_list (const gchar *text)
{
  return text && text[strspn (text, " ,;")] == '\0';
}

static gboolean
check_options (RedactOptions *options, const gchar *confidence, GError **error)
{
  static const gchar *const modes[] = { "blur", "pixelate", "fill", NULL };
  HidingSettings *hiding = &options->hiding;
  gchar *end = NULL;

  if (!hiding->mode)
    hiding->mode = g_strdup (modes[0]);
  if (!g_strv_contains (modes, hiding->mode))
    return fail (error, "--mode takes blur, pixelate or fill");

  hiding->min_confidence = confidence ? g_strtod (confidence, &end) : -1;
  if (confidence &&
      (end == confidence || *end ||
          !(hiding->min_confidence >= 0 && hiding->min_confidence < 1)))
    return fail (error, "--min-confidence takes a number from 0 to below 1");
  if (is_blank_list (hiding->labels) || is_blank_list (hiding->model))
    return fail (error, "--labels and --model must not be empty");
  if ((options->output && !*options->output) ||
      (options->report && !*options->report))
    return fail (error, "--output and --report must not be empty");
  return options->inputs ||
      fail (error, "Give a video, a photograph or a folder; see --help");
}

static gboolean
read_options (RedactOptions *options, int *argc, char ***argv, GError **error)
{
  g_autofree gchar *confidence = NULL;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
        "A file for one file, else a folder (default: NAME.redacted.EXT)",
        "OUTPUT" },
    { "mode", 0, 0, G_OPTION_ARG_STRING, &options->hiding.mode,
        "blur (default), pixelate or fill", "MODE" },
    { "model", 0, 0, G_OPTION_ARG_FILENAME, &options->hiding.model,
        "A model's name or file (default: yunet, for faces)", "MODEL" },
    { "labels", 0, 0, G_OPTION_ARG_STRING, &options->hiding.labels,
        "What to hide, such as person,car (default: all that the model finds)",
        "LIST" },
    { "min-confidence", 0, 0, G_OPTION_ARG_STRING, &confidence,
        "From 0 to below 1; lower hides more (default: 0.3 for faces)", "X" },
    { "report", 0, 0, G_OPTION_ARG_FILENAME, &options->report,
        "Write an HTML page to review", "FILE" },
    { "force", 0, 0, G_OPTION_ARG_NONE, &options->force,
        "Replace outputs and a report that exist", NULL },
    { "version", 0, 0, G_OPTION_ARG_NONE, &options->show_version,
        "Print the version", NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs,
        NULL, "INPUT..." },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (context,
      "Writes copies of videos, photographs and folders in which the faces are "
      "hidden.\nOnly what is detected is hidden, so look at the result.");
  g_option_context_add_main_entries (context, entries, NULL);
  return g_option_context_parse (context, argc, argv, error) &&
      (options->show_version || check_options (options, confidence, error));
}

static OutputFile *
open_output (const RedactJob *job, gboolean force, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (job->output);

  if (job->is_into_folder && g_mkdir_with_parents (folder, 0777) != 0) {
    const gchar *cause = g_strerror (errno);
    g_autofree gchar *shown = make_printable (folder);

    fail (error, "Could not make the folder %s: %s", shown, cause);
    return NULL;
  }
  return output_file_new (job->output, job->mode, force, error);
}

static void
tell_result (RedactRun *run, const RedactJob *job, const Redaction *redaction)
{
  const Findings *findings = redaction->findings;
  g_autofree gchar *input = make_printable (job->input);
  g_autofree gchar *output = make_printable (job->output);
  g_autofree gchar *summary = findings_summarise (findings);

  progress_bar_erase (&run->progress);
  g_print ("%s -> %s: %s\n", input, output, summary);
  for (guint i = 0; i < findings->notes->len; i++)
    g_print ("  %s\n", (const gchar *) findings->notes->pdata[i]);
  if (run->page)
    review_page_add_result (run->page, job, findings, redaction->doubts);
  run->n_written++;
  run->n_without_objects += findings->appearances->len == 0;
}

static gboolean
redact_file (
    RedactRun *run, const RedactJob *job, const FileType *type, GError **error)
{
  const FileType *output_type =
      file_type_of_output (type, job->input, job->output, error);
  g_autoptr (OutputFile) output =
      output_type ? open_output (job, run->options->force, error) : NULL;

  if (!output)
    return FALSE;

  g_autoptr (Findings) findings = findings_new ();
  Redaction redaction = { &run->options->hiding, job->input, type, output_type,
    output, &run->progress, findings, run->page != NULL, NULL };
  gboolean ok =
      (type->photo_codec ? redact_photo : redact_video) (&redaction, error) &&
      output_file_commit (output, error);

  if (ok)
    tell_result (run, job, &redaction);
  g_clear_pointer (&redaction.doubts, g_array_unref);
  return ok;
}

static void
run_job (RedactRun *run, const RedactJob *job)
{
  g_autoptr (GError) error = NULL;
  const FileType *type = NULL;

  progress_bar_begin_file (&run->progress, job->size);
  if (!job->problem && (type = file_type_of_input (job->input, &error)) &&
      redact_file (run, job, type, &error))
    return;

  g_autofree gchar *input = make_printable (job->input);
  const gchar *message = job->problem ? job->problem : error->message;

  if (!job->problem && !type && job->is_from_folder &&
      is_named_as_side_file (job->input)) {
    message = "Left out, as it is no photograph or video";
    run->n_left_out++;
  } else {
    run->n_failed++;
  }
  progress_bar_erase (&run->progress);
  g_printerr ("%s: %s\n", input, message);
  if (run->page)
    review_page_add_failure (run->page, job, message);
}

static gchar *
summarise_run (const RedactRun *run)
{
  g_autofree gchar *time = format_seconds (
      (gdouble) (g_get_monotonic_time () - run->progress.started) /
          G_USEC_PER_SEC,
      TRUE);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "Wrote %u of %u in %s, detecting on the %s.",
      run->n_written, run->progress.n_files, time,
      hiding_settings_use_gpu (&run->options->hiding) ? "GPU" : "CPU");
  if (run->n_without_objects > 0)
    g_string_append_printf (
        text, " Nothing was found in %u.", run->n_without_objects);
  if (run->n_left_out > 0)
    g_string_append_printf (text, " Left out: %u.", run->n_left_out);
  if (run->n_failed > 0)
    g_string_append_printf (text, " FAILED: %u.", run->n_failed);
  return g_string_free (text, FALSE);
}

/* The report may lie in the folder that the run is to make. */
static OutputFile *
open_report (const RedactOptions *options, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (options->report);

  g_mkdir_with_parents (folder, 0777);
  return output_file_new (options->report, 0666, options->force, error);
}

static gboolean
can_write_report (const RedactOptions *options, GError **error)
{
  g_autoptr (OutputFile) trial = open_report (options, error);

  return trial != NULL;
}

static gboolean
write_report (const RedactRun *run, const gchar *summary, GError **error)
{
  g_autofree gchar *html = review_page_to_html (run->page, summary);
  g_autoptr (OutputFile) file = open_report (run->options, error);

  return file && output_file_write (file, html, strlen (html), error) &&
      output_file_commit (file, error);
}

static int
run_jobs (const RedactOptions *options, const GPtrArray *jobs, GError **error)
{
  g_autoptr (ReviewPage) page = options->report ? review_page_new () : NULL;
  RedactRun run = { .options = options, .page = page };
  gdouble total_size = 0;

  for (guint i = 0; i < jobs->len; i++)
    total_size += ((const RedactJob *) jobs->pdata[i])->size;
  progress_bar_init (&run.progress, jobs->len, total_size);
  for (guint i = 0; i < jobs->len; i++)
    run_job (&run, jobs->pdata[i]);

  g_autofree gchar *summary = summarise_run (&run);

  g_print ("%s\n", summary);
  if (page && !write_report (&run, summary, error))
    return EXIT_FAILURE;
  return run.n_failed > 0 || run.n_written == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int
run_command (RedactOptions *options, GError **error)
{
  if (options->show_version) {
    g_print ("cudadetect-redact " VERSION "\n");
    return EXIT_SUCCESS;
  }

  gst_init (NULL, NULL);
  capture_ffmpeg_log ();
  output_file_handle_signals ();

  g_autoptr (GPtrArray) jobs =
      job_list_new (options->inputs, options->output, options->report, error);

  if (!jobs || !hiding_settings_prove (&options->hiding, error) ||
      (options->report && !can_write_report (options, error)))
    return EXIT_USAGE;
  return run_jobs (options, jobs, error);
}

int
main (int argc, char **argv)
{
  RedactOptions options = { 0 };
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");

  int status = read_options (&options, &argc, &argv, &error)
      ? run_command (&options, &error)
      : EXIT_USAGE;

  if (error)
    g_printerr ("%s\n", error->message);

  hiding_settings_clear (&options.hiding);
  g_strfreev (options.inputs);
  g_free (options.output);
  g_free (options.report);
  return status;
}
