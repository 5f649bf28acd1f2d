/* Unpacks an ONNX file, and words what is wrong with one. */

#pragma once

#include "engine/base/error.h"
#include "engine/onnx/onnx.pb-c.h"

#define DET_ONNX_MAX_FILE_SIZE (640 << 20)
/* Also of the initializers, and of the graph's inputs. */
#define DET_ONNX_MAX_NODES 16384
/* Of one node's inputs, outputs and attributes, and of the graph's outputs. */
#define DET_ONNX_MAX_PORTS 32

typedef Det__Onnx__Attribute DetOnnxAttribute;
typedef Det__Onnx__Graph DetOnnxGraph;
typedef Det__Onnx__Model DetOnnxModel;
typedef Det__Onnx__Node DetOnnxNode;
typedef Det__Onnx__Tensor DetOnnxTensor;
typedef Det__Onnx__ValueInfo DetOnnxValueInfo;

typedef enum {
  DET_ONNX_FLOAT = 1,
  DET_ONNX_UINT8 = 2,
  DET_ONNX_INT8 = 3,
  DET_ONNX_INT32 = 6,
  DET_ONNX_INT64 = 7,
  DET_ONNX_BOOL = 9,
  DET_ONNX_FLOAT16 = 10,
  DET_ONNX_DOUBLE = 11,
} DetOnnxType;

gboolean det_onnx_begins_file (const guint8 *data, gsize size);

/* The result has one graph, is within the limits above, and uses a known
 * @opset. */
DetOnnxModel *det_onnx_model_unpack (
    GBytes *bytes, gint *opset, GError **error);
void det_onnx_model_free (DetOnnxModel *model);

gboolean det_onnx_is_standard_domain (const gchar *domain);

/* Text from the file, made short and printable for a message. */
typedef struct {
  gchar text[48];
} DetOnnxQuote;

DetOnnxQuote det_onnx_quote (const gchar *text);

/* These set @error and return FALSE. The first takes a thing, such as "the
 * operator Tanh", and the second a statement. */
gboolean det_onnx_unsupported (GError **error, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);
gboolean det_onnx_damaged (GError **error, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetOnnxModel, det_onnx_model_free)
