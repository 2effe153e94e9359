#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "band/keys.hpp"
#include "core/base/layout.hpp"
#include "gridreach/band.hpp"

namespace gridreach::band {

/// A validated grid with its terminals, which are points or two opposite faces. All members use
/// three axes, permuted so that rows are contiguous in memory; a 2D grid has one slice.
struct Terrain {
  AnyGridView cells, mask, avoid;
  /// The caller's axis count, and for each axis here the caller's, with a 2D grid as one slice.
  int axis_count;
  base::AxisOrder axis_order;
  /// Empty if the terminals are the faces of `face_axis`.
  std::vector<Voxel> points;
  /// The longest side of the points' bounding box, and its cell count.
  std::int64_t point_extent = 0, point_box_cells = 0;
  std::optional<int> face_axis;
  KeyScale scale;
  std::optional<Key> nodata;
  /// The keys that every candidate band contains: at first, the range of the points' values.
  KeyRange required_range;
  int connectivity_rank;
  int requested_threads;
  Checkpoint checkpoint;
  std::int64_t max_memory;

  /// `name` is the grid's in messages.
  Terrain(std::string_view name, const AnyGridView& grid, std::span<const Voxel> terminals,
          const BandOptions& options);
  Terrain(std::string_view name, const AnyGridView& grid, Across faces, const BandOptions& options);

  [[nodiscard]] Key get_key(Voxel cell) const {
    return scale.get_key(cells.data, cell.slice * cells.strides[0] + cell.row * cells.strides[1] +
                                         cell.column * cells.strides[2]);
  }
  [[nodiscard]] bool has_data(Voxel cell) const;
  [[nodiscard]] Voxel to_caller_axes(Voxel cell) const;

  /// Throws unless the band contains the value of every point.
  [[nodiscard]] KeyRange to_key_range(const Band& band) const;

  /// The bounding box of the points, extended by `margin` cells on each side.
  [[nodiscard]] Terrain crop_around_points(std::int64_t margin) const;

 private:
  Terrain(std::string_view name, const AnyGridView& grid, const BandOptions& options);
};

inline std::int64_t& get_index(Voxel& cell, std::int64_t axis) {
  if (axis == 0) return cell.slice;
  return axis == 1 ? cell.row : cell.column;
}

/// Throws unless `grid` has two axes.
std::vector<Voxel> to_voxels(std::string_view name, const AnyGridView& grid,
                             std::span<const Point> points);

}  // namespace gridreach::band
