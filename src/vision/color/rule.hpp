#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "gridreach/vision_color.hpp"

namespace gridreach::vision {

/// A bit for each viewer, in the order of `all_viewers`.
using ViewerSet = std::uint8_t;

constexpr ViewerSet get_viewer_bit(Viewer viewer) {
  return static_cast<ViewerSet>(1U << std::to_underlying(viewer));
}

inline ViewerSet to_viewer_set(std::span<const Viewer> viewers) {
  ViewerSet set = 0;
  for (const Viewer viewer : viewers) set |= get_viewer_bit(viewer);
  return set;
}

inline constexpr ViewerSet every_viewer = (1U << all_viewers.size()) - 1;

/// One color in CIELAB, with normal vision and for each viewer.
struct Appearance {
  explicit Appearance(Rgb color);

  [[nodiscard]] const Lab& to(Viewer viewer) const { return seen[std::to_underlying(viewer)]; }

  Lab normal;
  std::array<Lab, all_viewers.size()> seen;
};

/// How a pair is judged.
struct Strictness {
  /// In a gradient, near colors are meant to look alike.
  bool gradient = false;
  /// Also take pairs that would be confusable if the viewer saw this much less difference.
  double slack = 0;
  /// Lines and dots need larger differences than areas.
  bool thin = false;
};

/// Those among `viewers` who confuse the two colors.
ViewerSet find_confusing_viewers(const Appearance& first, const Appearance& second,
                                 ViewerSet viewers, Strictness strictness = {});

}  // namespace gridreach::vision
