/* Finds the boxes that meet another one, in a time that grows with their number
 * and with the logarithm of all, however they are laid out. */

#pragma once

#include <glib.h>

#include "engine/base/plain.h"

typedef struct DetBoxTree DetBoxTree;

DetBoxTree *det_box_tree_new (void);
void det_box_tree_free (DetBoxTree *tree);

void det_box_tree_clear (DetBoxTree *tree);
/* Add all before the first search, which builds the tree. */
void det_box_tree_add (DetBoxTree *tree, DetBox box, guint index);

/* The guint indices of the boxes that overlap or touch @box, in no set order.
 * They last until the next search. */
const GArray *det_box_tree_search (DetBoxTree *tree, DetBox box);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetBoxTree, det_box_tree_free)
