#include "core/base/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace gridreach::base {
namespace {

/// Calls `visit(offset, done, length)` for each piece of a row within the range of positions.
template <class Visit>
void for_each_row_piece(const AnyGridView& grid, std::int64_t first, std::int64_t count,
                        Visit visit) {
  if (count == 0) return;
  const int inner = grid.shape.size() - 1;
  Extents index = grid.shape;
  std::int64_t offset = get_cell_offset(grid, first);
  for (int axis = inner; axis >= 0; --axis) {
    index[axis] = first % grid.shape[axis];
    first /= grid.shape[axis];
  }
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t length = std::min(count - done, grid.shape[inner] - index[inner]);
    visit(offset, done, length);
    done += length;
    offset -= std::exchange(index[inner], 0) * grid.strides[inner];
    for (int axis = inner - 1; axis >= 0; --axis) {
      offset += grid.strides[axis];
      if (++index[axis] < grid.shape[axis]) break;
      offset -= std::exchange(index[axis], 0) * grid.strides[axis];
    }
  }
}

template <class T>
void copy_strided(const T* from, std::int64_t from_step, T* to, std::int64_t to_step,
                  std::int64_t count) {
  if (from_step == 1 && to_step == 1) {
    std::copy_n(from, count, to);
  } else {
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
  }
}

}  // namespace

AxisOrder memory_order(const Shape& shape, const Strides& strides) {
  AxisOrder order;
  for (int axis = 0; axis < shape.size(); ++axis) order.push_back(axis);
  // The stride of an axis of length 1, or of a broadcast axis, is arbitrary, so it keeps its rank.
  const auto step = [&](int rank) {
    const auto axis = static_cast<int>(order[rank]);
    return shape[axis] > 1 ? std::abs(strides[axis]) : 0;
  };
  for (int outer = 0; outer < order.size(); ++outer) {
    for (int inner = outer + 1; inner < order.size(); ++inner) {
      if (step(outer) > 0 && step(inner) > step(outer)) std::swap(order[outer], order[inner]);
    }
  }
  return order;
}

bool is_dense(const AnyGridView& grid) {
  std::int64_t expected = 1;
  for (int axis = grid.shape.size() - 1; axis >= 0; --axis) {
    if (grid.shape[axis] > 1 && grid.strides[axis] != expected) return false;
    expected *= grid.shape[axis];
  }
  return true;
}

std::int64_t get_cell_offset(const AnyGridView& grid, std::int64_t position) {
  std::int64_t offset = 0;
  for (int axis = grid.shape.size() - 1; axis > 0; --axis) {
    offset += position % grid.shape[axis] * grid.strides[axis];
    position /= grid.shape[axis];
  }
  return offset + position * grid.strides[0];
}

void gather(const AnyGridView& grid, std::int64_t first, std::int64_t count, void* to) {
  const std::int64_t step = grid.strides[grid.shape.size() - 1];
  dispatch(grid.dtype, [&]<class T>(T) {
    const T* cells = static_cast<const T*>(grid.data);
    if (is_dense(grid)) return copy_strided(cells + first, 1, static_cast<T*>(to), 1, count);
    for_each_row_piece(grid, first, count, [&](auto offset, auto done, auto length) {
      copy_strided(cells + offset, step, static_cast<T*>(to) + done, 1, length);
    });
  });
}

void scatter(const void* from, std::int64_t first, std::int64_t count, const AnyGridSpan& grid) {
  const std::int64_t step = grid.strides[grid.shape.size() - 1];
  dispatch(grid.dtype, [&]<class T>(T) {
    T* cells = static_cast<T*>(grid.data);
    if (is_dense(grid))
      return copy_strided(static_cast<const T*>(from), 1, cells + first, 1, count);
    for_each_row_piece(grid, first, count, [&](auto offset, auto done, auto length) {
      copy_strided(static_cast<const T*>(from) + done, 1, cells + offset, step, length);
    });
  });
}

}  // namespace gridreach::base
