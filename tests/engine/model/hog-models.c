/* What the HOG loaders make of good and bad content. */

#include "tests/engine/model/model-helpers.h"

#define KIND DET_MODEL_HOG

/* All the samples hold this model, or its negative. */
static void
assert_sample_weights (const DetWindowModel *model, gfloat sign, gfloat bias)
{
  g_assert_cmpint (det_hog_of (model)->n_weights, ==, 36);
  for (gint i = 0; i < 36; i++)
    g_assert_cmpfloat (det_hog_of (model)->weights[i], ==, sign * (i - 18) / 4);
  g_assert_cmpfloat (det_hog_of (model)->bias, ==, bias);
}

static void
test_every_format (void)
{
  static const gchar *const samples[] = { "descriptor.yml", "descriptor.xml",
    "descriptor.json", "svm.xml", "svr.yml", "weights.txt", "opencv5.yml",
    "base64.yml", "base64.xml", "base64.json" };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autoptr (DetWindowModel) model = parse_sample (KIND, samples[i]);
    const DetHog *hog = det_hog_of (model);

    assert_sample_weights (model, 1, -1.5f);
    g_assert_true (hog->sigma == 4 && hog->clip == 0.2f && hog->bins == 9);
    g_assert_true (
        hog->gamma && !hog->signed_gradients && hog->max_levels == 64);
    g_assert_true (model->margin_x == 0 && model->margin_y == 0);
  }
}

static DetWindowModel *
parse_edited (const gchar *sample, const gchar *from, const gchar *to)
{
  g_autofree gchar *text = edited_sample (sample, from, to);

  return parse_ok (KIND, text);
}

static void
test_descriptor_settings (void)
{
  const gchar *file = "descriptor.yml";
  g_autoptr (DetWindowModel) plain = parse_sample (KIND, file);
  g_autoptr (DetWindowModel) linear = parse_edited (file, "ion: 1", "ion: 0");
  g_autoptr (DetWindowModel) is_signed =
      parse_edited (file, "ient: 0", "ient: 1");
  g_autoptr (DetWindowModel) old = parse_edited (file, "signedGradient: 0", "");
  g_autoptr (DetWindowModel) automatic =
      parse_edited (file, "ma: 4.", "ma: -1");
  g_autoptr (DetWindowModel) unbiased = parse_edited (file, "-1.5 ]", "]");

  g_assert_false (det_hog_of (linear)->gamma);
  g_assert_true (det_hog_of (is_signed)->signed_gradients);
  g_assert_cmpstr (linear->parent.digest, !=, plain->parent.digest);
  g_assert_cmpstr (is_signed->parent.digest, !=, plain->parent.digest);
  g_assert_cmpstr (old->parent.digest, ==, plain->parent.digest);
  g_assert_cmpstr (automatic->parent.digest, ==, plain->parent.digest);
  assert_sample_weights (unbiased, 1, 0);
}

static void
test_object_is_label_1_or_the_larger (void)
{
  static const struct {
    const gchar *labels;
    gfloat sign;
  } cases[] = { { "0 1", 1 }, { "1 2", -1 }, { "1 -1", -1 }, { "2 5", 1 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (DetWindowModel) model =
        parse_edited ("svm.xml", "-1 1", cases[i].labels);

    assert_sample_weights (model, cases[i].sign, -1.5f * cases[i].sign);
  }
}

/* As when both were written into one FileStorage. */
static void
test_descriptor_beside_an_svm (void)
{
  g_autofree gchar *svm = sample_text ("svr.yml");
  g_autofree gchar *linear =
      edited_sample ("descriptor.yml", "ion: 1", "ion: 0");
  g_autoptr (DetWindowModel) expected = parse_ok (KIND, linear);

  *strstr (linear, "SVMDetector") = '\0';

  g_autofree gchar *both = g_strconcat (linear, "\n...\n", svm, NULL);

  assert_same_model (expected, both);
}

static gchar *
weights_as (const gchar *start, const gchar *separator, const gchar *end)
{
  g_autofree gchar *text = sample_text ("weights.txt");
  g_auto (GStrv) numbers = g_strsplit (g_strchomp (text), "\n", -1);
  g_autofree gchar *joined = g_strjoinv (separator, numbers);

  return g_strconcat (start, joined, end, NULL);
}

static void
test_lists (void)
{
  static const gchar *const styles[][3] = {
    { "", ",", "" },
    { "\n\n", "\t", "\n\n" },
    { "[", ", ", "]" },
    { "[[", "]\n [", "]]" },
    { "array([", ",\n  ", "],\n  dtype=float32)" },
    { "[np.float64(", "), np.float32(", ")]" },
    { "(", ";\n", ")" },
    { "\"", "\",\"", "\"" },
    { "/* 1.0, 2 */ {", "f, // 3\n", "f};" },
    { "# weights: 37\n", "e+00 ", "e0 # bias" },
    { "%YAML:1.0\nw: !!opencv-matrix\n  rows: 37\n  data: [", ",", "]" },
    { "<opencv_storage><w>", " ", "</w></opencv_storage>" },
  };
  g_autoptr (DetWindowModel) clean = parse_sample (KIND, "weights.txt");

  for (gsize i = 0; i < G_N_ELEMENTS (styles); i++) {
    g_autofree gchar *text =
        weights_as (styles[i][0], styles[i][1], styles[i][2]);

    assert_same_model (clean, text);
  }
}

static void
test_commas_between_digits (void)
{
  g_autofree gchar *row = repeated ("1,", 36);
  g_autofree gchar *column = repeated ("\n0,25", 18);
  g_autoptr (DetWindowModel) whole_numbers = parse_ok (KIND, row);

  g_assert_cmpfloat (det_hog_of (whole_numbers)->weights[35], ==, 1);
  assert_refused (
      KIND, column, DET_ERROR_FORMAT, "line 2: '0,25' may be*decimal comma*");
}

static void
test_more_than_a_list (void)
{
  g_autofree gchar *footer = weights_as ("", "\n", "\nEND");
  g_autofree gchar *keyed = weights_as ("{\"w\": [", ", ", "], \"bias\": 1}");

  assert_refused (KIND, footer, DET_ERROR_FORMAT, "line 38: 'END' is not a*");
  assert_refused (KIND, keyed, DET_ERROR_FORMAT, "*'w' is one of several*");
}

static void
test_hints (void)
{
  const DetHogHints daimler = { { 48, 96 }, FALSE, TRUE };
  const DetHogHints ragged = { { 50, 96 }, FALSE, FALSE };
  const DetHogHints huge = { { 2048, 96 }, FALSE, FALSE };
  g_autofree gchar *text = repeated ("0.5 ", 1981);
  g_autoptr (DetWindowModel) model = test_model_parse (KIND, text, &daimler);
  g_autoptr (GError) misfit = NULL;
  g_autoptr (GError) untiled = NULL;
  g_autoptr (GError) too_large = NULL;

  g_assert_true (model->window.width == 48 && model->window.height == 96);
  g_assert_true (
      !det_hog_of (model)->gamma && det_hog_of (model)->signed_gradients);

  g_assert_null (det_model_parse (KIND, text, NULL, &misfit));
  assert_message (misfit, DET_ERROR_FORMAT, "*1981 weights*64x128*needs 3780*");
  g_assert_null (det_model_parse (KIND, text, &ragged, &untiled));
  assert_message (untiled, DET_ERROR_FORMAT, "*do not fill a 50x96 window");
  g_assert_null (det_model_parse (KIND, text, &huge, &too_large));
  assert_message (too_large, DET_ERROR_LIMIT, "*2048x96*limit of 1024*");
}

static void
test_bad_content (void)
{
  static const BadEdit edits[] = {
    { "descriptor.yml", "[ 16, 16 ]", "[ 24, 16 ]",
        "line 16: there are 37 weights, but a 24x16 window needs 72*" },
    { "descriptor.yml", "[ 16, 16 ]", "[ 8, 16 ]", "*not fill a 8x16 window" },
    { "descriptor.yml", "[ 16, 16 ]", "[ 1032, 16 ]", "line 4: winSize is*" },
    { "descriptor.yml", "ride: [ 8", "ride: [ 0", "line 6: blockStride is 0*" },
    { "descriptor.yml", "ze: [ 8", "ze: [ 5", "*5x8 cells do not fill*" },
    { "descriptor.yml", "nbins: 9", "nbins: 0", "line 8: nbins is 0*" },
    { "descriptor.yml", "ma: 4.", "ma: 1e-30", "line 10: winSigma is so*" },
    { "descriptor.yml", "old: 2", "old: -2", "line 12: L2HysThreshold must*" },
    { "descriptor.yml", "ion: 1", "ion: 2", "line 13: gammaCorrection is 2*" },
    { "descriptor.yml", "els: 64", "els: 0", "line 14: nlevels is 0*" },
    { "descriptor.yml", "-4.25", ".Nan", "line 17: '.Nan' is not a finite*" },
    { "descriptor.yml", "-1.5 ]", "-1.", "*cut off*']' of line 16's list" },
    { "descriptor.yml", "SVMDetector", "Other", "*has no SVMDetector*" },
    { "descriptor.yml", "or: [", "or: !!binary |", "line 16: *Base64*" },
    { "descriptor.xml", "<SVMDetector", "<SVMDetector type_id='binary'",
        "line *Base64*" },
    { "descriptor.json", "\"SVMDetector\":",
        "\"SVMDetector\": \"$base64$MWYg\", \"x\":", "line *Base64*" },
    { "opencv5.yml", "true", "maybe", "line 13: 'maybe' is not a*" },
    { "base64.yml", "AAAAAAAA", "AAAA", "line 16: the Base64 block*damaged" },
    { "base64.xml", "AAAAAAAA", "AAAA?AAAA", "*Base64 block*damaged" },
    { "base64.json", "MWYg", "MWgg", "*type of number that is not supported*" },
    { "base64.json", "AACQwAAA", "AADAfwAA", "*number 1 of*is not finite" },
    { "svm.xml", "LINEAR", "RBF", "line 5: the SVM's kernel is RBF*" },
    { "svm.xml", "-1 1", "0 1 2", "line 8: the SVM has 3 classes*" },
    { "svm.xml", "2.25 ", "", "line 10: *35 weights*16x16 window needs 36" },
    { "svm.xml", "1 0</i", "2 0</i", "*a vector's index is 2*" },
    { "svm.xml", "1. 4.", "1.", "*'alpha' should hold 2 numbers, not 1" },
    { "svm.xml", "1. 4.", "1e20 0", "*weights are too large" },
    { "svr.yml", "ors:\n      - [", "ors: []\n   other: [",
        "*no support vectors" },
    { "weights.txt", "-4.25", "nan", "line 2: 'nan' is not a finite number" },
    { "weights.txt", "-4.25", "...", "line 2: '...' is not a finite number" },
    { "weights.txt", "-4.5", "\nweight", "line 2: 'weight' does not start*" },
    { "weights.txt", "-4.5", "0 -4.5", "*38 weights*needs 36 (37 with*" },
    { "weights.txt", "-4.5", "[-4.5", "*cut off*" },
  };

  assert_edits_refused (KIND, edits, G_N_ELEMENTS (edits));
}

static void
test_limits (void)
{
  g_autofree gchar *text = edited_sample (
      "descriptor.yml", "cellSize: [ 8, 8 ]", "cellSize: [ 1, 1 ]");
  g_autofree gchar *list = repeated ("1 ", DET_MAX_HOG_WEIGHTS + 2);

  assert_refused (KIND, list, DET_ERROR_LIMIT, "*more weights than*1048576");
  assert_refused (KIND, text, DET_ERROR_LIMIT, "*2304 values*limits are 1024*");
}

static void
test_builtins (void)
{
  g_autoptr (DetWindowModel) people = load_ok (KIND, "people");
  g_autoptr (DetWindowModel) daimler = load_ok (KIND, "daimler");

  g_assert_true (people->window.width == 64 && people->window.height == 128);
  g_assert_true (
      det_hog_of (people)->gamma && det_hog_of (people)->bias == -6.66579151f);
  g_assert_true (people->margin_x == 0.25 && people->margin_y == 0.125);
  g_assert_cmpstr (model_label (people), ==, "person");

  g_assert_true (daimler->window.width == 48 && daimler->window.height == 96);
  g_assert_true (
      !det_hog_of (daimler)->gamma && det_hog_of (daimler)->bias == -9.063785f);
  g_assert_cmpstr (model_label (daimler), ==, "person");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/hog/every-format", test_every_format);
  g_test_add_func ("/hog/descriptor-settings", test_descriptor_settings);
  g_test_add_func ("/hog/class-labels", test_object_is_label_1_or_the_larger);
  g_test_add_func (
      "/hog/descriptor-beside-an-svm", test_descriptor_beside_an_svm);
  g_test_add_func ("/hog/lists", test_lists);
  g_test_add_func ("/hog/commas-between-digits", test_commas_between_digits);
  g_test_add_func ("/hog/more-than-a-list", test_more_than_a_list);
  g_test_add_func ("/hog/hints", test_hints);
  g_test_add_func ("/hog/bad-content", test_bad_content);
  g_test_add_func ("/hog/limits", test_limits);
  g_test_add_func ("/hog/builtins", test_builtins);
  return g_test_run ();
}
