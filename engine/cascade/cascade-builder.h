/* Checks a cascade's parts and orders them as cascade.h promises, whichever
 * format they were read from. Failures go to the storage. */

#pragma once

#include "engine/cascade/cascade.h"
#include "engine/storage/storage.h"

typedef struct {
  DetStorage *storage;
  DetSize window;
  gboolean is_lbp;
  GArray *stages, *nodes;
} DetCascadeBuilder;

/* A stage's place in a stage tree, by numbers in file order; -1 is none. */
typedef struct {
  gint parent, next;
  gint line;
} DetStageLinks;

DetCascadeBuilder det_cascade_builder_begin (DetStorage *storage);
/* Hands over what was built, also after a failure. */
DetCascade det_cascade_builder_end (DetCascadeBuilder *builder);

void det_cascade_builder_add_stage (
    DetCascadeBuilder *builder, const DetEntry *entry, gfloat threshold);

/* Adds to the last stage the tree whose root is the first of @nodes, and whose
 * links are indices of @nodes. A node with two parents is copied, and one with
 * none is left out. */
void det_cascade_builder_add_tree (
    DetCascadeBuilder *builder, const DetEntry *entry, const GArray *nodes);

/* Turns the chain of all stages into the tree of @links, one for each. */
void det_cascade_builder_link_stages (
    DetCascadeBuilder *builder, const DetStageLinks *links);
