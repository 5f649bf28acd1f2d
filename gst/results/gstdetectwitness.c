#include "gst/results/gstdetectwitness.h"

#include <gst/cudadetect/results.h>
#include <math.h>

#include "engine/base/box.h"
#include "engine/base/results.h"

#define META_NAME "GstDetectWitnessMeta"
#define API_NAME META_NAME "API"

/* What an element does to a picture. */
typedef struct {
  DetSize from, to;
  /* A box ends up where one of these puts it: x and y, each from x, y and 1. */
  gdouble maps[2][2][3];
  guint n_maps;
  gdouble slack; /* in pixels, for the element's rounding */
  gboolean clips;
} Move;

#define MARK(self, i) (&g_array_index ((self)->marks, GstDetectMark, i))

void
gst_detect_tally_turn (GstDetectTally *self, DetOrientation turn)
{
  GstDetectTally before = *self;

  for (gint i = 0; i < DET_N_ORIENTATIONS; i++)
    self->by_turn[det_orientation_chain (i, turn)] = before.by_turn[i];
}

void
gst_detect_tally_add (GstDetectTally *self, const GstDetectTally *other)
{
  for (gint i = 0; i < DET_N_ORIENTATIONS; i++)
    self->by_turn[i] += other->by_turn[i];
}

GstDetectMark *
gst_detect_witness_find_mark (const GstDetectWitness *self, GQuark label)
{
  for (guint i = 0; self && i < self->marks->len; i++) {
    if (MARK (self, i)->label == label)
      return MARK (self, i);
  }
  return NULL;
}

void
gst_detect_witness_remove_mark (GstDetectWitness *self, GQuark label)
{
  const GstDetectMark *mark = gst_detect_witness_find_mark (self, label);

  if (mark)
    g_array_remove_index (self->marks, mark - MARK (self, 0));
}

static DetSize
size_of (const GstVideoInfo *info)
{
  return (DetSize){ info->width, info->height };
}

gboolean
gst_detect_shows_beyond_caps (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  return crop &&
      ((gint64) crop->x + crop->width > info->width ||
          (gint64) crop->y + crop->height > info->height);
}

DetPoint
gst_detect_find_shrink (const GstVideoInfo *in, const GstVideoInfo *out)
{
  gdouble ratio = gst_detect_get_aspect (in) / gst_detect_get_aspect (out);

  if (fabs (ratio - 1) < 1e-9)
    return (DetPoint){ 1, 1 };
  return (DetPoint){ fmin (ratio, 1), fmin (1 / ratio, 1) };
}

/* By how much a converter may move a picture's corner, to a chroma sample. */
static gint
find_alignment_error (const GstVideoInfo *info)
{
  return (1 << MAX (info->finfo->w_sub[1], info->finfo->h_sub[1])) - 1;
}

/* A scaler that changes the display aspect ratio does not say whether it has
 * stretched the picture or added borders. */
static Move
read_scaling (const GstVideoMetaTransform *scaling)
{
  DetSize from = size_of (scaling->in_info), to = size_of (scaling->out_info);
  DetPoint shrink =
      gst_detect_find_shrink (scaling->in_info, scaling->out_info);
  gdouble x = (gdouble) to.width / from.width;
  gdouble y = (gdouble) to.height / from.height;
  gdouble left = to.width * (1 - shrink.x) / 2;
  gdouble top = to.height * (1 - shrink.y) / 2;
  gboolean has_borders = left + top > 0;

  return (Move){ from, to,
    { { { x, 0, 0 }, { 0, y, 0 } },
        { { x * shrink.x, 0, left }, { 0, y * shrink.y, top } } },
    has_borders ? 2 : 1,
    has_borders ? 1 + find_alignment_error (scaling->out_info) : 0, FALSE };
}

#if GST_CHECK_VERSION(1, 28, 0)
static gboolean
read_matrix (const GstVideoMetaTransformMatrix *given, Move *move)
{
  const gint origins[] = { given->out_rectangle.x, given->out_rectangle.y };

  *move = (Move){ .from = size_of (given->in_info),
    .to = size_of (given->out_info),
    .n_maps = 1,
    .slack = (origins[0] | origins[1]) & find_alignment_error (given->out_info),
    .clips = TRUE };
  for (gint i = 0; i < 2; i++) {
    const gfloat *row = given->matrix[i];

    move->maps[0][i][0] = row[0];
    move->maps[0][i][1] = row[1];
    /* A flip is given for the pixels' numbers, and not for their edges. */
    move->maps[0][i][2] = origins[i] + row[2] + (row[0] + row[1] < 0) -
        (gdouble) row[0] * given->in_rectangle.x -
        (gdouble) row[1] * given->in_rectangle.y;
  }
  return given->matrix[2][0] == 0 && given->matrix[2][1] == 0 &&
      given->matrix[2][2] == 1;
}
#endif

static gboolean
read_move (GQuark type, gconstpointer data, Move *move)
{
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type))
    return read_matrix (data, move);
#endif
  if (!GST_VIDEO_META_TRANSFORM_IS_SCALE (type))
    return FALSE;
  *move = read_scaling (data);
  return TRUE;
}

/* An element that obeys a crop meta does not tell of that part of its move. */
static gboolean
starts_from (const Move *move, const GstDetectWitness *self, GstBuffer *buffer)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (crop &&
      !det_box_equal (&(DetBox){ crop->x, crop->y, crop->width, crop->height },
          &(DetBox){ 0, 0, move->from.width, move->from.height }))
    return FALSE;
  return self->size.width == 0 || det_size_equal (self->size, move->from);
}

static DetOrientation
turn_of (const Move *move)
{
  const gdouble (*map)[3] = move->maps[0];

  return (map[0][0] + map[1][0] < 0 ? DET_FLIP_X : 0) |
      (map[0][1] + map[1][1] < 0 ? DET_FLIP_Y : 0) |
      (fabs (map[0][1]) > fabs (map[0][0]) ? DET_TRANSPOSE : 0);
}

/* Returns FALSE if nothing of it is left in the picture. */
static gboolean
move_finding (GstDetectFinding *finding, const Move *move)
{
  gdouble low[] = { INFINITY, INFINITY }, high[] = { -INFINITY, -INFINITY };

  for (guint i = 0; i < 4 * move->n_maps; i++) {
    gdouble x = i & 1 ? finding->right : finding->left;
    gdouble y = i & 2 ? finding->bottom : finding->top;

    for (gint axis = 0; axis < 2; axis++) {
      const gdouble *row = move->maps[i / 4][axis];

      low[axis] = fmin (low[axis], row[0] * x + row[1] * y + row[2]);
      high[axis] = fmax (high[axis], row[0] * x + row[1] * y + row[2]);
    }
  }
  finding->left = fmax (low[0] - move->slack, 0);
  finding->top = fmax (low[1] - move->slack, 0);
  finding->right = fmin (high[0] + move->slack, move->to.width);
  finding->bottom = fmin (high[1] + move->slack, move->to.height);
  finding->is_vague |= move->n_maps > 1;
  return finding->left < finding->right && finding->top < finding->bottom;
}

static void
add_moved_mark (GstDetectWitness *self, GstDetectMark mark, const Move *move)
{
  GstDetectMark *other = gst_detect_witness_find_mark (self, mark.label);

  gst_detect_tally_turn (&mark.searched, turn_of (move));
  if (!other) {
    g_array_append_val (self->marks, mark);
    return;
  }
  gst_detect_tally_add (&other->searched, &mark.searched);
  other->n_searches += mark.n_searches;
  other->is_partial |= mark.is_partial;
  other->may_repeat |= mark.may_repeat;
  other->is_repeated |= mark.is_repeated;
}

/* A compositor calls this for each of its pictures, whose ids then clash. */
static void
add_moved (GstBuffer *buffer, const GstDetectWitness *from, const Move *move)
{
  gboolean mixes = gst_detect_witness_get (buffer) != NULL;
  GstDetectWitness *self = gst_detect_witness_edit (buffer);

  self->size = move->to;
  self->was_clipped |= from->was_clipped || move->clips;
  for (guint i = 0; i < from->marks->len; i++)
    add_moved_mark (self, *MARK (from, i), move);
  for (guint i = 0; i < from->findings->len; i++) {
    GstDetectFinding finding =
        g_array_index (from->findings, GstDetectFinding, i);

    if (move_finding (&finding, move))
      g_array_append_val (self->findings, finding);
  }
  for (guint i = 0; mixes && i < self->findings->len; i++)
    g_array_index (self->findings, GstDetectFinding, i).id = DET_NONE;
}

/* The marks of a buffer that is used again are of its last picture. */
static void
add_copy (GstBuffer *buffer, const GstDetectWitness *from)
{
  GstDetectWitness *self = gst_detect_witness_edit (buffer);

  self->size = from->size;
  self->was_clipped = from->was_clipped;
  g_array_append_vals (
      g_array_set_size (self->marks, 0), from->marks->data, from->marks->len);
  g_array_append_vals (
      self->findings, from->findings->data, from->findings->len);
}

static gboolean
transform_witness (GstBuffer *destination, GstMeta *meta, GstBuffer *source,
    GQuark type, gpointer data)
{
  const GstDetectWitness *self = (const GstDetectWitness *) meta;
  Move move;

  /* In place, nothing says whether the pixels have moved or only the caps. */
  if (destination == source)
    return FALSE;
  if (GST_META_TRANSFORM_IS_COPY (type))
    add_copy (destination, self);
  else if (!read_move (type, data, &move))
    return FALSE;
  else if (starts_from (&move, self, source))
    add_moved (destination, self, &move);
  return TRUE;
}

static gboolean
init_witness (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  GstDetectWitness *self = (GstDetectWitness *) meta;

  self->size = (DetSize){ 0, 0 };
  self->marks = g_array_new (FALSE, FALSE, sizeof (GstDetectMark));
  self->findings = g_array_new (FALSE, FALSE, sizeof (GstDetectFinding));
  self->was_clipped = FALSE;
  self->foreign_shrink = (DetPoint){ 1, 1 };
  return TRUE;
}

static void
free_witness (GstMeta *meta, GstBuffer *buffer)
{
  g_array_unref (((GstDetectWitness *) meta)->marks);
  g_array_unref (((GstDetectWitness *) meta)->findings);
}

void
gst_detect_witness_register (void)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL };

  if (!gst_meta_get_info (META_NAME))
    gst_meta_register (gst_meta_api_type_register (API_NAME, tags), META_NAME,
        sizeof (GstDetectWitness), init_witness, free_witness,
        transform_witness);
}

GstDetectWitness *
gst_detect_witness_get (GstBuffer *buffer)
{
  return (GstDetectWitness *) gst_buffer_get_meta (
      buffer, gst_meta_get_info (META_NAME)->api);
}

GstDetectWitness *
gst_detect_witness_edit (GstBuffer *buffer)
{
  GstDetectWitness *self = gst_detect_witness_get (buffer);

  return self ? self
              : (GstDetectWitness *) gst_buffer_add_meta (
                    buffer, gst_meta_get_info (META_NAME), NULL);
}
