/* Packs a drawing, with all that it borrows, into one piece to upload. */

#pragma once

#include "cuda/draw/draw-arguments.h"

typedef struct {
  gint first_tile, n_tiles;
  gint first_obscuring, n_obscuring;
} DetDrawRound;

/* It keeps its memory from one drawing to the next. */
typedef struct {
  GByteArray *bytes;
  gsize parts, numbers, tiles, obscuring; /* offsets of those lists in it */
  GArray *rounds; /* DetDrawRound */
  gint n_means;

  /*< private >*/
  GArray *part_list, *tile_list, *number_list, *obscuring_list;
  GArray *visits, *rounds_in_tiles;
} DetParcel;

void det_parcel_init (DetParcel *parcel);
void det_parcel_clear (DetParcel *parcel);

void det_parcel_pack (
    DetParcel *parcel, const DetDrawing *drawing, const DetPicture *picture);
