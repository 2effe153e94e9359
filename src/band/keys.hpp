#pragma once

#include <cstdint>

#include "gridreach/band.hpp"

namespace gridreach::band {

/// A cell value, converted by `base::to_key`. NaN and the infinities lie outside the finite range
/// of keys.
using Key = std::uint64_t;

/// Both ends are included.
struct KeyRange {
  Key low = 0;
  Key high = 0;

  [[nodiscard]] bool contains(Key key) const { return low <= key && key <= high; }
  [[nodiscard]] bool contains(const KeyRange& other) const {
    return low <= other.low && other.high <= high;
  }
  friend bool operator==(const KeyRange&, const KeyRange&) = default;
};

/// Converts between the values of one cell type and their keys.
class KeyScale {
 public:
  explicit KeyScale(DType dtype) : dtype_(dtype) {}

  [[nodiscard]] Key get_key(const void* cells, std::int64_t offset) const;
  [[nodiscard]] Value to_value(Key key) const;
  [[nodiscard]] KeyRange get_finite_range() const;

  /// The keys of the finite values in a band, whose ends may be of any type. May be empty.
  [[nodiscard]] KeyRange to_key_range(const Band& band) const;

  /// Whether `a` is narrower than `b`, or as wide and lower. Widths are compared without rounding.
  [[nodiscard]] bool precedes(const KeyRange& a, const KeyRange& b) const;

 private:
  DType dtype_;
};

}  // namespace gridreach::band
