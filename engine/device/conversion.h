/* Makes a picture into one that a frame can load: upright, stretched, and in a
 * format that the back ends read. Most video needs none of that. */

#pragma once

#include <glib.h>

#include "engine/base/orientation.h"
#include "engine/device/samples.h"

typedef struct DetConversion {
  DetOrientation turn;
  DetPicture target; /* the caller gives it planes */
  DetSampleMap maps[3]; /* of the target's components */
} DetConversion;

/* The same samples, walked in the order of the upright picture. */
static inline DetSamples
det_samples_upright (DetSamples samples, DetOrientation turn)
{
  samples.data =
      det_samples_at (&samples, turn & DET_FLIP_X ? samples.width - 1 : 0,
          turn & DET_FLIP_Y ? samples.height - 1 : 0);
  samples.step *= turn & DET_FLIP_X ? -1 : 1;
  samples.stride *= turn & DET_FLIP_Y ? -1 : 1;
  return turn & DET_TRANSPOSE ? det_samples_transpose (samples) : samples;
}

/* Whether a frame loads @format, once it is narrowed. */
gboolean det_pixel_format_is_loadable (const DetPixelFormat *format);

/* Describes the same bytes without a plane of alpha, and by the ten highest
 * bits of a sample. */
DetPixelFormat det_pixel_format_narrow (const DetPixelFormat *format);

/* Where nearly all the luma, or the green, of a picture on the host lies. */
DetBand det_picture_find_band (const DetPicture *picture);

/* Whether a picture that uses only @band has a scene in it, but too little
 * contrast to detect anything. */
gboolean det_band_is_faint (DetBand band, const DetPixelFormat *format);

/* @stretch, unless it is NULL, is the band that becomes black to white. Without
 * @in_color, YUV keeps only its luma. */
DetConversion det_conversion_plan (const DetPicture *source,
    DetOrientation turn, const DetBand *stretch, gboolean in_color);
