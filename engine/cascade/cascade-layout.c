#include "engine/cascade/cascade-layout.h"

#include <string.h>

static void
place_haar_rect (const DetIntegralLayout *layout, const DetBox *rect,
    gboolean tilted, gint32 *corners)
{
  gint x = rect->x, y = rect->y, w = rect->width, h = rect->height;

  if (tilted) {
    corners[0] = layout->tilted + det_layout_offset (layout, x, y);
    corners[1] = layout->tilted + det_layout_offset (layout, x - h, y + h);
    corners[2] = layout->tilted + det_layout_offset (layout, x + w, y + w);
    corners[3] =
        layout->tilted + det_layout_offset (layout, x + w - h, y + w + h);
  } else {
    corners[0] = det_layout_offset (layout, x, y);
    corners[1] = det_layout_offset (layout, x + w, y);
    corners[2] = det_layout_offset (layout, x, y + h);
    corners[3] = det_layout_offset (layout, x + w, y + h);
  }
}

static void
place_lbp_cells (
    const DetIntegralLayout *layout, const DetBox *cell, gint32 *corners)
{
  for (gint i = 0; i < 16; i++)
    corners[i] = det_layout_offset (
        layout, cell->x + i % 4 * cell->width, cell->y + i / 4 * cell->height);
}

DetPlacedNode *
det_cascade_place (const DetCascade *cascade, const DetIntegralLayout *layout)
{
  DetPlacedNode *nodes = g_new0 (DetPlacedNode, cascade->n_nodes);

  for (gint i = 0; i < cascade->n_nodes; i++) {
    const DetCascadeNode *node = &cascade->nodes[i];
    DetPlacedNode *placed = &nodes[i];

    if (cascade->is_lbp) {
      place_lbp_cells (layout, &node->rects[0], placed->corners);
    } else {
      for (gint r = 0; r < node->n_rects; r++) {
        place_haar_rect (
            layout, &node->rects[r], node->tilted, &placed->corners[4 * r]);
        placed->weights[r] = node->weights[r];
      }
    }
    placed->threshold = node->threshold;
    placed->tree_size = node->tree_size;
    memcpy (placed->categories, node->categories, sizeof node->categories);
    memcpy (placed->child, node->child, sizeof node->child);
    memcpy (placed->leaf, node->leaf, sizeof node->leaf);
  }
  return nodes;
}

gboolean
det_cascade_has_integer_features (const DetCascade *cascade)
{
  for (gint i = 0; i < cascade->n_nodes && !cascade->is_lbp; i++) {
    const DetCascadeNode *node = &cascade->nodes[i];
    gdouble bound = 0;

    for (gint r = 0; r < node->n_rects; r++) {
      gint area = node->rects[r].width * node->rects[r].height;

      if (node->weights[r] != rintf (node->weights[r]))
        return FALSE;
      bound += 255.0 * fabsf (node->weights[r]) * MAX (area, 1) *
          (node->tilted ? 2 : 1);
    }
    if (bound >= 1 << 24)
      return FALSE;
  }
  return TRUE;
}

guint
det_haar_terms (const DetPlacedNode *node, DetTerm terms[DET_MAX_TERMS])
{
  static const gint signs[4] = { 1, -1, -1, 1 };
  guint n_terms = 0;

  for (gint corner = 0; corner < DET_MAX_TERMS; corner++) {
    guint i = 0;

    while (i < n_terms && terms[i].offset != node->corners[corner])
      i++;
    if (i == n_terms)
      terms[n_terms++] = (DetTerm){ node->corners[corner], 0 };
    terms[i].weight += signs[corner % 4] * (gint) node->weights[corner / 4];
    if (terms[i].weight == 0)
      terms[i] = terms[--n_terms];
  }
  return n_terms;
}
