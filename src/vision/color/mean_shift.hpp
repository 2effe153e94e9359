#pragma once

#include <cstddef>
#include <vector>

#include "vision/color/ycbcr.hpp"

namespace gridreach::vision {

struct WeightedColor {
  YCbCr ycbcr;
  double weight = 1;
  /// Whether it occurs only in lines and dots.
  bool thin = false;
};

std::vector<YCbCr> drop_weights(const std::vector<WeightedColor>& ycbcr_colors);

/// Mean-shift clustering with a flat kernel of `radius` levels. Returns up to `max_count` modes of
/// at least `min_weight`, by descending weight.
std::vector<WeightedColor> find_modes(std::vector<WeightedColor> samples, float radius,
                                      double min_weight, std::size_t max_count);

}  // namespace gridreach::vision
