#pragma once

#include <bitset>
#include <vector>

#include "gridreach/vision.hpp"
#include "vision/palette/classes.hpp"

namespace gridreach::vision {

/// Connected pixels of one class. Seams, text and noise cut a region into several.
struct Patch {
  std::uint8_t color = no_class;
  std::int64_t size = 0, perimeter = 0;
  /// Whether it is an area, rather than a fragment of an edge, a line or a letter.
  bool substantial = false;
  bool lettering = false;
};

struct Patches {
  Plane<std::uint32_t> labels;
  /// By label; the first stands for no patch.
  std::vector<Patch> all;
  /// The classes that form areas, as opposed to lines, outlines and text.
  std::bitset<256> solid;
};

Patches find_patches(const Classes& classes, const std::vector<PaletteColor>& palette, bool noisy,
                     const StripExecutor& executor);

}  // namespace gridreach::vision
