#include "engine/catalog/formats.h"

#include <string.h>

#include "engine/catalog/readers.h"

/* Far enough to pass a licence comment. */
#define SNIFFED_BYTES 4096

typedef struct {
  const gchar *key; /* that only this format has */
  const gchar *description;
  DetModelKind kind;
  void (*read) (DetStorage *storage, const DetEntry *top, DetModel *model,
      const DetHogHints *hints);
} Format;

static const Format keyed_formats[] = {
  { "stageType", "a cascade", DET_MODEL_CASCADE, det_read_cascade },
  { "size", "a cascade", DET_MODEL_CASCADE, det_read_old_cascade },
  { "winSize", "a HOG model", DET_MODEL_HOG, det_read_hog_descriptor },
  { "kernel", "an SVM", DET_MODEL_HOG, det_read_hog_svm },
};

static const Format weights_format = { NULL, "a list of HOG weights",
  DET_MODEL_HOG, det_read_hog_weights };

void
det_format_set_kind_error (
    GError **error, DetModelKind wanted, const gchar *what)
{
  g_set_error (error, DET_ERROR, DET_ERROR_FORMAT, "this is %s, not %s", what,
      wanted == DET_MODEL_HOG ? "a HOG model: use it with cudahaar"
                              : "a Haar or LBP cascade: use it with cudahog");
}

static gboolean
starts_with (const gchar *text, const gchar *pattern)
{
  g_autofree gchar *start =
      g_utf8_make_valid (text, strnlen (text, SNIFFED_BYTES));

  return g_regex_match_simple (
      pattern, start, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0);
}

static void
parse_text (DetStorage *storage, const gchar *text)
{
  const gchar *start = text + strspn (text, " \t\n\v\f\r");

  if (!*start)
    det_storage_fail (storage, DET_ERROR_FORMAT, 0, "the file is empty");
  else if (starts_with (start, "(<[?!][^>]*+>\\s*+)*<(!doctype\\s+)?html"))
    det_storage_fail (storage, DET_ERROR_FORMAT, 0,
        "this is an HTML page, not a model: download the raw file instead");
  else if (starts_with (start, "version https://git-lfs"))
    det_storage_fail (storage, DET_ERROR_FORMAT, 0,
        "this is a Git LFS pointer, not a model: run 'git lfs pull'");
  else if (*start == '<')
    det_storage_parse_xml (storage, text);
  else if (starts_with (
               start, "(#[^\n]*+\\s*+)*+(%YAML|---\\s|{\\s*\"|[a-z_][\\w-]*:)"))
    det_storage_parse_yaml (storage, text);
  else
    det_storage_parse_list (storage, text);
}

static gboolean
holds_numbers (const DetEntry *entry)
{
  g_autofree gchar *word = det_entry_dup_word (entry);

  return det_entry_count_words (entry) > 1 &&
      starts_with (word, "[-+.\\d]|nan$|inf$");
}

/* The model is the first top-level entry that looks like one. */
static const Format *
find_format (const DetEntry *root, const DetEntry **top)
{
  for (*top = root->children; *top; *top = (*top)->next)
    for (gsize i = 0; i < G_N_ELEMENTS (keyed_formats); i++)
      if (det_entry_find (*top, keyed_formats[i].key))
        return &keyed_formats[i];
  if (root->n_children != 1)
    return NULL;

  const DetEntry *matrix = det_entry_find (root->children, "data");

  *top = matrix ? matrix : root->children;
  return holds_numbers (*top) ? &weights_format : NULL;
}

static gboolean
is_hog_cascade (const DetEntry *top)
{
  const DetEntry *entry = det_entry_find (top, "featureType");
  g_autofree gchar *type = entry ? det_entry_dup_word (entry) : NULL;

  return g_strcmp0 (type, "HOG") == 0;
}

static void
fail_unknown (DetStorage *storage, const DetEntry *first, DetModelKind wanted)
{
  g_autofree gchar *word = first ? det_entry_dup_word (first) : NULL;
  const gchar *what = wanted == DET_MODEL_HOG
      ? "HOG descriptor, SVM or list of weights"
      : "Haar or LBP cascade";

  if (!first)
    det_storage_fail (
        storage, DET_ERROR_FORMAT, 0, "the file holds no %s", what);
  else if (wanted == DET_MODEL_HOG && holds_numbers (first))
    det_storage_fail (storage, DET_ERROR_FORMAT, first->line,
        "the list '%s' is one of several entries: weights must stand alone, "
        "with the bias as their last number",
        first->name);
  else
    det_storage_fail (storage, DET_ERROR_FORMAT, first->line,
        "'%s' does not start a %s", *word ? word : first->name, what);
}

gboolean
det_format_read (DetModel *model, const gchar *text, const DetHogHints *hints,
    GError **error)
{
  g_autoptr (DetStorage) storage = det_storage_new ();
  const DetEntry *root = det_storage_root (storage), *top;

  parse_text (storage, text);
  if (!det_storage_check (storage, error))
    return FALSE;

  const Format *format = find_format (root, &top);

  if (!format) {
    fail_unknown (storage, root->children, model->kind);
  } else if (is_hog_cascade (top)) {
    det_storage_fail (storage, DET_ERROR_FORMAT, 0,
        "this is a HOG cascade, which OpenCV dropped in 3.0: cudahaar takes "
        "Haar and LBP cascades, and cudahog takes a linear SVM");
  } else if (format->kind != model->kind) {
    det_format_set_kind_error (error, model->kind, format->description);
    return FALSE;
  } else {
    format->read (storage, top, model, hints);
  }
  return det_storage_check (storage, error);
}
