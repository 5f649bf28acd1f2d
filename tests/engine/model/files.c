/* Finding, decoding and sharing model files. */

#include <ftw.h>
#include <gio/gio.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/text.h"
#include "tests/engine/model/model-helpers.h"

#define PATH_VARIABLE "GST_DETECT_MODEL_PATH"

typedef struct {
  const gchar *name;
  const DetModelKind *kind;
  const gchar *comment; /* a last line with a letter that is not ASCII */
} Sample;

static const Sample samples[] = {
  { "haar.xml", DET_MODEL_CASCADE, "<!-- caf\u00e9 -->\n" },
  { "haar.yml", DET_MODEL_CASCADE, "# caf\u00e9\n" },
  { "old-tree.xml", DET_MODEL_CASCADE, "<!-- caf\u00e9 -->\n" },
  { "descriptor.yml", DET_MODEL_HOG, "# caf\u00e9\n" },
  { "base64.yml", DET_MODEL_HOG, "# caf\u00e9\n" },
  { "svm.xml", DET_MODEL_HOG, "<!-- caf\u00e9 -->\n" },
  { "weights.txt", DET_MODEL_HOG, "# caf\u00e9\n" },
};

typedef struct {
  const gchar *start, *from, *to, *encoding;
} Variant;

static void
assert_variant_loads (const Sample *sample, const Variant *variant)
{
  g_autofree gchar *clean = sample_text (sample->name);
  g_autoptr (DetWindowModel) expected = parse_ok (sample->kind, clean);
  g_autoptr (GString) text = g_string_new (variant->start);
  gsize size;

  g_string_append_printf (text, "%s%s", clean, sample->comment);
  g_string_replace (text, variant->from, variant->to, 0);

  g_autofree gchar *bytes =
      g_convert (text->str, -1, variant->encoding, "UTF-8", NULL, &size, NULL);
  g_autofree gchar *path = write_file ("mes mod\u00e8les/a b.dat", bytes, size);
  g_autoptr (DetWindowModel) model = load_ok (sample->kind, path);

  g_assert_cmpstr (model->parent.digest, ==, expected->parent.digest);
}

static void
test_variants (void)
{
  static const Variant variants[] = {
    { "\ufeff", "\n", "\n", "UTF-8" },
    { "\ufeff", "\n", "\r\n", "UTF-16LE" },
    { "\ufeff", "\n", "\n", "UTF-16BE" },
    { "", "\n", "\n", "UTF-16LE" },
    { "", "\n", "\n", "UTF-16BE" },
    { "", "\n", "\r\n", "ISO-8859-1" },
    { "", "\n", "\r", "UTF-8" },
    { "\n \n", "\n", " \n\n", "UTF-8" },
    { "", "   ", "\t", "UTF-8" },
    { "", "    ", "\t", "UTF-8" },
  };

  for (gsize s = 0; s < G_N_ELEMENTS (samples); s++)
    for (gsize v = 0; v < G_N_ELEMENTS (variants); v++)
      assert_variant_loads (&samples[s], &variants[v]);
}

static void
test_decoded_text (void)
{
  static const guint8 latin1[] = "\xef\xbb\xbf\xe9\r\n\rb";
  g_autofree gchar *text = det_text_decode (latin1, sizeof latin1 - 1, NULL);

  g_assert_cmpstr (text, ==, "\u00e9\n\nb");
}

static void
assert_load_fails (const DetModelKind *kind, const gchar *name, DetError code,
    const gchar *cause)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *pattern = g_strconcat ("*", name, cause, NULL);

  g_assert_null (det_model_load (kind, name, &one_block, &error));
  assert_message (error, code, pattern);
}

static void
test_not_a_model (void)
{
  static const gchar *const cases[][2] = {
    { "", ": the file is empty" },
    { "\ufeff \n", ": the file is empty" },
    { "\n\n<!DOCTYPE html>\n<html><meta charset=utf-8>", ": this is an HTML*" },
    { "<?xml version='1.0'?><!-- x --><HTML>", ": this is an HTML page*" },
    { "version https://git-lfs.github.com/spec/v1", ": this is a Git LFS*" },
    { "\x1f\x8b\x08\x01", ": the compressed file is cut off*" },
    { "PK\x03\x04", ": the file is binary or compressed*" },
    { "<svg/>", ": line 1: this is not an OpenCV model*<svg>*" },
    { "<opencv_storage/>", ": the file holds no *" },
    { "%YAML:1.0\ncamera:\n  fx: 1", ": line 2: 'camera' does not start*" },
    { "Not Found", ": line 1: 'Not' does not start*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *path = write_file ("model.xml", cases[i][0], -1);

    assert_load_fails (DET_MODEL_CASCADE, path, DET_ERROR_FORMAT, cases[i][1]);
    assert_load_fails (DET_MODEL_HOG, path, DET_ERROR_FORMAT, cases[i][1]);
  }
}

static void
test_wrong_kind (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autofree gchar *path = sample_path (samples[i].name);

    if (samples[i].kind == DET_MODEL_HOG)
      assert_load_fails (DET_MODEL_CASCADE, path, DET_ERROR_FORMAT,
          ": this is *, not a Haar or LBP cascade: use it with cudahog");
    else
      assert_load_fails (DET_MODEL_HOG, path, DET_ERROR_FORMAT,
          ": this is a cascade, not a HOG model: use it with cudahaar");
  }
  assert_load_fails (
      DET_MODEL_CASCADE, "people", DET_ERROR_FORMAT, ": this is a HOG model*");
}

static void
test_not_a_file (void)
{
  g_autofree gchar *path = write_file ("model.xml", "", 0);

  g_assert_cmpint (truncate (path, DET_MAX_MODEL_BYTES + 1), ==, 0);
  assert_load_fails (DET_MODEL_HOG, path, DET_ERROR_LIMIT, ": *134217728");
  g_assert_cmpint (unlink (path), ==, 0);
  assert_load_fails (
      DET_MODEL_HOG, path, DET_ERROR_NOT_FOUND, ": No such file*");
  g_assert_cmpint (mkfifo (path, 0600), ==, 0);
  assert_load_fails (DET_MODEL_HOG, path, DET_ERROR_READ, ": *not a regular*");
  assert_load_fails (
      DET_MODEL_HOG, g_get_user_data_dir (), DET_ERROR_READ, ": *a folder*");
}

static gchar *
install_sample (const gchar *sample, const gchar *name)
{
  g_autofree gchar *text = sample_text (sample);

  return write_file (name, text, -1);
}

static void
assert_label (const DetModelKind *kind, const gchar *name, const gchar *label)
{
  g_autoptr (DetWindowModel) model = load_ok (kind, name);

  g_assert_cmpstr (model_label (model), ==, label);
}

static void
test_short_names (void)
{
  g_autofree gchar *search =
      g_strconcat (":/nowhere:", g_get_user_data_dir (), "/own", NULL);

  g_free (
      install_sample ("haar.xml", "opencv4/haarcascades/haarcascade_ear.xml"));
  g_free (install_sample ("lbp.xml", "own/eye.xml"));
  g_free (install_sample ("weights.txt", "own/bike.txt"));
  assert_label (DET_MODEL_CASCADE, "ear", "ear");
  assert_label (DET_MODEL_CASCADE, "haarcascade_ear.xml", "haarcascade_ear");
  assert_load_fails (
      DET_MODEL_CASCADE, "era", DET_ERROR_NOT_FOUND, "'*are:* ear*");
  assert_load_fails (
      DET_MODEL_HOG, "bike", DET_ERROR_NOT_FOUND, "'*are: daimler, people");

  g_setenv (PATH_VARIABLE, search, TRUE);
  assert_label (DET_MODEL_HOG, "bike", "bike");
  assert_load_fails (
      DET_MODEL_HOG, "car", DET_ERROR_NOT_FOUND, "'*are: bike, d*");

  g_autoptr (DetWindowModel) own_before_installed =
      load_ok (DET_MODEL_CASCADE, "eye");

  g_assert_true (det_cascade_of (own_before_installed)->is_lbp);
  g_unsetenv (PATH_VARIABLE);
}

static void
test_both_spellings_of_licence (void)
{
  g_free (install_sample (
      "haar.xml", "opencv4/haarcascades/haarcascade_license_plate_a.xml"));
  g_free (install_sample (
      "haar.xml", "opencv4/haarcascades/haarcascade_licence_plate_b.xml"));
  assert_label (DET_MODEL_CASCADE, "licence_plate_a", "licence_plate_a");
  assert_label (DET_MODEL_CASCADE, "license_plate_a", "license_plate_a");
  assert_label (DET_MODEL_CASCADE, "license_plate_b", "license_plate_b");
}

static void
append_gzip (GByteArray *file, gconstpointer data, gsize size)
{
  g_autoptr (GConverter) zlib =
      G_CONVERTER (g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1));
  guint8 packed[4096];
  gsize n_read, n_written;

  g_assert_cmpint (g_converter_convert (zlib, data, size, packed, sizeof packed,
                       G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL),
      ==, G_CONVERTER_FINISHED);
  g_byte_array_append (file, packed, n_written);
}

static void
test_gzip (void)
{
  g_autofree gchar *text = sample_text ("haar.xml");
  g_autoptr (DetWindowModel) expected = parse_ok (DET_MODEL_CASCADE, text);
  g_autoptr (GByteArray) file = g_byte_array_new ();

  append_gzip (file, text, 100);
  append_gzip (file, text + 100, strlen (text + 100));

  g_autofree gchar *path =
      write_file ("cudadetect/models/packed.xml.gz", file->data, file->len);
  g_autoptr (DetWindowModel) model = load_ok (DET_MODEL_CASCADE, "packed");

  g_assert_cmpstr (model->parent.digest, ==, expected->parent.digest);
  assert_load_fails (
      DET_MODEL_HOG, path, DET_ERROR_FORMAT, ": this is a cascade*");
  for (gsize size = 2; size < file->len; size += 50) {
    g_free (write_file ("cudadetect/models/packed.xml.gz", file->data, size));
    assert_load_fails (DET_MODEL_CASCADE, path, DET_ERROR_FORMAT, ": *");
  }
  file->data[file->len - 5] ^= 1;
  g_free (
      write_file ("cudadetect/models/packed.xml.gz", file->data, file->len));
  assert_load_fails (DET_MODEL_CASCADE, path, DET_ERROR_FORMAT, ": *damaged");
  g_assert_no_errno (unlink (path));
}

static void
test_gzip_past_the_limit (void)
{
  g_autofree gchar *mebibyte = g_strnfill (1 << 20, ' ');
  g_autoptr (GByteArray) member = g_byte_array_new ();
  g_autoptr (GByteArray) file = g_byte_array_new ();

  append_gzip (member, mebibyte, 1 << 20);
  for (guint i = 0; i < 4096; i++)
    g_byte_array_append (file, member->data, member->len);

  g_autofree gchar *path = write_file ("huge.xml.gz", file->data, file->len);

  assert_load_fails (DET_MODEL_HOG, path, DET_ERROR_LIMIT,
      ": the file unpacks to more than*134217728*");
}

static void
test_labels (void)
{
  static const gchar *const cases[][2] = {
    { "haarcascade_frontalface_alt2.xml", "face" },
    { "lbpcascade_profileface.xml", "face" },
    { "haarcascade_lefteye_2splits.xml", "eye" },
    { "haarcascade_fullbody.xml", "person" },
    { "sign.xml.gz", "sign" },
    { "eyebrow.v2.xml", "eyebrow.v2" },
    { "no \"extension\"", "no \"extension\"" },
    { "caf\xe9.xml", "caf\ufffd" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *path = install_sample ("haar.xml", cases[i][0]);

    assert_label (DET_MODEL_CASCADE, path, cases[i][1]);
  }
}

static gpointer
load_cascade (gpointer path)
{
  for (gint i = 0; i < 20; i++)
    test_model_unref (load_ok (DET_MODEL_CASCADE, path));
  return load_ok (DET_MODEL_CASCADE, path);
}

static void
test_streams_share_a_model (void)
{
  g_autofree gchar *path = install_sample ("haar.xml", "model.xml");
  GThread *threads[8];
  DetWindowModel *models[G_N_ELEMENTS (threads)];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, load_cascade, path);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++) {
    models[i] = g_thread_join (threads[i]);
    g_assert_true (models[i] == models[0]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    test_model_unref (models[i]);
}

static void
test_changes_are_read_anew (void)
{
  const DetHogHints linear = { one_block.window, FALSE, FALSE };
  g_autofree gchar *path = install_sample ("weights.txt", "model");
  g_autofree gchar *same_size = edited_sample ("weights.txt", "-4.5", "-9.5");
  g_autoptr (DetWindowModel) before = load_ok (DET_MODEL_HOG, path);
  g_autoptr (DetWindowModel) hinted =
      test_model_load (DET_MODEL_HOG, path, &linear);

  g_free (write_file ("model", same_size, -1));

  g_autoptr (DetWindowModel) after = load_ok (DET_MODEL_HOG, path);

  g_assert_true (det_hog_of (before)->gamma && !det_hog_of (hinted)->gamma);
  g_assert_cmpfloat (det_hog_of (before)->weights[0], ==, -4.5f);
  g_assert_cmpfloat (det_hog_of (after)->weights[0], ==, -9.5f);
}

/* Compiles such a locale, as few machines have one installed. */
static gboolean
enter_decimal_comma_locale (void)
{
  g_autofree gchar *source = write_file ("comma.source",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
      "END LC_NUMERIC\n",
      -1);
  g_autofree gchar *target =
      g_build_filename (g_get_user_data_dir (), "comma", NULL);
  gchar *command[] = { "localedef", "--quiet", "-c", "-i", source, target,
    NULL };

  g_spawn_sync (NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
      NULL, NULL, NULL);
  g_setenv ("LOCPATH", g_get_user_data_dir (), TRUE);
  return setlocale (LC_NUMERIC, "comma") != NULL;
}

static void
test_decimal_comma_locale (void)
{
  if (!enter_decimal_comma_locale ()) {
    g_test_skip ("localedef or its character maps are not installed");
    return;
  }
  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");

  g_autoptr (DetWindowModel) model =
      parse_sample (DET_MODEL_HOG, "descriptor.yml");

  setlocale (LC_NUMERIC, "C");
  g_assert_true (
      det_hog_of (model)->clip == 0.2f && det_hog_of (model)->bias == -1.5f);
}

static guint
load_folder (const gchar *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const gchar *name;
  guint count = 0;

  for (; dir && (name = g_dir_read_name (dir)); count++)
    test_model_unref (load_ok (DET_MODEL_CASCADE, name));
  return count;
}

static void
test_packaged_cascades (void)
{
  if (load_folder ("/usr/share/opencv4/haarcascades") == 0) {
    g_test_skip ("opencv-data is not installed");
    return;
  }
  g_assert_cmpuint (load_folder ("/usr/share/opencv4/lbpcascades"), >, 0);

  g_autoptr (DetWindowModel) model =
      load_ok (DET_MODEL_CASCADE, "frontalface_default");

  g_assert_true (det_cascade_of (model)->n_stages == 25 &&
      det_cascade_of (model)->n_nodes == 2913);
  g_assert_cmpstr (model_label (model), ==, "face");
}

static int
remove_entry (
    const char *path, const struct stat *info, int type, struct FTW *at)
{
  return remove (path);
}

int
main (int argc, char **argv)
{
  g_autofree gchar *folder = g_dir_make_tmp ("models-XXXXXX", NULL);

  g_setenv ("XDG_DATA_HOME", folder, TRUE);
  g_unsetenv (PATH_VARIABLE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/files/variants", test_variants);
  g_test_add_func ("/files/decoded-text", test_decoded_text);
  g_test_add_func ("/files/not-a-model", test_not_a_model);
  g_test_add_func ("/files/wrong-kind", test_wrong_kind);
  g_test_add_func ("/files/not-a-file", test_not_a_file);
  g_test_add_func ("/files/short-names", test_short_names);
  g_test_add_func ("/files/licence", test_both_spellings_of_licence);
  g_test_add_func ("/files/gzip", test_gzip);
  g_test_add_func ("/files/gzip-past-the-limit", test_gzip_past_the_limit);
  g_test_add_func ("/files/labels", test_labels);
  g_test_add_func ("/files/changes", test_changes_are_read_anew);
  g_test_add_func ("/files/decimal-comma-locale", test_decimal_comma_locale);
  g_test_add_func ("/files/packaged-cascades", test_packaged_cascades);
  g_test_add_func ("/files/sharing", test_streams_share_a_model);

  int status = g_test_run ();

  nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return status;
}
