#include "band/terrain.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/scan/predicate.hpp"
#include "gridreach/axes.hpp"

namespace gridreach::band {
namespace {

int count_axes(std::string_view name, const AnyGridView& grid) {
  const int count = grid.shape.size();
  if (count != 2 && count != 3) {
    throw std::invalid_argument(std::format("{}: must have 2 or 3 axes; got {}", name, count));
  }
  if (cell_count(grid.shape) >= std::int64_t{1} << 32) {
    throw std::invalid_argument(
        std::format("{}: must have fewer than 2^32 cells; got {}", name, cell_count(grid.shape)));
  }
  return count;
}

AnyGridView to_three_axes(const AnyGridView& grid) {
  if (grid.shape.size() != 2) return grid;
  return {grid.data,
          grid.dtype,
          {1, grid.shape[0], grid.shape[1]},
          {0, grid.strides[0], grid.strides[1]}};
}

base::AxisOrder choose_axis_order(const AnyGridView& grid) {
  base::AxisOrder order;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.shape[axis] == 1) order.push_back(axis);
  }
  for (const std::int64_t axis : base::memory_order(grid.shape, grid.strides)) {
    if (grid.shape[static_cast<int>(axis)] != 1) order.push_back(axis);
  }
  // Very short rows would leave most of each 64-bit word empty, which costs more than strided
  // reads.
  constexpr std::int64_t min_row_length = 16;
  const auto get_length = [&](int index) { return grid.shape[static_cast<int>(order[index])]; };
  const int longest = get_length(0) > get_length(1) ? 0 : 1;
  if (get_length(2) < std::min(min_row_length, get_length(longest))) {
    std::swap(order[2], order[longest]);
  }
  return order;
}

[[noreturn]] void reject_point(std::size_t index, Voxel point, int axis_count, const char* reason) {
  const bool has_slice = axis_count == 3 || point.slice != 0;
  throw std::invalid_argument(std::format("points: point {} at ({}{}, {}) {}", index,
                                          has_slice ? std::format("{}, ", point.slice) : "",
                                          point.row, point.column, reason));
}

bool is_set(const AnyGridView& mask, Voxel cell) {
  return mask && mask.as<std::uint8_t>()(cell.slice, cell.row, cell.column) != 0;
}

}  // namespace

Terrain::Terrain(std::string_view name, const AnyGridView& grid, const BandOptions& options)
    : axis_count(count_axes(name, grid)),
      axis_order(choose_axis_order(to_three_axes(grid))),
      scale(grid.dtype),
      nodata(options.nodata ? scan::find_key(grid.dtype, *options.nodata) : std::nullopt),
      required_range{scale.get_finite_range().high, scale.get_finite_range().low},
      connectivity_rank(options.connectivity == 0
                            ? axis_count
                            : decode_connectivity(options.connectivity, axis_count)),
      requested_threads(options.threads),
      checkpoint(options.checkpoint),
      max_memory(options.max_memory) {
  check_mask(options.mask, grid.shape);
  check_mask(options.avoid, grid.shape, "avoid");
  if (options.avoid && axis_count != 2) {
    throw std::invalid_argument("avoid: needs a grid with 2 axes; in 3D, mask the cells");
  }
  cells = base::transpose_grid(to_three_axes(grid), axis_order);
  mask = base::transpose_grid(to_three_axes(options.mask), axis_order);
  avoid = base::transpose_grid(to_three_axes(options.avoid), axis_order);
}

Terrain::Terrain(std::string_view name, const AnyGridView& grid, std::span<const Voxel> terminals,
                 const BandOptions& options)
    : Terrain(name, grid, options) {
  if (terminals.empty()) throw std::invalid_argument("points: at least one is needed");
  const KeyRange finite = scale.get_finite_range();
  points.reserve(terminals.size());
  Shape minima = cells.shape, maxima{0, 0, 0};
  for (Voxel terminal : terminals) {
    const auto reject = [&](const char* reason) {
      reject_point(points.size(), terminal, axis_count, reason);
    };
    Voxel point = terminal;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t index = get_index(point, axis) = get_index(terminal, axis_order[axis]);
      if (index < 0 || index >= cells.shape[axis]) reject("lies outside the grid");
      minima[axis] = std::min(minima[axis], index);
      maxima[axis] = std::max(maxima[axis], index);
    }
    if (is_set(avoid, point)) reject("lies on a cell of avoid");
    const Key key = get_key(point);
    if (is_set(mask, point) || key == nodata || !finite.contains(key)) {
      reject("lies on a cell without data");
    }
    required_range = {std::min(required_range.low, key), std::max(required_range.high, key)};
    points.push_back(point);
  }
  const Shape box{maxima[0] - minima[0] + 1, maxima[1] - minima[1] + 1, maxima[2] - minima[2] + 1};
  point_extent = std::ranges::max(box);
  point_box_cells = cell_count(box);
}

Terrain::Terrain(std::string_view name, const AnyGridView& grid, Across faces,
                 const BandOptions& options)
    : Terrain(name, grid, options) {
  if (faces.axis < 0 || faces.axis >= axis_count) {
    throw std::invalid_argument(
        std::format("across: must be an axis from 0 to {}; got {}", axis_count - 1, faces.axis));
  }
  if (cell_count(grid.shape) == 0) throw std::invalid_argument(std::format("{}: is empty", name));
  face_axis = static_cast<int>(std::ranges::find(axis_order, faces.axis + 3 - axis_count) -
                               axis_order.begin());
}

bool Terrain::has_data(Voxel cell) const {
  if (is_set(mask, cell) || is_set(avoid, cell)) return false;
  const Key key = get_key(cell);
  return key != nodata && scale.get_finite_range().contains(key);
}

Voxel Terrain::to_caller_axes(Voxel cell) const {
  Voxel result = cell;
  for (int axis = 0; axis < 3; ++axis) get_index(result, axis_order[axis]) = get_index(cell, axis);
  return result;
}

KeyRange Terrain::to_key_range(const Band& band) const {
  const KeyRange keys = scale.to_key_range(band);
  if (!points.empty() && !keys.contains(required_range)) {
    throw std::invalid_argument(
        std::format("band: must contain the value of every point, {} to {}; got {} to {}",
                    scale.to_value(required_range.low).to_double(),
                    scale.to_value(required_range.high).to_double(), band.low.to_double(),
                    band.high.to_double()));
  }
  return keys;
}

Terrain Terrain::crop_around_points(std::int64_t margin) const {
  Terrain window = *this;
  for (int axis = 0; axis < 3; ++axis) {
    const auto get_coordinate = [axis](Voxel point) { return get_index(point, axis); };
    const auto [min_point, max_point] = std::ranges::minmax(points, {}, get_coordinate);
    const std::int64_t begin = std::max<std::int64_t>(get_coordinate(min_point) - margin, 0);
    const std::int64_t end = std::min(get_coordinate(max_point) + margin + 1, cells.shape[axis]);
    for (AnyGridView* grid : {&window.cells, &window.mask, &window.avoid}) {
      *grid = grid->slice(axis, begin, end - begin);
    }
    for (Voxel& point : window.points) get_index(point, axis) -= begin;
  }
  return window;
}

std::vector<Voxel> to_voxels(std::string_view name, const AnyGridView& grid,
                             std::span<const Point> points) {
  if (grid.shape.size() != 2) {
    throw std::invalid_argument(std::format(
        "{}: must have 2 axes for points of row and column; got {}", name, grid.shape.size()));
  }
  std::vector<Voxel> voxels;
  voxels.reserve(points.size());
  for (const Point point : points) voxels.emplace_back(point);
  return voxels;
}

}  // namespace gridreach::band
