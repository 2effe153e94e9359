#pragma once

#include <algorithm>
#include <cstdint>

#include "core/strips/strips.hpp"

namespace gridreach::regions {

/// The class key and the cell count of a region, or of a part of one.
struct SizedRegion {
  void add(const SizedRegion& part) {
    key = std::min(key, part.key);
    size += part.size;
  }

  std::uint64_t key = ~std::uint64_t{0};
  std::int64_t size = 0;
};

/// Fibonacci hashing, to an index of `bit_count` bits.
constexpr std::uint64_t hash_key(std::uint64_t key, int bit_count) {
  return key * 0x9E3779B97F4A7C15 >> (64 - bit_count);
}

/// By label, over the own cells of a numbered strip. Entry 0 is unused.
base::Buffer<SizedRegion> size_regions(const strips::Strip& strip,
                                       const scan::ConnectivityPredicate& predicate);

}  // namespace gridreach::regions
