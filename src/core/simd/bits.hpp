#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

/// Masks with one bit per cell, in row-major order and with no padding between rows, so that a
/// neighbor is a fixed shift away and narrow grids cost no more than wide ones.
namespace gridreach::simd {

using Word = std::uint64_t;
static_assert(std::endian::native == std::endian::little, "masks are also read as bytes");
inline constexpr std::int64_t word_bits = 64;
inline constexpr Word all_bits = ~Word{0};

/// Masks are processed in blocks that fit the L1 cache and have 16-bit positions.
inline constexpr std::int64_t block_words = 256;
inline constexpr std::int64_t block_cells = block_words * word_bits;
struct alignas(64) BlockMask : std::array<Word, block_words> {};

/// Positions within a block, padded for one vector store past the end.
using BlockPositions = std::array<std::uint16_t, block_cells + word_bits>;

constexpr std::int64_t count_words(std::int64_t bits) { return (bits + word_bits - 1) / word_bits; }

/// A mask that starts at an arbitrary bit. Indexing reads one word past the requested one.
struct ShiftedBits {
  const Word* words;
  int shift;

  Word operator[](std::int64_t word) const {
    return words[word] >> shift | words[word + 1] << 1 << (63 - shift);
  }
};

inline ShiftedBits get_shifted_bits(const Word* words, std::int64_t bit) {
  return {words + (bit >> 6), static_cast<int>(bit & 63)};
}

inline bool test_bit(const Word* words, std::int64_t bit) {
  return (words[bit >> 6] >> (bit & 63) & 1) != 0;
}

/// The rank of `bit`: the number of set bits before it. `ranks` has that number for each word.
inline std::uint32_t count_bits_before(const Word* words, const std::uint32_t* ranks,
                                       std::uint64_t bit) {
  const Word lower = words[bit >> 6] & ~(all_bits << (bit & 63));
  return ranks[bit >> 6] + static_cast<std::uint32_t>(std::popcount(lower));
}

/// Clears the bits outside [begin, end). The range may extend past `words`.
inline void clip_bits(std::span<Word> words, std::int64_t begin, std::int64_t end) {
  const std::int64_t bits = std::ssize(words) * word_bits;
  Word* const data = words.data();
  if (begin > 0) {
    std::fill_n(data, std::min(begin, bits) >> 6, 0);
    if (begin < bits) data[begin >> 6] &= all_bits << (begin & 63);
  }
  if (end < bits) {
    data[end >> 6] &= ~(all_bits << (end & 63));
    std::fill(data + (end >> 6) + 1, data + words.size(), 0);
  }
}

/// One factor of the conjunction that `filter_bits` evaluates. For example, the terms
/// {a, keep}, {b, with_next}, {c, drop} give `a & ~(b & c)`.
struct FilterTerm {
  enum class Role : std::uint8_t {
    /// The bit must be set.
    keep,
    /// It must not be set, or not together with all the `with_next` terms just before.
    drop,
    with_next,
  };
  ShiftedBits bits;
  Role role;
};

/// Sets the bits that pass all terms. Returns the number of nonzero words.
std::int64_t filter_bits(std::span<const FilterTerm> terms, std::span<Word> out);

/// Sets the first `length` of every `period` bits. `out` begins at bit `first` of the pattern.
void fill_periodic(std::int64_t first, std::int64_t period, std::int64_t length,
                   std::span<Word> out);

/// Writes the prefix sums of the words' popcounts, starting at `before`. Returns the total.
std::uint32_t rank_words(std::span<const Word> words, std::uint32_t before, std::uint32_t* ranks);

/// Sets a bit for each of `count` bytes that is not 0, and clears the rest.
void find_nonzero(const void* bytes, std::int64_t count, Word* nonzero);

/// Lists the positions of the set bits in at most one block, and returns their number.
std::int64_t list_bits(std::span<const Word> words, BlockPositions& positions);

}  // namespace gridreach::simd
