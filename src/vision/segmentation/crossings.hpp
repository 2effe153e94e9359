#pragma once

#include <vector>

#include "vision/segmentation/merges.hpp"
#include "vision/segmentation/patches.hpp"

namespace gridreach::vision {

/// A short segment of a row or column that leads from one patch to the next.
struct Crossing {
  /// Labels, the lower first.
  std::uint32_t a = 0, b = 0;
  /// The row-major position of the pixel halfway.
  std::uint32_t position = 0;
  /// Whether it meets only blends of the two, and at most the faint seam that a renderer leaves
  /// between shapes that share an edge.
  bool open = false;
  /// Whether the two patches are adjacent.
  bool direct = false;
};

/// The crossings between solid patches of one class, or of two that some viewer confuses.
std::vector<Crossing> find_crossings(const Pixels& pixels, const Classes& classes,
                                     const Patches& patches,
                                     const std::vector<PaletteColor>& palette, bool noisy,
                                     const ConfusionTable& confusions,
                                     const StripExecutor& executor);

}  // namespace gridreach::vision
