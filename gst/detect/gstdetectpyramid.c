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

#include "engine/base/limits.h"
#include "engine/window/plan.h"
#include "gst/base/gstdetectfilter.h"
#include "gst/base/gstdetectpyramidmeta.h"

#define DEFAULT_SCALE_FACTOR 1.1
#define DEFAULT_MAX_FRAMES 24
/* Whose step is still above the least scale factor. */
#define MAX_LEVELS_PER_OCTAVE 64
/* Smaller levels cost a detector next to nothing. */
#define SMALLEST_LEVEL ((DetSize){ 16, 16 })

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectPyramid, name)

G_DECLARE_FINAL_TYPE (
    GstDetectPyramid, gst_detect_pyramid, GST, DETECT_PYRAMID, GstDetectFilter)

struct _GstDetectPyramid {
  GstDetectFilter parent;

  /* Under the object lock. */
  gdouble scale_factor;
  guint levels_per_octave, max_frames;
  gboolean show;

  GArray *sizes; /* DetSize; scratch of the thread that submits */
};

typedef struct {
  GstDetectJob parent;
  gdouble scale_factor;
  gboolean show;
  GstBuffer *canvas; /* the gray picture that `show` draws */
  GstVideoInfo canvas_info;
} PyramidJob;

G_DEFINE_TYPE (GstDetectPyramid, gst_detect_pyramid, GST_TYPE_DETECT_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudapyramid, "cudapyramid", GST_RANK_NONE, gst_detect_pyramid_get_type ());

/* When downstream holds too many pyramids, a frame goes without one: waiting
 * for one to return could take for ever. */
static void
gst_detect_pyramid_prepare (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (filter);
  PyramidJob *own = (PyramidJob *) job;

  GST_OBJECT_LOCK (self);
  own->show = self->show;
  own->scale_factor = self->levels_per_octave
      ? exp2 (1.0 / self->levels_per_octave)
      : self->scale_factor;
  if (!self->show && job->frames_in_use >= self->max_frames)
    job->needs = 0;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_detect_pyramid_submit (
    GstDetectFilter *filter, GstDetectJob *job, GError **error)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (filter);

  det_plan_list_level_sizes ((DetSize){ job->info.width, job->info.height },
      ((PyramidJob *) job)->scale_factor, SMALLEST_LEVEL, self->sizes);
  job->n_results = self->sizes->len;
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
  PyramidJob *own = (PyramidJob *) job;
  GstVideoInfo *info = &own->canvas_info;
  DetFrame *frame = job->frame;
  GstMapInfo map;

  if (!own->show)
    return TRUE;

  gst_video_info_set_interlaced_format (info, GST_VIDEO_FORMAT_GRAY8,
      job->info.interlace_mode, job->info.width, job->info.height);
  info->colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  info->fps_n = job->info.fps_n;
  info->fps_d = job->info.fps_d;
  gst_clear_buffer (&own->canvas);
  own->canvas = gst_buffer_new_allocate (NULL, info->size, NULL);
  gst_buffer_map (own->canvas, &map, GST_MAP_WRITE);

  DetPlane canvas = { map.data, info->stride[0], info->width, info->height };
  gboolean drawn = draw_level (frame, &frame->gray, canvas, error);

  for (guint i = 0; drawn && i < frame->levels->len; i++)
    drawn = draw_level (
        frame, &g_array_index (frame->levels, DetPlane, i), canvas, error);
  gst_buffer_unmap (own->canvas, &map);
  return drawn;
}

static void
show_canvas (GstDetectPyramid *self, GstDetectJob *job)
{
  PyramidJob *own = (PyramidJob *) job;
  GstVideoFrame source, target;

  gst_detect_pyramid_remove (job->buffer);
  if (!gst_video_frame_map (&target, &job->info, job->buffer, GST_MAP_WRITE)) {
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE,
        ("show=true cannot write to the video frame"), (NULL));
    return;
  }
  gst_video_frame_map (&source, &own->canvas_info, own->canvas, GST_MAP_READ);

  GstVideoConverter *converter =
      gst_video_converter_new (&own->canvas_info, &job->info, NULL);

  gst_video_converter_frame (converter, &source, &target);
  gst_video_converter_free (converter);
  gst_video_frame_unmap (&source);
  gst_video_frame_unmap (&target);
}

static void
gst_detect_pyramid_finish (GstDetectFilter *filter, GstDetectJob *job)
{
  GstDetectPyramid *self = GST_DETECT_PYRAMID (filter);

  if (((PyramidJob *) job)->show)
    show_canvas (self, job);
  else if (job->needs)
    gst_detect_pyramid_meta_set (job->buffer, job->upload);
}

static void
gst_detect_pyramid_close (GstDetectFilter *filter, GstDetectJob *job)
{
  gst_clear_buffer (&((PyramidJob *) job)->canvas);
}

static void
gst_detect_pyramid_finalize (GObject *object)
{
  g_array_unref (GST_DETECT_PYRAMID (object)->sizes);
  G_OBJECT_CLASS (gst_detect_pyramid_parent_class)->finalize (object);
}

static void
gst_detect_pyramid_class_init (GstDetectPyramidClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstDetectFilterClass *filter_class = GST_DETECT_FILTER_CLASS (klass);

  gst_detect_describe_element (klass, "cudapyramid", "Image pyramid",
      "Filter/Analyzer/Video",
      "Uploads a frame once and shares its levels with the detectors after it");

  object_class->finalize = gst_detect_pyramid_finalize;
  GST_DETECT_PROPERTY (double, scale_factor, "scale-factor", "Scale factor",
      "The step between levels; detectors with the same one reuse them all",
      1.01, DET_MAX_FRAME_SIDE, DEFAULT_SCALE_FACTOR);
  GST_DETECT_PROPERTY (uint, levels_per_octave, "levels-per-octave",
      "Levels per octave",
      "How many levels it takes to halve the size (0 = use scale-factor)", 0,
      MAX_LEVELS_PER_OCTAVE, 0);
  GST_DETECT_PROPERTY (uint, max_frames, "max-frames", "Maximum frames",
      "The most pyramids in use at once. While downstream holds them "
      "all, frames pass without one and count as skipped",
      1, G_MAXINT, DEFAULT_MAX_FRAMES);
  GST_DETECT_PROPERTY (boolean, show, "show", "Show",
      "Replaces the picture with its levels, one inside the other, for "
      "people to look at; put detectors before it",
      FALSE);

  filter_class->job_ops = (GstDetectJobOps){
    .job_size = sizeof (PyramidJob),
    .writes_frames = TRUE,
    .prepare = gst_detect_pyramid_prepare,
    .submit = gst_detect_pyramid_submit,
    .collect = gst_detect_pyramid_collect,
    .finish = gst_detect_pyramid_finish,
    .close = gst_detect_pyramid_close,
  };
}

static void
gst_detect_pyramid_init (GstDetectPyramid *self)
{
  self->sizes = g_array_new (FALSE, FALSE, sizeof (DetSize));
  gst_detect_init_properties (self);
}
