#include "tests/engine/model/model-helpers.h"

const DetHogHints one_block = { { 16, 16 }, TRUE, FALSE };

gchar *
sample_path (const gchar *name)
{
  return g_build_filename (SAMPLES_DIR, name, NULL);
}

gchar *
sample_text (const gchar *name)
{
  g_autofree gchar *path = sample_path (name);
  gchar *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

gchar *
edited_sample (const gchar *name, const gchar *from, const gchar *to)
{
  g_autofree gchar *original = sample_text (name);
  GString *text = g_string_new (original);

  g_assert_cmpuint (g_string_replace (text, from, to, 1), ==, 1);
  return g_string_free (text, FALSE);
}

gchar *
repeated (const gchar *text, guint count)
{
  GString *result = g_string_new (NULL);

  while (count--)
    g_string_append (result, text);
  return g_string_free (result, FALSE);
}

gchar *
write_file (const gchar *name, gconstpointer data, gssize size)
{
  gchar *path = g_build_filename (g_get_user_data_dir (), name, NULL);
  g_autofree gchar *folder = g_path_get_dirname (path);

  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
  g_assert_true (g_file_set_contents_full (
      path, data, size, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
  return path;
}

DetWindowModel *
parse_ok (const DetModelKind *kind, const gchar *text)
{
  DetWindowModel *model = test_model_parse (kind, text, &one_block);

  assert_model_is_sound (model);
  return model;
}

DetWindowModel *
parse_sample (const DetModelKind *kind, const gchar *name)
{
  g_autofree gchar *text = sample_text (name);

  return parse_ok (kind, text);
}

DetWindowModel *
load_ok (const DetModelKind *kind, const gchar *name)
{
  DetWindowModel *model = test_model_load (kind, name, &one_block);

  assert_model_is_sound (model);
  return model;
}

void
assert_same_model (const DetWindowModel *expected, const gchar *text)
{
  g_autoptr (DetWindowModel) model = parse_ok (expected->parent.kind, text);

  g_assert_cmpstr (model->parent.digest, ==, expected->parent.digest);
}

void
assert_message (const GError *error, DetError code, const gchar *pattern)
{
  if (!error || !g_pattern_match_simple (pattern, error->message))
    g_error (
        "wanted '%s', got '%s'", pattern, error ? error->message : "a model");
  g_assert_error (error, DET_ERROR, (gint) code);
}

void
assert_refused (const DetModelKind *kind, const gchar *text, DetError code,
    const gchar *pattern)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DetModel) model = det_model_parse (kind, text, &one_block, &error);

  assert_message (error, code, pattern);
  g_assert_null (model);
}

void
assert_edits_refused (
    const DetModelKind *kind, const BadEdit *edits, gsize count)
{
  for (const BadEdit *edit = edits; edit < edits + count; edit++) {
    g_autofree gchar *text = edited_sample (edit->sample, edit->from, edit->to);

    assert_refused (kind, text, DET_ERROR_FORMAT, edit->message);
  }
}
