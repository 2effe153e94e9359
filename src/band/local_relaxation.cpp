#include "band/local_relaxation.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "band/prober.hpp"
#include "band/raster_search.hpp"

namespace gridreach::band {
namespace {

/// With the center and a border on each side, a row of the cube fits one word.
constexpr std::int64_t max_radius = 30;

void fill_grid(const AnyGridSpan& grid, const void* value) {
  copy({value, grid.dtype, grid.shape, {0, 0, 0}}, grid);
}

}  // namespace

// The cubes are stacked in one grid, with a connected border whose value every band contains.
std::optional<KeyRange> find_local_lower_bound(const Terrain& terrain) {
  const Shape& shape = terrain.cells.shape;
  const std::int64_t radius = std::min(max_radius, std::ranges::min(shape) / 8);
  const std::int64_t side = 2 * radius + 3;
  const Shape stack_shape{side * std::ssize(terrain.points), side, side};
  if (radius < 2 || cell_count(stack_shape) > cell_count(shape) / 8) return std::nullopt;
  // Otherwise a point might reach all the others without leaving its cube.
  if (terrain.point_extent < side) return std::nullopt;

  Grid cells(terrain.cells.dtype, stack_shape);
  Grid mask = Grid::zeros(DType::uint8, stack_shape, row_major(stack_shape));
  const Voxel first = terrain.points.front();
  fill_grid(
      cells.span(),
      terrain.cells.slice(0, first.slice, 1).slice(1, first.row, 1).slice(2, first.column, 1).data);

  std::vector<Voxel> centers;
  Terrain single = terrain;
  for (const Voxel point : terrain.points) {
    single.points = {point};
    const Terrain cube = single.crop_around_points(radius);
    const Voxel center(side * std::ssize(centers) + radius + 1, radius + 1, radius + 1);
    const auto select = [&](AnyGridSpan grid, Voxel inner_center, const Shape& inner_shape) {
      Voxel outer_center = center;
      for (int axis = 0; axis < 3; ++axis) {
        grid = grid.slice(axis, get_index(outer_center, axis) - get_index(inner_center, axis),
                          inner_shape[axis]);
      }
      return grid;
    };
    // The part of the cube that lies outside the volume stays masked.
    const std::uint8_t hidden = 1, visible = 0;
    fill_grid(select(mask.span(), {radius, radius, radius}, {side - 2, side - 2, side - 2}),
              &hidden);
    const AnyGridSpan cube_mask = select(mask.span(), cube.points[0], cube.cells.shape);
    if (cube.mask) {
      copy(cube.mask.as<std::uint8_t>(), cube_mask);
    } else {
      fill_grid(cube_mask, &visible);
    }
    copy(cube.cells, select(cells.span(), cube.points[0], cube.cells.shape));
    centers.push_back(center);
  }

  Terrain stack = terrain;
  stack.cells = cells;
  stack.mask = mask;
  stack.points = std::move(centers);
  stack.max_memory = terrain.max_memory == 0 ? 0 : 1 + terrain.max_memory / 2;
  Prober prober(stack);
  return search_raster(prober);
}

}  // namespace gridreach::band
