#include <cstring>

#include "core/scan/runs.hpp"
#include "core/simd/byte_tables.hpp"

#define GRIDREACH_KERNEL_FILE "core/scan/write_labels_simd.cpp"
#include "core/simd/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::scan::HWY_NAMESPACE {

#if GRIDREACH_VECTORS
namespace hn = hwy::HWY_NAMESPACE;
#endif
namespace {

/// `labels[next]` is the label of the first run that starts in this word or later.
HWY_INLINE void write_cells(simd::Word starts, simd::Word inside, const RunId* labels,
                            std::int64_t next, int count, std::uint32_t* out) {
  std::int64_t run = next + std::popcount(starts << (simd::word_bits - count)) - 1;
  for (int cell = count - 1; cell >= 0; --cell) {
    const std::uint32_t inside_bits = (inside >> cell & 1) != 0 ? ~0U : 0;
    out[cell] = labels[std::max<std::int64_t>(run, 0)] & inside_bits;
    run -= static_cast<std::int64_t>(starts >> cell & 1);
  }
}

/// For each pattern of starts after the first lane: each lane's run index relative to the first.
alignas(32) constexpr auto run_offset_table =
    simd::widen_table<std::uint32_t, 128>(simd::byte_tables.set_before);

#if GRIDREACH_VECTORS

using Tag = hn::CappedTag<std::uint32_t, HWY_TARGET == HWY_AVX3_DL ? 16 : 8>;
constexpr std::size_t lanes = hn::MaxLanes(Tag());

HWY_INLINE hn::Vec<Tag> get_run_offsets(simd::Word later_starts) {
  const Tag tag;
  if constexpr (lanes <= 8) return hn::Load(tag, run_offset_table[later_starts & 127].data());
  // A table for 16 lanes would not fit the cache, so they are used only where bits count fast.
  const auto before_lane = (hn::Set(tag, 1) << hn::Iota(tag, 0)) - hn::Set(tag, 1);
  return hn::PopulationCount(hn::Set(tag, static_cast<std::uint32_t>(later_starts)) & before_lane);
}

template <bool AllInside>
HWY_INLINE void write_word(simd::Word starts, simd::Word inside, const RunId* labels,
                           std::uint32_t* out, bool stream) {
  const Tag tag;
  const auto store = [&](hn::Vec<Tag> cells, std::size_t first) {
    stream ? hn::Stream(cells, tag, out + first) : hn::StoreU(cells, tag, out + first);
  };
  // Only narrow vectors take long enough for background to be worth a branch.
  if (lanes <= 8 && !AllInside && inside == 0) {
#pragma GCC unroll 16
    for (std::size_t end = simd::word_bits; end > 0; end -= lanes) {
      store(hn::Zero(tag), end - lanes);
    }
    return;
  }
#pragma GCC unroll 16
  for (std::size_t end = simd::word_bits; end > 0; end -= lanes) {
    const std::size_t first = end - lanes;
    const auto run_labels = hn::LoadU(tag, labels + std::popcount(starts << (63 - first)) - 1);
    auto cell_labels = hn::TableLookupLanes(
        run_labels, hn::IndicesFromVec(tag, get_run_offsets(starts >> first >> 1)));
    if constexpr (!AllInside) {
      const simd::Word inside_bits = inside >> first;
      cell_labels = hn::IfThenElseZero(
          hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&inside_bits)), cell_labels);
    }
    store(cell_labels, first);
  }
}

#else

/// For each pattern of eight cells: all bits where a cell is inside a region.
constexpr auto inside_table = simd::widen_table<std::uint32_t>(simd::byte_tables.bits, ~0U);

template <bool AllInside>
HWY_INLINE void write_word(simd::Word starts, simd::Word inside, const RunId* labels,
                           std::uint32_t* out, bool /*stream*/) {
  if (inside == 0 || (starts == 0 && inside == simd::all_bits)) {
    std::fill_n(out, simd::word_bits, inside == 0 ? 0 : RunId{labels[-1]});
    return;
  }
  using Four = std::uint32_t __attribute__((vector_size(16)));
  const RunId* run_labels = labels + std::popcount(starts) - 1;
  for (int first = simd::word_bits - 8; first >= 0; first -= 8) {
    const auto& on = run_offset_table[starts >> first >> 1 & 127];
    run_labels -= on[7];
    std::array cell_labels{
        Four{run_labels[0], run_labels[on[1]], run_labels[on[2]], run_labels[on[3]]},
        Four{run_labels[on[4]], run_labels[on[5]], run_labels[on[6]], run_labels[on[7]]}};
    if constexpr (!AllInside) {
      const auto inside_bits =
          std::bit_cast<std::array<Four, 2> >(inside_table[inside >> first & 255]);
      cell_labels = {cell_labels[0] & inside_bits[0], cell_labels[1] & inside_bits[1]};
    }
    std::memcpy(out + first, cell_labels.data(), sizeof cell_labels);
    run_labels -= starts >> first & 1;
  }
}

#endif

template <bool AllInside>
void write_range(const Runs& runs, const RunId* labels, RunId first_run, std::int64_t first,
                 const LabelOutput& output) {
  const auto [out, count, zeros_from, is_cold] = output;
  const simd::ShiftedBits starts = simd::get_shifted_bits(runs.starts, first);
  const simd::ShiftedBits inside =
      simd::get_shifted_bits(AllInside ? runs.starts : runs.inside, first);
  const auto inside_word = [&](std::int64_t word) {
    return AllInside ? simd::all_bits : inside[word];
  };
  const bool stream = is_cold && reinterpret_cast<std::uintptr_t>(out) % 64 == 0;
  std::int64_t word = count / simd::word_bits;
  std::int64_t next = runs.before(first + word * simd::word_bits) - first_run;
  if (const auto rest = static_cast<int>(count % simd::word_bits); rest > 0) {
    write_cells(starts[word], inside_word(word), labels, next, rest, out + word * simd::word_bits);
  }
  while (--word >= 0) {
    const simd::Word word_starts = starts[word], inside_bits = inside_word(word);
    std::uint32_t* const to = out + word * simd::word_bits;
    if (word * simd::word_bits >= zeros_from && inside_bits == 0) continue;
    next -= std::popcount(word_starts);
    // Hardware prefetchers predict backward reads poorly. A prefetch before the start is harmless.
    __builtin_prefetch(labels + next - 256);
    __builtin_prefetch(starts.words + word - 64);
    if constexpr (!AllInside) __builtin_prefetch(inside.words + word - 64);
    // Before the first run there is no label to read.
    if (next > 0) [[likely]] {
      write_word<AllInside>(word_starts, inside_bits, labels + next, to, stream);
    } else if (inside_bits == 0) {
      std::fill_n(to, simd::word_bits, 0);
    } else {
      write_cells(word_starts, inside_bits, labels, next, simd::word_bits, to);
    }
  }
}

}  // namespace

void write_labels(const Runs& runs, const RunId* labels, RunId first_run, std::int64_t first,
                  const LabelOutput& output) {
  const auto [out, count, zeros_from, is_cold] = output;
  const auto write_part = runs.inside == nullptr ? write_range<true> : write_range<false>;
  // Stores are fastest on whole cache lines, so the unaligned head is written separately.
  const auto unaligned = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) % 64 / 4);
  const std::int64_t head_count = count > simd::block_cells ? unaligned : 0;
  write_part(runs, labels, first_run, first + head_count,
             {out + head_count, count - head_count, zeros_from - head_count, is_cold});
  write_part(runs, labels, first_run, first, {out, head_count});
#if GRIDREACH_VECTORS
  if (is_cold) hwy::FlushStream();
#endif
}

}  // namespace gridreach::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::scan {

void write_labels(const Runs& runs, const RunId* labels, RunId first_run, std::int64_t first,
                  const LabelOutput& output) {
  GRIDREACH_DISPATCH(write_labels)(runs, labels, first_run, first, output);
}

}  // namespace gridreach::scan
#endif
