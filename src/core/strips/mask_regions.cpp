#include "core/strips/mask_regions.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "core/strips/two_pass_driver.hpp"

namespace gridreach::strips {

struct MaskRegions::State {
  std::vector<Strip> strips;
  /// One for each strip in use.
  std::vector<LabelMap> maps;
  std::uint64_t count = 0;

  /// The strip that holds a position of the grid, and the position within that strip.
  [[nodiscard]] std::pair<std::size_t, std::int64_t> locate(std::int64_t position) const {
    const std::int64_t slice_cells = strips[0].scan.slice_cells();
    std::size_t index = maps.size() - 1;
    while (strips[index].cut.first_slice * slice_cells > position) --index;
    return {index, position - strips[index].cut.first_slice * slice_cells};
  }
};

MaskRegions::MaskRegions() : state_(std::make_unique<State>()) {}
MaskRegions::MaskRegions(MaskRegions&&) noexcept = default;
MaskRegions& MaskRegions::operator=(MaskRegions&&) noexcept = default;
MaskRegions::~MaskRegions() = default;

void MaskRegions::scan(const BitGrid& mask, int connectivity_rank, int threads) {
  const Shape shape = mask.shape()[0] == 1
                          ? Shape{mask.row_count(), mask.words_per_row()}
                          : Shape{mask.shape()[0], mask.shape()[1], mask.words_per_row()};
  const Slab words{{mask.get_row(0), DType::uint64, shape}};
  const SlabSource source = make_single_slab_source(words);
  SlabReader reader(source);
  const scan::ConnectivityPredicate packed_bits{
      .dtype = DType::uint64,
      .kind = scan::ConnectivityPredicate::Kind::packed_bits,
      .excluded = {0}};
  const ScanConfig config =
      reader.config({.connectivity = std::min(connectivity_rank, shape.size()), .threads = threads},
                    {.row_major = true, .predicate = packed_bits});

  TwoPassDriver driver(reader, config);
  driver.strips() = std::move(state_->strips);
  driver.first_pass();
  state_->maps.resize(driver.strip_count());
  for (std::size_t i = 0; i < state_->maps.size(); ++i) state_->maps[i] = driver.make_label_map(i);
  state_->strips = std::move(driver.strips());
  state_->count = driver.count();
}

std::uint64_t MaskRegions::count() const { return state_->count; }

std::uint64_t MaskRegions::get_label(std::int64_t position) const {
  const auto [index, cell] = state_->locate(position);
  return map_label(state_->maps[index], state_->strips[index].scan.runs().label_at(cell));
}

// Adding a run's first bit to the mask carries through the run and clears it:
//   inside           0111 0110
//   selected starts  0001 0000
//   sum              1000 0110
//   inside & ~sum    0111 0000
void MaskRegions::select_regions(std::span<const std::uint8_t> is_selected, BitGrid& out) const {
  for (std::int64_t row = 0; row < out.row_count(); ++row) {
    const auto [index, first_cell] = state_->locate(out.get_position(0, row, 0));
    const scan::Runs& runs = state_->strips[index].scan.runs();
    const LabelMap& map = state_->maps[index];
    const std::int64_t first_word = first_cell / simd::word_bits;
    const scan::RunId* label = runs.sets + runs.ranks[first_word];
    simd::Word previous = 0;
    for (std::int64_t word = 0; word < out.words_per_row(); ++word) {
      const simd::Word inside = runs.inside[first_word + word];
      simd::Word seeds = previous >> 63 & inside;
      for (simd::Word starts = runs.starts[first_word + word]; starts != 0; starts &= starts - 1) {
        seeds |= simd::Word{is_selected[map_label(map, *label++)]} << std::countr_zero(starts);
      }
      previous = out.get_row(row)[word] = inside & ~(inside + seeds);
    }
  }
}

}  // namespace gridreach::strips
