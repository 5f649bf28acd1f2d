/* What is known of a tensor while a file's graph is walked. */

#pragma once

#include "engine/cnn/layers.h"

#define DET_ONNX_MAX_RANK 6
/* In values: of one array, and of all that are computed during a load. */
#define DET_ONNX_MAX_ARRAY (1 << 26)
#define DET_ONNX_MAX_COMPUTED (1 << 28)

typedef struct {
  gint rank;
  gint64 dims[DET_ONNX_MAX_RANK];
} DetOnnxShape;

typedef enum {
  /* Numbers: a constant, or a part of the tail that runs on probe values. */
  DET_OPERAND_ARRAY = 1 << 0,
  /* The network's input, or every second pixel of it. */
  DET_OPERAND_PIXELS = 1 << 1,
  /* Channels that layers compute, as [batch, channels, height, width]. */
  DET_OPERAND_PICTURE = 1 << 2,
  /* A picture's hard sigmoid, which only serves to multiply that picture. */
  DET_OPERAND_GATE = 1 << 3,
  /* A picture in attention, as [batch, heads, channels, pixels]. */
  DET_OPERAND_TOKENS = 1 << 4,
  /* Queries times keys, as [batch, heads, query's pixel, key's pixel]. */
  DET_OPERAND_SCORES = 1 << 5,
} DetOperandKind;

/* The pairs in it are down, then across. */
typedef struct {
  gint steps[2];
  gint n_phases; /* each has three colours */
  gint phases[4][2]; /* the first pixel that each takes */
} DetOperandPixels;

typedef struct {
  gint first; /* of the channels that are taken from each head */
  gint key_channels; /* of scores */
  gint64 height; /* of the picture */
  gfloat scale;
  gboolean is_transposed; /* in its last two axes */
  gboolean is_normalised; /* by a softmax */
} DetOperandTokens;

typedef struct {
  DetOperandKind kind;
  DetOnnxShape shape;

  /* An array's, in a GRcBox. Floats hold every size that is within limits. */
  gfloat *values;
  gboolean is_integer;
  gboolean is_probed; /* so not a constant */

  DetView view; /* of a picture, and of what is made from one */
  DetOperandPixels pixels;
  DetOperandTokens tokens;
} DetOperand;

/* The product of the dimensions from @first up to, not including, @end. */
gint64 det_onnx_shape_product (const DetOnnxShape *shape, gint first, gint end);
gint64 det_onnx_shape_count (const DetOnnxShape *shape);
gboolean det_onnx_shape_equal (const DetOnnxShape *a, const DetOnnxShape *b);
/* Such as "1x84x8400". */
gchar *det_onnx_shape_to_string (const DetOnnxShape *shape);

/* Takes @count from @budget, which began as DET_ONNX_MAX_COMPUTED. */
gboolean det_onnx_spend (gint64 *budget, gint64 count, GError **error);

/* Makes @array one of @shape, with values that are not set. Those that the file
 * holds need no @budget. */
gboolean det_operand_allocate (DetOperand *array, const DetOnnxShape *shape,
    gint64 *budget, GError **error);
/* Shares the values. */
void det_operand_copy (DetOperand *to, const DetOperand *from);
void det_operand_clear (DetOperand *operand);

/* Fills @to from @from, moving by @steps there along each axis of @shape. */
void det_onnx_copy_strided (gfloat *to, const gfloat *from,
    const DetOnnxShape *shape, const gint64 *steps);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DetOperand, det_operand_clear)
