#include "config.h"

#include "engine/catalog/catalog.h"

#include "engine/base/file.h"
#include "engine/base/log.h"
#include "engine/cascade/cascade-model.h"
#include "engine/catalog/model-search.h"
#include "engine/hog/hog-model.h"
#include "engine/neural/neural-model.h"

#ifdef HAVE_CNN
#include "engine/onnx/onnx-file.h"
#endif

static const DetModelKind *const kinds[] = {
#ifdef HAVE_CNN
  DET_MODEL_NEURAL,
#endif
  DET_MODEL_CASCADE,
  DET_MODEL_HOG,
};

static void
refuse_kind (const DetModelKind *wanted, const DetModelKind *found,
    const gchar *what, GError **error)
{
  g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
      "this is %s, not %s: use it with %s", what, wanted->description,
      found->element);
}

/* Takes @bytes. */
static DetModel *
read_bytes (const DetModelKind *kind, GBytes *bytes, gconstpointer hints,
    const gchar *label, GError **error)
{
  g_auto (DetModelFile) file = { .bytes = bytes };
  DetModel *model = det_model_read (
      kind, &file, hints ? hints : kind->default_hints, label, error);

  if (model || kind->recognise (&file))
    return model;

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    const gchar *what = kinds[i]->recognise (&file);

    if (what) {
      g_clear_error (error);
      refuse_kind (kind, kinds[i], what, error);
      break;
    }
  }
  return NULL;
}

DetModel *
det_model_parse (const DetModelKind *kind, const gchar *text,
    gconstpointer hints, GError **error)
{
  return read_bytes (
      kind, g_bytes_new_static (text, strlen (text)), hints, "object", error);
}

static gboolean
is_listed (const gchar *const *names, const gchar *name)
{
  return names && g_strv_contains (names, name);
}

static const DetModelKind *
find_owner (const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (is_listed (kinds[i]->builtins, name) ||
        is_listed (kinds[i]->downloads, name))
      return kinds[i];
  return NULL;
}

static gsize
max_file_size (const DetModelKind *kind)
{
#ifdef HAVE_CNN
  if (kind == DET_MODEL_NEURAL)
    return DET_ONNX_MAX_FILE_SIZE;
#endif
  return DET_MAX_MODEL_BYTES;
}

DetModel *
det_model_load (const DetModelKind *kind, const gchar *name,
    gconstpointer hints, GError **error)
{
  const DetModelKind *owner = find_owner (name);
  gboolean is_builtin = is_listed (kind->builtins, name);

  if (is_builtin && kind->builtin_file)
    return read_bytes (kind, kind->builtin_file (name), hints, name, error);
  if (is_builtin)
    return det_model_new_builtin (kind, name);
  if (owner && owner != kind) {
    refuse_kind (kind, owner, owner->description, error);
    det_error_name_file (error, name);
    return NULL;
  }

  g_autofree gchar *path = det_catalog_find_file (kind, name, error);
  GBytes *bytes =
      path ? det_file_read (path, max_file_size (kind), error) : NULL;
  if (!bytes)
    return NULL;

  g_autofree gchar *label = det_catalog_label (name);
  DetModel *model = read_bytes (kind, bytes, hints, label, error);
  if (model)
    DET_DEBUG (DET_LOG_ENGINE, "read %s from %s", kind->description, path);
  else
    det_error_name_file (error, path);
  return model;
}
