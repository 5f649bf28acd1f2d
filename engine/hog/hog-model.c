#include "engine/hog/hog-model.h"

/* The score at which a built-in model's box is as likely false as true. */
#define EVEN_SCORE 1.4
#define LOG_ODDS_PER_SCORE 2.0

#define WEIGHT_ROUNDING 1e-3F

/* Each ends in its bias. */
static const gfloat people_weights[] = {
#include "data/people.inc"
};
static const gfloat daimler_weights[] = {
#include "data/daimler.inc"
};

static const DetHogHints people_hints = { { 64, 128 }, TRUE, FALSE };
static const DetHogHints daimler_hints = { { 48, 96 }, FALSE, FALSE };

static void
read_builtin (DetModel *model, const gchar *name)
{
  DetHogModel *self = (DetHogModel *) model;
  gboolean is_people = g_str_equal (name, "people");
  const DetHogHints *hints = is_people ? &people_hints : &daimler_hints;
  const gfloat *weights = is_people ? people_weights : daimler_weights;
  gsize size = is_people ? sizeof people_weights : sizeof daimler_weights;

  det_model_set_label (model, "person");
  self->parent.window = hints->window;
  self->parent.margin_x = is_people ? 0.25 : 0;
  self->parent.margin_y = is_people ? 0.125 : 0;
  self->hog = det_hog_standard (hints);
  self->hog.n_weights = size / sizeof *weights - 1;
  self->hog.weights = g_memdup2 (weights, size);
  self->hog.bias = weights[self->hog.n_weights];
}

static void
hash (const DetModel *model, GChecksum *checksum)
{
  const DetWindowModel *self = DET_WINDOW_MODEL (model);
  const DetHog *hog = det_hog_of (self);
  const gfloat shape[] = { self->window.width, self->window.height,
    hog->block.width, hog->block.height, hog->block_stride.width,
    hog->block_stride.height, hog->cell.width, hog->cell.height, hog->bins,
    hog->max_levels, hog->sigma, hog->clip, hog->gamma, hog->signed_gradients,
    hog->bias };

  det_checksum_add (checksum, shape, G_N_ELEMENTS (shape));
  det_checksum_add (checksum, hog->weights, hog->n_weights);
}

static void
clear (DetModel *model)
{
  g_free (det_hog_of (DET_WINDOW_MODEL (model))->weights);
}

/* Size limits that exclude each other would leave nothing to scan. A cascade
 * takes the nearest size instead, as in OpenCV. */
static gboolean
check_settings (
    const DetModel *model, const DetSettings *settings, GError **error)
{
  const DetWindowSettings *own = (const DetWindowSettings *) settings;

  return det_window_check_settings (model, settings, error) &&
      det_check_range ("stride", own->stride, 1, DET_MAX_HOG_WINDOW, error) &&
      det_check_range ("padding", own->padding, 0, DET_MAX_HOG_WINDOW, error) &&
      det_check_range ("hit-threshold", own->hit_threshold, -G_MAXDOUBLE,
          G_MAXDOUBLE, error) &&
      det_check_size_limits (settings, error);
}

static DetScanner *
scanner_new (DetDevice *device, DetWindowModel *model, GError **error)
{
  return device->ops->hog_scanner_new (device, model, error);
}

static void
rate (DetObject *object)
{
  object->confidence =
      1 / (1 + exp (LOG_ODDS_PER_SCORE * (EVEN_SCORE - object->score)));
}

/* Of another model, all that is known is that its SVM decides at 0. */
static void
rate_by_decision (DetObject *object)
{
  object->confidence = 1 / (1 + exp (-LOG_ODDS_PER_SCORE * object->score));
}

/* Files round the weights, and some leave out the bias. */
static gboolean
has_weights (const DetHog *hog, const gfloat *weights, gsize n_with_bias)
{
  if ((gsize) hog->n_weights != n_with_bias - 1)
    return FALSE;
  for (gint i = 0; i < hog->n_weights; i++) {
    if (fabsf (hog->weights[i] - weights[i]) > WEIGHT_ROUNDING)
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_file (
    DetModel *model, DetModelFile *file, gconstpointer hints, GError **error)
{
  DetHogModel *self = (DetHogModel *) model;

  if (!det_hog_read (model, file, hints, error))
    return FALSE;
  if (!has_weights (
          &self->hog, people_weights, G_N_ELEMENTS (people_weights)) &&
      !has_weights (
          &self->hog, daimler_weights, G_N_ELEMENTS (daimler_weights)))
    self->parent.rate = rate_by_decision;
  return TRUE;
}

static const gchar *const builtins[] = { "people", "daimler", NULL };

const DetWindowKind det_hog_kind = {
  .parent = {
    .description = "a HOG model",
    .element = "cudahog",
    .size = sizeof (DetHogModel),
    .settings_size = sizeof (DetWindowSettings),
    .needs = DET_FRAME_GRAY,
    .hints_size = sizeof (DetHogHints),
    .default_hints = &people_hints,
    .builtins = builtins,
    .recognise = det_hog_recognise,
    .read = read_file,
    .read_builtin = read_builtin,
    .hash = hash,
    .clear = clear,
    .check_settings = check_settings,
    .detector_new = det_window_detector_new,
  },
  .precision = DET_PRECISION_DOUBLE,
  .scale_factor = 1.05,
  .min_neighbors = 2,
  .plan_area = det_hog_plan_area,
  .scanner_new = scanner_new,
  .rate = rate,
};
