#include "gst/output/gstdetectphotographs.h"

#include "gst/base/gstdetectupstream.h"

typedef struct {
  GstDetectPhotographs *photographs;
  gboolean has_images;
} Origin;

void
gst_detect_photographs_follow (GstDetectPhotographs *self, GstEvent *event)
{
  if (GST_EVENT_IS_STICKY (event))
    self->is_traced = FALSE;
  if (self->n_frames > 0 &&
      (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START ||
          GST_EVENT_TYPE (event) == GST_EVENT_EOS)) {
    self->follows_single = self->n_frames == 1;
    self->n_frames = 0;
  }
}

static gboolean
carries_images (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps && gst_caps_get_size (caps) > 0 &&
      g_str_has_prefix (
          gst_structure_get_name (gst_caps_get_structure (caps, 0)), "image/");
}

static gboolean
visit (GstPad *srcpad, GstElement *element, gboolean is_last, gpointer data)
{
  Origin *origin = data;

  if (element && gst_detect_is_of_class (element, "Demuxer"))
    return FALSE;
  origin->has_images |= carries_images (srcpad) ||
      (element && gst_detect_is_of_class (element, "Decoder/Image"));
  if (is_last) {
    origin->photographs->from_images = carries_images (srcpad);
    origin->photographs->from_files = origin->has_images && element &&
        g_str_equal (G_OBJECT_TYPE_NAME (element), "GstMultiFileSrc");
  }
  return TRUE;
}

/* A camera or a phone's file may state no frame rate either, but has
 * timestamps. Motion JPEG in a plain file has neither, but comes as bytes. */
gboolean
gst_detect_photographs_next (GstDetectPhotographs *self, GstPad *sinkpad,
    const GstVideoInfo *info, GstBuffer *buffer)
{
  gboolean is_first = self->n_frames++ == 0;

  if (info->fps_n > 0)
    return FALSE;
  if (!self->is_traced) {
    self->from_files = self->from_images = FALSE;
    gst_detect_walk_upstream (sinkpad, visit, &(Origin){ self, FALSE });
    self->is_traced = TRUE;
  }
  return (is_first && self->follows_single) || self->from_files ||
      (self->from_images && !GST_BUFFER_PTS_IS_VALID (buffer));
}
