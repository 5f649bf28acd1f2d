#include "gst/base/gstdetectallocator.h"

/* Locked pages are scarce: frames past this many get ordinary memory. */
#define MAX_BLOCKS 48
/* The least that the driver gives. */
#define BLOCK_ALIGN_MASK 255

typedef struct {
  GstMemory memory;
  guint8 *data;
} Block;

struct _GstDetectAllocator {
  GstAllocator parent;

  DetDevice *device;
  DetMemoryKind kind;

  /* Under the object lock. Buffer pools throw away every buffer whose memory
   * was shared, and the driver takes milliseconds to make a block. */
  GPtrArray *idle;
  guint n_blocks;
};

G_DEFINE_TYPE (GstDetectAllocator, gst_detect_allocator, GST_TYPE_ALLOCATOR)

static void
destroy_block (GstDetectAllocator *self, Block *block)
{
  self->device->ops->input_free (self->device, self->kind, block->data);
  g_free (block);
}

static Block *
create_block (GstDetectAllocator *self, gsize size)
{
  guint8 *data =
      self->device->ops->input_alloc (self->device, self->kind, size, NULL);

  if (!data)
    return NULL;

  Block *block = g_new0 (Block, 1);
  block->data = data;
  return block;
}

static Block *
take_block (GstDetectAllocator *self, gsize *size)
{
  Block *block = NULL;

  GST_OBJECT_LOCK (self);
  while (!block && self->idle->len > 0) {
    block = g_ptr_array_steal_index (self->idle, self->idle->len - 1);
    if (block->memory.maxsize < *size) {
      destroy_block (self, g_steal_pointer (&block));
      self->n_blocks--;
    }
  }
  if (block) {
    *size = block->memory.maxsize;
  } else if (self->n_blocks < MAX_BLOCKS) {
    block = create_block (self, *size);
    self->n_blocks += block != NULL;
  }
  GST_OBJECT_UNLOCK (self);
  return block;
}

static GstMemory *
gst_detect_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  gsize maxsize = params->prefix + size + params->padding;
  Block *block = params->align <= BLOCK_ALIGN_MASK
      ? take_block (GST_DETECT_ALLOCATOR (allocator), &maxsize)
      : NULL;

  /* Ordinary memory only costs a copy; a failed GPU shows in the next scan. */
  if (!block)
    return gst_allocator_alloc (NULL, size, params);

  gst_memory_init (&block->memory, params->flags, allocator, NULL, maxsize,
      params->align, params->prefix, size);
  if (params->flags & GST_MEMORY_FLAG_ZERO_PREFIXED)
    memset (block->data, 0, params->prefix);
  if (params->flags & GST_MEMORY_FLAG_ZERO_PADDED)
    memset (block->data + params->prefix + size, 0,
        maxsize - params->prefix - size);
  return &block->memory;
}

static void
gst_detect_allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  GstDetectAllocator *self = GST_DETECT_ALLOCATOR (allocator);

  if (memory->parent) {
    g_free (memory);
    return;
  }
  GST_OBJECT_LOCK (self);
  g_ptr_array_add (self->idle, memory);
  GST_OBJECT_UNLOCK (self);
}

static gpointer
map_block (GstMemory *memory, gsize maxsize, GstMapFlags flags)
{
  return ((Block *) memory)->data;
}

static void
unmap_block (GstMemory *memory)
{
}

static GstMemory *
share_block (GstMemory *memory, gssize offset, gssize size)
{
  Block *part = g_new0 (Block, 1);

  part->data = ((Block *) memory)->data;
  gst_memory_init (&part->memory,
      GST_MINI_OBJECT_FLAGS (memory) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
      memory->allocator, memory->parent ? memory->parent : memory,
      memory->maxsize, memory->align, memory->offset + offset,
      size < 0 ? memory->size - offset : (gsize) size);
  return &part->memory;
}

static void
gst_detect_allocator_finalize (GObject *object)
{
  GstDetectAllocator *self = GST_DETECT_ALLOCATOR (object);

  for (guint i = 0; i < self->idle->len; i++)
    destroy_block (self, self->idle->pdata[i]);
  g_ptr_array_unref (self->idle);
  det_device_unref (self->device);
  G_OBJECT_CLASS (gst_detect_allocator_parent_class)->finalize (object);
}

static void
gst_detect_allocator_class_init (GstDetectAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_detect_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = gst_detect_allocator_alloc;
  GST_ALLOCATOR_CLASS (klass)->free = gst_detect_allocator_free;
}

static void
gst_detect_allocator_init (GstDetectAllocator *self)
{
  self->parent.mem_type = "GstDetectMemory";
  self->parent.mem_map = map_block;
  self->parent.mem_unmap = unmap_block;
  self->parent.mem_share = share_block;
  self->idle = g_ptr_array_new ();
}

static gboolean
wants_special_memory (GstQuery *query)
{
  g_autoptr (GstAllocator) allocator = NULL;
  g_autoptr (GstBufferPool) pool = NULL;

  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);

  return (allocator && g_strcmp0 (allocator->mem_type, GST_ALLOCATOR_SYSMEM)) ||
      (pool && G_OBJECT_TYPE (pool) != GST_TYPE_VIDEO_BUFFER_POOL &&
          G_OBJECT_TYPE (pool) != GST_TYPE_BUFFER_POOL);
}

void
gst_detect_allocator_offer (
    GstQuery *query, DetDevice *device, DetMemoryKind kind)
{
  if (!device->ops->input_alloc || wants_special_memory (query))
    return;

  g_autoptr (GstDetectAllocator) self =
      gst_object_ref_sink (g_object_new (GST_TYPE_DETECT_ALLOCATOR, NULL));

  self->device = det_device_ref (device);
  self->kind = kind;

  /* Upstream configures whichever pool it takes with the first allocator. */
  if (gst_query_get_n_allocation_params (query) > 0) {
    GstAllocationParams params;

    gst_query_parse_nth_allocation_param (query, 0, NULL, &params);
    gst_query_set_nth_allocation_param (query, 0, &self->parent, &params);
  } else {
    gst_query_add_allocation_param (query, &self->parent, NULL);
  }
}

DetMemoryKind
gst_detect_allocator_kind_of (GstMemory *memory, const DetDevice *device)
{
  if (!GST_IS_DETECT_ALLOCATOR (memory->allocator))
    return DET_MEMORY_HOST;

  GstDetectAllocator *self = GST_DETECT_ALLOCATOR (memory->allocator);
  return self->device->cuda_context == device->cuda_context ? self->kind
                                                            : DET_MEMORY_HOST;
}
