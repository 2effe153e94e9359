#include "core/strips/scan_config.hpp"

#include <algorithm>
#include <string>

#include "core/base/layout.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"

namespace gridreach::strips {
namespace {

/// A strip holds at least a slice of its own and the one before.
constexpr std::int64_t max_slice_cells = scan::max_scan_cells / 2;

scan::Wrap permute_wrap(const std::vector<int>& axes, const AxisPermutation& permutation,
                        int axis_count) {
  scan::Wrap wrap{};
  for (const int axis : axes) {
    if (axis < 0 || axis >= axis_count) {
      throw ArgumentError("wrap", "the grid has no axis " + std::to_string(axis));
    }
    wrap[std::ranges::find(permutation.axes, axis) - permutation.axes.begin()] = true;
  }
  return wrap;
}

}  // namespace

void check_axes(const AnyGridView& grid) {
  if (grid.shape.size() < 1 || grid.shape.size() > scan::scan_axes) {
    throw ArgumentError("grid",
                        "must have 1, 2 or 3 axes, not " + std::to_string(grid.shape.size()));
  }
  if (grid.strides.size() != grid.shape.size()) {
    throw ArgumentError("grid", "must have one stride for each axis");
  }
}

AxisPermutation AxisPermutation::row_major(int dimensions) {
  return {{0, dimensions == 3 ? 1 : added, dimensions > 1 ? dimensions - 1 : added}};
}

AxisPermutation AxisPermutation::memory_order(const AnyGridView& grid) {
  // Long axes become the columns, then the slices, then the rows; axes of one cell take the rest.
  Extents long_axes, short_axes;
  for (const std::int64_t axis : base::memory_order(grid.shape, grid.strides)) {
    (grid.shape[static_cast<int>(axis)] > 1 ? long_axes : short_axes).push_back(axis);
  }
  AxisPermutation permutation{{added, added, added}};
  const int count = long_axes.size();
  const bool too_long_for_a_row = count == 1 && cell_count(grid.shape) > max_slice_cells;
  for (int i = 0; i < count; ++i) {
    const bool innermost = i == count - 1 && !too_long_for_a_row;
    permutation.axes[innermost ? scan::column_axis : i] = static_cast<int>(long_axes[i]);
  }
  for (const std::int64_t axis : short_axes) {
    *std::ranges::find(permutation.axes, added) = static_cast<int>(axis);
  }
  return permutation;
}

ScanConfig::ScanConfig(const Shape& grid_shape, DType dtype,
                       const AxisPermutation& grid_permutation, const RegionOptions& options,
                       const ScanRequirements& requirements)
    : permutation(grid_permutation),
      dimensions(grid_shape.size()),
      shape(permutation.permute_axes(AnyGridView(nullptr, dtype, grid_shape)).shape),
      position_steps(permutation.permute_axes(AnyGridView(nullptr, dtype, grid_shape)).strides),
      predicate(requirements.predicate ? *requirements.predicate
                                       : scan::make_predicate(dtype, options)),
      connectivity_rank(decode_connectivity(options.connectivity, dimensions)),
      wrap(permute_wrap(options.wrap, permutation, dimensions)),
      threads(options.threads),
      checkpoint(options.checkpoint),
      retained{.first_cell_candidates = requirements.ordered_labels && !is_row_major(),
               .faces = requirements.faces},
      strip_cells(requirements.strip_cells) {
  if (!options.batch_axes.empty()) {
    throw ArgumentError("batch_axes", "this function does not support batches");
  }
  if (cell_count(shape) > 0 && shape[scan::row_axis] * shape[scan::column_axis] > max_slice_cells) {
    throw ArgumentError("grid", "one row, or slice in 3D, may have at most " +
                                    std::to_string(max_slice_cells) + " cells");
  }
}

bool ScanConfig::is_row_major() const {
  return base::is_dense({nullptr, DType::uint8, shape, position_steps});
}

}  // namespace gridreach::strips
