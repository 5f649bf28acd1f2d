/* HOGDescriptor files, linear ml::SVM files and bare weights. */

#include <math.h>

#include "engine/hog/hog-model.h"

DetHog
det_hog_standard (const DetHogHints *hints)
{
  return (DetHog){
    .block = { 16, 16 },
    .block_stride = { 8, 8 },
    .cell = { 8, 8 },
    .bins = 9,
    .max_levels = 64,
    .sigma = 4,
    .clip = 0.2f,
    .gamma = hints->gamma,
    .signed_gradients = hints->signed_gradients,
  };
}

static gboolean
is_tiled (DetSize whole, DetSize part, DetSize step)
{
  return whole.width >= part.width && whole.height >= part.height &&
      (whole.width - part.width) % step.width == 0 &&
      (whole.height - part.height) % step.height == 0;
}

/* Sets the number of weights that the geometry asks for. */
static void
check_geometry (DetStorage *storage, gint line, DetHogModel *model)
{
  DetHog *hog = &model->hog;
  DetSize window = model->parent.window;

  if (MAX (window.width, window.height) > DET_MAX_HOG_WINDOW)
    det_storage_fail (storage, DET_ERROR_LIMIT, line,
        "the %dx%d window is past the limit of %d pixels a side", window.width,
        window.height, DET_MAX_HOG_WINDOW);
  if (!is_tiled (hog->block, hog->cell, hog->cell))
    det_storage_fail (storage, DET_ERROR_FORMAT, line,
        "%dx%d cells do not fill a %dx%d block", hog->cell.width,
        hog->cell.height, hog->block.width, hog->block.height);
  if (!is_tiled (window, hog->block, hog->block_stride))
    det_storage_fail (storage, DET_ERROR_FORMAT, line,
        "%dx%d blocks at a stride of %dx%d do not fill a %dx%d window",
        hog->block.width, hog->block.height, hog->block_stride.width,
        hog->block_stride.height, window.width, window.height);
  if (!det_storage_ok (storage))
    return;

  DetSize blocks = det_hog_window_blocks (hog, window);
  gint values = det_hog_block_values (hog);
  gint64 length = (gint64) values * blocks.width * blocks.height;

  if (values > DET_MAX_HOG_BLOCK_VALUES || length > DET_MAX_HOG_WEIGHTS)
    det_storage_fail (storage, DET_ERROR_LIMIT, line,
        "a block has %d values and a window %" G_GINT64_FORMAT
        ", and the limits are %d and %d",
        values, length, DET_MAX_HOG_BLOCK_VALUES, DET_MAX_HOG_WEIGHTS);
  else
    hog->n_weights = length;
}

static void
use_hints (DetStorage *storage, DetHogModel *model, const DetHogHints *hints)
{
  model->parent.window = hints->window;
  model->hog = det_hog_standard (hints);
  check_geometry (storage, 0, model);
}

/* The weights and then, optionally, the bias. */
static void
read_weights (DetStorage *storage, const DetEntry *list, DetHogModel *model)
{
  DetHog *hog = &model->hog;
  guint found = det_entry_count_words (list), length = hog->n_weights;
  DetNumbers numbers = det_entry_numbers (storage, list, found);

  /* Report a word that is not a number before a wrong count. */
  hog->weights = g_new0 (gfloat, length);
  for (guint i = 0; i < found && i <= length; i++)
    *(i < length ? &hog->weights[i] : &hog->bias) =
        det_numbers_real (&numbers, DET_MAX_WEIGHT);
  if (found > length + 1)
    det_numbers_real (&numbers, DET_MAX_WEIGHT);
  if (found != length && found != length + 1)
    det_storage_fail (storage, DET_ERROR_FORMAT, list->line,
        "there are %u weights, but a %dx%d window needs %u (%u with the bias)",
        found, model->parent.window.width, model->parent.window.height, length,
        length + 1);
}

/* The numbers of a plain list or of an opencv-matrix. */
static const DetEntry *
get_vector (DetStorage *storage, const DetEntry *parent, const gchar *name)
{
  const DetEntry *entry = det_entry_get (storage, parent, name);
  const DetEntry *data = det_entry_find (entry, "data");

  return data ? data : entry;
}

static void
read_normalisation (DetStorage *storage, const DetEntry *top, DetHog *hog)
{
  hog->sigma = det_entry_get_float (storage, top, "winSigma");
  if (hog->sigma <= 0)
    hog->sigma = (hog->block.width + hog->block.height) / 8.0f;
  if (hog->sigma < 0.01f)
    det_storage_fail (storage, DET_ERROR_FORMAT,
        det_entry_get (storage, top, "winSigma")->line,
        "winSigma is so small that it hides the whole block");

  hog->clip = det_entry_get_float (storage, top, "L2HysThreshold");
  if (hog->clip <= 0)
    det_storage_fail (storage, DET_ERROR_FORMAT,
        det_entry_get (storage, top, "L2HysThreshold")->line,
        "L2HysThreshold must be above 0");
}

static void
read_descriptor (DetStorage *storage, const DetEntry *top, DetHogModel *model,
    const DetHogHints *hints)
{
  DetHog *hog = &model->hog;

  *hog = det_hog_standard (hints);
  model->parent.window =
      det_entry_get_size (storage, top, "winSize", 1, DET_MAX_HOG_WINDOW);
  hog->block =
      det_entry_get_size (storage, top, "blockSize", 1, DET_MAX_HOG_BLOCK);
  hog->block_stride =
      det_entry_get_size (storage, top, "blockStride", 1, DET_MAX_HOG_BLOCK);
  hog->cell =
      det_entry_get_size (storage, top, "cellSize", 1, DET_MAX_HOG_BLOCK);
  hog->bins = det_entry_get_int (storage, top, "nbins", 2, DET_MAX_HOG_BINS);
  hog->gamma = det_entry_get_flag (storage, top, "gammaCorrection");
  hog->signed_gradients = det_entry_get_flag (storage, top, "signedGradient");
  if (det_entry_find (top, "nlevels"))
    hog->max_levels =
        det_entry_get_int (storage, top, "nlevels", 1, DET_MAX_LEVELS);
  read_normalisation (storage, top, hog);
  check_geometry (storage, top->line, model);
}

static void
read_descriptor_weights (
    DetStorage *storage, const DetEntry *top, DetHogModel *model)
{
  if (!det_entry_find (top, "SVMDetector"))
    det_storage_fail (storage, DET_ERROR_FORMAT, top->line,
        "this HOG descriptor has no SVMDetector: it is cut off, or was saved "
        "before setSVMDetector");
  read_weights (storage, get_vector (storage, top, "SVMDetector"), model);
}

static void
check_svm_is_linear (DetStorage *storage, const DetEntry *top)
{
  const DetEntry *entry =
      det_entry_get (storage, det_entry_get (storage, top, "kernel"), "type");
  g_autofree gchar *kernel = det_entry_dup_word (entry);

  if (!g_str_equal (kernel, "LINEAR"))
    det_storage_fail (storage, DET_ERROR_FORMAT, entry->line,
        "the SVM's kernel is %s, and only LINEAR can be scanned", kernel);
}

/* A classifier's decision value is positive for the first of its two labels.
 * The object is label 1, or else the larger. A regression has no labels. */
static gdouble
read_svm_sign (DetStorage *storage, const DetEntry *top)
{
  if (!det_entry_find (top, "class_labels"))
    return 1;

  const DetEntry *entry = get_vector (storage, top, "class_labels");
  guint n_classes = det_entry_count_words (entry);

  if (n_classes != 2)
    det_storage_fail (storage, DET_ERROR_FORMAT, entry->line,
        "the SVM has %u classes, and a detector needs 2", n_classes);

  DetNumbers labels = det_entry_numbers (storage, entry, 2);
  gdouble first = det_numbers_real (&labels, G_MAXINT + 1.0);
  gdouble second = det_numbers_real (&labels, G_MAXINT + 1.0);

  return first == 1 || (second != 1 && first > second) ? 1 : -1;
}

/* Returns the factor of each of the file's support vectors. */
static gdouble *
read_svm_factors (DetStorage *storage, const DetEntry *function, gint n_vectors)
{
  gdouble *factors = g_new0 (gdouble, n_vectors);
  const DetEntry *index = det_entry_find (function, "index");
  gint count = det_entry_get_int (storage, function, "sv_count", 1, n_vectors);
  DetNumbers alphas = det_entry_numbers (
      storage, det_entry_get (storage, function, "alpha"), count);
  DetNumbers indices = { 0 };

  if (index)
    indices = det_entry_numbers (storage, index, count);
  for (gint i = 0; i < count; i++) {
    gint vector = index
        ? det_numbers_int (&indices, "a vector's index", 0, n_vectors - 1)
        : i;

    factors[vector] += det_numbers_real (&alphas, DET_MAX_WEIGHT);
  }
  return factors;
}

static void
sum_support_vectors (DetStorage *storage, const DetEntry *vectors,
    const gdouble *factors, gdouble sign, DetHogModel *model)
{
  DetHog *hog = &model->hog;
  g_autofree gdouble *sums = g_new0 (gdouble, hog->n_weights);

  for (const DetEntry *e = vectors->children; e && det_storage_ok (storage);
       e = e->next, factors++) {
    guint found = det_entry_count_words (e);
    DetNumbers numbers = det_entry_numbers (storage, e, found);

    if (found != (guint) hog->n_weights)
      det_storage_fail (storage, DET_ERROR_FORMAT, e->line,
          "the SVM has %u weights, but a %dx%d window needs %d", found,
          model->parent.window.width, model->parent.window.height,
          hog->n_weights);
    for (gint i = 0; i < hog->n_weights; i++)
      sums[i] += *factors * det_numbers_real (&numbers, DET_MAX_WEIGHT);
  }

  hog->weights = g_new0 (gfloat, hog->n_weights);
  for (gint i = 0; i < hog->n_weights; i++) {
    if (fabs (sums[i]) <= DET_MAX_WEIGHT)
      hog->weights[i] = sign * sums[i];
    else
      det_storage_fail (storage, DET_ERROR_FORMAT, vectors->line,
          "the SVM's weights are too large");
  }
}

static void
read_svm (DetStorage *storage, const DetEntry *top, DetHogModel *model)
{
  check_svm_is_linear (storage, top);

  gdouble sign = read_svm_sign (storage, top);
  const DetEntry *vectors = det_entry_get (storage, top, "support_vectors");
  const DetEntry *function = det_entry_get (
      storage, det_entry_get (storage, top, "decision_functions"), "_");
  DetNumbers rho =
      det_entry_numbers (storage, det_entry_get (storage, function, "rho"), 1);

  model->hog.bias = -sign * det_numbers_real (&rho, DET_MAX_WEIGHT);
  if (vectors->n_children == 0) {
    det_storage_fail (storage, DET_ERROR_FORMAT, vectors->line,
        "the SVM has no support vectors");
    return;
  }

  g_autofree gdouble *factors =
      read_svm_factors (storage, function, vectors->n_children);

  sum_support_vectors (storage, vectors, factors, sign, model);
}

/* An ml::SVMSGD, which is always linear. */
static void
read_sgd (DetStorage *storage, const DetEntry *top, DetHogModel *model)
{
  DetNumbers shift =
      det_entry_numbers (storage, det_entry_get (storage, top, "shift"), 1);
  const DetEntry *weights = get_vector (storage, top, "weights");

  read_weights (storage, weights, model);
  det_entry_numbers (storage, weights, model->hog.n_weights);
  model->hog.bias = det_numbers_real (&shift, DET_MAX_WEIGHT);
}

static gboolean
holds_numbers (const DetEntry *entry)
{
  g_autofree gchar *word = det_entry_dup_word (entry);

  return entry->packed ||
      (det_entry_count_words (entry) > 1 &&
          g_regex_match_simple (
              "^([-+.\\d]|nan$|inf$)", word, G_REGEX_CASELESS, 0));
}

/* The file's only entry, or the data of its only matrix. */
static const DetEntry *
find_bare_weights (DetModelFile *file)
{
  const DetEntry *top = det_model_file_get_entries (file);

  if (!top || top->next)
    return NULL;

  const DetEntry *matrix = det_entry_find (top, "data");
  const DetEntry *list = matrix ? matrix : top;
  return holds_numbers (list) ? list : NULL;
}

/* A program may note a kernel or a winSize of its own beside its model, so
 * those keys come last. They find a model that is cut off. */
static const DetEntry *
find_svm (DetModelFile *file)
{
  const DetEntry *svm = det_model_file_find (file, "support_vectors");

  if (!svm)
    svm = det_model_file_find (file, "svmsgdType");
  return svm ? svm : det_model_file_find (file, "kernel");
}

static const DetEntry *
find_descriptor (DetModelFile *file)
{
  const DetEntry *top = det_model_file_find (file, "SVMDetector");

  if (!top)
    top = det_model_file_find (file, "L2HysThreshold");
  return top || find_svm (file) ? top : det_model_file_find (file, "winSize");
}

const gchar *
det_hog_recognise (DetModelFile *file)
{
  if (find_descriptor (file))
    return "a HOG model";
  if (find_svm (file))
    return "an SVM";
  return find_bare_weights (file) ? "a list of HOG weights" : NULL;
}

static void
refuse_file (DetModelFile *file)
{
  const DetEntry *first = det_model_file_get_entries (file);

  if (first && holds_numbers (first))
    det_storage_fail (det_model_file_get_storage (file), DET_ERROR_FORMAT,
        first->line,
        "the list '%s' is one of several entries: weights must stand alone, "
        "with the bias as their last number",
        first->name);
  else
    det_model_file_refuse (file, "HOG descriptor, SVM or list of weights");
}

gboolean
det_hog_read (
    DetModel *model, DetModelFile *file, gconstpointer hints, GError **error)
{
  DetHogModel *self = (DetHogModel *) model;
  DetStorage *storage = det_model_file_get_storage (file);
  const DetEntry *descriptor = find_descriptor (file);
  const DetEntry *svm = find_svm (file);
  const DetEntry *weights = find_bare_weights (file);

  if (descriptor)
    read_descriptor (storage, descriptor, self, hints);
  else if (svm || weights)
    use_hints (storage, self, hints);
  else
    refuse_file (file);

  if (descriptor && (!svm || det_entry_find (descriptor, "SVMDetector")))
    read_descriptor_weights (storage, descriptor, self);
  else if (svm && det_entry_find (svm, "svmsgdType"))
    read_sgd (storage, svm, self);
  else if (svm)
    read_svm (storage, svm, self);
  else if (weights)
    read_weights (storage, weights, self);
  return det_storage_check (storage, error);
}
