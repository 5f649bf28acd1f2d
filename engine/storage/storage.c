#include "engine/storage/storage.h"

#include <math.h>
#include <string.h>

#define SPACES " \t\n\v\f\r"
#define MAX_SHOWN_BYTES 40

typedef struct {
  DetEntry *entry, *last_child;
  gboolean is_base64;
} OpenEntry;

struct DetStorage {
  GPtrArray *entries; /* the root first */
  GPtrArray *blocks; /* DetPacked, each followed by its data */
  GStringChunk *strings;
  GError *error;

  OpenEntry open[DET_MAX_MODEL_NESTING + 1];
  gint depth;
  GString *words; /* of the innermost open entry */
  gint words_end_line;
};

static DetEntry *
add_entry (DetStorage *storage, const gchar *name, gint line)
{
  DetEntry *entry = g_new (DetEntry, 1);

  *entry = (DetEntry){ .name = name, .words = "", .line = line };
  g_ptr_array_add (storage->entries, entry);
  return entry;
}

DetStorage *
det_storage_new (void)
{
  DetStorage *storage = g_new0 (DetStorage, 1);

  storage->entries = g_ptr_array_new_with_free_func (g_free);
  storage->blocks = g_ptr_array_new_with_free_func (g_free);
  storage->strings = g_string_chunk_new (1 << 16);
  storage->words = g_string_new (NULL);
  storage->open[0].entry = add_entry (storage, "", 1);
  return storage;
}

void
det_storage_free (DetStorage *storage)
{
  g_ptr_array_unref (storage->entries);
  g_ptr_array_unref (storage->blocks);
  g_string_chunk_free (storage->strings);
  g_string_free (storage->words, TRUE);
  g_clear_error (&storage->error);
  g_free (storage);
}

const DetEntry *
det_storage_root (const DetStorage *storage)
{
  return storage->open[0].entry;
}

void
det_storage_fail (
    DetStorage *storage, DetError code, gint line, const gchar *format, ...)
{
  va_list args;

  if (storage->error)
    return;

  va_start (args, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, args);
  va_end (args);

  /* A quoted word may have been cut inside a character. */
  g_autofree gchar *message = g_utf8_make_valid (cause, -1);

  g_set_error_literal (&storage->error, DET_ERROR, code, message);
  if (line > 0)
    g_prefix_error (&storage->error, "line %d: ", line);
}

gboolean
det_storage_ok (const DetStorage *storage)
{
  return !storage->error;
}

gboolean
det_storage_check (const DetStorage *storage, GError **error)
{
  if (storage->error)
    g_propagate_error (error, g_error_copy (storage->error));
  return !storage->error;
}

static void
fail_stray_text (DetStorage *storage, gint line)
{
  det_storage_fail (
      storage, DET_ERROR_FORMAT, line, "there is stray text between entries");
}

void
det_storage_open (
    DetStorage *storage, const gchar *name, gsize length, gint line)
{
  if (storage->depth == DET_MAX_MODEL_NESTING)
    det_storage_fail (storage, DET_ERROR_LIMIT, line,
        "entries are nested deeper than the limit of %d",
        DET_MAX_MODEL_NESTING);
  if (storage->entries->len > DET_MAX_MODEL_ENTRIES)
    det_storage_fail (storage, DET_ERROR_LIMIT, line,
        "there are more entries than the limit of %d", DET_MAX_MODEL_ENTRIES);
  if (storage->words->len > 0)
    fail_stray_text (storage, storage->words_end_line);
  if (storage->error)
    return;

  OpenEntry *parent = &storage->open[storage->depth];
  DetEntry *entry = add_entry (storage,
      g_string_chunk_insert_len (
          storage->strings, name, MIN (length, MAX_SHOWN_BYTES)),
      line);

  if (parent->last_child)
    parent->last_child->next = entry;
  else
    parent->entry->children = entry;
  parent->last_child = entry;
  parent->entry->n_children++;
  storage->open[++storage->depth] = (OpenEntry){ entry, NULL, FALSE };
  storage->words_end_line = line;
}

void
det_storage_add_words (
    DetStorage *storage, const gchar *words, gsize length, gint line)
{
  for (; length > 0 && g_ascii_isspace (*words); length--)
    line += *words++ == '\n';
  if (length == 0 || storage->error)
    return;
  if (storage->depth == 0 || storage->open[storage->depth].last_child) {
    fail_stray_text (storage, line);
    return;
  }

  g_string_append_c (storage->words, ' ');
  for (; storage->words_end_line < line; storage->words_end_line++)
    g_string_append_c (storage->words, '\n');
  g_string_append_len (storage->words, words, length);
  for (gsize i = 0; i < length; i++)
    storage->words_end_line += words[i] == '\n';
}

void
det_storage_expect_base64 (DetStorage *storage)
{
  storage->open[storage->depth].is_base64 = TRUE;
}

static void
keep_base64 (DetStorage *storage, DetEntry *entry)
{
  DetPacked packed;
  gssize size = det_packed_decode (storage->words->str, &packed);

  if (size < 0) {
    det_storage_fail (storage, DET_ERROR_FORMAT, entry->line,
        "the Base64 block of '%s' is cut off or damaged", entry->name);
    return;
  }

  DetPacked *block = g_malloc (sizeof *block + size);

  *block = packed;
  block->data = memcpy (block + 1, packed.data, size);
  g_ptr_array_add (storage->blocks, block);
  entry->packed = block;
}

void
det_storage_close (DetStorage *storage)
{
  if (storage->error)
    return;

  const OpenEntry *open = &storage->open[storage->depth--];

  if (open->is_base64)
    keep_base64 (storage, open->entry);
  else
    open->entry->words = g_string_chunk_insert_len (
        storage->strings, storage->words->str, storage->words->len);
  g_string_truncate (storage->words, 0);
}

const DetEntry *
det_entry_find (const DetEntry *parent, const gchar *name)
{
  const DetEntry *child = parent->children;

  while (child && !g_str_equal (child->name, name))
    child = child->next;
  return child;
}

const DetEntry *
det_entry_get (DetStorage *storage, const DetEntry *parent, const gchar *name)
{
  static const DetEntry empty = { .name = "", .words = "" };
  const DetEntry *child = det_entry_find (parent, name);

  if (!child)
    det_storage_fail (storage, DET_ERROR_FORMAT, parent->line,
        "the entry that starts here has no '%s'", name);
  return child ? child : &empty;
}

guint
det_entry_count_words (const DetEntry *entry)
{
  guint count = entry->packed ? entry->packed->count : 0;

  for (const gchar *at = entry->words; *at; at++)
    count += !g_ascii_isspace (at[0]) && (!at[1] || g_ascii_isspace (at[1]));
  return count;
}

gchar *
det_entry_dup_word (const DetEntry *entry)
{
  const gchar *word = entry->words + strspn (entry->words, SPACES "\"");

  return g_strndup (word, MIN (strcspn (word, SPACES "\""), MAX_SHOWN_BYTES));
}

DetNumbers
det_entry_numbers (DetStorage *storage, const DetEntry *entry, guint count)
{
  guint found = det_entry_count_words (entry);

  if (entry->packed && !entry->packed->type)
    det_storage_fail (storage, DET_ERROR_FORMAT, entry->line,
        "the Base64 block of '%s' holds a type of number that is not "
        "supported: save it as 32-bit floats",
        entry->name);
  if (found != count)
    det_storage_fail (storage, DET_ERROR_FORMAT, entry->line,
        "'%s' should hold %u number%s, not %u", entry->name, count,
        count == 1 ? "" : "s", found);
  return (DetNumbers){ storage, entry->words, entry->line, entry->packed, 0 };
}

static gdouble
unpack_real (DetNumbers *numbers, gdouble max_magnitude)
{
  guint index = numbers->n_unpacked++;
  gdouble value = index < numbers->packed->count
      ? det_packed_get (numbers->packed, index)
      : NAN;

  if (fabs (value) <= max_magnitude)
    return value;
  det_storage_fail (numbers->storage, DET_ERROR_FORMAT, numbers->line,
      "number %u of the Base64 block is %s", index + 1,
      isfinite (value) ? "too large" : "not finite");
  return 0;
}

gdouble
det_numbers_real (DetNumbers *numbers, gdouble max_magnitude)
{
  gchar *end;

  if (numbers->storage->error)
    return 0;
  if (numbers->packed)
    return unpack_real (numbers, max_magnitude);
  while (g_ascii_isspace (*numbers->at))
    numbers->line += *numbers->at++ == '\n';

  const gchar *word = numbers->at;
  gsize length = strcspn (word, SPACES);
  gdouble value = g_ascii_strtod (word, &end);
  gboolean is_number = length > 0 && end == word + length && isfinite (value);

  numbers->at += length;
  if (is_number && fabs (value) <= max_magnitude)
    return value;
  det_storage_fail (numbers->storage, DET_ERROR_FORMAT, numbers->line,
      "'%.*s' is %s", (gint) MIN (length, MAX_SHOWN_BYTES), word,
      is_number ? "too large" : "not a finite number");
  return 0;
}

gint64
det_numbers_int (DetNumbers *numbers, const gchar *what, gint64 min, gint64 max)
{
  gdouble value = det_numbers_real (numbers, 1e15);

  if (value != floor (value))
    det_storage_fail (numbers->storage, DET_ERROR_FORMAT, numbers->line,
        "%s is not a whole number", what);
  if (value < min || value > max)
    det_storage_fail (numbers->storage, DET_ERROR_FORMAT, numbers->line,
        "%s is %.0f, outside the range from %" G_GINT64_FORMAT
        " to %" G_GINT64_FORMAT,
        what, value, min, max);
  return numbers->storage->error ? min : (gint64) value;
}

gint
det_entry_get_int (DetStorage *storage, const DetEntry *parent,
    const gchar *name, gint min, gint max)
{
  DetNumbers numbers =
      det_entry_numbers (storage, det_entry_get (storage, parent, name), 1);

  return det_numbers_int (&numbers, name, min, max);
}

gfloat
det_entry_get_float (
    DetStorage *storage, const DetEntry *parent, const gchar *name)
{
  DetNumbers numbers =
      det_entry_numbers (storage, det_entry_get (storage, parent, name), 1);

  return det_numbers_real (&numbers, G_MAXFLOAT);
}

DetSize
det_entry_get_size (DetStorage *storage, const DetEntry *parent,
    const gchar *name, gint min, gint max)
{
  DetNumbers numbers =
      det_entry_numbers (storage, det_entry_get (storage, parent, name), 2);
  gint width = det_numbers_int (&numbers, name, min, max);

  return (DetSize){ width, det_numbers_int (&numbers, name, min, max) };
}

gboolean
det_entry_get_flag (
    DetStorage *storage, const DetEntry *parent, const gchar *name)
{
  const DetEntry *entry = det_entry_find (parent, name);
  g_autofree gchar *word = entry ? det_entry_dup_word (entry) : NULL;

  if (!entry || g_ascii_strcasecmp (word, "false") == 0)
    return FALSE;
  return g_ascii_strcasecmp (word, "true") == 0 ||
      det_entry_get_int (storage, parent, name, 0, 1);
}
