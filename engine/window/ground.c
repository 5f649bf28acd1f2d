#include "engine/window/ground.h"

#include <math.h>

/* Places differ by more than these heights, or by this share of a height. */
static const gdouble SAME_SPOT = 0.25;
static const gdouble SAME_HEIGHT = 0.1;

#define LEAST_PLACES 30
/* The share of places that may disagree. */
static const gdouble MAX_STRAYS = 0.03;
/* The standard deviation of the others' heights, as a share of the usual. */
static const gdouble MAX_SCATTER = 0.13;
/* The standard deviation of their rows, in their heights. */
static const gdouble LEAST_SPREAD = 0.15;
/* With the fewest places, the height may be wrong by this share at a deviation
 * from the middle row. */
static const gdouble LEVER_ERROR = 0.03;

#define FITTING_ROUNDS 3

void
det_ground_add (DetGround *ground, DetStance place)
{
  for (guint i = 0; i < ground->n_places; i++) {
    const DetStance *known = &ground->places[i];

    if (fabs (known->height - place.height) < SAME_HEIGHT * place.height &&
        hypot (known->column - place.column, known->row - place.row) <
            SAME_SPOT * place.height)
      return;
  }
  ground->places[ground->next] = place;
  ground->next = (ground->next + 1) % DET_GROUND_MAX_PLACES;
  ground->n_places = MIN (ground->n_places + 1, DET_GROUND_MAX_PLACES);
}

gboolean
det_stance_agrees (DetStance place, const DetPerspective *perspective)
{
  return det_perspective_allows (perspective, place.row, place.height);
}

/* Least squares of the relative errors, over the places that agree with
 * @earlier, or over all if that is NULL. */
static gboolean
fit_line (
    const DetGround *ground, const DetPerspective *earlier, DetPerspective *fit)
{
  gdouble weights = 0, row = 0, height = 0, squares = 0, products = 0;
  gdouble top = INFINITY, bottom = -INFINITY;

  for (guint i = 0; i < ground->n_places; i++) {
    DetStance place = ground->places[i];
    gdouble weight = 1 / (place.height * place.height);

    if (earlier && !det_stance_agrees (place, earlier))
      continue;
    weights += weight;
    row += weight * place.row;
    height += weight * place.height;
    squares += weight * place.row * place.row;
    products += weight * place.row * place.height;
    top = fmin (top, place.row);
    bottom = fmax (bottom, place.row);
  }
  if (weights == 0)
    return FALSE;
  row /= weights;
  height /= weights;

  gdouble variance = squares / weights - row * row;

  if (variance < pow (LEAST_SPREAD * height, 2))
    return FALSE;

  /* On a ground, what is lower in the picture is never farther away. */
  gdouble slope = fmax (0, (products / weights - row * height) / variance);

  *fit = (DetPerspective){ { top, bottom },
    { height + slope * (top - row), height + slope * (bottom - row) },
    LEVER_ERROR * height / sqrt (variance * ground->n_places / LEAST_PLACES) };
  return TRUE;
}

gboolean
det_ground_fit (const DetGround *ground, DetPerspective *perspective)
{
  gdouble squares = 0;
  guint n_agreeing = 0;

  if (ground->n_places < LEAST_PLACES)
    return FALSE;
  for (gint round = 0; round < FITTING_ROUNDS; round++) {
    if (!fit_line (ground, round > 0 ? perspective : NULL, perspective))
      return FALSE;
  }
  for (guint i = 0; i < ground->n_places; i++) {
    DetStance place = ground->places[i];
    gdouble usual = det_perspective_height_at (perspective, place.row);

    if (det_stance_agrees (place, perspective)) {
      n_agreeing++;
      squares += pow (1 - usual / place.height, 2);
    }
  }
  return n_agreeing >= (1 - MAX_STRAYS) * ground->n_places &&
      squares <= n_agreeing * pow (MAX_SCATTER, 2);
}
