#include "engine/onnx/onnx-walk.h"

#include <string.h>

#include "engine/cnn/network.h"
#include "engine/onnx/onnx-constants.h"
#include "engine/onnx/onnx-operators.h"

#define MAX_BATCH 64
/* For a size that the file leaves open. They differ, to tell the axes apart. */
#define OPEN_HEIGHT (2 * DET_MAX_FEATURE_STRIDE)
#define OPEN_WIDTH (3 * DET_MAX_FEATURE_STRIDE)

typedef struct {
  const DetOnnxNode *node;
  const DetOnnxOperator *op;
  gsize n_visited; /* inputs, while sorting */
  gboolean is_open, is_sorted;
} WalkNode;

typedef struct {
  WalkNode *writer;
  const DetOnnxTensor *initializer;
  guint n_readers; /* that have yet to run */
  gboolean feeds_attention;
  DetOperand operand; /* of no kind until it is known */
} WalkTensor;

typedef struct {
  const DetOnnxGraph *graph;
  gint opset;
  DetOnnxWalk *result;
  GTree *tensors; /* by name; unlike hashing, no choice of names slows it */
  WalkNode *nodes;
  GPtrArray *order; /* the nodes that outputs depend on */
  gint64 budget;
  GError **error;
} Walker;

static void
free_tensor (gpointer data)
{
  det_operand_clear (&((WalkTensor *) data)->operand);
  g_free (data);
}

static gint
compare_names (gconstpointer a, gconstpointer b, gpointer data)
{
  return strcmp (a, b);
}

static WalkTensor *
define_tensor (Walker *self, gchar *name)
{
  if (!*name || g_tree_lookup (self->tensors, name)) {
    det_onnx_damaged (self->error, "the name \"%s\" is empty or used twice",
        det_onnx_quote (name).text);
    return NULL;
  }

  WalkTensor *tensor = g_new0 (WalkTensor, 1);
  g_tree_insert (self->tensors, name, tensor);
  return tensor;
}

static gboolean
define_tensors (Walker *self)
{
  const DetOnnxGraph *graph = self->graph;
  WalkTensor *tensor;

  for (gsize i = 0; i < graph->n_initializer; i++) {
    if (!(tensor = define_tensor (self, graph->initializer[i]->name)))
      return FALSE;
    tensor->initializer = graph->initializer[i];
  }
  for (gsize i = 0; i < graph->n_node; i++) {
    self->nodes[i].node = graph->node[i];
    for (gsize j = 0; j < graph->node[i]->n_output; j++) {
      if (!(tensor = define_tensor (self, graph->node[i]->output[j])))
        return FALSE;
      tensor->writer = &self->nodes[i];
    }
  }
  return TRUE;
}

/* Gives 0 for a dimension that is left open. */
static gboolean
read_input_shape (const DetOnnxValueInfo *input, gint64 dims[4])
{
  if (input->n_type != 1 || input->type[0]->n_tensor_type != 1)
    return FALSE;

  const Det__Onnx__TensorType *type = input->type[0]->tensor_type[0];
  if ((type->elem_type != DET_ONNX_FLOAT &&
          type->elem_type != DET_ONNX_FLOAT16) ||
      type->n_shape != 1 || type->shape[0]->n_dim != 4)
    return FALSE;
  for (gint i = 0; i < 4; i++)
    dims[i] = MAX (type->shape[0]->dim[i]->dim_value, 0);
  return dims[1] == 3 || dims[1] == 0;
}

static gboolean
define_input (Walker *self)
{
  const DetOnnxValueInfo *input = NULL;
  DetOnnxWalk *result = self->result;
  gint64 dims[4];

  /* Some exporters list the initializers among the inputs. */
  for (gsize i = 0; i < self->graph->n_input; i++) {
    if (g_tree_lookup (self->tensors, self->graph->input[i]->name))
      continue;
    if (input)
      return det_onnx_unsupported (self->error, "a second input, \"%s\",",
          det_onnx_quote (self->graph->input[i]->name).text);
    input = self->graph->input[i];
  }
  if (!input || !self->graph->n_output)
    return det_onnx_damaged (self->error, "it has no input or no output");
  if (!read_input_shape (input, dims))
    return det_onnx_unsupported (self->error,
        "the input \"%s\", which is not floats as [batch, 3, height, width],",
        det_onnx_quote (input->name).text);
  if (dims[0] > MAX_BATCH || MAX (dims[2], dims[3]) > DET_MAX_INPUT_SIDE) {
    g_set_error (self->error, DET_ERROR, DET_ERROR_LIMIT,
        "the network's input has a batch of more than %d, or a side of more "
        "than %d pixels",
        MAX_BATCH, DET_MAX_INPUT_SIDE);
    return FALSE;
  }

  WalkTensor *tensor = define_tensor (self, input->name);
  if (!tensor)
    return FALSE;
  result->declared_size = (DetSize){ (gint32) dims[3], (gint32) dims[2] };
  result->size = (DetSize){ dims[3] ? (gint32) dims[3] : OPEN_WIDTH,
    dims[2] ? (gint32) dims[2] : OPEN_HEIGHT };
  tensor->operand = (DetOperand){ .kind = DET_OPERAND_PIXELS,
    .shape = { 4,
        { MAX (dims[0], 1), 3, result->size.height, result->size.width } },
    .pixels = { .steps = { 1, 1 }, .n_phases = 1 } };
  return TRUE;
}

/* Counts a reader of @name, and puts its writer on @stack if that is new. */
static gboolean
visit (Walker *self, const gchar *name, GPtrArray *stack)
{
  WalkTensor *tensor = g_tree_lookup (self->tensors, name);

  if (!tensor)
    return det_onnx_damaged (self->error, "nothing makes the tensor \"%s\"",
        det_onnx_quote (name).text);
  tensor->n_readers++;

  WalkNode *writer = tensor->writer;
  if (!writer || writer->is_sorted)
    return TRUE;
  if (writer->is_open)
    return det_onnx_damaged (self->error, "the tensor \"%s\" depends on itself",
        det_onnx_quote (name).text);
  writer->is_open = TRUE;
  g_ptr_array_add (stack, writer);
  return TRUE;
}

/* Converters to 16 bits leave nodes out of order. */
static gboolean
sort_nodes (Walker *self)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  for (gsize i = 0; i < self->graph->n_output; i++) {
    if (!visit (self, self->graph->output[i]->name, stack))
      return FALSE;
    while (stack->len) {
      WalkNode *top = stack->pdata[stack->len - 1];

      if (top->n_visited < top->node->n_input) {
        const gchar *name = top->node->input[top->n_visited++];

        if (*name && !visit (self, name, stack))
          return FALSE;
        continue;
      }
      if (!(top->op = det_onnx_operator_find (top->node, self->error)))
        return FALSE;
      top->is_sorted = TRUE;
      g_ptr_array_add (self->order, top);
      g_ptr_array_set_size (stack, (gint) stack->len - 1);
    }
  }
  return TRUE;
}

static gboolean
feeds_attention (Walker *self, const DetOnnxNode *node)
{
  for (gsize i = 0; i < node->n_output; i++) {
    const WalkTensor *tensor = g_tree_lookup (self->tensors, node->output[i]);

    if (tensor->feeds_attention)
      return TRUE;
  }
  return FALSE;
}

/* Marks all that comes before a MatMul, which no tail has. */
static void
mark_attention (Walker *self)
{
  for (guint i = self->order->len; i-- > 0;) {
    const DetOnnxNode *node = ((WalkNode *) self->order->pdata[i])->node;

    if (!g_str_equal (node->op_type, "MatMul") && !feeds_attention (self, node))
      continue;
    for (gsize j = 0; j < node->n_input; j++) {
      WalkTensor *tensor = g_tree_lookup (self->tensors, node->input[j]);

      if (tensor)
        tensor->feeds_attention = TRUE;
    }
  }
}

static gboolean
read_initializer (Walker *self, WalkTensor *tensor)
{
  return tensor->operand.kind ||
      det_onnx_read_tensor (tensor->initializer, &tensor->operand, self->error);
}

static gboolean
apply_node (Walker *self, const WalkNode *entry)
{
  const DetOnnxNode *node = entry->node;
  WalkTensor *inputs[DET_ONNX_MAX_PORTS] = { NULL };
  DetOnnxCall call = { .node = node,
    .opset = self->opset,
    .n_inputs = (gint) node->n_input,
    .n_outputs = (gint) node->n_output,
    .graph = self->result->graph,
    .budget = &self->budget,
    .error = self->error };

  for (gsize i = 0; i < node->n_input; i++) {
    if (!(inputs[i] = g_tree_lookup (self->tensors, node->input[i])))
      continue;
    if (!read_initializer (self, inputs[i]))
      return FALSE;
    call.inputs[i] = &inputs[i]->operand;
  }
  for (gsize i = 0; i < node->n_output; i++) {
    WalkTensor *tensor = g_tree_lookup (self->tensors, node->output[i]);

    call.outputs[i] = &tensor->operand;
  }
  if (!det_onnx_operator_apply (
          entry->op, &call, &self->result->probe, feeds_attention (self, node)))
    return FALSE;
  for (gsize i = 0; i < node->n_input; i++)
    if (inputs[i] && --inputs[i]->n_readers == 0)
      det_operand_clear (&inputs[i]->operand);
  return TRUE;
}

static gboolean
take_output (Walker *self, const gchar *name)
{
  const WalkTensor *tensor = g_tree_lookup (self->tensors, name);
  DetOnnxWalk *result = self->result;
  DetOperand *output = &result->outputs[result->n_outputs++];

  if (tensor->operand.kind == DET_OPERAND_PICTURE)
    return det_onnx_probe_picture (&result->probe, &tensor->operand, name,
        output, &self->budget, self->error);
  if (!tensor->operand.is_probed)
    return det_onnx_unsupported (self->error,
        "the output \"%s\", which is not a detector's,",
        det_onnx_quote (name).text);
  det_operand_copy (output, &tensor->operand);
  return TRUE;
}

DetOnnxWalk *
det_onnx_walk (const DetOnnxGraph *graph, gint opset, GError **error)
{
  g_autoptr (DetOnnxWalk) result = g_new0 (DetOnnxWalk, 1);
  g_autoptr (GTree) tensors =
      g_tree_new_full (compare_names, NULL, NULL, free_tensor);
  g_autofree WalkNode *nodes = g_new0 (WalkNode, graph->n_node);
  g_autoptr (GPtrArray) order = g_ptr_array_new ();
  Walker self = { graph, opset, result, tensors, nodes, order,
    DET_ONNX_MAX_COMPUTED, error };

  result->graph = det_layer_graph_new ();
  if (!det_onnx_check_purpose (graph, error) || !define_tensors (&self) ||
      !define_input (&self) || !sort_nodes (&self))
    return NULL;
  mark_attention (&self);
  for (guint i = 0; i < order->len; i++)
    if (!apply_node (&self, order->pdata[i]))
      return NULL;
  for (gsize i = 0; i < graph->n_output; i++)
    if (!take_output (&self, graph->output[i]->name))
      return NULL;
  return g_steal_pointer (&result);
}

void
det_onnx_walk_free (DetOnnxWalk *walk)
{
  for (gint i = 0; i < walk->n_outputs; i++)
    det_operand_clear (&walk->outputs[i]);
  det_layer_graph_free (walk->graph);
  g_free (walk);
}
