#include "engine/onnx/onnx-file.h"

#include <string.h>

#define FIRST_OPSET 11
#define LAST_OPSET 22

/* A byte of the file unpacks to at most an int64, but for the structures of
 * nodes, of which there may be only so many. */
#define UNPACKED_PER_BYTE 8
#define UNPACKED_STRUCTURES (32 << 20)

DetOnnxQuote
det_onnx_quote (const gchar *text)
{
  static const gchar ellipsis[] = "...";
  DetOnnxQuote quote = { "" };
  gsize length = 0;

  for (; text[length] && length < sizeof quote.text - sizeof ellipsis; length++)
    quote.text[length] = g_ascii_isprint (text[length]) ? text[length] : '?';
  if (text[length])
    memcpy (quote.text + length, ellipsis, sizeof ellipsis);
  return quote;
}

gboolean
det_onnx_unsupported (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *thing = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
      "%s is not supported; try GStreamer's onnxinference", thing);
  return FALSE;
}

gboolean
det_onnx_damaged (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *statement = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
      "the ONNX file is damaged: %s", statement);
  return FALSE;
}

gboolean
det_onnx_is_standard_domain (const gchar *domain)
{
  return !*domain || g_str_equal (domain, "ai.onnx");
}

/* Writers put field 1 first: the format's version, a small number. */
gboolean
det_onnx_begins_file (const guint8 *data, gsize size)
{
  return size >= 2 && data[0] == 0x08 && data[1] > 0 && data[1] < 0x80;
}

static gboolean
has_prefix (const guint8 *data, gsize size, const gchar *prefix)
{
  return size >= strlen (prefix) && !memcmp (data, prefix, strlen (prefix));
}

static const gchar *
describe_other_file (const guint8 *data, gsize size)
{
  if (size == 0)
    return "the file is empty";
  if (has_prefix (data, size, "version https://git-lfs"))
    return "the file is a Git LFS pointer, not the network; "
           "fetch that with \"git lfs pull\"";
  if (has_prefix (data, size, "PK\3\4") || has_prefix (data, size, "\x80\2"))
    return "the file is a zip archive or a PyTorch checkpoint; "
           "export the network to ONNX";
  for (gsize i = 0; i < size && (i == 0 || g_ascii_isspace (data[i - 1])); i++)
    if (data[i] == '<')
      return "the file is an HTML page or XML, not a network; "
             "download the raw file";
  return "the file is not in the ONNX format";
}

typedef struct {
  guint64 left; /* not raised by freeing, so that it bounds the time too */
  gboolean exceeded;
} UnpackBudget;

static void *
allocate_within (void *data, size_t size)
{
  UnpackBudget *budget = data;

  budget->exceeded |= size > budget->left;
  if (budget->exceeded)
    return NULL;
  budget->left -= size;
  return g_try_malloc (MAX (size, 1));
}

static void
release (void *data, void *block)
{
  g_free (block);
}

void
det_onnx_model_free (DetOnnxModel *model)
{
  ProtobufCAllocator allocator = { .free = release };

  det__onnx__model__free_unpacked (model, &allocator);
}

static gboolean
check_count (gsize count, gint limit, const gchar *things, GError **error)
{
  if (count > (gsize) limit)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network has more than %d %s", limit, things);
  return count <= (gsize) limit;
}

static gboolean
check_counts (const DetOnnxGraph *graph, GError **error)
{
  gsize n_ports = 0, n_results = 0;

  for (gsize i = 0; i < graph->n_node; i++) {
    const DetOnnxNode *node = graph->node[i];

    n_ports = MAX (n_ports, MAX (node->n_input, node->n_output));
    n_ports = MAX (n_ports, node->n_attribute);
    n_results += node->n_output;
  }
  return check_count (graph->n_node, DET_ONNX_MAX_NODES, "nodes", error) &&
      check_count (n_results, 2 * DET_ONNX_MAX_NODES, "tensors", error) &&
      check_count (MAX (graph->n_initializer, graph->n_input),
          DET_ONNX_MAX_NODES, "initializers or inputs", error) &&
      check_count (graph->n_output, DET_ONNX_MAX_PORTS, "outputs", error) &&
      check_count (n_ports, DET_ONNX_MAX_PORTS,
          "inputs, outputs or attributes on one node", error);
}

static gboolean
find_opset (const DetOnnxModel *model, gint *opset, GError **error)
{
  for (gsize i = 0; i < model->n_opset_import; i++) {
    gint64 version = model->opset_import[i]->version;

    if (!det_onnx_is_standard_domain (model->opset_import[i]->domain))
      continue;
    if (version < FIRST_OPSET || version > LAST_OPSET)
      return det_onnx_unsupported (error,
          "opset %" G_GINT64_FORMAT ", outside %d to %d,", version, FIRST_OPSET,
          LAST_OPSET);
    *opset = (gint) version;
    return TRUE;
  }
  return det_onnx_damaged (error, "it names no opset, and may be truncated");
}

DetOnnxModel *
det_onnx_model_unpack (GBytes *bytes, gint *opset, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  UnpackBudget budget = { .left = (guint64) size * UNPACKED_PER_BYTE +
        UNPACKED_STRUCTURES };
  ProtobufCAllocator allocator = { allocate_within, release, &budget };

  if (!det_onnx_begins_file (data, size)) {
    g_set_error_literal (
        error, DET_ERROR, DET_ERROR_FORMAT, describe_other_file (data, size));
    return NULL;
  }
  if (size > DET_ONNX_MAX_FILE_SIZE) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the file is larger than %d MiB", DET_ONNX_MAX_FILE_SIZE >> 20);
    return NULL;
  }

  g_autoptr (DetOnnxModel) model =
      det__onnx__model__unpack (&allocator, size, data);
  if (budget.exceeded)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the file has too many nodes or other entries to unpack");
  else if (!model || model->n_graph != 1)
    det_onnx_damaged (error, "it is truncated or garbled");
  else if (check_counts (model->graph[0], error) &&
      find_opset (model, opset, error))
    return g_steal_pointer (&model);
  return NULL;
}
