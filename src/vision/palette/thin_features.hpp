#pragma once

#include <span>
#include <vector>

#include "vision/color/mean_shift.hpp"
#include "vision/palette/tile_samples.hpp"

namespace gridreach::vision {

/// The colors of lines and dots that are not also fills.
struct ThinFeatures {
  /// Each weighted by its samples, of which a tile gives one.
  std::vector<WeightedColor> colors{};

  /// Colors with too few samples for a finding, but too many to ignore.
  std::vector<YCbCr> traces{};
  /// The fraction of the image's colored tiles that neither fills nor thin features explain.
  double unexplained = 0;
  /// Whether many thin features are there whose color noise has destroyed.
  bool illegible = false;
  /// The chroma, relative to their ground, of the samples that nothing explains.
  std::vector<WeightedColor> unexplained_chroma{};
  /// Instead of `colors`, where a color map varies from pixel to pixel.
  std::vector<YCbCr> ramp{};
};

/// The color sample that is nearest to `color`. `sampled` must not be empty.
const TileSample& find_nearest_sample(YCbCr color, const TileSamples& sampled);

ThinFeatures find_thin_features(const TileSamples& sampled, std::span<const YCbCr> fills,
                                bool noisy);

}  // namespace gridreach::vision
