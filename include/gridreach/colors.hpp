#pragma once

#include "gridreach/grid.hpp"
#include "gridreach/runtime.hpp"

namespace gridreach {

struct IndexedColors {
  /// The grid without its channel axis: each cell is a row number of `colors`. Unsigned integers.
  Grid classes;
  /// (colors, channels), of the input's type, in lexicographic order. Colors with a NaN channel
  /// are all one more class, numbered `colors.shape()[0]`: pass that as `nodata`.
  Grid colors;
};

/// Makes each color a class, so that the region functions work on pictures.
IndexedColors index_colors(const AnyGridView& picture, int channel_axis,
                           const Checkpoint& checkpoint = {});

}  // namespace gridreach
