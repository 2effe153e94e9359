#pragma once

#include <vector>

#include "vision/image/pixels.hpp"

namespace gridreach::vision {

/// Estimated from a lattice of samples, before the palette is known.
struct ImageStatistics {
  /// Whether edges have the ringing of lossy compression or resampling.
  bool noisy = false;
  /// Whether many adjacent pixels differ by a few levels, as after lossy coding or in a gradient.
  bool faint_steps = false;
  /// The fraction of the image in which color varies smoothly.
  double smooth_fraction = 0;
  /// The colors there, about `ramp_spacing_levels` apart.
  std::vector<YCbCr> ramp{};
  /// Whether its colors are too varied to lie along a color map.
  bool photograph = false;
};

inline constexpr float ramp_spacing_levels = 7;

ImageStatistics compute_statistics(const Pixels& pixels, const StripExecutor& executor);

/// Adds each color that is more than `ramp_spacing_levels` from all colors of `ramp`.
void extend_ramp(std::vector<YCbCr>& ramp, const std::vector<YCbCr>& ycbcr_colors);

/// Whether the colors have too many near neighbors to lie on a curve, as those of a color map do.
bool is_volumetric(const std::vector<YCbCr>& ramp);

bool is_on_ramp(const std::vector<YCbCr>& ramp, YCbCr ycbcr, float radius);

}  // namespace gridreach::vision
