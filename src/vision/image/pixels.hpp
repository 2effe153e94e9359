#pragma once

#include "gridreach/vision.hpp"
#include "vision/color/ycbcr.hpp"
#include "vision/image/plane.hpp"

namespace gridreach::vision {

using Pixels = Plane<Pixel>;

/// Throws `std::invalid_argument` unless the shape is an image's.
void validate_image(const Shape& shape);

/// Composites the image on white.
Pixels flatten(const ImageView& image, const StripExecutor& executor);

/// The 3x3 box filter at one pixel, which suppresses JPEG ringing.
YCbCr compute_local_mean(const Pixels& pixels, std::int64_t row, std::int64_t column);

/// Whether the square of `side` pixels with this lower left corner repeats its last row.
inline bool is_flat(const Pixels& pixels, std::int64_t bottom, std::int64_t left, int side) {
  if (bottom + 1 < side) return false;
  const Pixel* run = pixels[bottom] + left;
  for (int up = 1; up < side; ++up) {
    if (!std::equal(run, run + side, pixels[bottom - up] + left)) return false;
  }
  return true;
}

/// The place of a pixel, with a small box around it.
Place make_square_place(const Pixels& pixels, std::int64_t row, std::int64_t column);

/// The place of the color nearest to `color` on a lattice of pixels.
Place locate_color(const Pixels& pixels, Rgb color);

}  // namespace gridreach::vision
