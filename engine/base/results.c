#include "engine/base/results.h"

static const gchar *const event_type_names[] = {
  [DET_EVENT_TRACK_START] = "track-start",
  [DET_EVENT_TRACK_END] = "track-end",
  [DET_EVENT_LINE_CROSS] = "line-cross",
  [DET_EVENT_ZONE_ENTER] = "zone-enter",
  [DET_EVENT_ZONE_LEAVE] = "zone-leave",
  [DET_EVENT_LOITER] = "loiter",
  [DET_EVENT_TAMPER] = "tamper",
};

DetResults *
det_results_new (void)
{
  DetResults *results = g_new0 (DetResults, 1);

  results->searched = g_array_new (FALSE, FALSE, sizeof (GQuark));
  results->objects = g_array_new (FALSE, FALSE, sizeof (DetObject));
  results->events = g_array_new (FALSE, FALSE, sizeof (DetEvent));
  results->keypoints = g_array_new (FALSE, FALSE, sizeof (DetKeypoint));
  results->zones = g_array_new (FALSE, FALSE, sizeof (DetZoneStatus));
  return results;
}

void
det_results_clear (DetResults *results)
{
  results->scanned = results->has_keypoints = FALSE;
  results->orientation = DET_UPRIGHT;
  g_array_set_size (results->searched, 0);
  g_array_set_size (results->objects, 0);
  g_array_set_size (results->events, 0);
  g_array_set_size (results->keypoints, 0);
  g_array_set_size (results->zones, 0);
}

void
det_results_free (DetResults *results)
{
  g_array_unref (results->searched);
  g_array_unref (results->objects);
  g_array_unref (results->events);
  g_array_unref (results->keypoints);
  g_array_unref (results->zones);
  g_free (results);
}

const gchar *
det_event_type_name (DetEventType type)
{
  return event_type_names[type];
}

gboolean
det_event_type_parse (const gchar *name, DetEventType *type)
{
  for (guint i = 0; i < G_N_ELEMENTS (event_type_names); i++) {
    if (g_strcmp0 (name, event_type_names[i]) == 0) {
      *type = i;
      return TRUE;
    }
  }
  return FALSE;
}

static GQuark *
find_alias (DetObject *object, GQuark label)
{
  for (guint i = 0; i < object->n_aliases; i++) {
    if (object->aliases[i] == label)
      return &object->aliases[i];
  }
  return NULL;
}

void
det_object_add_alias (DetObject *object, GQuark label)
{
  if (label != object->label && !find_alias (object, label) &&
      object->n_aliases < DET_MAX_ALIASES)
    object->aliases[object->n_aliases++] = label;
}

void
det_object_relabel (DetObject *object, GQuark label)
{
  GQuark old = object->label, *alias = find_alias (object, label);

  object->label = label;
  if (alias)
    *alias = old;
  else
    det_object_add_alias (object, old);
}
