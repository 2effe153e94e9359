// Range thresholding with a zone map: the minimum and maximum key of each 64-cell word decide most
// words without reading their cells. A range test is one unsigned comparison, key - low <= span.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "band/threshold.hpp"
#include "core/base/cell_key.hpp"
#include "core/simd/bits.hpp"

#define GRIDREACH_KERNEL_FILE "band/threshold_simd.cpp"
#include "core/simd/kernel.hpp"

#include "core/simd/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::band::HWY_NAMESPACE {

#if GRIDREACH_VECTORS
namespace hn = hwy::HWY_NAMESPACE;
#endif
using simd::HWY_NAMESPACE::test_64;
namespace {

/// Which of 64 keys exceed `bound`.
template <class Key>
HWY_INLINE simd::Word find_keys_above(const Key* keys, Key bound) {
#if GRIDREACH_VECTORS
  return test_64<Key>([&](auto tag, std::size_t i) {
    return hn::Gt(hn::LoadU(tag, keys + i), hn::Set(tag, bound));
  });
#else
  return test_64<Key>([&](std::size_t i) { return keys[i] > bound; });
#endif
}

template <class Key>
HWY_INLINE simd::Word find_keys_at_least(const Key* keys, Key bound) {
  return bound == 0 ? simd::all_bits : find_keys_above<Key>(keys, bound - 1);
}

/// T is a float, or an unsigned integer that stands for the signed one of its size too.
template <class T>
class StripThreshold {
 public:
  using Key = base::Unsigned<T>;

  StripThreshold(const Threshold& job, std::int64_t first, std::int64_t last, strips::BitGrid& mask)
      : cells_(static_cast<const T*>(job.cells.data)),
        first_row_(first),
        slice_rows_(job.cells.shape[1]),
        slice_gap_(job.cells.shape[0] == 1
                       ? 0
                       : job.cells.strides[0] - slice_rows_ * job.cells.strides[1]),
        row_step_(job.cells.strides[1]),
        step_(job.cells.strides[2]),
        rows_(last - first),
        columns_(mask.shape()[2]),
        row_words_(mask.words_per_row()),
        out_(mask.get_row(first)),
        flip_(dispatch(job.cells.dtype, []<class Own>(Own) { return std::is_signed_v<Own>; })
                  ? base::top_bit<Key>
                  : 0),
        low_(static_cast<Key>(job.range.low)),
        high_(static_cast<Key>(job.range.high)),
        nodata_(static_cast<Key>(job.nodata.value_or(0))),
        nodata_in_range_(job.nodata && job.range.contains(*job.nodata)) {}

  std::int64_t run(WordExtremes* extremes) const {
    const std::int64_t runs = extremes != nullptr && !extremes->empty()
                                  ? read_mixed_words(*extremes)
                                  : read_all(extremes);
    const simd::Word last_word = simd::all_bits >> (row_words_ * simd::word_bits - columns_);
    for (std::int64_t row = 1; row <= rows_; ++row) out_[row * row_words_ - 1] &= last_word;
    return runs;
  }

 private:
  using Gathered = std::array<T, simd::word_bits>;

  /// Extremes are all the minimum keys, then all the maximum keys, each padded to whole groups
  /// of 64.
  [[nodiscard]] std::int64_t count_padded_words() const {
    return simd::count_words(rows_ * row_words_) * simd::word_bits;
  }

  std::int64_t read_all(WordExtremes* extremes) const {
    Key* minima = nullptr;
    if (extremes != nullptr) {
      extremes->assign(2 * static_cast<std::size_t>(count_padded_words()) * sizeof(Key),
                       std::byte{});
      minima = reinterpret_cast<Key*>(extremes->data());
    }
    Gathered gathered;
    std::int64_t runs = 0;
    for (std::int64_t row = 0, index = 0; row < rows_; ++row) {
      for (std::int64_t word = 0; word < row_words_; ++word, ++index) {
        const T* const cells = load_cells(row, word, gathered);
        runs += store_word(cells, word, index);
        if (minima != nullptr)
          find_extremes(cells, minima[index], minima[count_padded_words() + index]);
      }
    }
    return runs;
  }

  std::int64_t read_mixed_words(const WordExtremes& extremes) const {
    struct WordIndex {
      std::uint32_t row, word;
    };
    constexpr std::int64_t batch = 1024;
    std::array<WordIndex, batch> mixed;
    Gathered gathered;
    const auto* const minima = reinterpret_cast<const Key*>(extremes.data());
    const std::int64_t words = rows_ * row_words_;
    const auto row_words = static_cast<std::uint32_t>(row_words_);
    std::int64_t runs = 0;
    for (std::int64_t start = 0; start < words; start += batch) {
      std::size_t count = 0;
      for (std::int64_t first = start; first < std::min(start + batch, words);
           first += simd::word_bits) {
        simd::Word unresolved =
            resolve_words(minima + first, std::min(simd::word_bits, words - first), out_ + first);
        for (; unresolved != 0; unresolved &= unresolved - 1) {
          const auto index = static_cast<std::uint32_t>(first + std::countr_zero(unresolved));
          mixed[count++] = {index / row_words, index % row_words};
        }
      }
      for (std::size_t i = 0; i < count; ++i) {
        // The hardware prefetcher cannot predict these addresses.
        const WordIndex ahead = mixed[std::min(i + 12, count - 1)];
        const T* const upcoming = get_row(ahead.row) + get_first_column(ahead.word) * step_;
        for (std::int64_t at = 0; columns_ >= simd::word_bits && at < simd::word_bits;
             at += 64 / sizeof(T)) {
          __builtin_prefetch(upcoming + at * step_);
        }
        const auto [row, word] = mixed[i];
        runs += store_word(load_cells(row, word, gathered), word, row * row_words_ + word);
      }
    }
    return runs;
  }

  /// Writes up to 64 words as their extremes decide them, and returns a bit for each that they
  /// don't.
  HWY_INLINE simd::Word resolve_words(const Key* minima, std::int64_t count,
                                      simd::Word* out) const {
    const Key* const maxima = minima + count_padded_words();
    const simd::Word some = find_keys_at_least(maxima, low_) & ~find_keys_above(minima, high_);
    simd::Word all = find_keys_at_least(minima, low_) & ~find_keys_above(maxima, high_);
    if (nodata_in_range_)
      all &= find_keys_above(minima, nodata_) | ~find_keys_at_least(maxima, nodata_);
    for (std::int64_t word = 0; word < count; ++word) out[word] = 0 - (all >> word & 1);
    return some & ~all & simd::all_bits >> (simd::word_bits - count);
  }

  HWY_INLINE void find_extremes(const T* cells, Key& min_key, Key& max_key) const {
    auto lowest = static_cast<Key>(-1);
    Key highest = 0;
    for (int i = 0; i < simd::word_bits; ++i) {
      const Key key = load_key(cells + i);
      lowest = key < lowest ? key : lowest;
      highest = key > highest ? key : highest;
    }
    min_key = lowest;
    max_key = highest;
  }

  /// Returns the word's run count.
  HWY_INLINE int store_word(const T* cells, std::int64_t word, std::int64_t index) const {
    const simd::Word bits = test_range(cells) >> (word * simd::word_bits - get_first_column(word));
    out_[index] = bits;
    return std::popcount(bits & ~(bits << 1));
  }

  /// A row's short last word starts early, so that it has 64 cells too.
  [[nodiscard]] HWY_INLINE std::int64_t get_first_column(std::int64_t word) const {
    return std::max<std::int64_t>(std::min(word * simd::word_bits, columns_ - simd::word_bits), 0);
  }

  /// `row` counts from the strip's first.
  HWY_INLINE const T* get_row(std::int64_t row) const {
    row += first_row_;
    return cells_ + row * row_step_ + (slice_gap_ == 0 ? 0 : row / slice_rows_ * slice_gap_);
  }

  /// 64 contiguous cells. A shorter row is padded with its first cell.
  HWY_INLINE const T* load_cells(std::int64_t row, std::int64_t word, Gathered& gathered) const {
    const T* const first = get_row(row) + get_first_column(word) * step_;
    if (step_ == 1 && columns_ >= simd::word_bits) return first;
    gather(first, gathered);
    return gathered.data();
  }

  void gather(const T* first, Gathered& gathered) const {
    gathered.fill(*first);
    T* const to = gathered.data();
    if (step_ == 1) {
      std::copy_n(first, columns_, to);
    } else {
      for (std::int64_t i = 0; i < std::min(columns_, simd::word_bits); ++i)
        to[i] = first[i * step_];
    }
  }

  HWY_INLINE Key load_key(const T* cell) const {
    return std::is_floating_point_v<T> ? base::to_key(*cell) : base::to_key(*cell) ^ flip_;
  }

  HWY_INLINE simd::Word test_range(const T* cells) const {
    const auto span = static_cast<Key>(high_ - low_);
#if GRIDREACH_VECTORS
    const auto keys = [&](auto tag, std::size_t i) {
      const auto flip = hn::Set(tag, flip_);
      const auto bits = hn::BitCast(tag, hn::LoadU(hn::ScalableTag<T>(), cells + i));
      if constexpr (std::is_floating_point_v<T>) {
        return hn::IfThenElse(hn::Gt(bits, flip), hn::Not(bits), hn::Or(bits, flip));
      } else {
        return hn::Xor(bits, flip);
      }
    };
    const simd::Word inside = ~test_64<Key>([&](auto tag, std::size_t i) {
      return hn::Gt(hn::Sub(keys(tag, i), hn::Set(tag, low_)), hn::Set(tag, span));
    });
    const auto is_nodata = [&](auto tag, std::size_t i) {
      return hn::Eq(keys(tag, i), hn::Set(tag, nodata_));
    };
#else
    const simd::Word inside = test_64<Key>(
        [&](std::size_t i) { return static_cast<Key>(load_key(cells + i) - low_) <= span; });
    const auto is_nodata = [&](std::size_t i) { return load_key(cells + i) == nodata_; };
#endif
    return nodata_in_range_ ? inside & ~test_64<Key>(is_nodata) : inside;
  }

  const T* cells_;
  std::int64_t first_row_, slice_rows_;
  /// The stride of slices, less that which evenly spaced rows would give.
  std::int64_t slice_gap_;
  std::int64_t row_step_, step_, rows_, columns_, row_words_;
  simd::Word* out_;
  Key flip_, low_, high_, nodata_;
  bool nodata_in_range_;
};

}  // namespace

std::int64_t threshold_rows(const Threshold& job, std::int64_t first, std::int64_t last,
                            strips::BitGrid& mask, WordExtremes* extremes) {
  return dispatch(job.cells.dtype, [&]<class T>(T) {
    using Stored = std::conditional_t<std::is_floating_point_v<T>, T, base::Unsigned<T>>;
    return StripThreshold<Stored>(job, first, last, mask).run(extremes);
  });
}

}  // namespace gridreach::band::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::band {

std::int64_t threshold_rows(const Threshold& job, std::int64_t first, std::int64_t last,
                            strips::BitGrid& mask, WordExtremes* extremes) {
  return GRIDREACH_DISPATCH(threshold_rows)(job, first, last, mask, extremes);
}

}  // namespace gridreach::band
#endif
