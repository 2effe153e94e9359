#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gridreach/vision.hpp"
#include "vision/palette/classes.hpp"

namespace gridreach::vision {

/// An image's colors, and where they lie.
struct Palette {
  /// Those that have a class come first, in its order; the ramp follows.
  std::vector<PaletteColor> colors;
  /// Colors that may be there.
  std::vector<PaletteColor> traces;
  Classes classes;
  bool noisy = false;
  /// False for a gradient, and where much is unexplained.
  bool has_regions = false;
  /// Whether part of the image has no palette, so that its local contrast must be judged.
  bool continuous = false;
  /// Why these colors may not be all, as a clause; otherwise empty.
  std::string doubt;
};

/// Sets the `source` and `opacity` of each color that is one of `sources` over the background.
void match_source_colors(std::vector<PaletteColor>& colors, std::span<const Rgb> sources);

Palette find_palette(const Pixels& pixels, const StripExecutor& executor);

/// The colors of the colors that have a class.
std::vector<YCbCr> get_class_colors(const std::vector<PaletteColor>& colors);

std::optional<std::uint8_t> find_background_class(const std::vector<PaletteColor>& colors);

}  // namespace gridreach::vision
