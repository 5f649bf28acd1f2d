#include "engine/cnn/input.h"

static int32_t
step_of (int32_t source, int32_t scaled)
{
  return (int32_t) ((((int64_t) source << 16) + scaled / 2) / scaled);
}

void
det_input_prepare (DetInput *input, const DetPixelFormat *format)
{
  double unit = 1 << (format->depth - 8), full = (1 << format->depth) - 1;
  double black = format->limited_range ? 16 * unit : 0, gray = 128 * unit;
  double luma = 255 / (format->limited_range ? 219 * unit : full);
  double chroma = format->n_components < 3
      ? 0
      : 255 / (format->limited_range ? 224 * unit : full);
  double red = 2 * (1 - format->kr) * chroma,
         blue = 2 * (1 - format->kb) * chroma;
  double kg = 1 - format->kr - format->kb;
  const double from_yuv[3][3] = { { luma, 0, red },
    { luma, -blue * format->kb / kg, -red * format->kr / kg },
    { luma, blue, 0 } };

  input->step_x = step_of (input->source.width, input->scaled.width);
  input->step_y = step_of (input->source.height, input->scaled.height);
  for (int i = 0; i < 3; i++) {
    /* With a half, so that truncating rounds. */
    double offset = 0.5;

    for (int j = 0; j < 3; j++) {
      double weight = format->is_rgb ? (i == j) * luma : from_yuv[i][j];

      input->to_rgb[i][j] = (float) (weight / 65536);
      offset -= weight * (format->is_rgb || j == 0 ? black : gray);
    }
    input->to_rgb[i][3] = (float) offset;
  }
}
