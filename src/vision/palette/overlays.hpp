#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "vision/color/mean_shift.hpp"

/// Colors that result from alpha blending and encode no data themselves.
namespace gridreach::vision {

/// A translucent shape shows as the color `top` over the color `base`. Over the color `under`,
/// it shows as `top + fraction * (under - base)`. All are indices.
struct Overlay {
  std::size_t top = 0, under = 0, base = 0;
  float fraction = 0;
  float residual = 1e9;
};

/// The overlay of earlier colors that best fits `colors[index]`.
Overlay fit_overlay(std::span<const YCbCr> colors, std::size_t index);

/// For each color, whether it is a fill under a translucent legend or an overlap of translucent
/// dots. `colors` must be in descending order of weight.
std::vector<bool> find_overlays(const std::vector<WeightedColor>& colors, float tolerance);

}  // namespace gridreach::vision
