#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "core/base/cell_key.hpp"
#include "core/scan/compare.hpp"
#include "core/simd/byte_tables.hpp"

#define GRIDREACH_KERNEL_FILE "core/scan/compare_simd.cpp"
#include "core/simd/kernel.hpp"

#include "core/simd/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::scan::HWY_NAMESPACE {

#if GRIDREACH_VECTORS
namespace hn = hwy::HWY_NAMESPACE;
#endif
using simd::HWY_NAMESPACE::for_each_nonzero;
using simd::HWY_NAMESPACE::test_64;
namespace {

/// Signed and unsigned integers of one width share one instantiation.
template <class T>
using Comparable = std::conditional_t<std::is_floating_point_v<T>, T, base::Unsigned<T>>;

/// 64 cells that are safe to read as a whole: `cells[from + i]` for i in [begin, end), else 0.
template <class T>
std::array<T, simd::word_bits> pad_cells(const T* cells, std::int64_t from, std::int64_t begin,
                                         std::int64_t end) {
  std::array<T, simd::word_bits> copy{};
  begin = std::max<std::int64_t>(begin, 0);
  end = std::min(end, simd::word_bits);
  if (begin < end) std::copy(cells + (from + begin), cells + (from + end), &copy[begin]);
  return copy;
}

// Each test is written for one cell, and for a vector of them.

template <class T>
struct IsInside {
  T one, other;

#if GRIDREACH_VECTORS
  template <class Tag>
  HWY_INLINE auto operator()(Tag tag, hn::Vec<Tag> cell) const {
    auto outside = hn::Or(hn::Eq(cell, hn::Set(tag, one)), hn::Eq(cell, hn::Set(tag, other)));
    if constexpr (std::is_floating_point_v<T>) outside = hn::Or(outside, hn::IsNaN(cell));
    return hn::Not(outside);
  }
#else
  HWY_INLINE bool operator()(T cell) const {
    return (cell != one) & (cell != other) & !std::isnan(cell);
  }
#endif
};

struct Equal {
#if GRIDREACH_VECTORS
  template <class Tag>
  HWY_INLINE auto operator()(Tag /*tag*/, hn::Vec<Tag> a, hn::Vec<Tag> b) const {
    return hn::Eq(a, b);
  }
#else
  template <class T>
  HWY_INLINE bool operator()(T a, T b) const {
    return a == b;
  }
#endif
};

/// Integers come as unsigned, so their difference cannot overflow; `flip` restores the order of
/// signed ones. Equal infinities join.
template <class T>
struct Within {
  T tolerance, flip;

#if GRIDREACH_VECTORS
  template <class Tag>
  HWY_INLINE auto operator()(Tag tag, hn::Vec<Tag> a, hn::Vec<Tag> b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return hn::Or(hn::Le(hn::Abs(a - b), hn::Set(tag, tolerance)), hn::Eq(a, b));
    } else {
      a = a ^ hn::Set(tag, flip);
      b = b ^ hn::Set(tag, flip);
      const auto gap = hn::Max(a, b) - hn::Min(a, b);
      return hn::Eq(hn::Min(gap, hn::Set(tag, tolerance)), gap);
    }
  }
#else
  HWY_INLINE bool operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      a ^= flip;
      b ^= flip;
    }
    return (static_cast<T>(std::max(a, b) - std::min(a, b)) <= tolerance) | (a == b);
  }
#endif
};

/// Integers come as unsigned: modulo 2^n, `cell - low` is at most `high - low` exactly in the
/// range.
template <class T>
struct InRange {
  T low, high;

#if GRIDREACH_VECTORS
  template <class Tag>
  HWY_INLINE auto operator()(Tag tag, hn::Vec<Tag> cell) const {
    if constexpr (std::is_floating_point_v<T>) {
      return hn::And(hn::Ge(cell, hn::Set(tag, low)), hn::Le(cell, hn::Set(tag, high)));
    } else {
      const auto offset = cell - hn::Set(tag, low);
      return hn::Eq(hn::Min(offset, hn::Set(tag, static_cast<T>(high - low))), offset);
    }
  }
#else
  HWY_INLINE bool operator()(T cell) const {
    if constexpr (std::is_floating_point_v<T>) return (cell >= low) & (cell <= high);
    return static_cast<T>(cell - low) <= static_cast<T>(high - low);
  }
#endif
};

/// Bit i is `test` of the i-th cell from each pointer.
template <class Test, class T, class... Others>
HWY_INLINE simd::Word test_cells(const Test& test, const T* cells, const Others*... others) {
#if GRIDREACH_VECTORS
  return test_64<T>([&](auto tag, std::size_t i) {
    return test(tag, hn::LoadU(tag, cells + i), hn::LoadU(tag, others + i)...);
  });
#else
  return test_64<T>([&](std::size_t i) { return test(cells[i], others[i]...); });
#endif
}

/// Calls `visit(cell, joins)` with the cell type and the predicate's comparison.
template <class Visit>
HWY_INLINE auto dispatch_comparison(const ConnectivityPredicate& predicate, const Visit& visit) {
  return dispatch(predicate.dtype, [&]<class T>(T) {
    using Lane = Comparable<T>;
    if (predicate.kind == ConnectivityPredicate::Kind::equal) return visit(T{}, Equal{});
    const auto flip =
        static_cast<Lane>(std::is_integral_v<T> && std::is_signed_v<T> ? base::top_bit<T> : 0);
    return visit(T{}, Within<Lane>{predicate.tolerance.as<Lane>().value_or(0), flip});
  });
}

/// Compares a word that is only partly readable. It is rare, so it is not inlined.
template <class T, class Joins>
[[gnu::noinline]] simd::Word test_partial_word(const T* cells, std::int64_t distance,
                                               std::int64_t begin, std::int64_t end,
                                               const Joins& joins) {
  return test_cells(joins, pad_cells(cells, 0, begin, end).data(),
                    pad_cells(cells, -distance, begin, end).data());
}

template <std::size_t Faces, class T, class Joins>
void compare_typed_faces(const FaceBlock block, const IsInside<T> is_inside, const bool all_inside,
                         const Joins joins) {
  std::array<std::int64_t, Faces> distances;
  std::copy_n(block.distances.begin(), Faces, distances.begin());
  const simd::Word forced = all_inside ? simd::all_bits : 0;
  const std::int64_t whole = block.count / simd::word_bits;
  const std::int64_t safe = std::clamp<std::int64_t>(
      simd::count_words(std::ranges::max(distances) - block.before), 0, whole);
  const auto get_cells = [&](std::int64_t word) {
    return static_cast<const T*>(block.cells) + word * simd::word_bits;
  };

  for (std::int64_t word = safe; word < whole; ++word) {
    const T* const cells = get_cells(word);
    // 4 KiB ahead hides the memory latency. A prefetch past the end is harmless.
    constexpr std::size_t line = 64, ahead = 4096;
    for (std::size_t byte = 0; sizeof(T) > 1 && byte < simd::word_bits * sizeof(T); byte += line) {
      __builtin_prefetch(reinterpret_cast<const char*>(cells) + ahead + byte);
    }
    const simd::Word inside = test_cells(is_inside, cells) | forced;
    std::array<simd::Word, Faces> joined;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Faces; ++i)
      joined[i] = test_cells(joins, cells, cells - distances[i]);
    block.inside[word] = inside;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Faces; ++i) block.joined[i][word] = joined[i] & inside;
  }

  for (std::int64_t word = 0; word < simd::count_words(block.count); ++word) {
    if (word == safe) word = whole;
    const std::int64_t end = block.count - word * simd::word_bits;
    if (end <= 0) break;
    const T* const cells = get_cells(word);
    const simd::Word real = simd::all_bits >> std::max<std::int64_t>(simd::word_bits - end, 0);
    const simd::Word inside = block.inside[word] =
        real & (forced | (end >= simd::word_bits
                              ? test_cells(is_inside, cells)
                              : test_cells(is_inside, pad_cells(cells, 0, 0, end).data())));
    for (std::size_t i = 0; i < Faces; ++i) {
      const std::int64_t begin = distances[i] - block.before - word * simd::word_bits;
      simd::Word joined = 0;
      if (begin <= 0 && end >= simd::word_bits) {
        joined = test_cells(joins, cells, cells - distances[i]);
      } else if (begin < simd::word_bits) {
        joined = test_partial_word(cells, distances[i], begin, end, joins) &
                 simd::all_bits << std::max<std::int64_t>(begin, 0);
      }
      block.joined[i][word] = joined & inside;
    }
  }
}

template <class T, class Joins>
std::int64_t keep_typed_joined(const CellPairs pairs, std::span<simd::Word> candidates,
                               const Joins joins) {
  std::int64_t left = 0;
  for_each_nonzero(candidates, [&](std::size_t word) {
    const auto first = static_cast<std::int64_t>(word) * simd::word_bits;
    const T* const cells = static_cast<const T*>(pairs.cells) + first;
    candidates[word] &= first >= pairs.begin && first + simd::word_bits <= pairs.end
                            ? test_cells(joins, cells, cells - pairs.distance)
                            : test_partial_word(cells, pairs.distance, pairs.begin - first,
                                                pairs.end - first, joins);
    left += candidates[word] != 0;
  });
  return left;
}

template <class T>
void find_typed_in_range(const ConnectivityPredicate& predicate, const T* cells, std::int64_t count,
                         const InRange<T> in_range, const IsInside<T> is_included,
                         simd::Word* inside) {
  const simd::Word nonempty = predicate.low <= predicate.high ? simd::all_bits : 0;
  const simd::Word flip = predicate.is_inverted ? simd::all_bits : 0;
  const bool excludes_cells =
      !predicate.excluded.empty() || (std::is_floating_point_v<T> && flip != 0);
  std::array<T, simd::word_bits> tail;
  for (; count > 0; count -= simd::word_bits, cells += simd::word_bits) {
    simd::Word word = simd::all_bits;
    if (count < simd::word_bits) [[unlikely]] {
      tail = pad_cells(cells, 0, 0, count);
      cells = tail.data();
      word >>= simd::word_bits - count;
    }
    word &= (test_cells(in_range, cells) & nonempty) ^ flip;
    *inside++ = excludes_cells ? word & test_cells(is_included, cells) : word;
  }
}

/// NaN cells are outside even if no value is excluded. For integers the test is then unused.
template <class T>
IsInside<Comparable<T>> make_inside_test(const ConnectivityPredicate& predicate) {
  using Lane = Comparable<T>;
  constexpr Lane nan = std::numeric_limits<Lane>::quiet_NaN();
  if (predicate.excluded.empty()) return {nan, nan};
  return {static_cast<Lane>(base::from_key<T>(predicate.excluded.front())),
          static_cast<Lane>(base::from_key<T>(predicate.excluded.back()))};
}

}  // namespace

void find_in_range(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                   simd::Word* inside) {
  dispatch(predicate.dtype, [&]<class T>(T) {
    using Lane = Comparable<T>;
    const InRange<Lane> in_range{static_cast<Lane>(base::from_key<T>(predicate.low)),
                                 static_cast<Lane>(base::from_key<T>(predicate.high))};
    find_typed_in_range(predicate, static_cast<const Lane*>(cells), count, in_range,
                        make_inside_test<T>(predicate), inside);
  });
}

void compare_faces(const ConnectivityPredicate& predicate, const FaceBlock& block) {
  dispatch_comparison(predicate, [&]<class T, class Joins>(T, Joins joins) {
    using Lane = Comparable<T>;
    const bool all_inside = predicate.excluded.empty() && std::is_integral_v<T>;
    (block.distances.size() == 3
         ? compare_typed_faces<3, Lane, Joins>
         : compare_typed_faces<2, Lane, Joins>)(block, make_inside_test<T>(predicate), all_inside,
                                                joins);
  });
}

std::int64_t keep_joined(const ConnectivityPredicate& predicate, const CellPairs& pairs,
                         std::span<simd::Word> candidates) {
  return dispatch_comparison(predicate, [&]<class T>(T, auto joins) {
    return keep_typed_joined<Comparable<T>>(pairs, candidates, joins);
  });
}

void replace_aliases(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                     void* classes) {
  dispatch(predicate.dtype, [&]<class T>(T) {
    const T* from = static_cast<const T*>(cells);
    T* const to = static_cast<T*>(classes);
    for (const ConnectivityPredicate::Alias& alias : predicate.aliases) {
      const T member = base::from_key<T>(alias.member), least = base::from_key<T>(alias.least);
      std::transform(from, from + count, to, [=](T cell) { return cell == member ? least : cell; });
      from = to;
    }
  });
}

}  // namespace gridreach::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::scan {

void find_in_range(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                   simd::Word* inside) {
  GRIDREACH_DISPATCH(find_in_range)(predicate, cells, count, inside);
}

void write_range_mask(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                      std::uint8_t* mask) {
  simd::BlockMask inside;
  for (std::int64_t first = 0; first < count; first += simd::block_cells) {
    const std::int64_t size = std::min(simd::block_cells, count - first);
    find_in_range(predicate,
                  static_cast<const std::byte*>(cells) + first * size_of(predicate.dtype), size,
                  inside.data());
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(inside.data());
    std::uint8_t* const out = mask + first;
    for (std::int64_t i = 0; i < size / 8; ++i)
      std::memcpy(out + 8 * i, &simd::byte_tables.bits[bytes[i]], 8);
    for (std::int64_t i = size / 8 * 8; i < size; ++i) out[i] = simd::test_bit(inside.data(), i);
  }
}

void compare_faces(const ConnectivityPredicate& predicate, const FaceBlock& block) {
  GRIDREACH_DISPATCH(compare_faces)(predicate, block);
}

std::int64_t keep_joined(const ConnectivityPredicate& predicate, const CellPairs& pairs,
                         std::span<simd::Word> candidates) {
  return GRIDREACH_DISPATCH(keep_joined)(predicate, pairs, candidates);
}

void replace_aliases(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                     void* classes) {
  GRIDREACH_DISPATCH(replace_aliases)(predicate, cells, count, classes);
}

}  // namespace gridreach::scan
#endif
