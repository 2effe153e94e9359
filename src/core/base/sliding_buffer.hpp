#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/buffer.hpp"

namespace gridreach::base {

/// An append-only sequence that retains only its latest items, so that it stays in cache.
template <class T>
class SlidingBuffer {
 public:
  struct Sizes {
    /// The total number of items, and the maximum per `append`.
    std::int64_t total, step;
    /// The number of items that stay readable before the latest `append`.
    std::int64_t retained;
    /// Accessible items before the first and after the latest. Their values are unspecified.
    std::int64_t margin;
  };

  void reset(const Sizes& sizes) {
    // Whole cache lines, so that vectors of whole pieces never straddle two.
    constexpr std::int64_t line = 64 / sizeof(T);
    const auto round_up_to_lines = [](std::int64_t count) {
      return (count + line - 1) / line * line;
    };
    retained_ = round_up_to_lines(sizes.retained);
    base_ = -round_up_to_lines(sizes.margin);
    end_ = 0;
    capacity_ = std::min(sizes.total, 3 * retained_ + sizes.step) - base_;
    const AlignedLayout layout(static_cast<std::size_t>(capacity_ + sizes.margin) * sizeof(T));
    memory_.clear();
    memory_.resize(layout.capacity() / sizeof(T));
    items_ = static_cast<T*>(layout.get_start(memory_.data()));
  }

  /// Returns the storage for the next `count` items.
  T* append(std::int64_t count) {
    if (end_ + count - base_ > capacity_) {
      std::copy_n(at(end_ - retained_), retained_, items_);
      base_ = end_ - retained_;
    }
    end_ += count;
    return items_ + (end_ - count - base_);
  }

  [[nodiscard]] T* at(std::int64_t index) { return items_ + (index - base_); }
  [[nodiscard]] const T* at(std::int64_t index) const { return items_ + (index - base_); }

 private:
  Buffer<T> memory_;
  T* items_ = nullptr;
  std::int64_t base_ = 0, end_ = 0, retained_ = 0, capacity_ = 0;
};

}  // namespace gridreach::base
