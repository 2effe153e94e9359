#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/strips/scan_config.hpp"
#include "gridreach/measure.hpp"

namespace gridreach::regions {

/// One number for each of the scan's axes: slices, rows and columns. A 2D grid has one row.
template <class T>
using PerAxis = std::array<T, scan::scan_axes>;

/// The facts that decide which accumulators a property needs. They are known before the scan.
struct MeasureRequest {
  MeasureRequest(int grid_axis_count, const RegionOptions& options, const Spacing& cell_spacing,
                 const AnyGridView& intensity);

  /// Whether the faces of all cells have one size, on every axis.
  [[nodiscard]] bool is_isotropic() const;

  /// Throws unless a slab's intensity has the channels of the first slab's.
  void check_intensity(const AnyGridView& intensity) const;

  int axis_count;
  std::shared_ptr<const Spacing> spacing_storage;
  /// Never empty: without a spacing, all sizes are 1.
  const Spacing& spacing;
  bool is_periodic;
  /// Whether a region is all cells of a value, and so need not be connected.
  bool is_by_value;
  /// 0 without an intensity.
  int channel_count = 0;
  bool has_channel_axis = false;
  std::optional<Value> nodata;
  /// Whether cells can be outside every region without being missing.
  bool has_background;
};

/// Cell faces across one scan axis.
struct FaceSum {
  int axis;
  std::int64_t count;
  /// Their total size if the spacing varies, and else 0.
  double length;
};

/// What accumulators and finalizers know about the grid.
struct MeasureContext : MeasureRequest {
  MeasureContext(const MeasureRequest& request, const strips::ScanConfig& config);

  [[nodiscard]] bool has_axis(int scan_axis) const {
    return grid_axes[scan_axis] != strips::AxisPermutation::added;
  }

  /// The faces before `count` consecutive cells of one row, the first of which has this index in
  /// the whole grid. The index on `axis` may equal the axis's length.
  [[nodiscard]] FaceSum sum_faces(int axis, const PerAxis<std::int64_t>& index,
                                  std::int64_t count) const {
    if (!spacing.varies()) return {axis, count, 0};
    const std::int64_t slice = index[scan::slice_axis], column = index[scan::column_axis];
    if (axis == scan::slice_axis) {
      return {axis, count, spacing.sum_row_faces(slice, column, column + count)};
    }
    const double size = spacing.get_face_size(grid_axes[axis], slice, column);
    return {axis, count, static_cast<double>(count) * size};
  }

  /// The sizes of the cell in this slice and column of the whole grid; 1 on an added axis.
  [[nodiscard]] PerAxis<double> get_cell_sizes(std::int64_t slice, std::int64_t column) const;

  /// The caller's axis for each scan axis, and the reverse.
  PerAxis<int> grid_axes, scan_axes{};
  /// Of the whole grid. A stream's slice count is `unknown_length` until its end.
  PerAxis<std::int64_t> shape;
  /// The index in the whole grid of the first scanned cell. It is nonzero only for a chunk.
  PerAxis<std::int64_t> origin{};
  scan::Wrap wrap;
  DType value_dtype;

  static constexpr std::int64_t unknown_length = std::int64_t{1} << 60;
};

}  // namespace gridreach::regions
