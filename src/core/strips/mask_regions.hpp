#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/base/buffer.hpp"
#include "core/simd/bits.hpp"
#include "gridreach/shape.hpp"

namespace gridreach::strips {

/// A grid of bits with three axes; a 2D grid has one slice. Each row fills whole words, least
/// significant bit first, and the bits past its last column must be 0. Words start uninitialized.
class BitGrid {
 public:
  explicit BitGrid(const Shape& shape)
      : shape_(shape),
        words_per_row_(simd::count_words(shape[2])),
        words_(static_cast<std::size_t>(row_count() * words_per_row_)) {}

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// Of all slices together.
  [[nodiscard]] std::int64_t row_count() const { return shape_[0] * shape_[1]; }
  [[nodiscard]] std::int64_t words_per_row() const { return words_per_row_; }
  [[nodiscard]] std::span<simd::Word> words() { return words_; }
  [[nodiscard]] std::span<const simd::Word> words() const { return words_; }

  /// `row` counts through all slices.
  [[nodiscard]] simd::Word* get_row(std::int64_t row) {
    return words_.data() + row * words_per_row_;
  }
  [[nodiscard]] const simd::Word* get_row(std::int64_t row) const {
    return words_.data() + row * words_per_row_;
  }

  /// The index of a cell's bit in `words()`.
  [[nodiscard]] std::int64_t get_position(std::int64_t slice, std::int64_t row,
                                          std::int64_t column) const {
    return (slice * shape_[1] + row) * words_per_row_ * simd::word_bits + column;
  }

 private:
  Shape shape_;
  std::int64_t words_per_row_;
  base::Buffer<simd::Word> words_;
};

/// The connected components of a bit grid's set cells. Scanning again reuses the memory.
class MaskRegions {
 public:
  MaskRegions();
  MaskRegions(MaskRegions&&) noexcept;
  MaskRegions& operator=(MaskRegions&&) noexcept;
  ~MaskRegions();

  /// Keeps no reference to `mask`.
  void scan(const BitGrid& mask, int connectivity_rank, int threads);

  [[nodiscard]] std::uint64_t count() const;

  /// The label at a `BitGrid::get_position`: 1..count() in row-major order of first cells, or 0
  /// where the bit is clear. Constant time.
  [[nodiscard]] std::uint64_t get_label(std::int64_t position) const;

  /// Sets the cells whose `is_selected[label]` is 1, and clears the rest. `out` has the mask's
  /// shape.
  void select_regions(std::span<const std::uint8_t> is_selected, BitGrid& out) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gridreach::strips
