/* A helix in Björn Ottosson's Oklab space. Lightness and hue rise steadily at
 * one chroma, so equal steps look equal, in gray too. All of it is in sRGB. */

#include "engine/heat/heat-colors.h"

#include <math.h>

#define CHROMA 0.14
#define FIRST_LIGHTNESS 0.33
#define LAST_LIGHTNESS 0.95
#define FIRST_HUE 275.0
#define LAST_HUE (360 + 108.0)

static guint8
encode_srgb (gdouble linear)
{
  gdouble encoded = linear <= 0.0031308 ? 12.92 * linear
                                        : 1.055 * pow (linear, 1 / 2.4) - 0.055;

  return (guint8) lround (255 * CLAMP (encoded, 0, 1));
}

DetColor
det_heat_color (gdouble level)
{
  gdouble lightness =
      FIRST_LIGHTNESS + level * (LAST_LIGHTNESS - FIRST_LIGHTNESS);
  gdouble hue = (FIRST_HUE + level * (LAST_HUE - FIRST_HUE)) * G_PI / 180;
  gdouble a = CHROMA * cos (hue), b = CHROMA * sin (hue);

  /* The responses of the long, medium and short cones. */
  gdouble l = pow (lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  gdouble m = pow (lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  gdouble s = pow (lightness - 0.0894841775 * a - 1.2914855480 * b, 3);

  return (DetColor){
    encode_srgb (4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
    encode_srgb (-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
    encode_srgb (-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s),
    255,
  };
}
