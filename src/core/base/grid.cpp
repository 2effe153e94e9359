#include "gridreach/grid.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "core/base/buffer.hpp"
#include "core/base/layout.hpp"
#include "gridreach/error.hpp"

namespace gridreach {

std::string_view name_of(DType dtype) {
  constexpr std::array<std::string_view, 11> names = {"bool",  "uint8",   "int8",   "uint16",
                                                      "int16", "uint32",  "int32",  "uint64",
                                                      "int64", "float32", "float64"};
  return names.at(std::to_underlying(dtype));
}

std::int64_t cell_count(const Shape& shape) {
  std::int64_t cells = 1;
  for (const std::int64_t length : shape) {
    if (length < 0) throw ArgumentError("grid", "an axis has a negative length");
    if (__builtin_mul_overflow(cells, length, &cells)) {
      throw ArgumentError("grid", "more than 2^63 cells");
    }
  }
  return cells;
}

Strides row_major(const Shape& shape) {
  Strides strides = shape;
  std::uint64_t step = 1;  // Unsigned, since cell_count rejects an overflow only later.
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = static_cast<std::int64_t>(step);
    step *= static_cast<std::uint64_t>(shape[axis]);
  }
  return strides;
}

Strides dense_like(const Shape& shape, const Strides& strides) {
  const base::AxisOrder order = base::memory_order(shape, strides);
  const AnyGridView stored = base::transpose_grid(AnyGridView(nullptr, DType::uint8, shape), order);
  const Strides steps = row_major(stored.shape);
  Strides dense = shape;
  for (int rank = 0; rank < order.size(); ++rank) {
    dense[static_cast<int>(order[rank])] = steps[rank];
  }
  return dense;
}

Grid::Grid(DType dtype, const Shape& shape, const Strides& like)
    : Grid(dtype, shape, like, false) {}

Grid Grid::zeros(DType dtype, const Shape& shape, const Strides& like) {
  return {dtype, shape, like, true};
}

Grid::Grid(DType dtype, const Shape& shape, const Strides& like, bool zeroed) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(cell_count(shape), size_of(dtype), &bytes)) throw std::bad_alloc();
  // Smaller grids mostly reuse freed memory, and whole huge pages would waste too much of it.
  constexpr std::size_t fresh_bytes = std::size_t{32} << 20;
  const bool is_fresh = bytes >= fresh_bytes;
  const base::AlignedLayout layout(bytes);
  memory_.reset(base::allocate(is_fresh ? layout.capacity() : bytes, zeroed));
  void* const cells = is_fresh ? layout.get_start(memory_.get()) : memory_.get();
  span_ = AnyGridSpan(cells, dtype, shape, dense_like(shape, like));
}

void Grid::Free::operator()(void* memory) const noexcept { std::free(memory); }

void copy(const AnyGridView& from, const AnyGridSpan& to) {
  if (from.shape != to.shape || from.dtype != to.dtype) {
    throw ArgumentError("out", "must have the grid's shape and type");
  }
  if (!from) return;
  const base::AxisOrder order = base::memory_order(to.shape, to.strides);
  const AnyGridView source = base::transpose_grid(from, order);
  const AnyGridSpan target = base::transpose_grid(to, order);
  const std::int64_t cells = cell_count(from.shape);
  if (base::is_dense(target)) return base::gather(source, 0, cells, target.data);
  constexpr std::int64_t piece = 1 << 12;
  base::Buffer<std::byte> staging(static_cast<std::size_t>(piece * size_of(from.dtype)));
  for (std::int64_t first = 0; first < cells; first += piece) {
    const std::int64_t count = std::min(piece, cells - first);
    base::gather(source, first, count, staging.data());
    base::scatter(staging.data(), first, count, target);
  }
}

Value value_at(const AnyGridView& grid, std::int64_t position) {
  return dispatch(grid.dtype, [&]<class T>(T) {
    return Value(static_cast<const T*>(grid.data)[base::get_cell_offset(grid, position)]);
  });
}

}  // namespace gridreach
