#include "frames.h"

#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>

#include "failure.h"

/* A turn swaps the axes first, and then mirrors. */
enum {
  MIRROR_X = 1,
  MIRROR_Y = 2,
  SWAP_AXES = 4
};

static const guint turn_steps[] = {
  [GST_VIDEO_ORIENTATION_IDENTITY] = 0,
  [GST_VIDEO_ORIENTATION_90R] = SWAP_AXES | MIRROR_X,
  [GST_VIDEO_ORIENTATION_180] = MIRROR_X | MIRROR_Y,
  [GST_VIDEO_ORIENTATION_90L] = SWAP_AXES | MIRROR_Y,
  [GST_VIDEO_ORIENTATION_HORIZ] = MIRROR_X,
  [GST_VIDEO_ORIENTATION_VERT] = MIRROR_Y,
  [GST_VIDEO_ORIENTATION_UL_LR] = SWAP_AXES,
  [GST_VIDEO_ORIENTATION_UR_LL] = SWAP_AXES | MIRROR_X | MIRROR_Y,
};

enum AVPixelFormat
plain_pixel_format (enum AVPixelFormat format, gboolean *full_range)
{
  static const enum AVPixelFormat twins[][2] = {
    { AV_PIX_FMT_YUVJ411P, AV_PIX_FMT_YUV411P },
    { AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUV420P },
    { AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV422P },
    { AV_PIX_FMT_YUVJ440P, AV_PIX_FMT_YUV440P },
    { AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV444P },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (twins); i++) {
    if (twins[i][0] == format) {
      *full_range = TRUE;
      return twins[i][1];
    }
  }
  return format;
}

gboolean
pixel_format_is_rgb (enum AVPixelFormat format)
{
  return (av_pix_fmt_desc_get (format)->flags &
             (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

gboolean
check_frame_size (gint width, gint height, GError **error)
{
  if (MAX (width, height) <= MAX_FRAME_SIDE &&
      (gint64) width * height <= MAX_FRAME_PIXELS)
    return TRUE;
  return fail (error,
      "%dx%d pixels are over the limit of %d a side and %d million in all",
      width, height, MAX_FRAME_SIDE, MAX_FRAME_PIXELS / 1000000);
}

FrameShape
frame_get_shape (const AVFrame *frame)
{
  FrameShape shape = { frame->format, frame->width, frame->height,
    frame->color_range == AVCOL_RANGE_JPEG };

  shape.format = plain_pixel_format (shape.format, &shape.full_range);
  return shape;
}

AVFrame *
frame_new_description (const AVFrame *model)
{
  AVFrame *frame = allocated (av_frame_alloc ());

  av_frame_copy_props (frame, model);
  while (frame->nb_side_data > 0)
    av_frame_remove_side_data (frame, frame->side_data[0]->type);
  av_dict_free (&frame->metadata);
  frame->pict_type = AV_PICTURE_TYPE_NONE;
  frame->format = model->format;
  frame->width = model->width;
  frame->height = model->height;
  return frame;
}

static void
set_shape (AVFrame *frame, FrameShape shape)
{
  frame->format = shape.format;
  frame->width = shape.width;
  frame->height = shape.height;
  frame->color_range = shape.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

AVFrame *
frame_new_like (const AVFrame *model, FrameShape shape, GError **error)
{
  g_autoptr (AVFrame) frame = frame_new_description (model);

  set_shape (frame, shape);

  int code = av_frame_get_buffer (frame, 0);

  if (code < 0) {
    fail_with_code (error, "Could not make a frame", code);
    return NULL;
  }
  return g_steal_pointer (&frame);
}

void
frame_converter_clear (FrameConverter *self)
{
  g_clear_pointer (&self->scaler, sws_freeContext);
}

static gboolean
is_same_shape (FrameShape a, FrameShape b)
{
  return a.format == b.format && a.width == b.width && a.height == b.height &&
      a.full_range == b.full_range;
}

static int
prepare_scaler (FrameConverter *self, FrameShape from, FrameShape to,
    enum AVColorSpace matrix)
{
  if (self->scaler && is_same_shape (self->from, from) &&
      is_same_shape (self->to, to) && self->matrix == matrix)
    return 0;

  struct SwsContext *scaler = allocated (sws_alloc_context ());
  const int *coefficients = sws_getCoefficients (matrix);

  frame_converter_clear (self);
  av_opt_set_int (scaler, "srcw", from.width, 0);
  av_opt_set_int (scaler, "srch", from.height, 0);
  av_opt_set_int (scaler, "src_format", from.format, 0);
  av_opt_set_int (scaler, "src_range", from.full_range, 0);
  av_opt_set_int (scaler, "dstw", to.width, 0);
  av_opt_set_int (scaler, "dsth", to.height, 0);
  av_opt_set_int (scaler, "dst_format", to.format, 0);
  av_opt_set_int (scaler, "dst_range", to.full_range, 0);
  av_opt_set_int (scaler, "sws_flags",
      SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, 0);

  int code = sws_init_context (scaler, NULL, NULL);

  if (code < 0) {
    sws_freeContext (scaler);
    return code;
  }
  if (pixel_format_is_rgb (from.format) != pixel_format_is_rgb (to.format))
    sws_setColorspaceDetails (scaler, coefficients, from.full_range,
        coefficients, to.full_range, 0, 1 << 16, 1 << 16);
  *self = (FrameConverter){ scaler, from, to, matrix };
  return 0;
}

AVFrame *
frame_convert (
    FrameConverter *self, const AVFrame *frame, FrameShape to, GError **error)
{
  FrameShape from = frame_get_shape (frame);
  enum AVColorSpace matrix =
      pixel_format_is_rgb (from.format) ? AVCOL_SPC_BT470BG : frame->colorspace;

  if (is_same_shape (from, to)) {
    AVFrame *same = allocated (av_frame_clone (frame));

    set_shape (same, to);
    return same;
  }

  g_autoptr (AVFrame) converted = frame_new_like (frame, to, error);

  if (!converted)
    return NULL;

  int code = prepare_scaler (self, from, to, matrix);

  if (code >= 0)
    code = sws_scale (self->scaler, (const guint8 *const *) frame->data,
        frame->linesize, 0, frame->height, converted->data,
        converted->linesize);
  if (code < 0) {
    fail_with_code (error, "Could not convert the pixels", code);
    return NULL;
  }
  converted->colorspace =
      pixel_format_is_rgb (to.format) ? AVCOL_SPC_RGB : matrix;
  return g_steal_pointer (&converted);
}

GstVideoOrientationMethod
orientation_of_matrix (gconstpointer matrix)
{
  const gint32 *m = matrix;
  guint steps = 0;
  GstVideoOrientationMethod orientation = GST_VIDEO_ORIENTATION_IDENTITY;

  if (m && ABS ((gint64) m[1]) > ABS ((gint64) m[0]))
    steps = SWAP_AXES | (m[3] < 0 ? MIRROR_X : 0) | (m[1] < 0 ? MIRROR_Y : 0);
  else if (m)
    steps = (m[0] < 0 ? MIRROR_X : 0) | (m[4] < 0 ? MIRROR_Y : 0);
  while (turn_steps[orientation] != steps)
    orientation++;
  return orientation;
}

gboolean
orientation_swaps_sides (GstVideoOrientationMethod orientation)
{
  return (turn_steps[orientation] & SWAP_AXES) != 0;
}

static void
turn_plane (const AVFrame *from, AVFrame *to, gint plane, guint steps)
{
  gssize pixel = av_image_get_linesize (from->format, 1, plane);
  gssize across = steps & SWAP_AXES ? from->linesize[plane] : pixel;
  gssize down = steps & SWAP_AXES ? pixel : from->linesize[plane];

  for (gint y = 0; y < to->height; y++) {
    const guint8 *source =
        from->data[plane] + (steps & MIRROR_Y ? to->height - 1 - y : y) * down;
    guint8 *row = to->data[plane] + (gssize) y * to->linesize[plane];

    for (gint x = 0; x < to->width; x++)
      memcpy (row + x * pixel,
          source + (steps & MIRROR_X ? to->width - 1 - x : x) * across, pixel);
  }
}

AVFrame *
frame_turn (
    const AVFrame *frame, GstVideoOrientationMethod orientation, GError **error)
{
  FrameShape shape = frame_get_shape (frame);

  if (orientation == GST_VIDEO_ORIENTATION_IDENTITY)
    return allocated (av_frame_clone (frame));
  if (orientation_swaps_sides (orientation)) {
    shape.width = frame->height;
    shape.height = frame->width;
  }

  AVFrame *turned = frame_new_like (frame, shape, error);

  for (gint i = 0; turned && i < av_pix_fmt_count_planes (shape.format); i++)
    turn_plane (frame, turned, i, turn_steps[orientation]);
  return turned;
}
