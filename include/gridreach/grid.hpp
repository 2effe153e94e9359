#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <mdspan>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include "gridreach/dtype.hpp"
#include "gridreach/shape.hpp"
#include "gridreach/value.hpp"

namespace gridreach {

/// Borrowed cells that may be written (or not, if T is const). `data` points at cell (0, 0, ...).
template <Cell T>
struct GridSpan {
  T* data = nullptr;
  Shape shape;
  Strides strides = row_major(shape);

  template <class... Index>
  T& operator()(Index... index) const {
    int axis = 0;
    std::int64_t offset = 0;
    ((offset += static_cast<std::int64_t>(index) * strides[axis++]), ...);
    return data[offset];
  }

  /// Throws unless the grid has `Rank` axes and, as `std::layout_stride` requires, positive
  /// strides.
  template <int Rank>
  [[nodiscard]] auto to_mdspan() const {
    using Lengths = std::dextents<std::int64_t, Rank>;
    if (shape.size() != Rank) throw std::invalid_argument("Rank: must equal the number of axes");
    std::array<std::int64_t, Rank> lengths{}, steps{};
    for (int axis = 0; axis < Rank; ++axis) {
      lengths[axis] = shape[axis];
      steps[axis] = shape[axis] > 1 ? strides[axis] : 1;
      if (steps[axis] <= 0) throw std::invalid_argument("grid: strides must be positive");
    }
    return std::mdspan(data, std::layout_stride::mapping(Lengths(lengths), steps));
  }
};

/// Borrowed cells to read: `GridView<uint8_t>{pixels, {rows, columns}}`.
template <Cell T>
using GridView = GridSpan<const T>;

/// Borrowed cells whose type is known at run time. Use `AnyGridView` and `AnyGridSpan`.
template <class Void>
struct BasicAnyGrid {
  Void* data = nullptr;
  DType dtype = DType::uint8;
  Shape shape;
  Strides strides;

  BasicAnyGrid() = default;
  BasicAnyGrid(Void* cells, DType type, const Shape& lengths)
      : BasicAnyGrid(cells, type, lengths, row_major(lengths)) {}
  BasicAnyGrid(Void* cells, DType type, const Shape& lengths, const Strides& steps)
      : data(cells), dtype(type), shape(lengths), strides(steps) {}

  template <class T>
    requires std::convertible_to<T*, Void*>
  BasicAnyGrid(const GridSpan<T>& grid)
      : BasicAnyGrid(grid.data, dtype_of<T>(), grid.shape, grid.strides) {}

  /// From a `std::mdspan` with any strided layout.
  template <Cell T, class Lengths, class Layout>
    requires std::convertible_to<T*, Void*>
  BasicAnyGrid(const std::mdspan<T, Lengths, Layout>& grid)
      : data(grid.data_handle()), dtype(dtype_of<T>()) {
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
      shape.push_back(static_cast<std::int64_t>(grid.extent(axis)));
      strides.push_back(static_cast<std::int64_t>(grid.stride(axis)));
    }
  }

  template <class From>
    requires std::convertible_to<From*, Void*>
  BasicAnyGrid(const BasicAnyGrid<From>& grid)
      : BasicAnyGrid(grid.data, grid.dtype, grid.shape, grid.strides) {}

  /// False for a default-constructed view, which means that an optional grid is absent.
  explicit operator bool() const { return shape.size() > 0; }

  /// The same cells with their type named. Booleans may also be taken as `uint8_t`.
  template <Cell T>
  [[nodiscard]] auto as() const {
    if (dtype != dtype_of<T>() && (dtype != DType::boolean || dtype_of<T>() != DType::uint8)) {
      throw std::invalid_argument("grid: the requested cell type differs from its dtype");
    }
    using Element = std::conditional_t<std::is_const_v<Void>, const T, T>;
    return GridSpan<Element>{static_cast<Element*>(data), shape, strides};
  }

  /// Indices `first` to `first + count - 1` of one axis. An absent grid stays absent.
  [[nodiscard]] BasicAnyGrid slice(int axis, std::int64_t first, std::int64_t count) const {
    if (!*this) return {};
    using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    BasicAnyGrid part = *this;
    part.data = static_cast<Byte*>(data) + first * strides[axis] * size_of(dtype);
    part.shape[axis] = count;
    return part;
  }
};

using AnyGridView = BasicAnyGrid<const void>;
using AnyGridSpan = BasicAnyGrid<void>;

/// Dense cells that it owns. They start uninitialized; large grids get huge pages.
class Grid {
 public:
  Grid() = default;
  Grid(DType dtype, const Shape& shape) : Grid(dtype, shape, row_major(shape)) {}
  /// Lays the axes out in memory in the order that `like` has them.
  Grid(DType dtype, const Shape& shape, const Strides& like);

  /// The same, with every cell 0.
  static Grid zeros(DType dtype, const Shape& shape, const Strides& like);

  [[nodiscard]] DType dtype() const { return span_.dtype; }
  [[nodiscard]] const Shape& shape() const { return span_.shape; }
  [[nodiscard]] AnyGridView view() const { return span_; }
  [[nodiscard]] AnyGridSpan span() { return span_; }
  operator AnyGridView() const { return span_; }

  template <Cell T>
  [[nodiscard]] GridView<T> as() const {
    return view().as<T>();
  }
  template <Cell T>
  [[nodiscard]] GridSpan<T> as() {
    return span_.as<T>();
  }

 private:
  Grid(DType dtype, const Shape& shape, const Strides& like, bool zeroed);

  struct Free {
    void operator()(void* memory) const noexcept;
  };
  std::unique_ptr<void, Free> memory_;
  AnyGridSpan span_;
};

/// Copies cells between grids of one shape and type, whatever their strides.
void copy(const AnyGridView& from, const AnyGridSpan& to);

/// The cell at a row-major position, such as row `i` of a table's column.
Value value_at(const AnyGridView& grid, std::int64_t position);

}  // namespace gridreach
