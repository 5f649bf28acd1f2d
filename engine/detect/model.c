#include "engine/detect/model.h"

#include "engine/catalog/catalog.h"
#include "engine/catalog/formats.h"
#include "engine/catalog/model-limits.h"
#include "engine/catalog/readers.h"
#include "engine/base/text.h"

typedef struct {
  DetModel model;
  gint refs;
  gchar *source; /* all that it was made from, if it is in the pool */
} CountedModel;

/* The models of files that are in use, so that many streams parse a file once.
 * The lock also guards every model's count. */
static GMutex pool_lock;
static GSList *pool;
/* Taken first. Parsing can take seconds, for which streams that only count
 * their models must not wait. */
static GMutex parse_lock;

static DetModel *
model_new (DetModelKind kind, const gchar *label)
{
  CountedModel *counted = g_new0 (CountedModel, 1);

  counted->refs = 1;
  counted->model.kind = kind;
  counted->model.label = g_strdup (label);
  return &counted->model;
}

static void
model_free (DetModel *model)
{
  if (model->kind == DET_MODEL_HOG) {
    g_free (model->hog.weights);
  } else {
    g_free (model->cascade.stages);
    g_free (model->cascade.nodes);
  }
  g_free (model->label);
  g_free (model->digest);
  g_free (((CountedModel *) model)->source);
  g_free (model);
}

DetModel *
det_model_ref (DetModel *model)
{
  g_mutex_lock (&pool_lock);
  ((CountedModel *) model)->refs++;
  g_mutex_unlock (&pool_lock);
  return model;
}

void
det_model_unref (DetModel *model)
{
  g_mutex_lock (&pool_lock);
  if (--((CountedModel *) model)->refs == 0) {
    pool = g_slist_remove (pool, model);
    model_free (model);
  }
  g_mutex_unlock (&pool_lock);
}

static void
add_bytes (GChecksum *checksum, gconstpointer data, gsize size)
{
  g_checksum_update (checksum, data, size);
}

static void
set_digest (DetModel *model)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  add_bytes (checksum, &model->kind, sizeof model->kind);
  add_bytes (checksum, &model->window, sizeof model->window);
  if (model->kind == DET_MODEL_HOG) {
    const DetHog *hog = &model->hog;
    const gfloat settings[] = { hog->block.width, hog->block.height,
      hog->block_stride.width, hog->block_stride.height, hog->cell.width,
      hog->cell.height, hog->bins, hog->max_levels, hog->sigma, hog->clip,
      hog->gamma, hog->signed_gradients, hog->bias };

    add_bytes (checksum, settings, sizeof settings);
    add_bytes (checksum, hog->weights, hog->n_weights * sizeof *hog->weights);
  } else {
    const DetCascade *c = &model->cascade;

    add_bytes (checksum, &c->is_lbp, sizeof c->is_lbp);
    add_bytes (checksum, c->stages, c->n_stages * sizeof *c->stages);
    add_bytes (checksum, c->nodes, c->n_nodes * sizeof *c->nodes);
  }
  model->digest = g_strdup (g_checksum_get_string (checksum));
}

static const DetHogHints *
hints_or_default (const DetHogHints *hints)
{
  return hints ? hints : &det_catalog_find_builtin ("people")->hints;
}

static DetModel *
parse (DetModelKind kind, const gchar *text, const gchar *label,
    const DetHogHints *hints, GError **error)
{
  DetModel *model = model_new (kind, label);

  if (!det_format_read (model, text, hints, error)) {
    model_free (model);
    return NULL;
  }
  set_digest (model);
  return model;
}

DetModel *
det_model_parse (DetModelKind kind, const gchar *text, const DetHogHints *hints,
    GError **error)
{
  return parse (kind, text, "object", hints_or_default (hints), error);
}

static DetModel *
ref_from_pool (const gchar *source)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&pool_lock);

  for (GSList *item = pool; item; item = item->next) {
    CountedModel *counted = item->data;

    if (g_str_equal (counted->source, source)) {
      counted->refs++;
      return &counted->model;
    }
  }
  return NULL;
}

static void
add_to_pool (DetModel *model, const gchar *source)
{
  ((CountedModel *) model)->source = g_strdup (source);
  g_mutex_lock (&pool_lock);
  pool = g_slist_prepend (pool, model);
  g_mutex_unlock (&pool_lock);
}

static DetModel *
parse_once (DetModelKind kind, const gchar *text, const gchar *label,
    const DetHogHints *hints, GError **error)
{
  g_autofree gchar *checksum =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  g_autofree gchar *source = g_strdup_printf ("%s %d %dx%d %d %d %s", checksum,
      kind, hints->window.width, hints->window.height, hints->gamma,
      hints->signed_gradients, label);

  g_mutex_lock (&parse_lock);
  DetModel *model = ref_from_pool (source);

  if (!model && (model = parse (kind, text, label, hints, error)))
    add_to_pool (model, source);
  g_mutex_unlock (&parse_lock);
  return model;
}

static DetModel *
load_builtin (DetModelKind kind, const DetBuiltinModel *builtin, GError **error)
{
  if (kind != DET_MODEL_HOG) {
    det_format_set_kind_error (error, kind, "a HOG model");
    g_prefix_error (error, "%s: ", builtin->name);
    return NULL;
  }

  DetModel *model = model_new (kind, builtin->label);

  model->window = builtin->hints.window;
  model->margin_x = builtin->margin_x;
  model->margin_y = builtin->margin_y;
  model->hog = det_hog_standard (&builtin->hints);
  model->hog.n_weights = builtin->n_weights;
  model->hog.weights =
      g_memdup2 (builtin->weights, builtin->n_weights * sizeof (gfloat));
  model->hog.bias = builtin->weights[builtin->n_weights];
  set_digest (model);
  return model;
}

DetModel *
det_model_load (DetModelKind kind, const gchar *name, const DetHogHints *hints,
    GError **error)
{
  const DetBuiltinModel *builtin = det_catalog_find_builtin (name);

  if (builtin)
    return load_builtin (kind, builtin, error);

  g_autofree gchar *path = det_catalog_find_file (kind, name, error);
  g_autofree gchar *text =
      path ? det_text_read_file (path, DET_MAX_MODEL_BYTES, error) : NULL;

  if (!text)
    return NULL;

  g_autofree gchar *label = det_catalog_label (name);
  DetModel *model =
      parse_once (kind, text, label, hints_or_default (hints), error);

  if (!model) {
    g_autofree gchar *shown = g_filename_display_name (path);

    g_prefix_error (error, "%s: ", shown);
  }
  return model;
}
