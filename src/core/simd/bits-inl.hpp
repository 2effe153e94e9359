// Helpers for kernels. Included after core/simd/kernel.hpp, so compiled once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace gridreach::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if GRIDREACH_VECTORS

/// Bit i is lane i of the comparisons that `test(tag, first)` makes of 64 items of type T.
template <class T, class Test>
HWY_INLINE Word test_64(const Test& test) {
  const hn::ScalableTag<T> tag;
  Word word = 0;
#pragma GCC unroll 32
  for (std::size_t first = 0; first < word_bits; first += hn::MaxLanes(tag)) {
    hwy::UnsignedFromSize<(hn::MaxLanes(tag) + 7) / 8> part = 0;
    hn::StoreMaskBits(tag, test(tag, first), reinterpret_cast<std::uint8_t*>(&part));
    word |= Word{part} << first;
  }
  return word;
}

#else

/// Bit i is `test(i)`. Going through bytes lets the compiler use what vectors it has.
template <class T, class Test>
HWY_INLINE Word test_64(const Test& test) {
  std::array<std::uint8_t, word_bits> passed;
  for (std::size_t i = 0; i < word_bits; ++i) passed[i] = test(i);
  Word word = 0;
  int first = 0;
  for (const Word eight : std::bit_cast<std::array<Word, 8> >(passed)) {
    word |= eight * 0x0102040810204080 >> 56 << first;
    first += 8;
  }
  return word;
}

#endif

/// Calls `visit(index)` for each word that is not zero, without a branch on each.
template <class Visit>
HWY_INLINE void for_each_nonzero(std::span<const Word> words, const Visit& visit) {
  for (std::size_t first = 0; first < words.size(); first += word_bits) {
    const Word* const group = words.data() + first;
    const std::size_t count = std::min<std::size_t>(word_bits, words.size() - first);
    Word nonzero = 0;
    std::size_t done = 0;
#if GRIDREACH_VECTORS
    if (count == word_bits) {
      nonzero = ~test_64<Word>([&](auto tag, std::size_t i) {
        return hn::Eq(hn::LoadU(tag, group + i), hn::Zero(tag));
      });
      done = count;
    }
#endif
    for (; done < count; ++done) nonzero |= Word{group[done] != 0} << done;
    for (; nonzero != 0; nonzero &= nonzero - 1) {
      visit(first + static_cast<std::size_t>(std::countr_zero(nonzero)));
    }
  }
}

}  // namespace gridreach::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
