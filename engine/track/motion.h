/* A Kalman filter for one box: a centre at constant velocity, and a size that
 * drifts. Its noise is in seconds and in sizes of the box itself, so it suits
 * any resolution, distance and frame rate. */

#pragma once

#include <glib.h>

#include "engine/base/plain.h"

/* A box as the filter measures it. */
typedef struct {
  gdouble centre[2];
  gdouble log_size[2];
} DetPose;

typedef struct {
  DetPose pose;
  gdouble velocity[2]; /* in pixels per second */
  /* Both axes have the same noise, hence share these. */
  gdouble centre_variance, covariance, velocity_variance;
  gdouble size_variance;
  gdouble step; /* seconds of the last prediction */
} DetMotion;

DetPose det_pose_from_box (const DetBox *box);
DetBox det_pose_to_box (const DetPose *pose);

/* Holds every place within @reach pixels of the centre. */
DetBox det_pose_surroundings (const DetPose *pose, gdouble reach);

/* The root of the area. */
gdouble det_pose_size (const DetPose *pose);

/* Between the centres, in sizes of @pose. */
gdouble det_pose_distance (const DetPose *pose, const DetPose *other);

/* The same from the way between @from and @to, and more for another size. */
gdouble det_pose_detour (
    const DetPose *from, const DetPose *to, const DetPose *pose);

void det_motion_start (DetMotion *motion, const DetPose *pose);
void det_motion_predict (DetMotion *motion, gdouble seconds);

/* @doubt multiplies the variance of an ordinary box. */
void det_motion_correct (DetMotion *motion, const DetPose *pose, gdouble doubt);

/* For a frame that has become larger by these factors. */
void det_pose_rescale (DetPose *pose, gdouble x, gdouble y);
void det_motion_rescale (DetMotion *motion, gdouble x, gdouble y);

/* What a box must be like to belong to a motion. Its fit is the log of how much
 * likelier it is the same object than another one. */
typedef struct {
  DetPose pose;
  gdouble reach; /* no centre that is farther away fits */
  gdouble centre_weight, size_weight, best_fit;
} DetForecast;

/* The fit falls with the motion's uncertainty and by @handicap, but that of a
 * perfect box not below @least_fit. */
DetForecast det_motion_forecast (
    const DetMotion *motion, gdouble handicap, gdouble least_fit);

gboolean det_forecast_reaches (
    const DetForecast *forecast, const DetPose *pose);

/* What @pose lacks of the best fit. */
gdouble det_forecast_misfit (const DetForecast *forecast, const DetPose *pose);

/* The standard deviation of the centre, in sizes of the box. */
gdouble det_motion_uncertainty (const DetMotion *motion);
