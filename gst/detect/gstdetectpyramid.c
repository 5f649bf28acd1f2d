/**
 * SECTION:element-cudapyramid
 * @title: cudapyramid
 *
 * Uploads each frame once, makes its gray picture and smaller levels, and
 * attaches them as a #GstDetectPyramidMeta for the detectors after it and for
 * applications. It is a cache: results are the same without it.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudapyramid ! \
 *     cudahaar ! cudahaar model=profileface ! overlay ! videoconvert ! \
 *     autovideosink
 * ]|
 */

#include <gst/cudadetect/pyramid.h>
#include <math.h>

#include "engine/window/plan.h"
#include "gst/base/gstdetectfilter.h"
#include "gst/base/gstdetectpyramidmeta.h"
#include "gst/results/gstdetectresults.h"

#define DEFAULT_SCALE_FACTOR 1.1
#define DEFAULT_MAX_FRAMES 24
/* Whose step is still above the least scale factor. */
#define MAX_LEVELS_PER_OCTAVE 64
/* Smaller levels cost a detector next to nothing. */
#define SMALLEST_LEVEL ((DetSize){ 16, 16 })

enum {
  PROP_SCALE_FACTOR = 1,
  PROP_LEVELS_PER_OCTAVE,
  PROP_MAX_FRAMES,
  PROP_SHOW,
};

G_DECLARE_FINAL_TYPE (
    GstDetectPyramid, gst_detect_pyramid, GST, DETECT_PYRAMID, GstDetectFilter)

struct _GstDetectPyramid {
  GstDetectFilter parent;

  /* Under the object lock. */
  gdouble scale_factor;
  guint levels_per_octave, max_frames;
  gboolean show;

  /* Of the thread that submits. */
  GArray *sizes; /* DetSize */
  gboolean shows[DET_MAX_IN_FLIGHT];

  /* Of the thread that collects: the gray picture that `show` draws. */
  GstBuffer *canvas;
  GstVideoInfo canvas_info;
};

G_DEFINE_TYPE (GstDetectPyramid, gst_detect_pyramid, GST_TYPE_DETECT_FILTER)
GST_ELEMENT_REGISTER_DECLARE (cudapyramid);
GST_ELEMENT_REGISTER_DEFINE (
    cudapyramid, "cudapyramid", GST_RANK_NONE, gst_detect_pyramid_get_type ());

/* Waiting for a pyramid to return could wait for ever, behind an element that
 * holds many buffers. Detectors do without. */
static void
gst_detect_pyramid_prepare (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (filter);
  guint in_use = gst_detect_filter_count_frames (filter);

  GST_OBJECT_LOCK (self);
  self->shows[job->slot] = self->show;
  job->needs_frame = self->show || in_use < self->max_frames;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_detect_pyramid_submit (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (filter);

  GST_OBJECT_LOCK (self);
  gdouble factor = self->levels_per_octave
      ? exp2 (1.0 / self->levels_per_octave)
      : self->scale_factor;
  GST_OBJECT_UNLOCK (self);

  det_plan_list_level_sizes ((DetSize){ job->info.width, job->info.height },
      factor, SMALLEST_LEVEL, self->sizes);
  return det_frame_build_levels (
      job->frame, (DetSize *) self->sizes->data, self->sizes->len, error);
}

/* Over the larger ones, with a white line along the edges where they meet. */
static gboolean
draw_level (
    DetFrame *frame, const DetPlane *level, DetPlane canvas, GError **error)
{
  canvas.width = level->width;
  canvas.height = level->height;
  if (!frame->ops->download (frame, level, &canvas, error))
    return FALSE;

  for (gint y = 0; y < canvas.height; y++)
    canvas.data[(gsize) y * canvas.stride + canvas.width - 1] = G_MAXUINT8;
  memset (canvas.data + (gsize) (canvas.height - 1) * canvas.stride, G_MAXUINT8,
      canvas.width);
  return TRUE;
}

static gboolean
gst_detect_pyramid_collect (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (filter);
  GstVideoInfo *info = &self->canvas_info;
  DetFrame *frame = job->frame;
  GstMapInfo map;

  if (!self->shows[job->slot])
    return TRUE;

  gst_video_info_set_interlaced_format (info, GST_VIDEO_FORMAT_GRAY8,
      job->info.interlace_mode, job->info.width, job->info.height);
  info->colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  info->fps_n = job->info.fps_n;
  info->fps_d = job->info.fps_d;
  gst_clear_buffer (&self->canvas);
  self->canvas = gst_buffer_new_allocate (NULL, info->size, NULL);
  gst_buffer_map (self->canvas, &map, GST_MAP_WRITE);

  DetPlane canvas = { map.data, info->stride[0], info->width, info->height };
  gboolean drawn = draw_level (frame, &frame->gray, canvas, error);

  for (guint i = 0; drawn && i < frame->levels->len; i++)
    drawn = draw_level (
        frame, &g_array_index (frame->levels, DetPlane, i), canvas, error);
  gst_buffer_unmap (self->canvas, &map);
  return drawn;
}

static void
show_canvas (GstDetectPyramid *self, GstDetectJob *job)
{
  GstVideoFrame source, target;

  gst_detect_pyramid_remove (job->buffer);
  if (!gst_video_frame_map (&target, &job->info, job->buffer, GST_MAP_WRITE)) {
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE,
        ("show=true cannot write to the video frame"), (NULL));
    return;
  }
  gst_video_frame_map (&source, &self->canvas_info, self->canvas, GST_MAP_READ);

  GstVideoConverter *converter =
      gst_video_converter_new (&self->canvas_info, &job->info, NULL);

  gst_video_converter_frame (converter, &source, &target);
  gst_video_converter_free (converter);
  gst_video_frame_unmap (&source);
  gst_video_frame_unmap (&target);
}

static void
gst_detect_pyramid_finish (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (filter);

  if (self->shows[job->slot])
    show_canvas (self, job);
  else if (job->needs_frame)
    gst_detect_pyramid_meta_set (job->buffer, job->upload);
}

static void
gst_detect_pyramid_close (GstDetectFilter *filter)
{
  gst_clear_buffer (&GST_DETECT_PYRAMID (filter)->canvas);
}

static void
gst_detect_pyramid_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_SCALE_FACTOR:
      self->scale_factor = g_value_get_double (value);
      break;
    case PROP_LEVELS_PER_OCTAVE:
      self->levels_per_octave = g_value_get_uint (value);
      break;
    case PROP_MAX_FRAMES:
      self->max_frames = g_value_get_uint (value);
      break;
    case PROP_SHOW:
      self->show = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_detect_pyramid_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_SCALE_FACTOR:
      g_value_set_double (value, self->scale_factor);
      break;
    case PROP_LEVELS_PER_OCTAVE:
      g_value_set_uint (value, self->levels_per_octave);
      break;
    case PROP_MAX_FRAMES:
      g_value_set_uint (value, self->max_frames);
      break;
    case PROP_SHOW:
      g_value_set_boolean (value, self->show);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_detect_pyramid_finalize (GObject *object)
{
  g_array_unref (GST_DETECT_PYRAMID (object)->sizes);
  G_OBJECT_CLASS (gst_detect_pyramid_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_SCALE_FACTOR,
      g_param_spec_double ("scale-factor", "Scale factor",
          "The step between levels; detectors with the same one reuse them all",
          1.01, DET_MAX_FRAME_SIDE, DEFAULT_SCALE_FACTOR,
          GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_LEVELS_PER_OCTAVE,
      g_param_spec_uint ("levels-per-octave", "Levels per octave",
          "How many levels it takes to halve the size (0 = use scale-factor)",
          0, MAX_LEVELS_PER_OCTAVE, 0, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_MAX_FRAMES,
      g_param_spec_uint ("max-frames", "Maximum frames",
          "The most pyramids in use at once. While downstream holds them "
          "all, frames pass without one and count as skipped",
          1, G_MAXINT, DEFAULT_MAX_FRAMES, GST_DETECT_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_SHOW,
      g_param_spec_boolean ("show", "Show",
          "Replaces the picture with its levels, one inside the other, for "
          "people to look at; put detectors before it",
          FALSE, GST_DETECT_PARAM_PLAYING));
}

static void
gst_detect_pyramid_class_init (GstDetectPyramidClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstDetectFilterClass *filter_class = GST_DETECT_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Image pyramid", "Filter/Analyzer/Video",
      "Uploads a frame once and shares its levels with the detectors after it",
      GST_DETECT_AUTHOR);

  object_class->set_property = gst_detect_pyramid_set_property;
  object_class->get_property = gst_detect_pyramid_get_property;
  object_class->finalize = gst_detect_pyramid_finalize;
  install_properties (object_class);

  filter_class->writes_frames = TRUE;
  filter_class->close = gst_detect_pyramid_close;
  filter_class->prepare = gst_detect_pyramid_prepare;
  filter_class->submit = gst_detect_pyramid_submit;
  filter_class->collect = gst_detect_pyramid_collect;
  filter_class->finish = gst_detect_pyramid_finish;
}

static void
gst_detect_pyramid_init (GstDetectPyramid *self)
{
  self->scale_factor = DEFAULT_SCALE_FACTOR;
  self->max_frames = DEFAULT_MAX_FRAMES;
  self->sizes = g_array_new (FALSE, FALSE, sizeof (DetSize));
}
