#pragma once

#include <array>
#include <cstdint>

#include "gridreach/grid.hpp"

namespace gridreach::base {

/// Axis numbers, from the outermost to the innermost.
using AxisOrder = Extents;

/// The order in which a grid's axes lie in memory. Row-major wherever that is a tie.
AxisOrder memory_order(const Shape& shape, const Strides& strides);

/// Whether the cells follow each other in row-major order with no gaps.
bool is_dense(const AnyGridView& grid);

/// The same cells with axis `order[i]` as axis `i`. An absent grid stays absent.
template <class Void>
BasicAnyGrid<Void> transpose_grid(BasicAnyGrid<Void> grid, const AxisOrder& order) {
  const BasicAnyGrid<Void> original = grid;
  for (int axis = 0; axis < grid.shape.size(); ++axis) {
    grid.shape[axis] = original.shape[static_cast<int>(order[axis])];
    grid.strides[axis] = original.strides[static_cast<int>(order[axis])];
  }
  return grid;
}

/// Copies the cells at row-major positions [first, first + count) to a dense array.
void gather(const AnyGridView& grid, std::int64_t first, std::int64_t count, void* to);

/// The reverse of `gather`.
void scatter(const void* from, std::int64_t first, std::int64_t count, const AnyGridSpan& grid);

/// The distance in cells from `data` to the cell at a row-major position.
std::int64_t get_cell_offset(const AnyGridView& grid, std::int64_t position);

}  // namespace gridreach::base
