/* Packs a drawing, with all that it borrows, into one piece to upload. */

#pragma once

#include "cuda/draw/draw-arguments.h"

/* It keeps its memory from one drawing to the next. */
typedef struct {
  GByteArray *bytes;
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
