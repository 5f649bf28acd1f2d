#include "engine/window/surveyor.h"

#include <math.h>

#include "engine/base/limits.h"
#include "engine/base/lock.h"
#include "engine/window/backdrop.h"
#include "engine/window/ground.h"

static const gdouble LEAST_CONFIDENCE = 0.6;

/* All in scans. */
/* Above the frames that any back end keeps in flight by default, so that they
 * all give the same boxes. */
#define LEAST_LAG 4
#define CHECK_INTERVAL 16
#define VIEW_INTERVAL 4
/* An object that disagrees ends the trust for so long. That doubles each time,
 * and halves after as long a trust as the longest pause. */
#define SHORTEST_PAUSE 8
#define LONGEST_PAUSE 512
/* With such objects in so many, the view must have changed. */
#define MAX_DISSENT 16

#define N_VERDICTS (2 * DET_MAX_IN_FLIGHT)

/* What has been learnt since the last start afresh. */
typedef struct {
  DetGround ground;
  gboolean known, was_known;
  DetPerspective perspective; /* the last that was known */
  guint pause_left;
  guint n_dissenting; /* scans since it was last trusted */
} Knowledge;

struct DetSurveyor {
  guint lag;

  /* Of the thread that submits. */
  DetSurvey next;

  GMutex lock;
  DetSurvey verdicts[N_VERDICTS]; /* by the number of their scan */

  /* Of the thread that collects. */
  guint64 beginning;
  DetBackdrop backdrop;
  Knowledge knowledge;
  guint pause, n_trusted;
  GArray *places; /* DetStance: the confident objects of the last scan */
};

DetSurveyor *
det_surveyor_new (guint max_in_flight)
{
  DetSurveyor *self = g_new0 (DetSurveyor, 1);

  self->lag = CLAMP (max_in_flight, LEAST_LAG, DET_MAX_IN_FLIGHT);
  g_mutex_init (&self->lock);
  det_backdrop_init (&self->backdrop);
  self->places = g_array_new (FALSE, FALSE, sizeof (DetStance));
  det_surveyor_restart (self);
  return self;
}

void
det_surveyor_free (DetSurveyor *self)
{
  g_mutex_clear (&self->lock);
  det_backdrop_clear (&self->backdrop);
  g_array_unref (self->places);
  g_free (self);
}

void
det_surveyor_restart (DetSurveyor *self)
{
  guint64 number = self->next.number + 1;

  self->next = (DetSurvey){ .number = number, .beginning = number };
}

DetSurvey
det_surveyor_begin (DetSurveyor *self)
{
  DET_HOLD (&self->lock);
  DetSurvey survey = self->verdicts[self->next.number % N_VERDICTS];

  /* There is none at first, nor after a scan that was dropped. */
  if (survey.number != self->next.number ||
      survey.beginning != self->next.beginning)
    survey = self->next;
  self->next.number++;
  return survey;
}

static gboolean
find_place (const DetSearch *search, const DetObject *object, DetStance *place)
{
  const DetBox *box = &object->box;
  const DetMask *mask = search->settings->mask;
  gdouble unit = search->size.height, column = box->x + box->width / 2.0;

  *place = (DetStance){ column / unit, (box->y + box->height) / unit,
    box->height / unit };
  return object->confidence >=
      fmax (LEAST_CONFIDENCE, search->settings->min_confidence) &&
      (!mask ||
          det_mask_contains (mask,
              (DetPoint){ column / search->size.width,
                  place->row - place->height / 2 }));
}

static void
find_places (const DetSearch *search, const GArray *objects, GArray *places)
{
  DetStance place;

  g_array_set_size (places, 0);
  for (guint i = 0; i < objects->len; i++) {
    if (find_place (search, &g_array_index (objects, DetObject, i), &place))
      g_array_append_val (places, place);
  }
}

static gboolean
is_trusted (const Knowledge *knowledge)
{
  return knowledge->known && knowledge->pause_left == 0;
}

static gboolean
any_disagrees (const GArray *places, const DetPerspective *perspective)
{
  for (guint i = 0; i < places->len; i++) {
    if (!det_stance_agrees (g_array_index (places, DetStance, i), perspective))
      return TRUE;
  }
  return FALSE;
}

static void
learn (DetSurveyor *self)
{
  Knowledge *knowledge = &self->knowledge;
  gboolean was_trusted = is_trusted (knowledge);
  DetPerspective fit;

  knowledge->known = det_ground_fit (&knowledge->ground, &fit);
  if (knowledge->known)
    knowledge->perspective = fit;
  knowledge->was_known |= knowledge->known;

  if (knowledge->was_known &&
      any_disagrees (self->places, &knowledge->perspective)) {
    if (was_trusted) {
      self->pause = CLAMP (2 * self->pause, SHORTEST_PAUSE, LONGEST_PAUSE);
      self->n_trusted = 0;
    }
    knowledge->pause_left = MAX (self->pause, SHORTEST_PAUSE);
    if (++knowledge->n_dissenting == MAX_DISSENT)
      *knowledge = (Knowledge){ .pause_left = knowledge->pause_left };
  } else if (knowledge->pause_left > 0) {
    knowledge->pause_left--;
  }
  if (is_trusted (knowledge))
    knowledge->n_dissenting = 0;
}

static void
describe (const Knowledge *knowledge, DetSurvey *survey)
{
  survey->known = knowledge->known;
  survey->trusted = is_trusted (knowledge);
  survey->perspective = knowledge->perspective;
}

static void
pass_verdict (DetSurveyor *self, const DetSurvey *survey, gboolean check)
{
  DetSurvey verdict = { .number = survey->number + self->lag,
    .beginning = survey->beginning };
  DET_HOLD (&self->lock);

  describe (&self->knowledge, &verdict);
  verdict.narrow =
      verdict.trusted && !check && verdict.number % CHECK_INTERVAL != 0;
  self->verdicts[verdict.number % N_VERDICTS] = verdict;
}

gboolean
det_surveyor_finish (DetSurveyor *self, DetSurvey *survey,
    const DetSearch *search, const GArray *objects, GError **error)
{
  guint last_count = self->places->len;

  find_places (search, objects, self->places);

  /* Objects that vanish may have gone where nothing is scanned. */
  gboolean any_vanished = last_count > 0 && 2 * self->places->len <= last_count;
  gboolean changed = FALSE;

  if ((!survey->narrow || any_vanished ||
          survey->number % VIEW_INTERVAL == 0) &&
      !det_backdrop_compare (&self->backdrop, search->frame, &changed, error))
    return FALSE;
  if (changed || survey->beginning != self->beginning) {
    self->knowledge = (Knowledge){ 0 };
    self->beginning = survey->beginning;
    self->pause = 0;
  }
  for (guint i = 0; i < self->places->len; i++)
    det_ground_add (
        &self->knowledge.ground, g_array_index (self->places, DetStance, i));
  /* Only a whole scan can bear a perspective out. */
  if (!survey->narrow) {
    learn (self);
    describe (&self->knowledge, survey);
  }
  if (is_trusted (&self->knowledge) && ++self->n_trusted % LONGEST_PAUSE == 0)
    self->pause /= 2;
  pass_verdict (self, survey, any_vanished);
  return TRUE;
}
