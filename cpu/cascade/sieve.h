/* Throws out, sixteen at a time, the windows that certainly fail a cascade. */

#pragma once

#include "cpu/cascade/cascade-tile.h"

typedef struct DetSieve DetSieve;

/* Borrows @model. Returns NULL if it does not fit 16-bit arithmetic. */
DetSieve *det_sieve_new (
    const DetWindowModel *model, DetCpuFlags flags, guint workers);
void det_sieve_free (DetSieve *sieve);

/* Takes windows out of @set. @pixels are those under the tile's @windows. */
void det_sieve_run (DetSieve *sieve, const DetPatch *windows,
    const DetPlane *pixels, guint worker, DetWindowSet *set);
