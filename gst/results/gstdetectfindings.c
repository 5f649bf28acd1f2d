#include "gst/results/gstdetectfindings.h"

#include "engine/base/box.h"
#include "gst/results/gstdetectdebts.h"
#include "gst/results/gstdetectmeta.h"

/* Another plugin may give each object a label of its own. */
#define MAX_FOREIGN_LABELS 128
/* Keeps the rounding errors of a scaling from adding a pixel. */
#define SLACK 1e-3

DetBox
gst_detect_finding_get_box (const GstDetectFinding *finding)
{
  gint left = floor (finding->left + SLACK), top = floor (finding->top + SLACK);

  return (DetBox){ left, top, (gint) ceil (finding->right - SLACK) - left,
    (gint) ceil (finding->bottom - SLACK) - top };
}

void
gst_detect_findings_check (GstDetectWitness *witness,
    const Inventory *inventory, GstBuffer *buffer, const GstVideoInfo *info)
{
  DetSize size = { info->width, info->height };

  if (witness->size.width > 0 && !det_size_equal (witness->size, size)) {
    g_array_set_size (witness->marks, 0);
    g_array_set_size (witness->findings, 0);
  }
  witness->size = size;
  if (gst_detect_shows_beyond_caps (buffer, info))
    g_array_set_size (witness->marks, 0);

  for (guint i = 0; i < witness->findings->len; i++) {
    GstDetectFinding *finding = finding_at (witness, i);
    const Entry *entry = gst_detect_inventory_find (inventory, finding->id);

    if (finding->id == DET_NONE || (entry && entry->roi))
      continue;
    finding->id = DET_NONE;
    if (!witness->was_clipped && !finding->predicted)
      gst_detect_witness_remove_mark (witness, finding->label);
  }
}

/* Another plugin's detector leaves no mark, so its objects stand for one. */
static void
adopt (GstDetectWitness *witness, GstBuffer *buffer, const GstStructure *meta,
    GQuark label)
{
  GstDetectMark mark = { .label = label,
    .searched.by_turn[DET_UPRIGHT] = 1,
    .is_partial = TRUE,
    .is_foreign = TRUE };

  if (witness->marks->len < MAX_FOREIGN_LABELS &&
      !gst_detect_witness_find_mark (witness, label) &&
      !gst_detect_debts_hold (meta, label)) {
    g_array_append_val (witness->marks, mark);
    gst_detect_debts_add (buffer, &label, 1);
  }
}

void
gst_detect_findings_store (
    const Inventory *inventory, GstBuffer *buffer, const GstVideoInfo *info)
{
  if (inventory->entries->len == 0)
    return;

  GstDetectWitness *witness = gst_detect_witness_edit (buffer);
  const GstStructure *meta = gst_detect_get_results (buffer);
  g_autofree gboolean *is_known = g_new0 (gboolean, inventory->entries->len);

  gst_detect_findings_check (witness, inventory, buffer, info);
  for (guint i = 0; i < witness->findings->len; i++) {
    GstDetectFinding *finding = finding_at (witness, i);
    const Entry *entry = gst_detect_inventory_find (inventory, finding->id);

    if (entry)
      is_known[entry - entry_at (inventory, 0)] = TRUE;
    if (entry && !entry->kept)
      finding->id = DET_NONE;
  }
  for (guint i = 0; i < inventory->entries->len; i++) {
    const Entry *entry = entry_at (inventory, i);
    const DetObject *object = &entry->object;
    DetBox box = gst_detect_entry_get_cover (entry);

    if (is_known[i] ||
        !det_box_clip (&box, &(DetBox){ 0, 0, info->width, info->height }))
      continue;

    GstDetectFinding finding = { entry->kept ? object->id : DET_NONE,
      object->label, box.x, box.y, box.x + box.width, box.y + box.height,
      object->predicted, FALSE };

    g_array_append_val (witness->findings, finding);
    if (!object->predicted && !object->neural)
      adopt (witness, buffer, meta, object->label);
  }
}
