#pragma once

#include <string>
#include <string_view>

#include "commands/cell_sizes.hpp"

namespace gridreach::cli::commands {

/// A number with an optional unit of area or volume: "10", "1ha" or "50mm3".
class SizeArgument {
 public:
  /// Throws for a malformed number or an unknown unit.
  explicit SizeArgument(const std::string& text);

  [[nodiscard]] bool has_unit() const { return exponent_ > 0; }

  /// The number, converted to the unit of `sizes` if it has a unit, and widened by a relative 1e-6
  /// because cell sizes are often stored as float32. These throw if the grid has no known unit, or
  /// another number of axes than the unit.
  [[nodiscard]] double to_lower_limit(const CellSizes& sizes) const {
    return convert(sizes) * (1 - tolerance);
  }
  [[nodiscard]] double to_upper_limit(const CellSizes& sizes) const {
    return convert(sizes) * (1 + tolerance);
  }

  /// The same in cells, which must all have one size. A number without a unit counts cells.
  [[nodiscard]] std::int64_t to_min_cell_count(const CellSizes& sizes) const;
  [[nodiscard]] std::int64_t to_max_cell_count(const CellSizes& sizes) const;

 private:
  static constexpr double tolerance = 1e-6;

  [[nodiscard]] double convert(const CellSizes& sizes) const;

  std::string text_;
  double number_ = 0;
  /// The unit is a length of `meters_` to this power.
  int exponent_ = 0;
  double meters_ = 1;
};

}  // namespace gridreach::cli::commands
