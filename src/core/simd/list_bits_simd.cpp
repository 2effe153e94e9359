#include <cstring>

#include "core/simd/bits.hpp"
#include "core/simd/byte_tables.hpp"

#define GRIDREACH_KERNEL_FILE "core/simd/list_bits_simd.cpp"
#include "core/simd/kernel.hpp"

#include "core/simd/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::simd::HWY_NAMESPACE {

void find_nonzero(const void* bytes, std::int64_t count, Word* nonzero) {
  const auto* data = static_cast<const std::uint8_t*>(bytes);
  for (; count >= word_bits; count -= word_bits, data += word_bits) {
#if GRIDREACH_VECTORS
    *nonzero++ = ~test_64<std::uint8_t>(
        [&](auto tag, std::size_t i) { return hn::Eq(hn::LoadU(tag, data + i), hn::Zero(tag)); });
#else
    *nonzero++ = test_64<std::uint8_t>([&](std::size_t i) { return data[i] != 0; });
#endif
  }
  if (count == 0) return;
  std::array<std::uint8_t, word_bits> padded{};
  std::copy_n(data, count, padded.begin());
  find_nonzero(padded.data(), word_bits, nonzero);
}

#if GRIDREACH_VECTORS && HWY_TARGET == HWY_AVX3_DL

std::int64_t list_bits(std::span<const Word> words, BlockPositions& positions) {
  const hn::ScalableTag<std::uint8_t> bytes;
  const hn::Half<decltype(bytes)> half;
  const hn::ScalableTag<std::uint16_t> wide;
  std::uint16_t* next = positions.data();
  for_each_nonzero(words, [&](std::size_t index) {
    Word word = words[index];
    const auto first = hn::Set(wide, static_cast<std::uint16_t>(index * word_bits));
    const auto found = hn::CompressBits(hn::Iota(bytes, 0), reinterpret_cast<std::uint8_t*>(&word));
    hn::StoreU(hn::PromoteTo(wide, hn::LowerHalf(half, found)) + first, wide, next);
    if (std::popcount(word) > 32) {
      hn::StoreU(hn::PromoteTo(wide, hn::UpperHalf(half, found)) + first, wide, next + 32);
    }
    next += std::popcount(word);
  });
  return next - positions.data();
}

#else

namespace {

// With no instruction to compress bytes, a table lists each byte's bits. Highway's own emulation
// is ten times slower in 1.0.3, as GCC copies its table on each call.
using Eight = std::uint16_t __attribute__((vector_size(16)));

alignas(Eight) constexpr auto byte_bit_indices =
    widen_table<std::uint16_t>(byte_tables.set_bit_indices);

/// Lists the bits of a byte, counted from `first`, and returns the end. It writes past that.
HWY_INLINE std::uint16_t* list_byte(std::size_t byte, Eight first, std::uint16_t* out) {
  const Eight found = std::bit_cast<Eight>(byte_bit_indices[byte]) + first;
  std::memcpy(out, &found, sizeof found);
  return out + std::popcount(byte);
}

HWY_INLINE std::uint16_t* list_all_bytes(std::span<const Word> words, std::uint16_t* out) {
  Eight first{};
  for (const Word& word : words) {
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < 8; ++byte, first += 8) {
      out = list_byte(reinterpret_cast<const std::uint8_t*>(&word)[byte], first, out);
    }
  }
  return out;
}

/// If fewer than half of the bytes are nonzero, this first lists those recursively, so that no
/// branch depends on the popcount of a word.
template <std::size_t MaxWords>
std::uint16_t* list_by_bytes(std::span<const Word> words, std::uint16_t* out) {
  if constexpr (MaxWords >= 8) {
    if (words.size() < 8) return list_all_bytes(words, out);
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(words.data());
    const auto size = static_cast<std::int64_t>(words.size_bytes());
    std::array<Word, MaxWords / 8> mask;
    find_nonzero(bytes, size, mask.data());
    const auto nonzero = std::span(mask).first(count_words(size));
    std::int64_t nonzero_byte_count = 0;
    for (const Word word : nonzero) nonzero_byte_count += std::popcount(word);
    if (2 * nonzero_byte_count < size) {
      std::array<std::uint16_t, 8 * MaxWords + 8> indices;
      list_by_bytes<MaxWords / 8>(nonzero, indices.data());
#pragma GCC unroll 4
      for (const std::uint16_t index : std::span(indices.data(), nonzero_byte_count)) {
        out = list_byte(bytes[index], (Eight{} + index) << 3, out);
      }
      return out;
    }
  }
  return list_all_bytes(words, out);
}

}  // namespace

std::int64_t list_bits(std::span<const Word> words, BlockPositions& positions) {
  return list_by_bytes<block_words>(words, positions.data()) - positions.data();
}

#endif

}  // namespace gridreach::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::simd {

void find_nonzero(const void* bytes, std::int64_t count, Word* nonzero) {
  GRIDREACH_DISPATCH(find_nonzero)(bytes, count, nonzero);
}

std::int64_t list_bits(std::span<const Word> words, BlockPositions& positions) {
  return GRIDREACH_DISPATCH(list_bits)(words, positions);
}

}  // namespace gridreach::simd
#endif
