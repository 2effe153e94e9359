#pragma once

#include <cstdint>

#include "vision/palette/palette.hpp"

namespace gridreach::vision {

/// How an image's regions are drawn.
enum class Texture : std::uint8_t {
  /// As shapes, with blended edges.
  areas,
  /// As many cells with sharp edges, down to single pixels.
  cells,
  /// In too many blended pieces to count.
  fragments,
};

Texture classify_texture(const Palette& palette, const StripExecutor& executor);

/// Sets the text and axes around a map of cells to `no_class`.
void remove_text_classes(Palette& palette, const StripExecutor& executor);

}  // namespace gridreach::vision
