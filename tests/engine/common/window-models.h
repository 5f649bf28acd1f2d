/* Window models that must load. */

#pragma once

#include "engine/cascade/cascade-model.h"
#include "engine/catalog/catalog.h"
#include "engine/hog/hog-model.h"

static inline DetWindowModel *
test_model_load (
    const DetModelKind *kind, const gchar *name, gconstpointer hints)
{
  g_autoptr (GError) error = NULL;
  DetModel *model = det_model_load (kind, name, hints, &error);

  g_assert_no_error (error);
  return DET_WINDOW_MODEL (model);
}

static inline DetWindowModel *
test_model_parse (
    const DetModelKind *kind, const gchar *text, gconstpointer hints)
{
  g_autoptr (GError) error = NULL;
  DetModel *model = det_model_parse (kind, text, hints, &error);

  g_assert_no_error (error);
  return DET_WINDOW_MODEL (model);
}

static inline void
test_model_unref (DetWindowModel *model)
{
  det_model_unref (&model->parent);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetWindowModel, test_model_unref)
