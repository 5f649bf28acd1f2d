/* The tree of entries that OpenCV's FileStorage writes as XML, YAML or JSON.
 *
 * A storage keeps the first failure, and reads after it return harmless
 * values, so a loader checks only where it would otherwise go on at length.
 */

#pragma once

#include "engine/base/error.h"
#include "engine/base/plain.h"
#include "engine/storage/packed.h"

#define DET_MAX_MODEL_NESTING 32
#define DET_MAX_MODEL_ENTRIES (1 << 21)
#define DET_MAX_LIST_WEIGHTS (1 << 20) /* and a bias */

typedef struct DetStorage DetStorage;
typedef struct DetEntry DetEntry;

/* Holds either words, packed numbers or other entries. */
struct DetEntry {
  const gchar *name; /* "_" for an item of a list */
  const gchar *words; /* with the file's line breaks, from `line` on */
  const DetPacked *packed; /* or NULL */
  const DetEntry *children, *next;
  gint line, n_children;
};

/* Reads the words of an entry as numbers, in order. */
typedef struct {
  DetStorage *storage;
  const gchar *at;
  gint line;
  const DetPacked *packed;
  guint n_unpacked;
} DetNumbers;

DetStorage *det_storage_new (void);
void det_storage_free (DetStorage *storage);

/* Its children are the file's top-level entries. */
const DetEntry *det_storage_root (const DetStorage *storage);

/* A @line of 0 blames the file as a whole. */
void det_storage_fail (DetStorage *storage, DetError code, gint line,
    const gchar *format, ...) G_GNUC_PRINTF (4, 5);
gboolean det_storage_ok (const DetStorage *storage);
/* Returns FALSE and sets @error after a failure. */
gboolean det_storage_check (const DetStorage *storage, GError **error);

/* For the parsers, which build the tree in file order. */
void det_storage_open (
    DetStorage *storage, const gchar *name, gsize length, gint line);
void det_storage_add_words (
    DetStorage *storage, const gchar *words, gsize length, gint line);
/* The words of the entry that is open are a Base64 block. */
void det_storage_expect_base64 (DetStorage *storage);
void det_storage_close (DetStorage *storage);

void det_storage_parse_xml (DetStorage *storage, const gchar *text);
/* Also JSON. */
void det_storage_parse_yaml (DetStorage *storage, const gchar *text);
/* Numbers among commas, brackets and comments, as one entry. */
void det_storage_parse_list (DetStorage *storage, const gchar *text);

/* The child called @name, or NULL. */
const DetEntry *det_entry_find (const DetEntry *parent, const gchar *name);
/* The same, but a missing child is a failure and reads as empty. */
const DetEntry *det_entry_get (
    DetStorage *storage, const DetEntry *parent, const gchar *name);

/* Packed numbers count as words. */
guint det_entry_count_words (const DetEntry *entry);
/* The first word, without quotes and cut to a length that suits a message. */
gchar *det_entry_dup_word (const DetEntry *entry);

/* The value of a child. */
gint det_entry_get_int (DetStorage *storage, const DetEntry *parent,
    const gchar *name, gint min, gint max);
gfloat det_entry_get_float (
    DetStorage *storage, const DetEntry *parent, const gchar *name);
DetSize det_entry_get_size (DetStorage *storage, const DetEntry *parent,
    const gchar *name, gint min, gint max);
/* 0, 1, false or true, and FALSE if it is missing. */
gboolean det_entry_get_flag (
    DetStorage *storage, const DetEntry *parent, const gchar *name);

/* Fails unless @entry has exactly @count words. */
DetNumbers det_entry_numbers (
    DetStorage *storage, const DetEntry *entry, guint count);

/* These fail for what is not a finite number, or is out of range. @what names
 * the number in the message. */
gdouble det_numbers_real (DetNumbers *numbers, gdouble max_magnitude);
gint64 det_numbers_int (
    DetNumbers *numbers, const gchar *what, gint64 min, gint64 max);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetStorage, det_storage_free)
