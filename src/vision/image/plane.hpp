#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/base/buffer.hpp"
#include "core/base/parallel.hpp"
#include "gridreach/grid.hpp"

namespace gridreach::vision {

/// A dense row-major 2D array with uninitialized cells.
template <class T>
class Plane {
 public:
  Plane() = default;
  Plane(std::int64_t rows, std::int64_t columns)
      : rows_(rows), columns_(columns), cells_(static_cast<std::size_t>(rows * columns)) {}

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }
  [[nodiscard]] std::int64_t size() const { return rows_ * columns_; }
  /// Length thresholds scale with the shorter side, so that they follow the resolution.
  [[nodiscard]] std::int64_t min_side() const { return std::min(rows_, columns_); }
  [[nodiscard]] T* operator[](std::int64_t row) { return cells_.data() + row * columns_; }
  [[nodiscard]] const T* operator[](std::int64_t row) const {
    return cells_.data() + row * columns_;
  }
  /// The row, or the nearest one that exists.
  [[nodiscard]] const T* get_clamped(std::int64_t row) const {
    return (*this)[std::clamp<std::int64_t>(row, 0, rows_ - 1)];
  }
  [[nodiscard]] T get_clamped(std::int64_t row, std::int64_t column) const {
    return get_clamped(row)[std::clamp<std::int64_t>(column, 0, columns_ - 1)];
  }
  [[nodiscard]] auto view() const { return GridView<T>{cells_.data(), {rows_, columns_}}; }
  [[nodiscard]] auto span() { return GridSpan<T>{cells_.data(), {rows_, columns_}}; }

 private:
  std::int64_t rows_ = 0, columns_ = 0;
  base::Buffer<T> cells_;
};

/// Runs work in strips of rows. Strip boundaries, and so results, do not depend on the thread
/// count.
class StripExecutor {
 public:
  StripExecutor(int threads, std::int64_t pixels, Checkpoint checkpoint)
      : threads_(base::choose_thread_count(threads, pixels, 1 << 18)),
        checkpoint_(std::move(checkpoint)) {}

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const Checkpoint& checkpoint() const { return checkpoint_; }

  /// Calls `work(first, last)` for each strip of `height` rows; `last` is exclusive.
  template <class Work>
  void for_each_strip(std::int64_t rows, std::int64_t height, const Work& work) const {
    base::parallel_for(
        (rows + height - 1) / height, threads_, checkpoint_,
        [&](std::int64_t strip) { work(strip * height, std::min(rows, (strip + 1) * height)); });
  }

  /// Calls `work(first, last, found)` for each strip, and concatenates the `found` vectors in
  /// order.
  template <class T, class Work>
  [[nodiscard]] std::vector<T> collect(std::int64_t rows, std::int64_t height,
                                       const Work& work) const {
    std::vector<std::vector<T>> parts(static_cast<std::size_t>((rows + height - 1) / height));
    for_each_strip(rows, height, [&](std::int64_t first, std::int64_t last) {
      std::vector<T> found;
      work(first, last, found);
      parts[static_cast<std::size_t>(first / height)] = std::move(found);
    });
    std::vector<T> all;
    for (auto& part : parts) {
      all.append_range(part);
      part = {};
    }
    return all;
  }

 private:
  int threads_;
  Checkpoint checkpoint_;
};

/// Rows in a strip of about a huge page of pixels, so that threads seldom fault on the same one.
inline std::int64_t get_strip_rows(std::int64_t columns) {
  return std::max<std::int64_t>(16, (1 << 19) / std::max<std::int64_t>(columns, 1));
}

}  // namespace gridreach::vision
