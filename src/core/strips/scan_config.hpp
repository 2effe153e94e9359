#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/scan/predicate.hpp"
#include "core/scan/wrap.hpp"
#include "gridreach/region_options.hpp"

namespace gridreach::strips {

/// Maps the scan's three axes to the caller's.
struct AxisPermutation {
  /// A scan axis of length 1 that the caller's grid does not have.
  static constexpr int added = -1;

  /// The caller's axis for the scan's slices, rows and columns.
  std::array<int, scan::scan_axes> axes;

  /// Axis 0 as the slices, as slabs need it.
  static AxisPermutation row_major(int dimensions);
  /// The order in which the cells lie in memory, which is the fastest.
  static AxisPermutation memory_order(const AnyGridView& grid);

  /// An absent grid stays absent. With `channel_axis`, the grid's last axis is kept as a fourth.
  template <class Void>
  [[nodiscard]] BasicAnyGrid<Void> permute_axes(const BasicAnyGrid<Void>& grid,
                                                bool channel_axis = false) const {
    if (!grid) return grid;
    BasicAnyGrid<Void> permuted(grid.data, grid.dtype, {1, 1, 1}, {0, 0, 0});
    for (int axis = 0; axis < scan::scan_axes; ++axis) {
      if (axes[axis] == added) continue;
      permuted.shape[axis] = grid.shape[axes[axis]];
      permuted.strides[axis] = grid.strides[axes[axis]];
    }
    if (channel_axis) {
      permuted.shape.push_back(grid.shape[grid.shape.size() - 1]);
      permuted.strides.push_back(grid.strides[grid.shape.size() - 1]);
    }
    return permuted;
  }
};

/// What a job needs from its scan, beyond the user's options.
struct ScanRequirements {
  /// Retain the masks that `for_each_face` and perimeters need.
  bool faces = false;
  /// Scan in row-major order, whatever the memory order.
  bool row_major = false;
  /// Retain what a `TwoPassDriver` needs to number regions in row-major order.
  bool ordered_labels = false;
  /// If positive, slabs are cut into strips of about this many cells whatever the thread count, so
  /// that floating-point sums do not depend on it.
  std::int64_t strip_cells = 0;
  /// Replaces the predicate that the options define.
  std::optional<scan::ConnectivityPredicate> predicate{};
};

/// A job's validated options on the scan's axes. Immutable.
struct ScanConfig {
  ScanConfig(const Shape& grid_shape, DType dtype, const AxisPermutation& grid_permutation,
             const RegionOptions& options, const ScanRequirements& requirements = {});

  /// Whether the scan meets the cells in the caller's row-major order.
  [[nodiscard]] bool is_row_major() const;

  const AxisPermutation permutation;
  const int dimensions;
  /// Of the whole grid, on the scan's axes.
  const Shape shape;
  /// What one step along each of the scan's axes adds to the caller's row-major position.
  const Strides position_steps;
  const scan::ConnectivityPredicate predicate;
  const int connectivity_rank;
  const scan::Wrap wrap{};
  int threads;
  Checkpoint checkpoint;
  scan::RetainedMasks retained;
  const std::int64_t strip_cells;
};

/// Throws unless the grid has one to three axes and a stride for each.
void check_axes(const AnyGridView& grid);

}  // namespace gridreach::strips
