/* Particles scattered to a grid with cubic B-spline weights. All of it is in
 * integers, so sums are exact and the same in any order. */

#pragma once

#include "engine/base/plain.h"

/* A mass of one second, or a momentum of one frame side. A node holds 1,089
 * years, or 136 at the greatest speed. */
#define DET_HEAT_UNIT ((int64_t) 1 << 28)

/* Of one particle, so that no product below overflows. */
#define DET_HEAT_MAX_SECONDS 16
#define DET_HEAT_MAX_SPEED 8 /* frame sides a second */

/* Positions are in these parts of the distance between two nodes. */
#define DET_HEAT_STEPS 256

/* A particle reaches this many nodes along each axis. */
#define DET_HEAT_SUPPORT 4
#define DET_HEAT_TAPS (DET_HEAT_SUPPORT * DET_HEAT_SUPPORT)

enum {
  DET_HEAT_MASS,
  DET_HEAT_MOMENTUM_X,
  DET_HEAT_MOMENTUM_Y,
  DET_HEAT_QUANTITIES,
};

typedef struct {
  int64_t amounts[DET_HEAT_QUANTITIES];
} DetHeatNode;

/* Each node is the centre of a cell, and the cells tile the frame. */
typedef struct {
  int32_t x, y; /* from the frame's corner, and inside the frame */
  int64_t amounts[DET_HEAT_QUANTITIES];
} DetParticle;

/* Measures @position from where node -1 would be, so it is never negative. */
DET_SHARED int32_t
det_heat_shift (int32_t position)
{
  return position + DET_HEAT_STEPS / 2;
}

/* What would fall beyond an edge goes to the last node, so nothing is lost. */
DET_SHARED int32_t
det_heat_node_along (int32_t position, int32_t tap, int32_t nodes)
{
  int32_t node = det_heat_shift (position) / DET_HEAT_STEPS - 2 + tap;

  return node < 0 ? 0 : (node < nodes ? node : nodes - 1);
}

/* The part of @amount that goes to the first @taps nodes together. */
DET_SHARED int64_t
det_heat_running_share (int64_t amount, int32_t position, int32_t taps)
{
  const int64_t one = DET_HEAT_STEPS, whole = 6 * one * one * one;
  int64_t t = det_heat_shift (position) % DET_HEAT_STEPS;
  int64_t first = (one - t) * (one - t) * (one - t);
  int64_t second = 3 * t * t * (t - 2 * one) + 4 * one * one * one;

  switch (taps) {
    case 0:
      return 0;
    case 1:
      return amount * first / whole;
    case 2:
      return amount * (first + second) / whole;
    case 3:
      return amount * (whole - t * t * t) / whole;
    default:
      return amount;
  }
}

/* Differences of running shares add up to @amount, however they round. */
DET_SHARED int64_t
det_heat_share_along (int64_t amount, int32_t position, int32_t tap)
{
  return det_heat_running_share (amount, position, tap + 1) -
      det_heat_running_share (amount, position, tap);
}

/* The index of the node that @tap, of DET_HEAT_TAPS, reaches. */
DET_SHARED int32_t
det_heat_tap_node (const DetParticle *particle, int32_t tap, DetSize grid)
{
  int32_t row =
      det_heat_node_along (particle->y, tap / DET_HEAT_SUPPORT, grid.height);

  return row * grid.width +
      det_heat_node_along (particle->x, tap % DET_HEAT_SUPPORT, grid.width);
}

DET_SHARED int64_t
det_heat_tap_share (const DetParticle *particle, int32_t tap, int32_t quantity)
{
  int64_t of_row = det_heat_share_along (
      particle->amounts[quantity], particle->y, tap / DET_HEAT_SUPPORT);

  return det_heat_share_along (of_row, particle->x, tap % DET_HEAT_SUPPORT);
}

/* Rounds towards 0, so that everything fades away in the end. */
DET_SHARED int64_t
det_heat_fade (int64_t amount, double factor)
{
  return (int64_t) ((double) amount * factor);
}
