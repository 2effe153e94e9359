#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/base/buffer.hpp"
#include "core/base/parallel.hpp"

namespace gridreach::base {

/// Stable least-significant-digit radix sort by `get_key(item)`, which is at most `max_key`.
template <class T, class GetKey>
void radix_sort(Buffer<T>& items, std::uint64_t max_key, GetKey get_key) {
  const auto key_bits = static_cast<int>(std::bit_width(max_key));
  if (key_bits == 0) return;
  const int max_digit_bits = std::clamp(static_cast<int>(std::bit_width(items.size())), 4, 11);
  const int passes = (key_bits + max_digit_bits - 1) / max_digit_bits;
  const int digit_bits = (key_bits + passes - 1) / passes;

  Buffer<T> sorted(items.size());
  std::vector<std::size_t> offsets;
  for (int shift = 0; shift < key_bits; shift += digit_bits) {
    const std::uint64_t last_digit = (std::uint64_t{1} << digit_bits) - 1;
    const auto digit = [&](const T& item) { return (get_key(item) >> shift) & last_digit; };
    offsets.assign(last_digit + 1, 0);
    for (const T& item : items) ++offsets[digit(item)];
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0UZ);
    for_each_cancellable(items, [&](const T& item) { sorted[offsets[digit(item)]++] = item; });
    items.swap(sorted);
  }
}

}  // namespace gridreach::base
