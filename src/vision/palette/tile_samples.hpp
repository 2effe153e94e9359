#pragma once

#include <vector>

#include "vision/image/statistics.hpp"
#include "vision/palette/classes.hpp"

namespace gridreach::vision {

/// The pixel of one tile that differs most from the nearby fills.
struct TileSample {
  enum class Kind : std::uint8_t {
    /// A blend of the fills with black or white: an edge, a seam, an outline or text.
    edge,
    /// A color of the ramp, or its blend with the background or with black.
    ramp,
    /// Gray on the background, and not along a row or column as an axis or grid line is.
    gray,
    /// Gray on the background, among other strokes.
    text,
    /// The color of a line or dot.
    color,
    /// An exactly flat area that is too small to be found as a fill of a noisy image.
    small_fill,
    /// A color that cannot be estimated, because its surroundings are not flat.
    clutter,
  };

  Kind kind = Kind::edge;
  YCbCr ycbcr{};
  /// The color beneath the feature.
  YCbCr ground{};
  /// The number of tiles that this sample represents.
  float weight = 1;
  /// Whether the color is exactly constant along a row, as in a legend key.
  bool is_stroke = false;
  /// The sampled pixel, or else the tile's corner.
  std::int64_t row = -1, column = -1;
};

/// A small fill differs from every other color by more than this.
inline constexpr float min_small_fill_distance_levels = 40;

struct TileSamples {
  std::vector<TileSample> samples{};
  /// Tiles with a colored fill.
  std::int64_t filled_tiles = 0;
  YCbCr background{};
};

/// Whether most pixels of a class are in ruled lines or in text on the background.
bool is_annotation(const Pixels& pixels, const Classes& classes, std::uint8_t index,
                   YCbCr background);

/// Samples each tile that has unclassified pixels, or a pseudorandom subset if they are many.
TileSamples sample_tiles(const Pixels& pixels, const Classes& classes, std::span<const YCbCr> fills,
                         YCbCr background, const ImageStatistics& statistics,
                         const StripExecutor& executor);

}  // namespace gridreach::vision
