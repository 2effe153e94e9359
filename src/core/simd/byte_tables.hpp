#pragma once

#include <array>
#include <cstdint>

#include "core/simd/bits.hpp"

namespace gridreach::simd {

/// Lookup tables indexed by 8 mask bits. Byte i of an entry holds bit i, the number of set bits
/// before bit i, and the index of the i-th set bit, respectively.
struct ByteTables {
  std::array<Word, 256> bits, set_before, set_bit_indices;
  std::array<std::uint32_t, 256> count;
};

inline constexpr ByteTables byte_tables = [] {
  ByteTables tables{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (Word bit = 0; bit < 8; ++bit) {
      tables.set_before[byte] |= Word{tables.count[byte]} << 8 * bit;
      if ((byte >> bit & 1) == 0) continue;
      tables.bits[byte] |= Word{1} << 8 * bit;
      tables.set_bit_indices[byte] |= bit << 8 * tables.count[byte]++;
    }
  }
  return tables;
}();

/// The first `Patterns` entries of a table, with each byte converted to T and multiplied by
/// `factor`.
template <class T, std::size_t Patterns = 256>
consteval auto widen_table(const std::array<Word, 256>& table, T factor = 1) {
  std::array<std::array<T, 8>, Patterns> wide{};
  for (std::size_t byte = 0; byte < Patterns; ++byte) {
    for (int bit = 0; bit < 8; ++bit) {
      wide[byte][bit] = static_cast<T>((table[byte] >> 8 * bit & 255) * factor);
    }
  }
  return wide;
}

}  // namespace gridreach::simd
