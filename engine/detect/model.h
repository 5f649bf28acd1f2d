/* A validated, immutable detector model. */

#pragma once

#include "engine/base/error.h"
#include "engine/cascade/cascade.h"
#include "engine/hog/hog.h"

typedef enum {
  DET_MODEL_CASCADE,
  DET_MODEL_HOG,
} DetModelKind;

typedef struct DetModel {
  DetModelKind kind;
  DetSize window;
  gchar *label; /* "face", "eye", "person", or else the file's stem */
  /* Between the window's edge and the object, in fractions of the window. */
  gdouble margin_x, margin_y;
  /* Equal for models that scan alike, which may then share a device copy. */
  gchar *digest;
  union {
    DetCascade cascade;
    DetHog hog;
  };
} DetModel;

/* The descriptor, for the HOG files that hold only weights. */
typedef struct {
  DetSize window;
  gboolean gamma, signed_gradients;
} DetHogHints;

/* Loads a path or a short name. Errors name the file and the cause. Without
 * @hints, bare weights belong to the descriptor of `people`. */
DetModel *det_model_load (DetModelKind kind, const gchar *name,
    const DetHogHints *hints, GError **error);

/* The same from a file's decoded text. */
DetModel *det_model_parse (DetModelKind kind, const gchar *text,
    const DetHogHints *hints, GError **error);

DetModel *det_model_ref (DetModel *model);
void det_model_unref (DetModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetModel, det_model_unref)
