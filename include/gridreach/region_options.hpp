#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gridreach/grid.hpp"
#include "gridreach/runtime.hpp"

namespace gridreach {

enum class Grouping : std::uint8_t {
  /// A region is a connected component.
  region,
  /// All cells of one value are one region. Regions are numbered by rising value.
  value,
};

/// Both limits are inclusive.
struct ValueRange {
  std::optional<Value> low{}, high{};
};

/// Which cells join. Background, nodata, masked and NaN cells belong to no region.
struct RegionOptions {
  /// 4 or 8 neighbors in 2D; 6, 18 or 26 in 3D; or 1, 2, 3: on how many axes a step may move.
  int connectivity = 1;
  /// Zero is an ordinary class unless named here. In a boolean grid, false is the default.
  std::optional<Value> background{};
  std::optional<Value> nodata{};
  /// Groups of values that count as one class, reported under its least. Overlapping groups join,
  /// and a group that holds the background is all background.
  std::vector<std::vector<Value>> same{};
  /// Neighbors join if they differ by at most this much. Joins chain. Excludes `same`.
  Value tolerance = 0;
  /// The axes that are periodic.
  std::vector<int> wrap{};
  /// Boolean or uint8, of the grid's shape. As in NumPy, true hides a cell.
  AnyGridView mask{};
  /// 0 uses every core that pays off.
  int threads = 0;
  Checkpoint checkpoint{};
  /// `Grouping::value` excludes `tolerance`.
  Grouping by = Grouping::region;
  /// Replaces the grid with the boolean mask of its cells in this range, without storing the mask.
  /// Excludes `background`, `same` and `tolerance`.
  std::optional<ValueRange> value_range{};
  /// Axes whose indices are processed separately, such as time. Labels stay unique, and rise with
  /// the row-major batch index. `connectivity` and spacing refer to the other axes, and `wrap` to
  /// all. A `SlabSource` may only have leading batch axes.
  std::vector<int> batch_axes{};
};

}  // namespace gridreach
