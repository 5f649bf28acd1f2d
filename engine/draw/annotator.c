#include "engine/draw/annotator.h"

#include <math.h>

#include "engine/draw/rulers.h"
#include "engine/draw/sizes.h"
#include "engine/draw/trails.h"

#define MAX_WORDS 3
#define RING_CORNERS 12
#define NUMBERS_SIZE 64

/* Bright, so that they also stand out on gray video. */
static const DetColor palette[] = {
  { 255, 140, 40, 255 },
  { 70, 220, 90, 255 },
  { 255, 110, 200, 255 },
  { 60, 190, 255, 255 },
  { 190, 240, 60, 255 },
  { 180, 140, 255, 255 },
  { 50, 230, 200, 255 },
  { 255, 120, 110, 255 },
  { 240, 200, 150, 255 },
  { 130, 160, 255, 255 },
  { 230, 230, 230, 255 },
};
static const DetColor zone_color = { 255, 220, 0, 255 };
static const DetColor count_color = { 32, 32, 32, 255 };
static const DetColor alarm_color = { 210, 20, 20, 255 };
static const DetColor dark_blob_color = { 0, 220, 255, 255 };
static const DetColor light_blob_color = { 255, 90, 60, 255 };

struct DetAnnotator {
  DetLettering *lettering;
  DetTrails *trails;
  GQuark color_owners[G_N_ELEMENTS (palette)];
  GQuark tampering; /* its kind, until the view is restored */
};

/* Words side by side. Each is rendered alone, so that a changing number does
 * not have the name next to it rendered again. */
typedef struct {
  gint height, n_words;
  const gchar *words[MAX_WORDS];
  DetColor colors[MAX_WORDS];
} Caption;

DetAnnotator *
det_annotator_new (DetDevice *host)
{
  DetAnnotator *annotator = g_new0 (DetAnnotator, 1);

  annotator->lettering = det_lettering_new (host);
  annotator->trails = det_trails_new ();
  return annotator;
}

void
det_annotator_free (DetAnnotator *annotator)
{
  det_lettering_free (annotator->lettering);
  det_trails_free (annotator->trails);
  g_free (annotator);
}

void
det_annotator_forget_trails (DetAnnotator *annotator)
{
  det_trails_free (annotator->trails);
  annotator->trails = det_trails_new ();
}

void
det_annotator_update (DetAnnotator *annotator,
    const DetAnnotatorSettings *settings, const DetResults *results,
    DetSize size, gdouble seconds)
{
  det_trails_update (
      annotator->trails, results, size, seconds, settings->trail_seconds);
  for (guint i = 0; i < results->events->len; i++) {
    const DetEvent *event = &g_array_index (results->events, DetEvent, i);

    if (event->type == DET_EVENT_TAMPER)
      annotator->tampering =
          event->kind == g_quark_try_string ("restored") ? 0 : event->kind;
  }
}

/* The label's hash picks the colour, so that it is the same on all cameras. If
 * another label has that colour, the next free one is taken. */
static DetColor
label_color (DetAnnotator *annotator, GQuark label)
{
  guint n_colors = G_N_ELEMENTS (palette);
  guint first = g_str_hash (g_quark_to_string (label)) % n_colors;

  for (guint i = first; i < first + n_colors; i++) {
    GQuark *owner = &annotator->color_owners[i % n_colors];

    if (!*owner)
      *owner = label;
    if (*owner == label)
      return palette[i % n_colors];
  }
  return palette[first];
}

static void
add_word (Caption *caption, const gchar *word, DetColor color)
{
  caption->words[caption->n_words] = word;
  caption->colors[caption->n_words++] = color;
}

/* At @x, @y of the upright frame, or moved in if it would stick out. */
static void
draw_caption (DetAnnotator *annotator, const DetDrawing *drawing,
    const Caption *caption, gint x, gint y)
{
  DetSize frame = det_drawing_upright_size (drawing);
  gint width = 0;

  for (gint i = 0; i < caption->n_words; i++)
    width += det_lettering_measure (annotator->lettering, caption->words[i],
        caption->height, caption->colors[i]);
  x = MAX (MIN (x, frame.width - width), 0);
  y = MAX (MIN (y, frame.height - caption->height), 0);
  for (gint i = 0; i < caption->n_words; i++)
    x += det_lettering_draw (annotator->lettering, x, y, caption->words[i],
        caption->height, caption->colors[i]);
}

static void
draw_corners (DetDrawing *drawing, DetBox box, gint thickness, DetColor color)
{
  gint arm = MAX (MIN (box.width, box.height) / 4, thickness);
  DetSize arms[] = { { arm, thickness }, { thickness, arm } };

  for (gint corner = 0; corner < 4; corner++) {
    for (gint i = 0; i < 2; i++)
      det_drawing_fill (drawing,
          (DetBox){ box.x + (corner & 1 ? box.width - arms[i].width : 0),
              box.y + (corner & 2 ? box.height - arms[i].height : 0),
              arms[i].width, arms[i].height },
          color);
  }
}

static void
draw_box (DetAnnotator *annotator, DetDrawing *drawing, const DetObject *object)
{
  DetColor color = label_color (annotator, object->label);
  gint thickness = det_line_thickness (drawing);

  det_trails_draw (annotator->trails, drawing, object, color);
  if (object->predicted)
    draw_corners (drawing, object->box, thickness, color);
  else
    det_drawing_outline (drawing, object->box, thickness, color);
}

/* The dots shrink with a small box, which they would otherwise fill. */
static void
draw_landmarks (
    DetAnnotator *annotator, DetDrawing *drawing, const DetObject *object)
{
  gint side =
      CLAMP (object->box.width / 16, 1, 2 * det_line_thickness (drawing));

  for (guint i = 0; i < object->n_landmarks; i++)
    det_drawing_fill (drawing,
        (DetBox){ lround (object->landmarks[i].x - side / 2.0),
            lround (object->landmarks[i].y - side / 2.0), side, side },
        label_color (annotator, object->label));
}

static void
draw_label (DetAnnotator *annotator, DetDrawing *drawing,
    const DetObject *object, gboolean show_confidence)
{
  DetColor color = label_color (annotator, object->label);
  Caption caption = { .height = det_text_height (drawing) };
  gchar track[NUMBERS_SIZE], confidence[NUMBERS_SIZE];
  DetSize frame = det_drawing_upright_size (drawing);
  DetBox box = det_box_to_upright (
      object->box, drawing->orientation, det_drawing_size (drawing));

  if (box.x >= frame.width || box.x + box.width <= 0 || box.y >= frame.height ||
      box.y + box.height <= 0)
    return;
  add_word (&caption, g_quark_to_string (object->label), color);
  if (object->track != DET_NONE) {
    g_snprintf (track, sizeof track, "#%" G_GINT64_FORMAT, object->track);
    add_word (&caption, track, color);
  }
  if (show_confidence && !object->predicted) {
    g_snprintf (confidence, sizeof confidence, "%ld%%",
        lround (100 * object->confidence));
    add_word (&caption, confidence, count_color);
  }
  draw_caption (annotator, drawing, &caption, box.x, box.y - caption.height);
}

static DetPoint
zone_corner (const DetDrawing *drawing, const DetZoneStatus *zone, guint index)
{
  DetPoint point = zone->points[index % zone->n_points];

  return (DetPoint){ point.x * drawing->width, point.y * drawing->height };
}

static void
draw_zone_outline (DetDrawing *drawing, const DetZoneStatus *zone)
{
  gint thickness = det_line_thickness (drawing);

  for (guint i = zone->is_line ? 1 : 0; i < zone->n_points; i++) {
    DetPoint a = zone_corner (drawing, zone, i + zone->n_points - 1);
    DetPoint b = zone_corner (drawing, zone, i);

    det_drawing_line (drawing, a.x, a.y, b.x, b.y, thickness, zone_color);
    if (zone->is_line) {
      /* The arrow points the way that counts as "in". */
      gdouble x = (a.x + b.x) / 2, y = (a.y + b.y) / 2;
      gdouble scale = 12 * thickness / hypot (b.x - a.x, b.y - a.y);

      det_drawing_arrow (drawing, x, y, x - (b.y - a.y) * scale,
          y + (b.x - a.x) * scale, thickness, zone_color);
    }
  }
}

/* Above the zone's highest corner. */
static void
draw_zone_counts (
    DetAnnotator *annotator, DetDrawing *drawing, const DetZoneStatus *zone)
{
  Caption caption = { .height = det_text_height (drawing) };
  DetPoint top = { 0, det_drawing_upright_size (drawing).height };
  gchar counts[NUMBERS_SIZE];

  for (guint i = 0; i < zone->n_points; i++) {
    DetPoint corner = det_point_to_upright (zone_corner (drawing, zone, i),
        drawing->orientation, det_drawing_size (drawing));

    if (corner.y < top.y)
      top = corner;
  }
  if (zone->is_line)
    g_snprintf (counts, sizeof counts,
        "in %" G_GUINT64_FORMAT "  out %" G_GUINT64_FORMAT, zone->in,
        zone->out);
  else
    g_snprintf (counts, sizeof counts, "%u inside", zone->occupancy);
  if (zone->name)
    add_word (&caption, g_quark_to_string (zone->name), zone_color);
  add_word (&caption, counts, count_color);
  draw_caption (annotator, drawing, &caption, top.x, top.y - caption.height);
}

static void
draw_keypoint (DetDrawing *drawing, const DetKeypoint *keypoint)
{
  const gdouble turn = 2 * G_PI / RING_CORNERS;
  gdouble thickness = det_line_thickness (drawing) / 4.0 + 0.75;
  gdouble x = keypoint->x + 0.5, y = keypoint->y + 0.5;
  DetPoint from = { fmax (2 * keypoint->scale, 3), 0 };

  for (gint i = 0; i < RING_CORNERS; i++) {
    DetPoint to = { from.x * cos (turn) - from.y * sin (turn),
      from.x * sin (turn) + from.y * cos (turn) };

    det_drawing_line (drawing, x + from.x, y + from.y, x + to.x, y + to.y,
        thickness, keypoint->sign > 0 ? dark_blob_color : light_blob_color);
    from = to;
  }
}

static void
draw_tamper_notice (DetAnnotator *annotator, DetDrawing *drawing)
{
  Caption caption = { .height = 2 * det_text_height (drawing) };

  det_drawing_outline (drawing,
      (DetBox){ 0, 0, drawing->width, drawing->height },
      2 * det_line_thickness (drawing), alarm_color);
  add_word (&caption, "Camera", alarm_color);
  add_word (&caption, g_quark_to_string (annotator->tampering), alarm_color);
  draw_caption (annotator, drawing, &caption, 0, 0);
}

/* All text comes after all lines, so that none is struck through. */
void
det_annotator_draw (DetAnnotator *annotator,
    const DetAnnotatorSettings *settings, const DetResults *results,
    DetDrawing *drawing)
{
  const DetObject *objects = (const DetObject *) results->objects->data;
  const DetZoneStatus *zones = (const DetZoneStatus *) results->zones->data;
  guint n_zones = settings->show_zones ? results->zones->len : 0;

  drawing->orientation = results->orientation;
  det_lettering_begin (annotator->lettering, drawing);
  if (settings->show_grid)
    det_rulers_draw (drawing, annotator->lettering);
  for (guint i = 0; settings->show_keypoints && i < results->keypoints->len;
       i++)
    draw_keypoint (
        drawing, &g_array_index (results->keypoints, DetKeypoint, i));
  for (guint i = 0; i < n_zones; i++)
    draw_zone_outline (drawing, &zones[i]);
  for (guint i = 0; i < results->objects->len; i++)
    draw_box (annotator, drawing, &objects[i]);
  for (guint i = 0; settings->show_landmarks && i < results->objects->len; i++)
    draw_landmarks (annotator, drawing, &objects[i]);

  for (guint i = 0; settings->show_labels && i < results->objects->len; i++)
    draw_label (annotator, drawing, &objects[i], settings->show_confidence);
  for (guint i = 0; i < n_zones; i++)
    draw_zone_counts (annotator, drawing, &zones[i]);
  if (annotator->tampering)
    draw_tamper_notice (annotator, drawing);
}
