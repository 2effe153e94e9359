#include <algorithm>
#include <limits>

#include "core/base/parallel.hpp"
#include "core/scan/row_cursor.hpp"
#include "core/strips/first_cells.hpp"

#define GRIDREACH_KERNEL_FILE "core/strips/first_cells_simd.cpp"
#include "core/simd/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::strips::HWY_NAMESPACE {
namespace {

/// Calls `visit(position, label)` for each first-cell candidate, in order.
template <class Visit>
HWY_INLINE void for_each_candidate(const scan::Scan& scan, const Visit& visit) {
  const scan::Runs runs = scan.runs();
  const std::int64_t words = simd::count_words(scan.cells());
  simd::BlockPositions positions;
  for (std::int64_t word = 0; word < words; word += simd::block_words) {
    const auto size = static_cast<std::size_t>(std::min(simd::block_words, words - word));
    const std::int64_t count =
        simd::list_bits({scan.first_cell_candidates() + word, size}, positions);
    const auto cell = [&](std::int64_t index) { return word * simd::word_bits + positions[index]; };
    // Labels are looked up ahead, so that the visits' stores need not wait for their addresses.
    std::array<scan::RunId, 256> labels;
    for (std::int64_t done = 0; done < count; done += std::ssize(labels)) {
      const std::int64_t part = std::min<std::int64_t>(std::ssize(labels), count - done);
      for (std::int64_t i = 0; i < part; ++i) labels[i] = runs.sets[runs.at(cell(done + i))];
      for (std::int64_t i = 0; i < part; ++i) visit(cell(done + i), labels[i]);
    }
    base::check_cancellation_after(word * simd::word_bits, simd::block_cells);
  }
}

}  // namespace

base::Buffer<std::int64_t> find_first_cells(const Strip& strip, const ScanConfig& config) {
  base::Buffer<std::int64_t> firsts(strip.scan.region_count() + 1UZ);
  std::ranges::fill(firsts, std::numeric_limits<std::int64_t>::max());
  if (strip.cut.role != StripCut::Role::body) return firsts;
  const Strides steps = config.position_steps;
  const std::int64_t origin = strip.cut.first_slice * steps[scan::slice_axis];
  scan::RowCursor at(strip.scan.shape());
  std::int64_t row_end = 0, row_offset = 0;
  for_each_candidate(strip.scan, [&](std::int64_t position, scan::RunId label) {
    if (position >= row_end) [[unlikely]] {
      at.seek(position);
      row_end = at.row_start + at.width;
      row_offset = origin + at.slice * steps[scan::slice_axis] + at.row * steps[scan::row_axis] -
                   at.row_start * steps[scan::column_axis];
    }
    firsts[label] = std::min(firsts[label], row_offset + position * steps[scan::column_axis]);
  });
  return firsts;
}

void rank_with_bitmap(std::span<std::int64_t> positions, std::int64_t limit) {
  struct Counted {
    simd::Word taken;
    std::int64_t before;
  };
  // Consecutive positions are a row apart. Padding avoids cache set conflicts for rows of 2^n
  // cells.
  const auto to_word_index = [](std::int64_t position) {
    return (position >> 6) + 4 * (position >> 12);
  };
  base::Buffer<Counted> words(static_cast<std::size_t>(to_word_index(limit) + 1));
  std::ranges::fill(words, Counted{0, 0});
  base::for_each_cancellable(positions, [&](std::int64_t position) {
    words[to_word_index(position)].taken |= simd::Word{1} << (position & 63);
  });
  std::int64_t before = 0;
  for (Counted& word : words)
    word.before = std::exchange(before, before + std::popcount(word.taken));
  base::for_each_cancellable(positions, [&](std::int64_t& position) {
    const Counted& word = words[to_word_index(position)];
    position = word.before + std::popcount(word.taken << (~position & 63));
  });
}

}  // namespace gridreach::strips::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::strips {

base::Buffer<std::int64_t> find_first_cells(const Strip& strip, const ScanConfig& config) {
  return GRIDREACH_DISPATCH(find_first_cells)(strip, config);
}

void rank_positions(std::span<std::int64_t> positions, std::int64_t limit) {
  // Sorting costs as much per position as the bitmap does per this many cells.
  constexpr std::int64_t cells_per_sorted = 2048;
  if (std::ssize(positions) > limit / cells_per_sorted) {
    return GRIDREACH_DISPATCH(rank_with_bitmap)(positions, limit);
  }
  std::vector<std::pair<std::int64_t, std::size_t>> order;
  order.reserve(positions.size());
  for (const std::int64_t position : positions) order.emplace_back(position, order.size());
  std::ranges::sort(order);
  std::int64_t rank = 0;
  for (const auto& [position, index] : order) positions[index] = ++rank;
}

}  // namespace gridreach::strips
#endif
