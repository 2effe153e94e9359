#include <cstring>
#include <numeric>

#include "core/scan/label_copy.hpp"
#include "core/simd/byte_tables.hpp"

#define GRIDREACH_KERNEL_FILE "core/scan/label_copy_simd.cpp"
#include "core/simd/kernel.hpp"

#include "core/scan/dense_label_copy-inl.hpp"
#include "core/scan/runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::scan::HWY_NAMESPACE {
namespace {

/// The first adjacency of each run that starts in this word. Adding the bit after an adjacency to
/// the run's remaining cells carries to the end of the run, which marks all later adjacencies.
HWY_INLINE simd::Word keep_first_in_run(simd::Word adjacencies, simd::Word starts) {
  const simd::Word continuations = ~starts;
  const simd::Word seeds = (adjacencies << 1 | 1) & continuations;
  const simd::Word later = (((continuations + seeds) ^ continuations) | seeds) & continuations;
  return adjacencies & ~later;
}

/// For the runs that start in the words [begin, end) of `ranks`.
void make_singletons(RunId* sets, const RunId* ranks, std::size_t begin, std::size_t end) {
  std::iota(sets + ranks[begin], sets + ranks[end], ranks[begin]);
}

class LabelCopier {
 public:
  LabelCopier(const Runs& runs, std::int64_t first_word, std::int64_t words,
              std::span<RunAdjacencies> adjacencies)
      : runs_(runs),
        starts_(runs.starts + first_word),
        ranks_(runs.ranks + first_word),
        first_(first_word * simd::word_bits),
        words_(static_cast<std::size_t>(words)),
        adjacencies_(adjacencies) {
    const std::size_t size = words_;
    std::copy_n(adjacencies[0].cells, size, firsts_.data());
    for (const RunAdjacencies& direction : adjacencies.subspan(1)) {
      for (std::size_t word = 0; word < size; ++word) firsts_[word] |= direction.cells[word];
    }
    for (std::size_t word = 0; word < size; ++word) {
      firsts_[word] = keep_first_in_run(firsts_[word], starts_[word]);
    }
  }

  RunId copy_labels() {
    if (is_striped()) {
      make_singletons(runs_.sets, ranks_, 0, words_);
      return copy_word_by_word();
    }
    RunId copy_count = 0;
    std::size_t done = 0;
#if GRIDREACH_VECTORS
    if (const auto [begin, end] = find_dense_words(); begin < end) {
      make_singletons(runs_.sets, ranks_, 0, begin);
      copy_count = copy_with_permutes(begin, end);
      done = end;
    }
#endif
    make_singletons(runs_.sets, ranks_, done, words_);
    for (RunAdjacencies& direction : adjacencies_) copy_count += copy_from_list(direction);
    return copy_count;
  }

 private:
  /// Removes the first adjacencies of one word from a direction's mask, and returns them.
  HWY_INLINE simd::Word extract_firsts(RunAdjacencies& direction, std::size_t word) {
    const simd::Word copying = direction.cells[word] & firsts_[word];
    direction.cells[word] ^= copying;
    firsts_[word] ^= copying;
    return copying;
  }

  /// Whether at least `min_stripes` consecutive runs copy from as many consecutive earlier runs.
  [[nodiscard]] HWY_INLINE bool is_one_for_one(simd::Word copying, std::size_t word,
                                               std::int64_t distance) const {
    const int count = std::popcount(copying);
    constexpr int min_stripes = 8;
    if (count < min_stripes) return false;
    const simd::Word after_first =
        (copying ^ -copying) & simd::all_bits >> std::countl_zero(copying);
    const simd::Word earlier =
        simd::get_shifted_bits(starts_, -distance)[static_cast<std::int64_t>(word)] & after_first;
    return std::popcount(starts_[word] & after_first) == count - 1 &&
           std::popcount(earlier) == count - 1 &&
           keep_first_in_run(copying, earlier) == (copying & after_first);
  }

  [[nodiscard]] bool is_striped() const {
    constexpr std::size_t sample_step = 37;
    int stripes = 0, others = 0;
    for (std::size_t word = 0; word < words_; word += sample_step) {
      simd::Word left = firsts_[word];
      for (const RunAdjacencies& direction : adjacencies_) {
        const simd::Word copying = direction.cells[word] & left;
        left ^= copying;
        (is_one_for_one(copying, word, direction.distance) ? stripes : others) +=
            std::popcount(copying);
      }
    }
    return stripes > 2 * others;
  }

  RunId copy_word_by_word() {
    const Runs runs = runs_;
    RunId copy_count = 0;
    // The roots of diagonal stripes are many rows apart, so numbering would miss the cache for each
    // run. Every 32nd row therefore takes its neighbors, which are contiguous, as parents.
    const std::int64_t row = adjacencies_[0].row_distance + simd::word_bits, period = 32 * row;
    std::int64_t phase = first_ % period;
    for (std::size_t word = 0; word < words_; ++word, phase += simd::word_bits) {
      if (phase >= period) phase -= period;
      for (RunAdjacencies& direction : adjacencies_) {
        if (firsts_[word] == 0) break;
        simd::Word copying = extract_firsts(direction, word);
        const auto count = static_cast<RunId>(std::popcount(copying));
        const bool is_block_copy = is_one_for_one(copying, word, direction.distance);
        copy_count += count;
        for (; copying != 0; copying &= copying - 1) {
          const std::int64_t cell = first_ + word * simd::word_bits + std::countr_zero(copying);
          RunId* const own = runs.sets + runs.at(cell);
          const RunId* const earlier = runs.sets + runs.at(cell - direction.distance);
          if (is_block_copy) {
            if (phase < row && earlier[count - 1] - earlier[0] >= simd::word_bits) {
              std::iota(own, own + count, static_cast<RunId>(earlier - runs.sets));
            } else {
              std::memmove(own, earlier, count * sizeof(RunId));
            }
            break;
          }
          *own = *earlier;
        }
      }
    }
    return copy_count;
  }

#if GRIDREACH_VECTORS
  /// The words where runs are dense enough for permutes, and where these read only initialized
  /// sets.
  [[nodiscard]] std::pair<std::size_t, std::size_t> find_dense_words() const {
    const std::int64_t distance = adjacencies_[0].row_distance;
    constexpr std::size_t min_runs_per_word = set_lanes == 8 ? 10 : 32;
    if (distance < 2 * simd::word_bits || ranks_[words_] - ranks_[0] < min_runs_per_word * words_) {
      return {};
    }
    std::size_t begin = std::max<std::int64_t>(simd::count_words(distance - first_), 0),
                end = words_;
    while (begin < end && runs_.before(first_ + begin * simd::word_bits - distance) < 2) ++begin;
    while (begin < end && ranks_[end] + 2 * set_lanes > ranks_[words_]) --end;
    return {begin, end};
  }

  /// Handles the directions that lead to the same row as the first direction.
  RunId copy_with_permutes(std::size_t begin, std::size_t end) {
    const std::int64_t distance = adjacencies_[0].row_distance;
    const simd::ShiftedBits above = simd::get_shifted_bits(starts_, -distance),
                            next_above = simd::get_shifted_bits(starts_, 1 - distance);
    const simd::Word* const starts = starts_;
    RowCopyMasks row;
    for (std::size_t word = begin; word < end; ++word) {
      const simd::Word ends = starts[word] >> 1 | simd::Word{1} << 63;
      row.alone[word] = row.chosen[word] = keep_first_in_run(firsts_[word] | ends, starts[word]);
      row.next_above[word] = next_above[word];
      row.left[word] = row.right[word] = 0;
    }
    bool has_sides = false;
    for (RunAdjacencies& direction : adjacencies_) {
      if (direction.row_distance != distance) continue;
      const std::int64_t side = distance - direction.distance;
      has_sides |= side != 0;
      for (std::size_t word = begin; word < end; ++word) {
        const simd::Word copying = extract_firsts(direction, word);
        row.alone[word] ^= copying;
        if (side < 0) row.left[word] |= copying & above[word];
        if (side > 0) row.right[word] |= copying & row.next_above[word];
      }
    }
    (has_sides ? permute_parents<true>
               : permute_parents<false>)(row, begin, end, runs_.sets, ranks_[begin],
                                         runs_.sets +
                                             runs_.at(first_ + begin * simd::word_bits - distance));
    RunId copy_count = ranks_[end] - ranks_[begin];
#pragma GCC unroll 4
    for (std::size_t word = begin; word < end; ++word) copy_count -= std::popcount(row.alone[word]);
    return copy_count;
  }
#endif

  RunId copy_from_list(RunAdjacencies& direction) {
    const std::size_t words = words_;
    simd::BlockMask copying;
    simd::Word any = 0;
    for (std::size_t word = 0; word < words; ++word) {
      any |= copying[word] = extract_firsts(direction, word);
    }
    if (any == 0) return 0;
    simd::BlockPositions positions;
    const std::int64_t count = simd::list_bits({copying.data(), words}, positions);
    const RunFinder run(runs_, first_, direction.distance);
    RunId* const sets = runs_.sets;
#pragma GCC unroll 2
    for (const unsigned position : std::span(positions.data(), count)) {
      sets[run.own(position)] = sets[run.earlier(position)];
    }
    return static_cast<RunId>(count);
  }

  Runs runs_;
  const simd::Word* starts_;
  const RunId* ranks_;
  std::int64_t first_;
  std::size_t words_;
  std::span<RunAdjacencies> adjacencies_;
  simd::BlockMask firsts_;
};

}  // namespace

RunId copy_provisional_labels(const Runs& runs, std::int64_t first_word, std::int64_t words,
                              std::span<RunAdjacencies> adjacencies) {
  if (!adjacencies.empty()) return LabelCopier(runs, first_word, words, adjacencies).copy_labels();
  make_singletons(runs.sets, runs.ranks + first_word, 0, static_cast<std::size_t>(words));
  return 0;
}

}  // namespace gridreach::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::scan {

RunId copy_provisional_labels(const Runs& runs, std::int64_t first_word, std::int64_t words,
                              std::span<RunAdjacencies> adjacencies) {
  return GRIDREACH_DISPATCH(copy_provisional_labels)(runs, first_word, words, adjacencies);
}

}  // namespace gridreach::scan
#endif
