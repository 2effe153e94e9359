#include <cstring>

#include "core/simd/bits.hpp"

#define GRIDREACH_KERNEL_FILE "core/simd/bits_simd.cpp"
#include "core/simd/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::simd::HWY_NAMESPACE {

#if GRIDREACH_VECTORS
namespace hn = hwy::HWY_NAMESPACE;
#endif
namespace {

/// Calls `use(i, lanes)` with `Count` vectors, or plain words, of a term's bits from the `first`
/// on.
template <std::size_t Count, class Load, class Use>
HWY_INLINE void read_term(const FilterTerm& term, std::size_t first_word, std::size_t first,
                          const Load& load, const Use& use) {
  const Word* words = term.bits.words + first_word;
  asm("" : "+r"(words));  // Prevents one induction variable per load, which would spill.
  if (const int shift = term.bits.shift; shift == 0) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count; ++i) use(i, load({words, 0}, first + i));
  } else {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count; ++i) use(i, load({words, shift}, first + i));
  }
}

/// Evaluates the terms for several vectors, or plain words, at once: decoding a term costs as much
/// as applying it. `load(bits, i)` reads the i-th of them.
template <std::size_t Count, class Lanes, class Load>
HWY_INLINE std::array<Lanes, Count> evaluate(std::span<const FilterTerm> terms,
                                             std::size_t first_word, Lanes ones, const Load& load) {
  std::array<Lanes, Count> passed{};  // The implicit constructor lacks the target.
  for (std::size_t i = 0; i < Count; ++i) passed[i] = ones;
  const auto keep = [&](std::size_t i, Lanes bits) { passed[i] = passed[i] & bits; };
  const auto drop = [&](std::size_t i, Lanes bits) { passed[i] = passed[i] & (bits ^ ones); };
  for (const FilterTerm* term = terms.data(); term != terms.data() + terms.size(); ++term) {
    if (term->role == FilterTerm::Role::drop) {
      read_term<Count>(*term, first_word, 0, load, drop);
    } else if (term->role == FilterTerm::Role::keep) {
      read_term<Count>(*term, first_word, 0, load, keep);
    } else {
      // At most 4 vectors at a time, to avoid register spills.
      constexpr std::size_t part = std::min<std::size_t>(Count, 4);
      const FilterTerm* const group = term;
#pragma GCC unroll 2
      for (std::size_t first = 0; first < Count; first += part) {
        std::array<Lanes, part> together{};
        read_term<part>(*(term = group), first_word, first, load,
                        [&](std::size_t i, Lanes bits) { together[i] = bits; });
        do {
          read_term<part>(*++term, first_word, first, load,
                          [&](std::size_t i, Lanes bits) { together[i] = together[i] & bits; });
        } while (term->role == FilterTerm::Role::with_next);
        for (std::size_t i = 0; i < part; ++i) drop(first + i, together[i]);
      }
    }
  }
  return passed;
}

}  // namespace

std::int64_t filter_bits(std::span<const FilterTerm> terms, std::span<Word> out) {
  constexpr std::size_t together = 4;
  std::size_t done = 0;
  std::int64_t zeros = 0;
  const auto store = [&](Word passed) {
    out[done++] = passed;
    zeros += passed == 0;
  };
#if GRIDREACH_VECTORS
  const hn::ScalableTag<Word> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  auto zero_lanes = hn::Zero(tag);
  const auto store_vector = [&](hn::Vec<decltype(tag)> passed) {
    hn::StoreU(passed, tag, &out[done]);
    zero_lanes -= hn::VecFromMask(tag, hn::Eq(passed, hn::Zero(tag)));
    done += lanes;
  };
  const auto load_vector = [&](ShiftedBits bits, std::size_t i) {
    const Word* const from = bits.words + i * lanes;
    if (bits.shift == 0) return hn::LoadU(tag, from);
    return hn::ShiftRightSame(hn::LoadU(tag, from), bits.shift) |
           hn::ShiftLeftSame(hn::LoadU(tag, from + 1), 64 - bits.shift);
  };
  constexpr std::size_t vectors = 2 * together;
  while (done + vectors * lanes <= out.size()) {
    for (const auto& passed : evaluate<vectors>(terms, done, hn::Set(tag, all_bits), load_vector)) {
      store_vector(passed);
    }
  }
  while (done + lanes <= out.size()) {
    store_vector(evaluate<1>(terms, done, hn::Set(tag, all_bits), load_vector)[0]);
  }
  zeros = static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(tag, zero_lanes)));
#else
  using Pair = Word __attribute__((vector_size(16)));  // Every 64-bit processor has these.
  const auto load_pair = [&](ShiftedBits bits, std::size_t i) {
    const Word* const from = bits.words + 2 * i;
    Pair low, high;
    std::memcpy(&low, from, sizeof low);
    if (bits.shift == 0) return low;
    std::memcpy(&high, from + 1, sizeof high);
    return low >> bits.shift | high << (64 - bits.shift);
  };
  while (done + 2 * together <= out.size()) {
    for (const Pair passed : evaluate<together>(terms, done, ~Pair{}, load_pair)) {
      store(passed[0]);
      store(passed[1]);
    }
  }
#endif
  const auto load = [&](ShiftedBits bits, std::size_t i) {
    return bits[static_cast<std::int64_t>(i)];
  };
  while (done + together <= out.size()) {
    for (const Word passed : evaluate<together>(terms, done, all_bits, load)) store(passed);
  }
  while (done < out.size()) store(evaluate<1>(terms, done, all_bits, load)[0]);
  return std::ssize(out) - zeros;
}

void fill_periodic(std::int64_t first, std::int64_t period, std::int64_t length,
                   std::span<Word> out) {
  const std::int64_t phase = first % period;
  if (period <= word_bits) {
    Word pattern = 0;
    for (std::int64_t bit = 0; bit < word_bits; bit += period) {
      pattern |= all_bits >> (word_bits - length) << bit;
    }
    const std::int64_t advance = word_bits % period;
    std::int64_t shift = phase;
    for (Word& word : out) {
      word = pattern >> shift | pattern << 1 << (period - shift - 1);
      shift += advance - (shift + advance >= period ? period : 0);
    }
    return;
  }
  std::ranges::fill(out, 0);
  const std::int64_t bits = std::ssize(out) * word_bits;
  for (std::int64_t start = -phase; start < bits; start += period) {
    const std::int64_t end = std::min(start + length, bits);
    for (std::int64_t bit = std::max<std::int64_t>(start, 0); bit < end; bit = (bit | 63) + 1) {
      const Word ones = all_bits >> (word_bits - std::min(end - bit, word_bits));
      out[static_cast<std::size_t>(bit >> 6)] |= ones << (bit & 63);
    }
  }
}

std::uint32_t rank_words(std::span<const Word> words, std::uint32_t before, std::uint32_t* ranks) {
#pragma GCC unroll 4
  for (const Word word : words) {
    *ranks++ = before;
    before += static_cast<std::uint32_t>(std::popcount(word));
  }
  return before;
}

}  // namespace gridreach::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::simd {

std::int64_t filter_bits(std::span<const FilterTerm> terms, std::span<Word> out) {
  return GRIDREACH_DISPATCH(filter_bits)(terms, out);
}

void fill_periodic(std::int64_t first, std::int64_t period, std::int64_t length,
                   std::span<Word> out) {
  GRIDREACH_DISPATCH(fill_periodic)(first, period, length, out);
}

std::uint32_t rank_words(std::span<const Word> words, std::uint32_t before, std::uint32_t* ranks) {
  return GRIDREACH_DISPATCH(rank_words)(words, before, ranks);
}

}  // namespace gridreach::simd
#endif
