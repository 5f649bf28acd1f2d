#include "engine/window/footing.h"

/* @y is a window's top in @level. */
static gboolean
can_stand (const DetFooting *footing, const DetPlan *plan, gint level, gint y)
{
  const DetLevel *in = &g_array_index (plan->levels, DetLevel, level);
  gdouble margin = footing->settings->margin_y;
  gdouble window = footing->model->window.height * in->scale;
  gdouble foot = in->source.y + y * in->scale + (1 - margin) * window;
  gdouble height = (1 - 2 * margin) * window / plan->base.height;

  return det_perspective_allows (
      footing->perspective, foot / plan->base.height, height);
}

static gboolean
row_can_stand (const DetFooting *footing, const DetPlan *plan,
    const DetPatch *patch, gint row)
{
  return can_stand (
      footing, plan, patch->level, patch->y + row * patch->step_y);
}

void
det_footing_trim (
    const DetFooting *footing, const DetPlan *plan, GArray *patches)
{
  guint n_kept = 0;

  for (guint i = 0; i < patches->len; i++) {
    DetPatch patch = g_array_index (patches, DetPatch, i);
    gint first = 0, end = patch.rows;

    while (first < end && !row_can_stand (footing, plan, &patch, first))
      first++;
    while (first < end && !row_can_stand (footing, plan, &patch, end - 1))
      end--;
    patch.y += first * patch.step_y;
    patch.rows = end - first;
    if (patch.rows > 0)
      g_array_index (patches, DetPatch, n_kept++) = patch;
  }
  g_array_set_size (patches, n_kept);
}

void
det_footing_filter (
    const DetFooting *footing, const DetPlan *plan, GArray *hits)
{
  guint n_kept = 0;

  for (guint i = 0; i < hits->len; i++) {
    DetHit hit = g_array_index (hits, DetHit, i);

    if (can_stand (footing, plan, hit.level, hit.y))
      g_array_index (hits, DetHit, n_kept++) = hit;
  }
  g_array_set_size (hits, n_kept);
}
