#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/base/sliding_buffer.hpp"
#include "core/scan/cell_reader.hpp"
#include "core/scan/neighborhood.hpp"
#include "core/scan/predicate.hpp"
#include "core/scan/runs.hpp"
#include "core/scan/value_groups.hpp"

namespace gridreach::scan {

/// The maximum number of cells in one scan, so that run indices fit 32 bits.
inline constexpr std::int64_t max_scan_cells = 4'000'000'000;

/// Optional masks that a scan retains for later stages.
struct RetainedMasks {
  /// Starts of runs whose first cell joins no earlier face neighbor. The first cell of a region is
  /// one of them, whatever the order of the axes.
  bool first_cell_candidates = false;
  /// The links across faces, and the edges.
  bool faces = false;
};

struct ScanInput {
  /// With three axes. The mask may be none.
  AnyGridView cells, mask;
  const ConnectivityPredicate* predicate;
  /// The number of axes on which a step may move.
  int connectivity_rank;
  RetainedMasks retained{};
  /// Optional memory for the disjoint sets, such as the output that the labels will overwrite.
  std::span<RunId> workspace{};
};

/// The one scan: cells to masks, masks to runs, runs to disjoint sets. Scanning again reuses its
/// memory.
class Scan {
 public:
  void scan(const ScanInput& input);

  /// In cells, also for packed bits.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t cells() const { return cells_; }
  [[nodiscard]] std::int64_t slice_cells() const { return shape_[row_axis] * shape_[column_axis]; }
  [[nodiscard]] const Runs& runs() const { return runs_; }
  [[nodiscard]] RunId run_count() const { return run_count_; }
  [[nodiscard]] RunId region_count() const { return run_count_ - joins_; }

  /// With `Grouping::value`, the class key of each label from 1 on. Otherwise empty.
  [[nodiscard]] std::span<const std::uint64_t> value_keys() const { return value_groups_.keys(); }

  /// These need the matching `RetainedMasks`. A face's masks exist only if its axis is longer
  /// than 1.
  [[nodiscard]] const simd::Word* first_cell_candidates() const {
    return first_cell_candidates_.at(0);
  }
  [[nodiscard]] const simd::Word* plane(int number) const { return planes_[number].at(0); }

  /// Sets the bits that pass all terms, from `first_word` on. Returns the number of nonzero words.
  std::int64_t filter_planes(std::span<const PlaneTerm> terms, std::int64_t first_word,
                             std::span<simd::Word> out) const;

  /// Joins the sets of two runs.
  void join(RunId a, RunId b);

  /// Ends the joining: `runs().sets` then holds labels, 1..N in order of first cells.
  void number();

 private:
  void prepare(const ScanInput& input);
  void mask_block(std::int64_t first_word, std::int64_t words);
  void link_faces(std::int64_t first_word, std::int64_t words);
  void join_block(std::int64_t first_word, std::int64_t words);
  void group_block(std::int64_t first_word, std::int64_t words);
  /// Returns an upper bound on the number of words with links.
  std::int64_t link_diagonal(int number, std::int64_t first_word, std::int64_t words);
  /// `filter_planes` during the scan, where each call also prefetches part of the next block.
  std::int64_t filter_block(std::span<const PlaneTerm> terms, std::int64_t first_word,
                            std::span<simd::Word> out);
  void reserve_sets(RunId joined);

  const ConnectivityPredicate* predicate_ = nullptr;
  Neighborhood neighborhood_;
  Shape shape_;
  std::int64_t cells_ = 0;
  RetainedMasks retained_;
  bool has_outside_ = false, has_mask_ = false;
  CellReader cell_reader_, mask_reader_;

  std::array<base::SlidingBuffer<simd::Word>, plane::count> planes_;
  base::SlidingBuffer<simd::Word> starts_, first_cell_candidates_;
  base::SlidingBuffer<RunId> all_ranks_;
  RunId* ranks_ = nullptr;
  base::Buffer<RunId> own_sets_;
  Runs runs_{};
  ValueGroups value_groups_;
  std::size_t capacity_ = 0;
  RunId run_count_ = 0, joins_ = 0;
};

}  // namespace gridreach::scan
