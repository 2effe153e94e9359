#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "regions/schema/accumulator.hpp"

namespace gridreach::regions {

/// The one accumulator that every schema has. Doubles count exactly up to 2^53.
struct CoreSums {
  void merge(const CoreSums& other);

  /// The least class key of its cells.
  std::uint64_t key;
  /// If `size` is 0, only `perimeter` is valid.
  double size, perimeter, first_cell;
  /// `high` is the greatest index plus one.
  PerAxis<double> index_sum, low, high;
};

/// A row holds a `CoreSums`, and after it the states of the schema's other accumulators.
inline constexpr std::size_t core_slot_count = slot_count<CoreSums>;

/// A few regions, ready to be finalized. Their `CoreSums` are stored member by member, so that
/// whole vectors of them convert at once.
struct RegionBlock {
  /// A block stays in the first-level cache. With a power of two, its columns would collide there.
  static constexpr std::size_t capacity = 240;
  template <class T>
  using Column = std::array<T, capacity>;

  /// Borrows the row's other states.
  void set_row(std::size_t index, const Slot* row);
  void copy_row(std::size_t index, std::size_t row_width, Slot* row) const;

  /// Removes the regions of size 0, and keeps the order of the others.
  void remove_empty_regions();

  std::size_t count = 0;
  /// The regions have consecutive labels from this one on.
  std::uint64_t first_label = 0;
  Column<std::uint64_t> key;
  Column<double> size, perimeter, first_cell;
  PerAxis<Column<double>> index_sum, low, high;
  /// The slots that follow each region's `CoreSums`.
  Column<const Slot*> states;
};

/// Writes `factor` times each number. Integers must lie in [0, 2^52).
void scale_column(std::span<const double> numbers, double factor, double* out);
void convert_column(std::span<const double> numbers, std::int64_t* out);
void divide_columns(std::span<const double> sums, const double* weights, double* out);

}  // namespace gridreach::regions
