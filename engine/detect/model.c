#include "engine/detect/model.h"

#include "engine/base/lock.h"

/* The models of files that are in use, so that many streams parse a file once.
 * The lock also guards every model's count. */
static GMutex shared_lock;
static GSList *shared;

/* Taken first. Parsing can take seconds, and a stream that only takes or drops
 * a reference must not wait for that. */
static GMutex parse_lock;

static DetModel *
model_new (const DetModelKind *kind)
{
  DetModel *model = g_malloc0 (kind->size);

  model->kind = kind;
  model->references = 1;
  return model;
}

void
det_model_set_label (DetModel *model, const gchar *label)
{
  g_strfreev (model->labels);
  model->labels = g_strdupv ((gchar *[]){ (gchar *) label, NULL });
}

gboolean
det_model_equal (const DetModel *a, const DetModel *b)
{
  return a == b ||
      (g_str_equal (a->digest, b->digest) &&
          g_strv_equal ((gconstpointer) a->labels, (gconstpointer) b->labels));
}

DetModel *
det_model_ref (DetModel *model)
{
  DET_HOLD (&shared_lock);

  model->references++;
  return model;
}

void
det_model_unref (DetModel *model)
{
  DET_HOLD (&shared_lock);

  if (--model->references > 0)
    return;
  shared = g_slist_remove (shared, model);
  model->kind->clear (model);
  g_strfreev (model->labels);
  g_free (model->digest);
  g_free (model->source);
  g_free (model);
}

static void
set_digest (DetModel *model)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (checksum, (const guchar *) model->kind->element, -1);
  model->kind->hash (model, checksum);
  model->digest = g_strdup (g_checksum_get_string (checksum));
}

DetModel *
det_model_new_builtin (const DetModelKind *kind, const gchar *name)
{
  DetModel *model = model_new (kind);

  kind->read_builtin (model, name);
  set_digest (model);
  return model;
}

static DetModel *
ref_shared (const DetModelKind *kind, const gchar *source)
{
  DET_HOLD (&shared_lock);

  for (GSList *item = shared; item; item = item->next) {
    DetModel *model = item->data;

    if (model->kind == kind && g_str_equal (model->source, source)) {
      model->references++;
      return model;
    }
  }
  return NULL;
}

DetModel *
det_model_read (const DetModelKind *kind, DetModelFile *file,
    gconstpointer hints, const gchar *label, GError **error)
{
  g_autofree gchar *checksum =
      g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, file->bytes);
  g_autofree gchar *hinted = g_base64_encode (hints, kind->hints_size);
  g_autofree gchar *source = g_strjoin (" ", checksum, hinted, label, NULL);
  DET_HOLD (&parse_lock);
  DetModel *model = ref_shared (kind, source);

  if (model)
    return model;

  model = model_new (kind);
  det_model_set_label (model, label);
  if (!kind->read (model, file, hints, error)) {
    det_model_unref (model);
    return NULL;
  }
  set_digest (model);
  model->source = g_steal_pointer (&source);

  DET_HOLD (&shared_lock);
  shared = g_slist_prepend (shared, model);
  return model;
}
