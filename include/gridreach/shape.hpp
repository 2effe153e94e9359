#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>

namespace gridreach {

/// One number per axis, in NumPy's order: up to three spatial axes, and channel or batch axes.
class Extents {
 public:
  static constexpr int max_axes = 6;

  constexpr Extents() = default;
  constexpr Extents(std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t number : numbers) push_back(number);
  }

  constexpr void push_back(std::int64_t number) {
    if (size_ == max_axes) throw std::invalid_argument("grid: must have at most 6 axes");
    (*this)[size_++] = number;
  }

  [[nodiscard]] constexpr int size() const { return size_; }
  constexpr std::int64_t& operator[](int axis) { return numbers_[static_cast<std::size_t>(axis)]; }
  constexpr std::int64_t operator[](int axis) const {
    return numbers_[static_cast<std::size_t>(axis)];
  }
  [[nodiscard]] constexpr const std::int64_t* begin() const { return numbers_.data(); }
  [[nodiscard]] constexpr const std::int64_t* end() const { return numbers_.data() + size_; }

  friend constexpr bool operator==(const Extents&, const Extents&) = default;

 private:
  std::array<std::int64_t, max_axes> numbers_{};
  int size_ = 0;
};

using Shape = Extents;

/// Distances between neighbors on each axis, in cells, not bytes. They may be negative or zero.
using Strides = Extents;

/// Throws `std::invalid_argument` if a length is negative or the product overflows.
std::int64_t cell_count(const Shape& shape);

/// Strides of a dense array in row-major order.
Strides row_major(const Shape& shape);

/// Strides of a dense array whose axes lie in memory in the same order as under `strides`.
Strides dense_like(const Shape& shape, const Strides& strides);

}  // namespace gridreach
