/* From a network's last tensors to boxes, in the way of each family. */

#pragma once

#include "engine/cnn/steps.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
typedef __half DetValue;
#else
typedef float DetValue;
#endif

#define DET_MAX_HEADS 5
#define DET_MAX_ANCHORS 4
#define DET_MAX_CLASSES 1024

/* Keeps a box finite, whatever a network says. */
#define DET_MAX_LOG_SIZE 12.0f

typedef enum {
  DET_FAMILY_YUNET,
  DET_FAMILY_YOLOX,
  DET_FAMILY_YOLOV5,
  DET_FAMILY_YOLOV8, /* and YOLO11 */
} DetNetworkFamily;

/* Consecutive channels of a tensor, before any sigmoid. */
typedef struct {
  int32_t tensor; /* or DET_NO_TENSOR */
  int32_t channel; /* the first; any number */
} DetHeadPart;

/* The outputs at one stride: for each cell and anchor, a box and its scores. */
typedef struct {
  int32_t stride; /* input pixels from one cell to the next */
  DetHeadPart box, objectness, classes, landmarks;
  int32_t n_anchors; /* 1, but for YOLOv5 */
  int32_t anchor_channels; /* from one anchor's parts to the next one's */
  float anchors[DET_MAX_ANCHORS][2]; /* width and height in input pixels */
} DetHead;

typedef struct {
  DetNetworkFamily family;
  int32_t n_classes;
  int32_t n_bins; /* of each side's distance, for YOLOv8 */
  int32_t n_heads;
  DetHead heads[DET_MAX_HEADS];
} DetHeads;

/* One anchor's values in one cell. An absent part is NULL. */
typedef struct {
  const DetValue *box, *objectness, *classes, *landmarks;
  int32_t column, row, anchor;
} DetCell;

/* Which cells become candidates. */
typedef struct {
  float min_confidence;
  uint32_t classes[DET_MAX_CLASSES / 32]; /* a bit for each that is wanted */
} DetSelection;

/* A box before suppression, in the pixels of the network's input. */
typedef struct {
  int32_t pass;
  int32_t place; /* counts the anchors of all cells of all heads, in order */
  int32_t class_index;
  float confidence;
  float left, top, right, bottom;
  float landmarks[DET_MAX_LANDMARKS][2];
} DetCandidate;

DET_SHARED const DetValue *
det_head_part_at (const DetValue *arena, DetTensor tensor, DetHeadPart part,
    int32_t pixel, int32_t anchor_offset)
{
  return part.tensor == DET_NO_TENSOR ? NULL
                                      : arena + tensor.offset +
          (size_t) pixel * tensor.pitch + part.channel + anchor_offset;
}

DET_SHARED float
det_cell_confidence (
    DetNetworkFamily family, const DetCell *cell, float class_score)
{
  float confidence = det_sigmoid (class_score);

  if (cell->objectness)
    confidence *= det_sigmoid ((float) *cell->objectness);
  return family == DET_FAMILY_YUNET ? sqrtf (confidence) : confidence;
}

/* The mean of a distribution over 0, 1, 2 and so on, given as logits. */
DET_SHARED float
det_expected_bin (const DetValue *logits, int32_t n_bins)
{
  float peak = (float) logits[0], total = 0, moment = 0;

  for (int32_t i = 1; i < n_bins; i++)
    peak = fmaxf (peak, (float) logits[i]);
  for (int32_t i = 0; i < n_bins; i++) {
    float weight = expf ((float) logits[i] - peak);

    total += weight;
    moment += weight * (float) i;
  }
  return moment / total;
}

/* Sets the two edges of a box along an @axis: 0 across, 1 down. */
DET_SHARED void
det_cell_edges (const DetHeads *heads, const DetHead *head, const DetCell *cell,
    int32_t axis, float *low, float *high)
{
  float stride = (float) head->stride,
        index = (float) (axis ? cell->row : cell->column);
  float shift = (float) cell->box[axis], size = (float) cell->box[axis + 2];

  if (heads->family == DET_FAMILY_YOLOV8) {
    const DetValue *bins = cell->box + axis * heads->n_bins;

    *low = (index + 0.5f - det_expected_bin (bins, heads->n_bins)) * stride;
    *high = (index + 0.5f +
                det_expected_bin (bins + 2 * heads->n_bins, heads->n_bins)) *
        stride;
    return;
  }
  if (heads->family == DET_FAMILY_YOLOV5) {
    float root = 2 * det_sigmoid (size);

    shift = 2 * det_sigmoid (shift) - 0.5f;
    size = root * root * head->anchors[cell->anchor][axis];
  } else {
    size = stride * expf (fminf (size, DET_MAX_LOG_SIZE));
  }
  *low = (index + shift) * stride - size / 2;
  *high = (index + shift) * stride + size / 2;
}

/* Sets the box and the landmarks of @candidate. */
DET_SHARED void
det_cell_locate (const DetHeads *heads, const DetHead *head,
    const DetCell *cell, DetCandidate *candidate)
{
  det_cell_edges (heads, head, cell, 0, &candidate->left, &candidate->right);
  det_cell_edges (heads, head, cell, 1, &candidate->top, &candidate->bottom);
  for (int32_t i = 0; i < 2 * DET_MAX_LANDMARKS; i++)
    candidate->landmarks[i / 2][i % 2] = cell->landmarks
        ? ((float) (i % 2 ? cell->row : cell->column) +
              (float) cell->landmarks[i]) *
            (float) head->stride
        : 0;
}

/* Most cells end here, whatever their classes say. */
DET_SHARED bool
det_cell_may_pass (
    const DetHeads *heads, const DetCell *cell, const DetSelection *selection)
{
  return det_cell_confidence (heads->family, cell, INFINITY) >=
      selection->min_confidence;
}

/* Whether the cell's best wanted class is confident enough. Sets the class and
 * the confidence of @candidate. */
DET_SHARED bool
det_cell_classify (const DetHeads *heads, const DetCell *cell,
    const DetSelection *selection, DetCandidate *candidate)
{
  float best = -INFINITY;

  candidate->class_index = -1;
  for (int32_t i = 0; i < heads->n_classes; i++) {
    if (selection->classes[i / 32] >> i % 32 & 1 &&
        (float) cell->classes[i] > best) {
      best = (float) cell->classes[i];
      candidate->class_index = i;
    }
  }
  candidate->confidence = det_cell_confidence (heads->family, cell, best);
  return candidate->class_index >= 0 &&
      candidate->confidence >= selection->min_confidence;
}

/* If the cell passes, fills in @candidate, but for its pass and place. */
DET_SHARED bool
det_cell_select (const DetHeads *heads, const DetHead *head,
    const DetCell *cell, const DetSelection *selection, DetCandidate *candidate)
{
  if (!det_cell_may_pass (heads, cell, selection) ||
      !det_cell_classify (heads, cell, selection, candidate))
    return false;
  det_cell_locate (heads, head, cell, candidate);
  return true;
}
