#include "engine/cascade/cascade-model.h"

/* The count at which a box is as likely to be false as true. */
#define EVEN_NEIGHBORS 6.0

static void
hash (const DetModel *model, GChecksum *checksum)
{
  const DetWindowModel *self = DET_WINDOW_MODEL (model);
  const DetCascade *cascade = det_cascade_of (self);

  det_checksum_add (checksum, &self->window, 1);
  det_checksum_add (checksum, &cascade->is_lbp, 1);
  det_checksum_add (checksum, cascade->stages, cascade->n_stages);
  det_checksum_add (checksum, cascade->nodes, cascade->n_nodes);
}

static void
clear (DetModel *model)
{
  const DetCascade *cascade = det_cascade_of (DET_WINDOW_MODEL (model));

  g_free (cascade->stages);
  g_free (cascade->nodes);
}

static DetScanner *
scanner_new (DetDevice *device, DetWindowModel *model, GError **error)
{
  return device->ops->cascade_scanner_new (device, model, error);
}

static void
rate (DetObject *object)
{
  object->score = object->neighbors;
  object->confidence = object->score / (object->score + EVEN_NEIGHBORS);
}

const DetWindowKind det_cascade_kind = {
  .parent = {
    .description = "a Haar or LBP cascade",
    .element = "cudahaar",
    .size = sizeof (DetCascadeModel),
    .settings_size = sizeof (DetWindowSettings),
    .needs = DET_FRAME_GRAY,
    .comes_with_opencv = TRUE,
    .recognise = det_cascade_recognise,
    .read = det_cascade_read,
    .hash = hash,
    .clear = clear,
    .check_settings = det_window_check_settings,
    .detector_new = det_window_detector_new,
  },
  .precision = DET_PRECISION_SINGLE,
  .scale_factor = 1.1,
  .min_neighbors = 3,
  .plan_area = det_cascade_plan_area,
  .scanner_new = scanner_new,
  .rate = rate,
};
