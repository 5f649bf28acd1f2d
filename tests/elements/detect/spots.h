/* Coloured spots on black, for the made-up network that tells them apart. */

#pragma once

#include "tests/support/targets.h"

/* Each is less confident than the one before, which fixes their order. */
#define RED 0xe00000
#define GREEN 0x00c000
#define BLUE 0x0000a0

/* The network reports it as a box of TARGET pixels a side at @x, @y. */
typedef struct {
  gint x, y; /* multiples of 8 */
  guint32 color; /* 0 ends a list */
} Spot;

#define SPOTS(...) ((const Spot[]){ __VA_ARGS__, { 0 } })
#define THREE_SPOTS SPOTS ({ 8, 8, RED }, { 40, 8, GREEN }, { 64, 40, BLUE })
#define THREE_BOXES "red 8,8 16x16; green 40,8 16x16; blue 64,40 16x16"

/* The launch text of a cudacnn named `d` with that network. */
const gchar *spot_detector (const gchar *properties);
/* That, on RGB video of 96x64. */
Harness *spot_harness_new (const gchar *properties);

/* The next frame, in the harness's format, layout, matrix and range. */
GstBuffer *new_spot_frame (Harness *h, const Spot *spots);
/* Describes the boxes in such a frame. */
const gchar *find_spots (Harness *h, const Spot *spots);
