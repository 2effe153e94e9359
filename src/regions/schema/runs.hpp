#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/strips/strips.hpp"
#include "regions/schema/context.hpp"

/// The two forms in which accumulators receive cells: run by run, or all runs of one region.
namespace gridreach::regions {

class Schema;

/// Consecutive cells of one region in one row, with indices in the whole grid. A run that crosses
/// a block of the scan arrives in pieces.
struct Run {
  std::int64_t slice, row, begin, end;
  const scan::Scan* scan;
  /// Of its first cell, in `scan`.
  std::uint32_t position;
  scan::RunId label;
  /// For the slice and the row axis, how many of its cells join the cell before them. Needs
  /// `AccumulatorTraits::needs_faces`.
  std::array<std::uint16_t, scan::column_axis> link_counts;

  [[nodiscard]] std::int64_t get_length() const { return end - begin; }
};

/// A maximal run of one region, with indices in its strip.
struct RegionRun {
  /// Lines are numbered in scan order, with gaps, so that adding a slice or row offset to a line at
  /// the strip's edge gives a line with no runs.
  static constexpr std::int64_t to_line(std::int64_t slice, std::int64_t row) {
    return slice * lines_per_slice + row;
  }
  static constexpr std::int64_t lines_per_slice = std::int64_t{1} << 31;

  [[nodiscard]] std::int64_t get_slice() const { return line >> 31; }
  [[nodiscard]] std::int64_t get_row() const { return line & (lines_per_slice - 1); }
  [[nodiscard]] std::int64_t get_length() const { return end - begin; }

  std::int64_t line;
  std::int32_t begin, end;
};

/// Sorted by line and then by column. Runs neither overlap nor abut.
using RunSpan = std::span<const RegionRun>;

/// The runs of one region in one strip. For an accumulator with `Mergeability::none`, the strip is
/// the whole grid.
struct RegionRuns {
  [[nodiscard]] RunSpan get_own_runs() const { return runs.subspan(halo_count); }

  /// Never empty.
  RunSpan runs;
  /// How many of the first runs lie in the halo, whose cells the previous strip owns.
  std::size_t halo_count;
  const strips::Strip& strip;
  const Schema& schema;
  const MeasureContext& context;
  int channel;
};

/// Finds the runs in ranges of lines, which must be requested in rising order.
class LineCursor {
 public:
  explicit LineCursor(RunSpan runs) : next_(runs.begin()), end_(runs.end()) {}

  /// The runs in the lines from `line` to `line + count - 1`.
  RunSpan seek(std::int64_t line, std::int64_t count = 1) {
    while (next_ != end_ && next_->line < line) ++next_;
    auto last = next_;
    while (last != end_ && last->line < line + count) ++last;
    return {next_, last};
  }

 private:
  RunSpan::iterator next_, end_;
};

/// Calls `visit(runs)` with the runs of each line that has any.
template <class Visit>
void for_each_line(RunSpan runs, const Visit& visit) {
  for (auto first = runs.begin(), last = first; first != runs.end(); first = last) {
    while (last != runs.end() && last->line == first->line) ++last;
    visit(RunSpan(first, last));
  }
}

/// Calls `visit(run, other)` for each run of `runs` and each run of `others` that lies
/// `line_offset` lines before it and overlaps it or touches it at a corner.
template <class Visit>
void for_each_touching_pair(RunSpan runs, RunSpan others, std::int64_t line_offset,
                            const Visit& visit) {
  auto first = others.begin();
  for (const RegionRun& run : runs) {
    const std::int64_t line = run.line - line_offset;
    while (first != others.end() &&
           (first->line < line || (first->line == line && first->end < run.begin))) {
      ++first;
    }
    for (auto other = first;
         other != others.end() && other->line == line && other->begin <= run.end; ++other) {
      visit(run, *other);
    }
  }
}

/// The index in the whole grid of the cell at `position` in a strip.
PerAxis<std::int64_t> to_grid_index(const strips::Strip& strip, const MeasureContext& context,
                                    std::int64_t position);

/// The faces on one side of `count` cells of a row, from `position` in a strip on.
inline FaceSum sum_cell_faces(const strips::Strip& strip, const MeasureContext& context, int axis,
                              std::int64_t position, std::int64_t count, bool is_far_side) {
  if (!context.spacing.varies()) return {axis, count, 0};
  PerAxis<std::int64_t> index = to_grid_index(strip, context, position);
  index[axis] += is_far_side;
  return context.sum_faces(axis, index, count);
}

/// One channel of a strip's intensity.
AnyGridView get_intensity_channel(const strips::Strip& strip, int channel);

/// Calls `visit(first, last)` for each maximal range of set bits within [begin, end).
template <class Visit>
void for_each_bit_range(const simd::Word* words, std::int64_t begin, std::int64_t end,
                        const Visit& visit) {
  const auto find_bit = [&](std::int64_t bit, simd::Word flip) {
    for (; bit < end; bit = (bit | (simd::word_bits - 1)) + 1) {
      const simd::Word rest = (words[bit >> 6] ^ flip) >> (bit & 63);
      if (rest != 0) return std::min(bit + std::countr_zero(rest), end);
    }
    return end;
  };
  for (std::int64_t first = find_bit(begin, 0); first < end;) {
    const std::int64_t last = find_bit(first, simd::all_bits);
    visit(first, last);
    first = find_bit(last, 0);
  }
}

}  // namespace gridreach::regions
