#pragma once

#include <cstdint>
#include <span>

#include "core/simd/bits.hpp"

/// A run is a maximal sequence of joined cells in one row. Runs are not listed: the index of a
/// cell's run is a rank query on the mask of run starts.
///
///     cells   5 5 7 7 7 5
///     starts  1 0 1 0 0 1
///     run     0 0 1 1 1 2     the popcount of the starts up to the cell, minus 1
namespace gridreach::scan {

using RunId = std::uint32_t;

struct Runs {
  const simd::Word* starts;
  /// Starts before each word.
  const RunId* ranks;
  /// Null if every cell is inside.
  const simd::Word* inside;
  /// For each run, its parent in the disjoint sets; once they are numbered, its label.
  RunId* sets;

  [[nodiscard]] RunId before(std::int64_t cell) const {
    return simd::count_bits_before(starts, ranks, static_cast<std::uint64_t>(cell));
  }
  /// The run of a cell that is inside.
  [[nodiscard]] RunId at(std::int64_t cell) const {
    const simd::Word up_to_cell = starts[cell >> 6] << (~cell & 63);
    return ranks[cell >> 6] + static_cast<RunId>(std::popcount(up_to_cell)) - 1;
  }
  [[nodiscard]] bool is_inside(std::int64_t cell) const {
    return inside == nullptr || simd::test_bit(inside, cell);
  }
  /// 0 outside. The sets must be numbered.
  [[nodiscard]] RunId label_at(std::int64_t cell) const {
    return is_inside(cell) ? sets[at(cell)] : 0;
  }
};

/// The cells of one block whose run must be joined to that of the cell `distance` before.
struct RunAdjacencies {
  std::int64_t distance;
  /// To the cell of that row in the same column.
  std::int64_t row_distance;
  simd::Word* cells;
};

/// Unites the sets of adjacent runs. Returns the number of unions that merged two sets.
RunId unite_runs(const Runs& runs, std::int64_t first_word, std::int64_t words,
                 const RunAdjacencies& adjacencies);

/// Replaces each parent with its set's number, 1..N in order of first runs.
void number_runs(RunId* sets, RunId runs);

struct LabelOutput {
  std::uint32_t* cells;
  std::int64_t count;
  /// Cells from this index on are already zero, and need not be written.
  std::int64_t zeros_from = count;
  /// The output is larger than the cache, so it is written with non-temporal stores.
  bool is_cold = false;
};

/// Writes the labels of the cells from `first` on, where `labels[0]` is that of run `first_run`.
/// Each vector of cells is one permute of the run labels, indexed by the prefix popcount of the
/// starts. It writes backwards, so `labels` may be the beginning of the output; otherwise 16 labels
/// past the last must be readable.
void write_labels(const Runs& runs, const RunId* labels, RunId first_run, std::int64_t first,
                  const LabelOutput& output);

}  // namespace gridreach::scan
