#include "engine/track/neglect.h"

/* Fewer boxes are strays, which should start no track. */
#define LEAST_SCANS 10
static const gdouble LEAST_SECONDS = 5;

static DetNeglectedLabel *
record_of (DetNeglect *neglect, const DetObject *object)
{
  for (guint i = 0; i < neglect->n_labels; i++) {
    DetNeglectedLabel *record = &neglect->labels[i];

    if (record->neural == object->neural &&
        (record->neural || record->label == object->label))
      return record;
  }
  if (neglect->n_labels == DET_NEGLECT_MAX_LABELS)
    return NULL;
  neglect->labels[neglect->n_labels] =
      (DetNeglectedLabel){ .label = object->label, .neural = object->neural };
  return &neglect->labels[neglect->n_labels++];
}

void
det_neglect_update (
    DetNeglect *neglect, const DetResults *results, gdouble seconds)
{
  const GArray *objects = results->objects;

  neglect->n_frames++;
  for (guint i = 0; i < objects->len; i++) {
    const DetObject *object = &g_array_index (objects, DetObject, i);
    DetNeglectedLabel *record = record_of (neglect, object);

    if (!record || record->tracked)
      continue;
    record->tracked = object->track != DET_NONE;
    if (object->confidence > record->confidence) {
      record->confidence = object->confidence;
      record->label = object->label;
    }
    if (record->last_frame != neglect->n_frames) {
      record->last_frame = neglect->n_frames;
      record->n_scans += results->scanned != FALSE;
      record->seconds += seconds;
    }
  }
}

const DetNeglectedLabel *
det_neglect_find (const DetNeglect *neglect, guint min_hits, gboolean at_end)
{
  for (guint i = 0; i < neglect->n_labels; i++) {
    const DetNeglectedLabel *record = &neglect->labels[i];

    if (!record->tracked &&
        record->n_scans >= MAX (LEAST_SCANS, 2 * min_hits) &&
        (at_end || record->seconds >= LEAST_SECONDS))
      return record;
  }
  return NULL;
}
