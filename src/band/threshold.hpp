#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "band/keys.hpp"
#include "core/base/buffer.hpp"
#include "core/strips/mask_regions.hpp"

namespace gridreach::band {

struct Threshold {
  /// With three axes.
  AnyGridView cells;
  /// Not empty.
  KeyRange range;
  std::optional<Key> nodata{};
};

/// The least and the greatest key in each word of some rows.
using WordExtremes = base::Buffer<std::byte>;

/// Sets the bits of the cells in range, in rows [first, last) of all slices, and clears the rest.
/// With `extremes`, which it fills if they are empty, it reads only the words that straddle an end
/// of the range. Returns the number of runs in the words that it read.
std::int64_t threshold_rows(const Threshold& job, std::int64_t first, std::int64_t last,
                            strips::BitGrid& mask, WordExtremes* extremes = nullptr);

}  // namespace gridreach::band
