#pragma once

#include "formats/elevation/terrain_result.hpp"
#include "modules/api/canvas.hpp"

namespace gridreach::cli::render {

/// What the relief image shows.
struct Scene : formats::TerrainResult {
  /// In the model's window: the connected cells of `wide_band`, and the obstacles, if any.
  GridView<bool> region, obstacles;
  /// False for a grid whose values are not a continuous surface.
  bool is_shaded = true;
};

/// No red is adjacent to green, and the band is the lightest, so it also shows in grayscale.
namespace relief_colors {
inline constexpr Rgb below{132, 168, 200};
inline constexpr Rgb within{250, 220, 120};
inline constexpr Rgb cut_off{216, 158, 116};
inline constexpr Rgb above{160, 152, 150};
inline constexpr Rgb obstacle{84, 76, 112};
inline constexpr Rgb no_data{244, 244, 246};
inline constexpr api::Paint route{{150, 20, 40}};
inline constexpr api::Paint foreground{{34, 34, 40}};
inline constexpr api::Paint secondary{{104, 104, 112}};
}  // namespace relief_colors

}  // namespace gridreach::cli::render
