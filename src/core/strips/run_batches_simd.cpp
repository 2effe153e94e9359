#include "core/base/parallel.hpp"
#include "core/strips/run_batches.hpp"

#define GRIDREACH_KERNEL_FILE "core/strips/run_batches_simd.cpp"
#include "core/simd/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::strips::HWY_NAMESPACE {
namespace {

bool are_all_set(std::span<const simd::Word> words) {
  return std::ranges::fold_left(words, simd::all_bits, std::bit_and()) == simd::all_bits;
}

}  // namespace

void for_each_run_batch(const scan::Scan& scan, std::int64_t begin, std::int64_t end,
                        const std::function<void(const RunBatch&)>& visit) {
  const scan::Runs& runs = scan.runs();
  simd::BlockMask mask;
  simd::BlockPositions begins, ends;
  for (std::int64_t first = begin / simd::block_cells * simd::block_cells; begin < end;
       begin = first += simd::block_cells) {
    const std::int64_t low = begin - first, high = std::min(end - first, simd::block_cells);
    const std::span words(mask.data(), static_cast<std::size_t>(simd::count_words(high)));
    const simd::Word* const starts = runs.starts + first / simd::word_bits;
    std::copy_n(starts, words.size(), words.begin());
    simd::clip_bits(words, low, high);
    const bool continues = runs.is_inside(begin) && !simd::test_bit(starts, low);
    if (continues) mask[low >> 6] |= simd::Word{1} << (low & 63);
    const std::int64_t count = simd::list_bits(words, begins);
    begins[count] = static_cast<std::uint16_t>(high);

    const bool has_gaps = runs.inside != nullptr &&
                          !are_all_set({runs.inside + first / simd::word_bits, words.size()});
    if (has_gaps) {
      const simd::ShiftedBits after_inside = simd::get_shifted_bits(runs.inside, first - 1);
      const simd::Word* const inside = runs.inside + first / simd::word_bits;
      for (std::int64_t word = 0; word < std::ssize(words); ++word) {
        mask[word] = after_inside[word] & (starts[word] | ~inside[word]);
      }
      simd::clip_bits(words, low + 1, high);
      ends[simd::list_bits(words, ends)] = static_cast<std::uint16_t>(high);
    }
    // Where no cell is outside, each run ends where the next begins.
    visit({first, low, high, count, begins.data(), has_gaps ? ends.data() : begins.data() + 1,
           runs.sets + runs.before(begin) - (continues ? 1 : 0), continues});
    base::check_cancellation_after(first, simd::block_cells);
  }
}

void count_in_runs(const RunBatch& batch, const simd::Word* mask, std::uint16_t* counts) {
  const simd::Word* const words = mask + batch.first / simd::word_bits;
  const auto size = static_cast<std::size_t>(simd::count_words(batch.cells_end));
  std::array<std::uint32_t, simd::block_words + 1> ranks;
  ranks[size] = simd::rank_words({words, size}, 0, ranks.data());
  std::uint32_t before = simd::count_bits_before(words, ranks.data(), batch.begins[0]);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < batch.count; ++i) {
    const std::uint32_t after = simd::count_bits_before(words, ranks.data(), batch.ends[i]);
    counts[i] = static_cast<std::uint16_t>(after - std::exchange(before, after));
  }
}

}  // namespace gridreach::strips::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::strips {

void for_each_run_batch(const scan::Scan& scan, std::int64_t begin, std::int64_t end,
                        const std::function<void(const RunBatch&)>& visit) {
  GRIDREACH_DISPATCH(for_each_run_batch)(scan, begin, end, visit);
}

void count_in_runs(const RunBatch& batch, const simd::Word* mask, std::uint16_t* counts) {
  GRIDREACH_DISPATCH(count_in_runs)(batch, mask, counts);
}

}  // namespace gridreach::strips
#endif
