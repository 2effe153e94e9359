#include <algorithm>
#include <bit>

#include "regions/schema/region_block.hpp"

#define GRIDREACH_KERNEL_FILE "regions/schema/region_block_simd.cpp"
#include "core/simd/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::regions::HWY_NAMESPACE {

void scale_column(std::span<const double> numbers, double factor, double* __restrict out) {
  for (std::size_t i = 0; i < numbers.size(); ++i) out[i] = factor * numbers[i];
}

/// Reads each integer off the mantissa, since few instruction sets convert vectors of doubles to
/// 64-bit integers.
void convert_column(std::span<const double> numbers, std::int64_t* __restrict out) {
  constexpr double unit_ulp = 0x1p52;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    out[i] =
        std::bit_cast<std::int64_t>(numbers[i] + unit_ulp) - std::bit_cast<std::int64_t>(unit_ulp);
  }
}

void divide_columns(std::span<const double> sums, const double* weights, double* __restrict out) {
  for (std::size_t i = 0; i < sums.size(); ++i) out[i] = sums[i] / weights[i];
}

}  // namespace gridreach::regions::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::regions {

void scale_column(std::span<const double> numbers, double factor, double* out) {
  GRIDREACH_DISPATCH(scale_column)(numbers, factor, out);
}

void convert_column(std::span<const double> numbers, std::int64_t* out) {
  GRIDREACH_DISPATCH(convert_column)(numbers, out);
}

void divide_columns(std::span<const double> sums, const double* weights, double* out) {
  GRIDREACH_DISPATCH(divide_columns)(sums, weights, out);
}

void CoreSums::merge(const CoreSums& other) {
  const double total_perimeter = perimeter + other.perimeter;
  if (size == 0) {
    *this = other;
  } else if (other.size > 0) {
    key = std::min(key, other.key);
    size += other.size;
    first_cell = std::min(first_cell, other.first_cell);
    for (int axis = 0; axis < scan::scan_axes; ++axis) {
      index_sum[axis] += other.index_sum[axis];
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
  perimeter = total_perimeter;
}

void RegionBlock::set_row(std::size_t index, const Slot* row) {
  const auto& sums = get_state<CoreSums>(row);
  key[index] = sums.key;
  size[index] = sums.size;
  perimeter[index] = sums.perimeter;
  first_cell[index] = sums.first_cell;
  for (int axis = 0; axis < scan::scan_axes; ++axis) {
    index_sum[axis][index] = sums.index_sum[axis];
    low[axis][index] = sums.low[axis];
    high[axis][index] = sums.high[axis];
  }
  states[index] = row + core_slot_count;
}

void RegionBlock::copy_row(std::size_t index, std::size_t row_width, Slot* row) const {
  const auto gather = [&](const PerAxis<Column<double>>& columns) {
    return PerAxis<double>{columns[0][index], columns[1][index], columns[2][index]};
  };
  row[core_slot_count - 1] = {};  // Padding, which a chunk's rows expose.
  ::new (row) CoreSums{key[index],        size[index], perimeter[index], first_cell[index],
                       gather(index_sum), gather(low), gather(high)};
  std::copy_n(states[index], row_width - core_slot_count, row + core_slot_count);
}

void RegionBlock::remove_empty_regions() {
  Column<std::uint8_t> kept;
  std::size_t kept_count = 0;
  for (std::size_t index = 0; index < count; ++index) {
    kept[kept_count] = static_cast<std::uint8_t>(index);
    kept_count += size[index] > 0;
  }
  count = kept_count;
  const auto compact = [&](auto&... columns) {
    for (std::size_t index = 0; index < kept_count; ++index) {
      const std::size_t source = kept[index];
      ((columns[index] = columns[source]), ...);
    }
  };
  compact(key, size, perimeter, first_cell, states);
  for (int axis = 0; axis < scan::scan_axes; ++axis) {
    compact(index_sum[axis], low[axis], high[axis]);
  }
}

}  // namespace gridreach::regions
#endif
