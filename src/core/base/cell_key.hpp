#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "gridreach/dtype.hpp"

namespace gridreach::base {

template <Cell T>
using Unsigned = std::conditional_t<
    sizeof(T) == 1, std::uint8_t,
    std::conditional_t<sizeof(T) == 2, std::uint16_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <Cell T>
inline constexpr Unsigned<T> top_bit = Unsigned<T>{1} << (8 * sizeof(T) - 1);

/// An order-preserving unsigned key, so that most code is independent of the cell type.
template <Cell T>
constexpr Unsigned<T> to_key(T cell) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<Unsigned<T>>(cell + T{0});  // Adding 0 turns -0 into +0.
    return (bits & top_bit<T>) != 0 ? ~bits : bits | top_bit<T>;
  } else {
    return static_cast<Unsigned<T>>(cell) ^ (std::is_signed_v<T> ? top_bit<T> : 0);
  }
}

template <Cell T>
constexpr T from_key(std::uint64_t key) {
  const auto bits = static_cast<Unsigned<T>>(key);
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>((bits & top_bit<T>) != 0 ? bits ^ top_bit<T> : ~bits);
  } else {
    return static_cast<T>(bits ^ (std::is_signed_v<T> ? top_bit<T> : 0));
  }
}

}  // namespace gridreach::base
