#include "engine/keypoints/tamper.h"

#include <string.h>

#include "engine/keypoints/anchors.h"

#define WATCH_THRESHOLD 0.5f
#define WATCH_POINTS 4096u

/* Checking more often costs time and finds nothing more. */
#define MIN_LOOK_SECONDS 0.09
/* A frame after a long gap counts for no more than this. */
#define MAX_LOOK_SECONDS 1.0
/* The learnt thumbnail is a mean over about this long. */
#define VIEW_SECONDS 4.0

/* Each cell of the view has one vote, however many anchors it holds. */
#define COLUMNS 16
#define ROWS 12
#define MIN_CELLS 8
/* Far longer than a view takes to learn, or a camera to find its exposure. */
#define BLIND_SECONDS 10.0

/* The view is back below this part of the loss that raises the alarm. */
#define HYSTERESIS 0.75

/* Blobs up to this scale are the first that a blur wipes out. */
#define FINE_SCALE 3.0f

/* The least share of its learnt response that an intact cell still has, and of
 * its learnt detail that a sharp one has. */
#define INTACT_RESPONSE 0.75
#define SHARP_DETAIL 0.25

/* What tells the causes apart; see Survey. */
#define MIN_INTACT 0.06
#define MIN_SHARP 0.45
#define MIN_COARSE 0.15
#define MIN_FINE_PER_COARSE 0.5

/* Sums of contrasts, the square roots of responses. */
typedef struct {
  gfloat fine, coarse;
} Detail;

typedef struct {
  guint anchors, found;
  /* Only of anchors too strong to be pushed out of the list by new points. */
  gfloat expected_response, found_response;
  Detail learnt, present;
} Cell;

/* How a frame compares with the learnt view. All but the first are ratios. */
typedef struct {
  guint cells; /* that have anchors */
  gdouble lost;
  gdouble intact; /* cells that look as they did */
  gdouble sharp; /* cells that have fine detail, if not the same */
  gdouble fine, coarse; /* detail in all cells together */
} Survey;

struct DetTamper {
  DetAnchors *anchors; /* NULL before the first frame */
  DetThumbnail view;
  gdouble since_look;
  gboolean alarmed;
  gboolean changing; /* the last look disagreed with `alarmed` */
  gdouble changing_for;
  gdouble unknown_for; /* with too few anchors */
  Cell cells[COLUMNS * ROWS];
};

DetTamper *
det_tamper_new (void)
{
  return g_new0 (DetTamper, 1);
}

void
det_tamper_free (DetTamper *self)
{
  det_tamper_relearn (self);
  g_free (self);
}

DetKeypointSettings
det_tamper_widen (const DetKeypointSettings *settings)
{
  return (DetKeypointSettings){
    .threshold = MIN (settings->threshold, WATCH_THRESHOLD),
    .octaves = settings->octaves,
    .max_points = MAX (settings->max_points, WATCH_POINTS),
  };
}

void
det_tamper_relearn (DetTamper *self)
{
  g_clear_pointer (&self->anchors, det_anchors_free);
  self->changing = FALSE;
  self->unknown_for = 0;
}

static gboolean
fill_event (DetEvent *event, const gchar *kind)
{
  if (kind)
    *event = (DetEvent){
      .type = DET_EVENT_TAMPER,
      .kind = g_quark_from_static_string (kind),
      .track = DET_NONE,
    };
  return kind != NULL;
}

gboolean
det_tamper_stand_down (DetTamper *self, DetEvent *event)
{
  const gchar *kind = self->alarmed ? "restored" : NULL;

  det_tamper_relearn (self);
  self->alarmed = FALSE;
  return fill_event (event, kind);
}

gboolean
det_tamper_is_blind (const DetTamper *self)
{
  return self->unknown_for > BLIND_SECONDS;
}

static Cell *
cell_of (DetTamper *self, const DetKeypoint *point)
{
  gint column = (gint) (point->x * COLUMNS / self->view.frame.width);
  gint row = (gint) (point->y * ROWS / self->view.frame.height);

  return &self->cells[row * COLUMNS + column];
}

static void
add_detail (Detail *detail, const DetKeypoint *point)
{
  *(point->scale <= FINE_SCALE ? &detail->fine : &detail->coarse) +=
      sqrtf (point->response);
}

/* Those near the threshold come and go with the light. */
static gboolean
is_steady (const DetTamper *self, const DetAnchor *anchor)
{
  return anchor->credit >= det_anchors_steady_credit (self->anchors) &&
      anchor->point.response >= 3 * WATCH_THRESHOLD;
}

static void
fill_cells (DetTamper *self, const DetKeypoint *points, guint n_points)
{
  const GArray *anchors = det_anchors_get (self->anchors);
  gfloat weakest = n_points == WATCH_POINTS ? points[n_points - 1].response : 0;

  memset (self->cells, 0, sizeof self->cells);
  for (guint i = 0; i < anchors->len; i++) {
    const DetAnchor *anchor = &g_array_index (anchors, DetAnchor, i);
    Cell *cell = cell_of (self, &anchor->point);

    if (!is_steady (self, anchor))
      continue;
    cell->anchors++;
    cell->found += anchor->seen_response > 0;
    add_detail (&cell->learnt, &anchor->point);
    if (anchor->point.response > weakest) {
      cell->expected_response += anchor->point.response;
      cell->found_response +=
          MIN (anchor->seen_response, anchor->point.response);
    }
  }
  for (guint i = 0; i < n_points; i++)
    add_detail (&cell_of (self, &points[i])->present, &points[i]);
}

static gboolean
is_sharp (const Cell *cell)
{
  return cell->present.fine > SHARP_DETAIL * cell->learnt.fine;
}

static Survey
survey_cells (const DetTamper *self)
{
  Survey survey = { 0 };
  Detail learnt = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (self->cells); i++) {
    const Cell *cell = &self->cells[i];

    if (cell->anchors < 2)
      continue;
    survey.cells++;
    survey.lost += 1 - (gdouble) cell->found / cell->anchors;
    survey.intact +=
        cell->found_response > INTACT_RESPONSE * cell->expected_response;
    survey.sharp += is_sharp (cell);
    learnt.fine += cell->learnt.fine;
    learnt.coarse += cell->learnt.coarse;
    survey.fine += cell->present.fine;
    survey.coarse += cell->present.coarse;
  }
  survey.lost /= MAX (survey.cells, 1);
  survey.intact /= MAX (survey.cells, 1);
  survey.sharp /= MAX (survey.cells, 1);
  survey.fine /= MAX (learnt.fine, 1);
  survey.coarse /= MAX (learnt.coarse, 1);
  return survey;
}

/* A turn or a blur leaves no part of the view as it was, and after a turn there
 * is other detail everywhere, unlike a dark lens's noise. */
static const gchar *
name_cause (
    const DetTamper *self, const Survey *survey, const DetThumbnail *thumbnail)
{
  if (survey->intact > MIN_INTACT)
    return "covered";
  if (survey->sharp > MIN_SHARP && survey->coarse > MIN_COARSE &&
      survey->fine > MIN_FINE_PER_COARSE * survey->coarse)
    return "moved";
  return det_thumbnail_resembles (thumbnail, &self->view) ? "defocused"
                                                          : "covered";
}

/* Returns the kind of an event, or NULL. */
static const gchar *
look (DetTamper *self, const GArray *keypoints, const DetThumbnail *thumbnail,
    gdouble seconds, const DetTamperSettings *settings)
{
  const DetKeypoint *points = (gconstpointer) keypoints->data;
  guint n_points = MIN (keypoints->len, WATCH_POINTS);

  det_anchors_match (self->anchors, points, n_points);
  fill_cells (self, points, n_points);
  Survey survey = survey_cells (self);
  gboolean known = survey.cells >= MIN_CELLS;
  gboolean lost =
      known && survey.lost > settings->loss * (self->alarmed ? HYSTERESIS : 1);

  if (!lost) {
    det_anchors_learn (self->anchors, points, n_points, seconds);
    det_thumbnail_blend (&self->view, thumbnail, seconds / VIEW_SECONDS);
  }

  self->unknown_for = known ? 0 : self->unknown_for + seconds;
  self->changing_for = self->changing ? self->changing_for + seconds : 0;
  self->changing = known && lost != self->alarmed;
  if (!self->changing || self->changing_for < settings->seconds)
    return NULL;

  self->changing = FALSE;
  self->alarmed = lost;
  return lost ? name_cause (self, &survey, thumbnail) : "restored";
}

gboolean
det_tamper_update (DetTamper *self, const GArray *keypoints,
    const DetThumbnail *thumbnail, gdouble seconds,
    const DetTamperSettings *settings, DetEvent *event)
{
  DetSize frame = thumbnail->frame;

  if (frame.width != self->view.frame.width ||
      frame.height != self->view.frame.height)
    det_tamper_relearn (self);
  if (!self->anchors) {
    self->anchors = det_anchors_new (frame, WATCH_POINTS);
    self->view = *thumbnail;
  }

  self->since_look += seconds;
  if (self->since_look < MIN_LOOK_SECONDS)
    return FALSE;

  const gchar *kind = look (self, keypoints, thumbnail,
      MIN (self->since_look, MAX_LOOK_SECONDS), settings);
  self->since_look = 0;
  return fill_event (event, kind);
}
