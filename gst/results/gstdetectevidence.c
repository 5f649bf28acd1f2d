#include "gst/results/gstdetectevidence.h"

#include "engine/base/box.h"
#include "gst/results/gstdetectdebts.h"
#include "gst/results/gstdetectfindings.h"
#include "gst/results/gstdetectmeta.h"

/* Another plugin's detector leaves no sign but its objects. */
static gboolean
has_foreign_parent (const Inventory *inventory, GstBuffer *buffer, GQuark label)
{
  if (gst_detect_debts_hold (gst_detect_get_results (buffer), label))
    return FALSE;
  for (guint i = 0; i < inventory->entries->len; i++) {
    const DetObject *object = &entry_at (inventory, i)->object;

    if (object->label == label && !object->predicted)
      return TRUE;
  }
  return FALSE;
}

/* Whether a box of its label holds most of @finding. */
static gboolean
is_reached (const GstDetectFinding *finding, const Inventory *inventory)
{
  const Entry *own = gst_detect_inventory_find (inventory, finding->id);
  DetBox box = gst_detect_finding_get_box (finding);
  /* A tracker's box lags, and it removes duplicates that differ somewhat. */
  gdouble enough = 0.5 * box.width * box.height;

  for (guint i = 0; i < (own ? 1 : inventory->entries->len); i++) {
    const DetObject *parent = &(own ? own : entry_at (inventory, i))->object;
    DetBox shared = parent->box;

    if (parent->label == finding->label && det_box_clip (&shared, &box) &&
        (gdouble) shared.width * shared.height >= enough)
      return TRUE;
  }
  return FALSE;
}

/* A child can be anywhere in a parent that the search did not reach. */
static void
add_unreached_parents (GstDetectWitness *witness, const Inventory *inventory,
    const GstDetectAttempt *attempt)
{
  for (guint i = 0, count = witness->findings->len; i < count; i++) {
    GstDetectFinding area = *finding_at (witness, i);

    if (area.label != attempt->within || area.predicted ||
        (!area.is_vague && is_reached (&area, inventory)))
      continue;
    area.id = DET_NONE;
    for (guint j = 0; j < attempt->n_labels; j++) {
      area.label = attempt->labels[j];
      g_array_append_val (witness->findings, area);
    }
  }
}

/* A search within parents is only as good as the search for those. */
static gboolean
follow_parents (GstDetectMark *mark, GstBuffer *buffer,
    const Inventory *inventory, const GstDetectAttempt *attempt)
{
  GstDetectWitness *witness = gst_detect_witness_get (buffer);
  const GstDetectMark *parents =
      gst_detect_witness_find_mark (witness, attempt->within);

  if (!parents)
    return has_foreign_parent (inventory, buffer, attempt->within);
  mark->searched = parents->searched;
  mark->may_repeat |= parents->may_repeat;
  mark->is_repeated |= parents->is_repeated;
  add_unreached_parents (witness, inventory, attempt);
  return TRUE;
}

/* One search of the whole picture is enough for a label. Searches of parts of
 * it add up, so none of those may be missing. */
static void
set_mark (GstDetectWitness *witness, const GstStructure *meta,
    GstDetectMark mark, gboolean counts)
{
  GstDetectMark *earlier = gst_detect_witness_find_mark (witness, mark.label);

  if (!counts) {
    if (earlier && earlier->is_partial)
      gst_detect_witness_remove_mark (witness, mark.label);
  } else if (earlier) {
    if (mark.is_partial && !earlier->is_foreign)
      mark.searched = earlier->searched;
    mark.n_searches += earlier->n_searches;
    mark.is_partial &= earlier->is_partial;
    mark.may_repeat |= earlier->may_repeat;
    mark.is_repeated |= earlier->is_repeated;
    *earlier = mark;
  } else if (!mark.is_partial || !gst_detect_debts_hold (meta, mark.label)) {
    g_array_append_val (witness->marks, mark);
  }
}

gboolean
gst_detect_evidence_add_search (GstBuffer *buffer, const GstVideoInfo *info,
    const GstDetectAttempt *attempt)
{
  GstDetectWitness *witness = gst_detect_witness_edit (buffer);
  const GstStructure *meta = gst_detect_get_results (buffer);
  GstDetectMark mark = { .searched.by_turn[DET_UPRIGHT] = 1,
    .n_searches = 1,
    .is_partial = attempt->is_masked || attempt->within,
    .may_repeat = attempt->may_repeat,
    .is_repeated = attempt->is_repeated };
  gboolean counts = !attempt->is_void;

  if (info) {
    g_auto (Inventory) inventory = gst_detect_inventory_take (buffer);

    gst_detect_findings_check (witness, &inventory, buffer, info);
    counts &= !gst_detect_shows_beyond_caps (buffer, info);
    if (attempt->within)
      counts &= follow_parents (&mark, buffer, &inventory, attempt);
  }
  for (guint i = 0; i < attempt->n_labels; i++) {
    mark.label = attempt->labels[i];
    set_mark (witness, meta, mark, counts);
  }
  gst_detect_debts_add (buffer, attempt->labels, attempt->n_labels);
  return counts;
}

static gboolean
goes_by (const DetObject *object, GQuark label)
{
  for (guint i = 0; i < object->n_aliases; i++) {
    if (object->aliases[i] == label)
      return TRUE;
  }
  return object->label == label;
}

/* Around @box, and where it is once the picture has shrunk to its middle. */
static DetBox
add_shrunk_place (DetBox box, DetPoint shrink, const GstVideoInfo *info)
{
  gdouble x = info->width * (1 - shrink.x) / 2 + box.x * shrink.x;
  gdouble y = info->height * (1 - shrink.y) / 2 + box.y * shrink.y;

  /* The scaler rounds both its borders and the box. */
  return det_box_hull (box,
      (DetBox){ (gint) x - 2, (gint) y - 2, ceil (box.width * shrink.x) + 6,
          ceil (box.height * shrink.y) + 6 });
}

static void
grow_foreign_objects (
    const GstDetectWitness *witness, const GstVideoInfo *info, GArray *objects)
{
  DetPoint shrink = witness->foreign_shrink;

  for (guint i = 0; (shrink.x < 1 || shrink.y < 1) && i < objects->len; i++) {
    DetObject *object = &g_array_index (objects, DetObject, i);
    const GstDetectMark *mark =
        gst_detect_witness_find_mark (witness, object->label);

    if (!mark || mark->is_foreign)
      object->box = add_shrunk_place (object->box, shrink, info);
  }
}

void
gst_detect_evidence_complete (GstBuffer *buffer, const GstVideoInfo *info,
    DetResults *results, gboolean with_removed)
{
  g_auto (Inventory) inventory = gst_detect_inventory_take (buffer);
  GstDetectWitness *witness = gst_detect_witness_get (buffer);
  GArray *objects = results->objects;

  for (guint i = 0; i < objects->len; i++)
    g_array_index (objects, DetObject, i).box =
        gst_detect_entry_get_cover (entry_at (&inventory, i));
  if (!witness)
    return;

  gst_detect_findings_check (witness, &inventory, buffer, info);
  for (guint i = 0; i < witness->findings->len; i++) {
    const GstDetectFinding *finding = finding_at (witness, i);
    const Entry *entry = gst_detect_inventory_find (&inventory, finding->id);
    DetObject *object = entry
        ? &g_array_index (objects, DetObject, entry - entry_at (&inventory, 0))
        : NULL;
    DetObject removed = { .id = DET_NONE,
      .label = finding->label,
      .box = gst_detect_finding_get_box (finding) };

    if (entry && goes_by (object, finding->label))
      object->box = det_box_hull (object->box, removed.box);
    else if (with_removed && !finding->predicted)
      g_array_append_val (objects, removed);
  }
  grow_foreign_objects (witness, info, objects);
}

/* The signs that another plugin can leave. A @label of 0 stands for any. */
static gboolean
has_foreign_sign (const DetResults *results, GQuark label)
{
  for (guint i = 0; i < results->searched->len; i++) {
    if (!label || g_array_index (results->searched, GQuark, i) == label)
      return TRUE;
  }
  for (guint i = 0; i < results->objects->len; i++) {
    const DetObject *object = &g_array_index (results->objects, DetObject, i);

    if (object->id != DET_NONE && !object->predicted && !object->neural &&
        (!label || object->label == label))
      return TRUE;
  }
  return FALSE;
}

GstDetectVerdict
gst_detect_evidence_judge (GstBuffer *buffer, const DetResults *results,
    const GQuark *labels, guint n_labels)
{
  const GstDetectWitness *witness = gst_detect_witness_get (buffer);
  GstDetectVerdict verdict = { .sight = GST_DETECT_SEEN };
  gsize n_owed;
  const GQuark *owed = gst_detect_debts_get (buffer, &n_owed);

  if (n_labels == 0) {
    labels = owed;
    n_labels = n_owed;
  }
  if (n_labels == 0 && !has_foreign_sign (results, 0))
    verdict.sight = GST_DETECT_NOT_SEARCHED;
  for (guint i = 0; i < n_labels && verdict.sight == GST_DETECT_SEEN; i++) {
    const GstDetectMark *mark =
        gst_detect_witness_find_mark (witness, labels[i]);

    verdict.label = labels[i];
    if (mark) {
      verdict.may_repeat |= mark->may_repeat;
      verdict.is_repeated |= mark->is_repeated;
    } else if (gst_detect_debts_hold (
                   gst_detect_get_results (buffer), labels[i])) {
      verdict.sight = GST_DETECT_SEARCH_LOST;
    } else if (!has_foreign_sign (results, labels[i])) {
      verdict.sight = GST_DETECT_NOT_SEARCHED;
    }
  }
  return verdict;
}
