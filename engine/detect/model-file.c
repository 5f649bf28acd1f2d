#include "engine/detect/model-file.h"

#include <string.h>

#include "engine/base/text.h"
#include "engine/storage/gzip.h"

/* Far enough to pass a licence comment. */
#define SNIFFED_BYTES 4096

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
  else if (starts_with (start,
               "(#[^\n]*+\\s*+)*+(%YAML|---\\s|{\\s*(\"|//)|[a-z_][\\w-]*:)"))
    det_storage_parse_yaml (storage, text);
  else
    det_storage_parse_list (storage, text);
}

static void
refuse_hog_cascade (DetModelFile *file)
{
  const DetEntry *top = det_model_file_find (file, "featureType");
  g_autofree gchar *type =
      top ? det_entry_dup_word (det_entry_find (top, "featureType")) : NULL;

  if (g_strcmp0 (type, "HOG") == 0)
    det_storage_fail (file->storage, DET_ERROR_FORMAT, 0,
        "this is a HOG cascade, which OpenCV dropped in 3.0: cudahaar takes "
        "Haar and LBP cascades, and cudahog takes a linear SVM");
}

static gchar *
decode (GBytes *stored, GError **error)
{
  g_autoptr (GBytes) bytes =
      det_gzip_unpack (stored, DET_MAX_MODEL_BYTES, error);

  if (!bytes)
    return NULL;
  return det_text_decode (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
}

DetStorage *
det_model_file_get_storage (DetModelFile *file)
{
  g_autoptr (GError) error = NULL;

  if (file->storage)
    return file->storage;
  file->storage = det_storage_new ();

  g_autofree gchar *text = decode (file->bytes, &error);

  if (text)
    parse_text (file->storage, text);
  else
    det_storage_fail (file->storage, error->code, 0, "%s", error->message);
  file->is_parsed = det_storage_ok (file->storage);
  refuse_hog_cascade (file);
  file->is_parsed = det_storage_ok (file->storage);
  return file->storage;
}

const DetEntry *
det_model_file_get_entries (DetModelFile *file)
{
  const DetEntry *root = det_storage_root (det_model_file_get_storage (file));

  return file->is_parsed ? root->children : NULL;
}

/* The storage's nesting limit bounds the recursion. */
static const DetEntry *
find_below (const DetEntry *parent, const gchar *key)
{
  const DetEntry *found = NULL;

  for (const DetEntry *e = parent->children; e; e = e->next)
    if (det_entry_find (e, key))
      return e;
  for (const DetEntry *e = parent->children; e && !found; e = e->next)
    found = find_below (e, key);
  return found;
}

const DetEntry *
det_model_file_find (DetModelFile *file, const gchar *key)
{
  if (!det_model_file_get_entries (file))
    return NULL;

  const DetEntry *root = det_storage_root (file->storage);
  const DetEntry *found = find_below (root, key);

  return found || !det_entry_find (root, key) ? found : root;
}

void
det_model_file_refuse (DetModelFile *file, const gchar *what)
{
  const DetEntry *first = det_model_file_get_entries (file);
  g_autofree gchar *word = first ? det_entry_dup_word (first) : NULL;

  if (first)
    det_storage_fail (file->storage, DET_ERROR_FORMAT, first->line,
        "'%s' does not start a %s", *word ? word : first->name, what);
  else
    det_storage_fail (
        file->storage, DET_ERROR_FORMAT, 0, "the file holds no %s", what);
}

void
det_model_file_clear (DetModelFile *file)
{
  g_clear_pointer (&file->storage, det_storage_free);
  g_clear_pointer (&file->bytes, g_bytes_unref);
}
