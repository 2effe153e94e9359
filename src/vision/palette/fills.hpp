#pragma once

#include <vector>

#include "vision/color/mean_shift.hpp"
#include "vision/image/pixels.hpp"

/// The colors of flat areas, weighted by pixel count, in descending order.
namespace gridreach::vision {

inline constexpr std::size_t max_fills = 256;

/// For an image without noise: its exact colors, except anti-aliasing blends.
std::vector<WeightedColor> find_exact_fills(const Pixels& pixels, const StripExecutor& executor);

/// For a noisy image: the mean colors of its flat patches.
std::vector<WeightedColor> find_noisy_fills(const Pixels& pixels, const StripExecutor& executor);

}  // namespace gridreach::vision
