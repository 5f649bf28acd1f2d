/* Reads and edits the sample models, and checks what the loaders make of them.
 */

#pragma once

#include "tests/engine/model/invariants.h"

/* The window of the HOG samples. */
extern const DetHogHints one_block;

/* A sample in which the first @from becomes @to. */
typedef struct {
  const gchar *sample, *from, *to;
  const gchar *message; /* a pattern with '*' */
} BadEdit;

gchar *sample_path (const gchar *name);
gchar *sample_text (const gchar *name);
gchar *edited_sample (const gchar *name, const gchar *from, const gchar *to);
gchar *repeated (const gchar *text, guint count);

/* The path of a new file under XDG_DATA_HOME, which the test has set. */
gchar *write_file (const gchar *name, gconstpointer data, gssize size);

/* These check the model's invariants. */
DetWindowModel *parse_ok (const DetModelKind *kind, const gchar *text);
DetWindowModel *parse_sample (const DetModelKind *kind, const gchar *name);
DetWindowModel *load_ok (const DetModelKind *kind, const gchar *name);

void assert_same_model (const DetWindowModel *expected, const gchar *text);
void assert_message (const GError *error, DetError code, const gchar *pattern);
void assert_refused (const DetModelKind *kind, const gchar *text, DetError code,
    const gchar *pattern);
void assert_edits_refused (
    const DetModelKind *kind, const BadEdit *edits, gsize count);
