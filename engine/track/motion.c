#include "engine/track/motion.h"

#include <math.h>

#include "engine/base/polygon.h"

/* Standard deviations. A box's size is the root of its area. */
static const gdouble CENTRE_NOISE = 0.1; /* sizes */
static const gdouble SIZE_NOISE = 0.15; /* of the logarithm */
static const gdouble FIRST_SPEED = 8; /* sizes per second */
/* What one second adds. */
static const gdouble SPEED_DRIFT = 0.6; /* sizes per second */
static const gdouble TURN_DRIFT = 0.3; /* of the present speed */
static const gdouble SIZE_DRIFT = 0.1;
/* A box this many deviations from its place means a sudden turn, stop or
 * start: by this share of the speed, and by these sizes in a step. */
static const gdouble SURPRISE = 3;
static const gdouble SUDDEN_TURN = 0.7;
static const gdouble SUDDEN_START = 0.07;

/* Errors follow Student's distribution: detectors have outliers, and objects
 * turn more sharply than a Gaussian allows. */
static const gdouble DEGREES_OF_FREEDOM = 8;
/* The best fit: that of a box exactly where it was surely expected. */
static const gdouble BEST_FIT = 9;
/* The most, in box sizes, however uncertain the motion is. */
static const gdouble MAX_REACH = 4;
/* A change of 1 in log size counts like a move of this many box sizes. */
static const gdouble SIZE_DETOUR = 2;

/* Keeps a prediction within what an int holds. */
#define MAX_COORDINATE 1e8
/* In seconds. Only keeps a quotient finite. */
#define MIN_STEP 1e-3

static gdouble
square (gdouble value)
{
  return value * value;
}

static gdouble
squared_distance (const gdouble a[2], const gdouble b[2])
{
  return square (a[0] - b[0]) + square (a[1] - b[1]);
}

static gdouble
area_of (const DetPose *pose)
{
  return exp (pose->log_size[0] + pose->log_size[1]);
}

DetPose
det_pose_from_box (const DetBox *box)
{
  return (DetPose){
    .centre = { box->x + box->width / 2.0, box->y + box->height / 2.0 },
    .log_size = { log (box->width), log (box->height) },
  };
}

static gint
to_pixel (gdouble value)
{
  return lround (CLAMP (value, -MAX_COORDINATE, MAX_COORDINATE));
}

DetBox
det_pose_to_box (const DetPose *pose)
{
  gint width = to_pixel (fmax (1, exp (pose->log_size[0])));
  gint height = to_pixel (fmax (1, exp (pose->log_size[1])));

  return (DetBox){ to_pixel (pose->centre[0] - width / 2.0),
    to_pixel (pose->centre[1] - height / 2.0), width, height };
}

DetBox
det_pose_surroundings (const DetPose *pose, gdouble reach)
{
  gint radius = to_pixel (reach) + 1;

  return (DetBox){ to_pixel (pose->centre[0]) - radius,
    to_pixel (pose->centre[1]) - radius, 2 * radius, 2 * radius };
}

gdouble
det_pose_size (const DetPose *pose)
{
  return sqrt (area_of (pose));
}

gdouble
det_pose_distance (const DetPose *pose, const DetPose *other)
{
  return sqrt (squared_distance (pose->centre, other->centre) / area_of (pose));
}

static DetPoint
centre_of (const DetPose *pose)
{
  return (DetPoint){ pose->centre[0], pose->centre[1] };
}

gdouble
det_pose_detour (const DetPose *from, const DetPose *to, const DetPose *pose)
{
  gdouble distance = det_distance_to_segment (
      centre_of (from), centre_of (to), centre_of (pose));

  return sqrt (square (distance) / area_of (to) +
      square (SIZE_DETOUR) * squared_distance (to->log_size, pose->log_size));
}

void
det_motion_start (DetMotion *motion, const DetPose *pose)
{
  *motion = (DetMotion){
    .pose = *pose,
    .centre_variance = square (CENTRE_NOISE) * area_of (pose),
    .velocity_variance = square (FIRST_SPEED) * area_of (pose),
    .size_variance = square (SIZE_NOISE),
  };
}

void
det_motion_predict (DetMotion *motion, gdouble seconds)
{
  gdouble drift = square (SPEED_DRIFT) * area_of (&motion->pose);

  for (guint axis = 0; axis < 2; axis++) {
    motion->pose.centre[axis] += motion->velocity[axis] * seconds;
    drift += square (TURN_DRIFT * motion->velocity[axis]);
  }
  drift *= seconds;
  motion->step = seconds;
  motion->centre_variance += 2 * seconds * motion->covariance +
      square (seconds) * (motion->velocity_variance + drift / 3);
  motion->covariance += seconds * (motion->velocity_variance + drift / 2);
  motion->velocity_variance += drift;
  motion->size_variance += square (SIZE_DRIFT) * seconds;
}

static void
allow_sudden_turn (DetMotion *motion)
{
  gdouble variance = square (SUDDEN_TURN) *
          (square (motion->velocity[0]) + square (motion->velocity[1])) +
      square (SUDDEN_START / fmax (motion->step, MIN_STEP)) *
          area_of (&motion->pose);

  motion->centre_variance += variance * square (motion->step);
  motion->covariance += variance * motion->step;
  motion->velocity_variance += variance;
}

void
det_motion_correct (DetMotion *motion, const DetPose *pose, gdouble doubt)
{
  gdouble noise = doubt * square (CENTRE_NOISE) * area_of (&motion->pose);

  if (squared_distance (pose->centre, motion->pose.centre) >
      square (SURPRISE) * (motion->centre_variance + noise))
    allow_sudden_turn (motion);

  gdouble variance = motion->centre_variance + noise;
  gdouble centre_gain = motion->centre_variance / variance;
  gdouble velocity_gain = motion->covariance / variance;
  gdouble size_gain = motion->size_variance /
      (motion->size_variance + doubt * square (SIZE_NOISE));

  for (guint axis = 0; axis < 2; axis++) {
    gdouble error = pose->centre[axis] - motion->pose.centre[axis];

    motion->pose.centre[axis] += centre_gain * error;
    motion->velocity[axis] += velocity_gain * error;
    motion->pose.log_size[axis] +=
        size_gain * (pose->log_size[axis] - motion->pose.log_size[axis]);
  }
  motion->velocity_variance -= velocity_gain * motion->covariance;
  motion->covariance *= 1 - centre_gain;
  motion->centre_variance *= 1 - centre_gain;
  motion->size_variance *= 1 - size_gain;
}

void
det_pose_rescale (DetPose *pose, gdouble x, gdouble y)
{
  pose->centre[0] *= x;
  pose->centre[1] *= y;
  pose->log_size[0] += log (x);
  pose->log_size[1] += log (y);
}

void
det_motion_rescale (DetMotion *motion, gdouble x, gdouble y)
{
  det_pose_rescale (&motion->pose, x, y);
  motion->velocity[0] *= x;
  motion->velocity[1] *= y;
  motion->centre_variance *= x * y;
  motion->covariance *= x * y;
  motion->velocity_variance *= x * y;
}

/* Of the density, which has four dimensions. */
#define EXPONENT ((DEGREES_OF_FREEDOM + 4) / 2)

DetForecast
det_motion_forecast (
    const DetMotion *motion, gdouble handicap, gdouble least_fit)
{
  gdouble area = area_of (&motion->pose);
  gdouble noise = square (CENTRE_NOISE) * area;
  DetMotion turning = *motion;

  allow_sudden_turn (&turning);

  gdouble centre_variance = turning.centre_variance + noise;
  gdouble size_variance = motion->size_variance + square (SIZE_NOISE);
  DetForecast forecast = {
    .pose = motion->pose,
    .centre_weight = 1 / (DEGREES_OF_FREEDOM * centre_variance),
    .size_weight = 1 / (DEGREES_OF_FREEDOM * size_variance),
    .best_fit =
        fmax (least_fit, BEST_FIT - handicap - log (centre_variance / noise)),
  };

  forecast.reach = fmin (MAX_REACH * sqrt (area),
      sqrt (expm1 (forecast.best_fit / EXPONENT) / forecast.centre_weight));
  return forecast;
}

gboolean
det_forecast_reaches (const DetForecast *forecast, const DetPose *pose)
{
  return squared_distance (pose->centre, forecast->pose.centre) <
      square (forecast->reach);
}

gdouble
det_forecast_misfit (const DetForecast *forecast, const DetPose *pose)
{
  gdouble place = squared_distance (pose->centre, forecast->pose.centre);
  gdouble size = squared_distance (pose->log_size, forecast->pose.log_size);

  return EXPONENT *
      log1p (forecast->centre_weight * place + forecast->size_weight * size);
}

gdouble
det_motion_uncertainty (const DetMotion *motion)
{
  return sqrt (motion->centre_variance / area_of (&motion->pose));
}
