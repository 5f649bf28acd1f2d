#include "gst/detect/gstdetectparents.h"

#include "engine/base/box.h"

gboolean
gst_detect_find_parents (
    const DetResults *results, GQuark label, GArray *parents)
{
  gboolean searched = FALSE;

  g_array_set_size (parents, 0);
  for (guint i = 0; i < results->objects->len; i++) {
    const DetObject *object = &g_array_index (results->objects, DetObject, i);

    if (object->label == label)
      g_array_append_vals (parents, object, 1);
  }
  for (guint i = 0; i < results->searched->len; i++)
    searched |= g_array_index (results->searched, GQuark, i) == label;
  return searched || parents->len > 0;
}

/* Of the smallest among the parents that cover the most of @box. */
static gint
find_parent_id (const DetBox *box, const GArray *parents)
{
  gint64 best_cover = 0, best_area = 0;
  gint id = DET_NONE;

  for (guint i = 0; i < parents->len; i++) {
    const DetObject *parent = &g_array_index (parents, DetObject, i);
    gint64 area = (gint64) parent->box.width * parent->box.height;
    DetBox covered = parent->box;

    if (!det_box_clip (&covered, box))
      continue;

    gint64 cover = (gint64) covered.width * covered.height;
    if (cover > best_cover || (cover == best_cover && area < best_area)) {
      best_cover = cover;
      best_area = area;
      id = parent->id;
    }
  }
  return id;
}

void
gst_detect_relink_objects (GArray *objects, const GArray *parents)
{
  guint kept = 0;

  for (guint i = 0; i < objects->len; i++) {
    DetObject object = g_array_index (objects, DetObject, i);

    object.parent = find_parent_id (&object.box, parents);
    if (object.parent != DET_NONE)
      g_array_index (objects, DetObject, kept++) = object;
  }
  g_array_set_size (objects, kept);
}
