#include "engine/onnx/onnx-families.h"

#define BOX_VALUES 4
#define LANDMARK_VALUES (2 * DET_MAX_LANDMARKS)
#define MAX_BINS 64

#define SCORE_TOLERANCE 1e-4f
/* In pixels, and as a share of the value. */
#define BOX_TOLERANCE 0.01f
#define BOX_RELATIVE_TOLERANCE 1e-4f

/* The probed features of one stride. */
typedef struct {
  gint stride, columns;
  gint64 n_cells;
  gint n_features, channels;
  const DetFeature *features[DET_MAX_HEAD_FEATURES];
} ProbedLevel;

/* What is being tried. But for YuNet, the output is one table, with a row for
 * each anchor and cell. */
typedef struct {
  const DetOnnxWalk *walk;
  DetHeads *heads;
  gboolean has_raw_boxes; /* as YOLOX has without decode_in_inference */
  const gfloat *rows; /* from the level's first on */
  gint64 n_rows, row_step, column_step;
} FamilyGuess;

static gint
group_levels (const DetOnnxWalk *walk, ProbedLevel levels[DET_MAX_HEADS])
{
  gint n_levels = 0;

  for (gint stride = 1; stride <= DET_MAX_FEATURE_STRIDE; stride *= 2) {
    ProbedLevel level = { stride, walk->size.width / stride,
      .n_cells =
          (gint64) (walk->size.width / stride) * (walk->size.height / stride) };

    for (gint i = 0; i < walk->probe.n_features; i++) {
      const DetFeature *feature = walk->probe.features[i];

      if (feature->stride != stride)
        continue;
      if (level.n_features == DET_MAX_HEAD_FEATURES ||
          n_levels == DET_MAX_HEADS)
        return 0;
      level.features[level.n_features++] = feature;
      level.channels += feature->channels;
    }
    if (level.n_features)
      levels[n_levels++] = level;
  }
  return n_levels;
}

/* Gives @part the next @count channels, which must be of one feature. */
static gboolean
take_part (const ProbedLevel *level, gint *next, gint count, DetHeadPart *part)
{
  gint channel = *next;

  *next += count;
  *part = (DetHeadPart){ DET_NO_TENSOR, 0 };
  for (gint i = 0; count && i < level->n_features; i++) {
    const DetFeature *feature = level->features[i];

    if (channel < feature->channels) {
      *part = (DetHeadPart){ feature->index, channel };
      return channel + count <= feature->channels;
    }
    channel -= feature->channels;
  }
  return count == 0;
}

/* Divides the channels of @level, in the order of its features, into parts. */
static gboolean
lay_out_head (DetHeads *heads, const ProbedLevel *level, DetHead *head)
{
  gboolean has_bins = heads->family == DET_FAMILY_YOLOV8;
  gint n_box = BOX_VALUES, next = 0;

  if (has_bins) {
    heads->n_bins = heads->n_bins
        ? heads->n_bins
        : (level->channels - heads->n_classes) / BOX_VALUES;
    if (heads->n_bins < 1 || heads->n_bins > MAX_BINS)
      return FALSE;
    n_box *= heads->n_bins;
  }
  *head = (DetHead){ .stride = level->stride, .n_anchors = 1 };
  if (!take_part (level, &next, n_box, &head->box) ||
      !take_part (level, &next, !has_bins, &head->objectness) ||
      !take_part (level, &next, heads->n_classes, &head->classes) ||
      !take_part (level, &next,
          heads->family == DET_FAMILY_YUNET ? LANDMARK_VALUES : 0,
          &head->landmarks))
    return FALSE;
  if (heads->family == DET_FAMILY_YOLOV5 && level->n_features == 1) {
    head->anchor_channels = next;
    head->n_anchors = MIN (level->channels / next, DET_MAX_ANCHORS);
  }
  return head->n_anchors * next == level->channels;
}

static gfloat
part_value (
    const FamilyGuess *guess, DetHeadPart part, gint channel, gint64 cell)
{
  return det_onnx_probe_value (guess->walk->graph->features->pdata[part.tensor],
      part.channel + channel, cell);
}

/* Whether @values are @count channels of @part, from @first on. */
static gboolean
match_values (const FamilyGuess *guess, DetHeadPart part, gint first,
    gint count, gint64 cell, gboolean are_scores, const gfloat *values)
{
  for (gint i = 0; i < count; i++) {
    gfloat value = part_value (guess, part, first + i, cell);

    if (!(fabsf (values[i * guess->column_step] -
              (are_scores ? det_sigmoid (value) : value)) <= SCORE_TOLERANCE))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_near (gfloat value, gfloat expected)
{
  return fabsf (value - expected) <=
      BOX_TOLERANCE + BOX_RELATIVE_TOLERANCE * fabsf (expected);
}

/* Whether @row begins with the centre and size of the cell's box. The first
 * cell shows YOLOv5's anchor, to which all others must keep. */
static gboolean
match_box (const FamilyGuess *guess, const ProbedLevel *level, DetHead *head,
    gint anchor, gint64 index, const gfloat *row)
{
  const DetHeads *heads = guess->heads;
  gfloat box[BOX_VALUES * MAX_BINS] = { 0 }, low, high;
  DetCell cell = { .box = box,
    .column = (gint32) (index % level->columns),
    .row = (gint32) (index / level->columns),
    .anchor = anchor };

  for (gint i = 0; i < BOX_VALUES * MAX (heads->n_bins, 1); i++)
    box[i] = part_value (
        guess, head->box, anchor * head->anchor_channels + i, index);
  for (gint axis = 0; axis < 2; axis++) {
    gfloat size = row[(2 + axis) * guess->column_step];

    if (heads->family == DET_FAMILY_YOLOV5 && index == 0) {
      gfloat root = 2 * det_sigmoid (box[2 + axis]);
      gfloat side = size / (root * root);

      if (!(side > 0 && side <= G_MAXUINT16))
        return FALSE;
      head->anchors[anchor][axis] = side;
    }
    det_cell_edges (heads, head, &cell, axis, &low, &high);
    if (!is_near (row[axis * guess->column_step], (low + high) / 2) ||
        !is_near (size, high - low))
      return FALSE;
  }
  return TRUE;
}

static gboolean
match_rows (const FamilyGuess *guess, const ProbedLevel *level, DetHead *head)
{
  gint n_objectness = head->objectness.tensor != DET_NO_TENSOR;

  if (head->n_anchors * level->n_cells > guess->n_rows)
    return FALSE;
  for (gint anchor = 0; anchor < head->n_anchors; anchor++) {
    gint first = anchor * head->anchor_channels;

    for (gint64 cell = 0; cell < level->n_cells; cell++) {
      const gfloat *row =
          guess->rows + (anchor * level->n_cells + cell) * guess->row_step;
      const gfloat *scores = row + BOX_VALUES * guess->column_step;

      if (!(guess->has_raw_boxes
                  ? match_values (
                        guess, head->box, 0, BOX_VALUES, cell, FALSE, row)
                  : match_box (guess, level, head, anchor, cell, row)) ||
          !match_values (guess, head->objectness, first, n_objectness, cell,
              TRUE, scores) ||
          !match_values (guess, head->classes, first, guess->heads->n_classes,
              cell, TRUE, scores + n_objectness * guess->column_step))
        return FALSE;
    }
  }
  return TRUE;
}

/* Whether one of the outputs is @part alone, as [batch, cells, @count]. */
static gboolean
has_output (const FamilyGuess *guess, const ProbedLevel *level,
    DetHeadPart part, gint count, gboolean are_scores)
{
  for (gint i = 0; i < guess->walk->n_outputs; i++) {
    const DetOperand *output = &guess->walk->outputs[i];
    const gint64 *dims = output->shape.dims;
    gint64 cell = 0;

    if (output->shape.rank != 3 || dims[0] < 1 || dims[1] < level->n_cells ||
        dims[2] != count)
      continue;
    while (cell < level->n_cells &&
        match_values (guess, part, 0, count, cell, are_scores,
            output->values + cell * count))
      cell++;
    if (cell == level->n_cells)
      return TRUE;
  }
  return FALSE;
}

static gboolean
match_head (const FamilyGuess *guess, const ProbedLevel *level, DetHead *head)
{
  if (!lay_out_head (guess->heads, level, head))
    return FALSE;
  if (guess->heads->family != DET_FAMILY_YUNET)
    return match_rows (guess, level, head);
  return has_output (guess, level, head->box, BOX_VALUES, FALSE) &&
      has_output (guess, level, head->objectness, 1, TRUE) &&
      has_output (guess, level, head->classes, 1, TRUE) &&
      has_output (guess, level, head->landmarks, LANDMARK_VALUES, FALSE);
}

/* Tries the features of @level in every order. */
static gboolean
match_level (const FamilyGuess *guess, const ProbedLevel *level, DetHead *head)
{
  gint n_orders = 1;

  for (gint i = 2; i <= level->n_features; i++)
    n_orders *= i;
  for (gint order = 0; order < n_orders; order++) {
    ProbedLevel ordered = *level;

    for (gint i = 1, rest = order; i < level->n_features; rest /= ++i) {
      const DetFeature *feature = ordered.features[i];

      ordered.features[i] = ordered.features[rest % (i + 1)];
      ordered.features[rest % (i + 1)] = feature;
    }
    if (match_head (guess, &ordered, head))
      return TRUE;
  }
  return FALSE;
}

static gboolean
match_yunet (const DetOnnxWalk *walk, const ProbedLevel *levels, gint n_levels,
    DetHeads *heads)
{
  FamilyGuess guess = { walk, heads, .column_step = 1 };

  *heads = (DetHeads){ DET_FAMILY_YUNET, 1, .n_heads = n_levels };
  for (gint i = 0; i < n_levels; i++)
    if (!match_level (&guess, &levels[i], &heads->heads[i]))
      return FALSE;
  return walk->n_outputs == n_levels * DET_MAX_HEAD_FEATURES;
}

/* Early YOLOv5 also puts out each head as [batch, anchors, y, x, values]. */
static const DetOperand *
find_table (const DetOnnxWalk *walk, DetNetworkFamily family)
{
  const DetOperand *table = NULL;

  for (gint i = 0; i < walk->n_outputs; i++) {
    const DetOperand *output = &walk->outputs[i];

    if (output->shape.rank == 3 && output->shape.dims[0] > 0 && !table)
      table = output;
    else if (output->shape.rank != 5 || family != DET_FAMILY_YOLOV5)
      return NULL;
  }
  return table;
}

static gboolean
match_yolo (FamilyGuess guess, DetNetworkFamily family,
    const ProbedLevel *levels, gint n_levels)
{
  const DetOperand *table = find_table (guess.walk, family);
  gboolean is_v8 = family == DET_FAMILY_YOLOV8;

  if (!table)
    return FALSE;

  gint64 n_columns = table->shape.dims[is_v8 ? 1 : 2];
  gint64 n_classes = n_columns - BOX_VALUES - !is_v8;
  if (n_classes < 1 || n_classes > DET_MAX_CHANNELS)
    return FALSE;
  *guess.heads = (DetHeads){ family, (gint32) n_classes, .n_heads = n_levels };
  guess.rows = table->values;
  guess.n_rows = table->shape.dims[is_v8 ? 2 : 1];
  guess.row_step = is_v8 ? 1 : n_columns;
  guess.column_step = is_v8 ? guess.n_rows : 1;

  for (gint i = 0; i < n_levels; i++) {
    DetHead *head = &guess.heads->heads[i];

    if (!match_level (&guess, &levels[i], head))
      return FALSE;
    guess.rows += head->n_anchors * levels[i].n_cells * guess.row_step;
    guess.n_rows -= head->n_anchors * levels[i].n_cells;
  }
  return guess.n_rows == 0;
}

gboolean
det_onnx_find_heads (const DetOnnxWalk *walk, DetHeads *heads)
{
  ProbedLevel levels[DET_MAX_HEADS];
  gint n_levels = group_levels (walk, levels);
  FamilyGuess raw = { walk, heads, .has_raw_boxes = TRUE };
  FamilyGuess decoded = { walk, heads, .has_raw_boxes = FALSE };

  return n_levels > 0 &&
      (match_yunet (walk, levels, n_levels, heads) ||
          match_yolo (raw, DET_FAMILY_YOLOX, levels, n_levels) ||
          match_yolo (decoded, DET_FAMILY_YOLOX, levels, n_levels) ||
          match_yolo (decoded, DET_FAMILY_YOLOV5, levels, n_levels) ||
          match_yolo (decoded, DET_FAMILY_YOLOV8, levels, n_levels));
}
