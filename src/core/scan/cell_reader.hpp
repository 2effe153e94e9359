#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/layout.hpp"
#include "core/base/sliding_buffer.hpp"
#include "core/scan/predicate.hpp"

namespace gridreach::scan {

/// Reads a grid block by block as dense cells, with each value replaced by that of its class. A
/// dense grid that needs no replacement is read in place.
class CellReader {
 public:
  /// `step` cells are loaded at once, and `retained` earlier ones stay readable.
  void reset(const AnyGridView& grid, const ConnectivityPredicate& predicate, std::int64_t step,
             std::int64_t retained) {
    grid_ = grid;
    predicate_ = &predicate;
    bytes_ = size_of(grid.dtype);
    cells_ = cell_count(grid.shape);
    prefetch_begin_ = prefetch_end_ = 0;
    is_dense_ = base::is_dense(grid);
    in_place_ = is_dense_ && !predicate.rewrites_cells();
    if (!in_place_) copy_.reset({cells_ * bytes_, step * bytes_, retained * bytes_, 0});
  }

  /// Blocks must be loaded in order.
  const void* load(std::int64_t first, std::int64_t count) {
    if (!in_place_) {
      std::byte* const piece = copy_.append(count * bytes_);
      if (!is_dense_) base::gather(grid_, first, count, piece);
      if (predicate_->rewrites_cells()) {
        predicate_->to_classes(is_dense_ ? in_grid(first) : piece, count, piece);
      }
    }
    // Wider cells spend their time in the comparison, which prefetches for itself.
    if (is_dense_ && bytes_ == 1) {
      prefetch_begin_ = (first + count) * bytes_;
      prefetch_end_ = std::min(first + 2 * count, cells_) * bytes_;
    }
    return at(first);
  }

  /// Prefetches part of the next block. Called between the stages that process the current block,
  /// it overlaps memory access with computation.
  void prefetch() {
    constexpr std::int64_t line = 64;
    const std::int64_t end = std::min(prefetch_begin_ + 48 * line, prefetch_end_);
    for (; prefetch_begin_ < end; prefetch_begin_ += line) {
      __builtin_prefetch(static_cast<const std::byte*>(grid_.data) + prefetch_begin_, 0, 2);
    }
  }

  [[nodiscard]] const void* at(std::int64_t cell) const {
    return in_place_ ? in_grid(cell) : copy_.at(cell * bytes_);
  }

 private:
  [[nodiscard]] const std::byte* in_grid(std::int64_t cell) const {
    return static_cast<const std::byte*>(grid_.data) + cell * bytes_;
  }

  AnyGridView grid_;
  const ConnectivityPredicate* predicate_ = nullptr;
  std::int64_t bytes_ = 1, cells_ = 0;
  /// The bytes of the next block that are not yet prefetched.
  std::int64_t prefetch_begin_ = 0, prefetch_end_ = 0;
  bool is_dense_ = true, in_place_ = true;
  base::SlidingBuffer<std::byte> copy_;
};

}  // namespace gridreach::scan
