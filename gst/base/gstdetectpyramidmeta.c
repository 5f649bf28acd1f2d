#include "gst/base/gstdetectpyramidmeta.h"

#include <gst/cudadetect/pyramid.h>

typedef struct {
  GstDetectPyramidMeta public;
  GstDetectUpload *upload;
} PyramidMeta;

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  PyramidMeta *self = (PyramidMeta *) meta;
  GstDetectUpload *upload = params;

  /* As a second owner we make writers copy, which is how a change shows. */
  if (!upload || !gst_memory_lock (upload->memory, GST_LOCK_FLAG_EXCLUSIVE))
    return FALSE;

  const DetFrame *frame = upload->frame;
  guint n_levels = frame->levels->len + 1;
  GstDetectPyramidLevel *levels = g_new (GstDetectPyramidLevel, n_levels);

  for (guint i = 0; i < n_levels; i++) {
    const DetPlane *plane =
        i == 0 ? &frame->gray : &g_array_index (frame->levels, DetPlane, i - 1);

    levels[i] = (GstDetectPyramidLevel){ plane->data, plane->stride,
      plane->width, plane->height };
  }
  self->public.source = upload->memory;
  self->public.cuda_context = frame->device->cuda_context;
  self->public.n_levels = n_levels;
  self->public.levels = levels;
  self->upload = gst_detect_upload_ref (upload);
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  PyramidMeta *self = (PyramidMeta *) meta;

  g_free ((gpointer) self->public.levels);
  gst_memory_unlock (self->public.source, GST_LOCK_FLAG_EXCLUSIVE);
  gst_detect_upload_unref (self->upload);
}

static gboolean
transform_meta (GstBuffer *destination, GstMeta *meta, GstBuffer *source,
    GQuark type, gpointer data)
{
  if (!GST_META_TRANSFORM_IS_COPY (type))
    return FALSE;
  gst_detect_pyramid_meta_set (destination, ((PyramidMeta *) meta)->upload);
  return TRUE;
}

static const GstMetaInfo *
get_meta_info (void)
{
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };
  static const GstMetaInfo *info;

  if (g_once_init_enter (&info)) {
    GType api =
        gst_meta_api_type_register (GST_DETECT_PYRAMID_META_API_NAME, tags);

    g_once_init_leave (&info,
        gst_meta_register (api, "GstDetectPyramidMeta", sizeof (PyramidMeta),
            init_meta, free_meta, transform_meta));
  }
  return info;
}

static gboolean
holds_luma (GstBuffer *buffer, const GstDetectUpload *upload)
{
  guint index, count;
  gsize skip;

  return gst_buffer_find_memory (
             buffer, upload->layout.offsets[0], 1, &index, &count, &skip) &&
      gst_buffer_peek_memory (buffer, index) == upload->memory;
}

void
gst_detect_pyramid_meta_set (GstBuffer *buffer, GstDetectUpload *upload)
{
  if (!holds_luma (buffer, upload))
    return;
  gst_detect_pyramid_remove (buffer);
  gst_buffer_add_meta (buffer, get_meta_info (), upload);
}

GstDetectUpload *
gst_detect_pyramid_meta_peek (GstBuffer *buffer)
{
  const PyramidMeta *self =
      (const PyramidMeta *) gst_detect_pyramid_find_meta (buffer);

  return self && holds_luma (buffer, self->upload) ? self->upload : NULL;
}
