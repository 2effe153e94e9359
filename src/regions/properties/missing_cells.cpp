#include "regions/properties/missing_cells.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>

#include "core/base/layout.hpp"

namespace gridreach::regions {
namespace {

/// Sets the bit of each cell of `grid` for which `is_missing(cell)` holds.
template <class T, class IsMissing>
void mark_cells(const AnyGridView& grid, const IsMissing& is_missing, simd::Word* words) {
  constexpr std::int64_t piece = 2048;
  std::array<T, piece> cells;
  std::array<std::uint8_t, piece> flags;
  std::array<simd::Word, piece / simd::word_bits> bits;
  const std::int64_t total = cell_count(grid.shape);
  for (std::int64_t first = 0; first < total; first += piece) {
    const std::int64_t count = std::min(piece, total - first);
    base::gather(grid, first, count, cells.data());
    std::transform(cells.begin(), cells.begin() + count, flags.begin(), is_missing);
    simd::find_nonzero(flags.data(), count, bits.data());
    for (std::int64_t word = 0; word < simd::count_words(count); ++word) {
      words[first / simd::word_bits + word] |= bits[word];
    }
  }
}

}  // namespace

MissingCells::MissingCells(const strips::Strip& strip, const MeasureContext& context)
    : margin_(static_cast<std::size_t>(simd::count_words(strip.scan.slice_cells()))),
      words_(margin_ + static_cast<std::size_t>(simd::count_words(strip.scan.cells())) + 1) {
  const std::span words = std::span(words_).subspan(margin_, words_.size() - margin_ - 1);
  const Slab& slab = strip.cut.slab;
  if (!context.has_background) {
    std::transform(strip.scan.runs().inside, strip.scan.runs().inside + words.size(), words.begin(),
                   std::bit_not());
    simd::clip_bits(words, 0, strip.scan.cells());
    return;
  }
  if (slab.mask) {
    mark_cells<std::uint8_t>(slab.mask, [](std::uint8_t flag) { return flag != 0; }, words.data());
  }
  dispatch(slab.cells.dtype, [&]<class T>(T) {
    const std::optional<T> nodata = context.nodata ? context.nodata->as<T>() : std::nullopt;
    if (!nodata && std::is_integral_v<T>) return;
    const T missing = nodata.value_or(std::numeric_limits<T>::quiet_NaN());
    mark_cells<T>(
        slab.cells, [missing](T cell) { return cell == missing || std::isnan(cell); },
        words.data());
  });
}

void BackgroundArea::add_strip(const strips::Strip& strip, const MeasureContext& context) {
  const simd::Word* const inside = strip.scan.runs().inside;
  if (!context.has_background || inside == nullptr) return;
  const MissingCells missing(strip, context);
  std::vector<simd::Word> background(
      static_cast<std::size_t>(simd::count_words(strip.scan.cells())));
  for (std::size_t word = 0; word < background.size(); ++word) {
    background[word] = ~(inside[word] | missing.get_bits()[word]);
  }
  simd::clip_bits(background, strip.own_begin(), strip.own_end());
  if (!context.spacing.varies()) {
    for (const simd::Word word : background) cell_count_ += std::popcount(word);
    return;
  }
  const std::int64_t width = strip.scan.shape()[scan::column_axis];
  for (std::int64_t start = strip.own_begin(); start < strip.own_end(); start += width) {
    const std::int64_t slice = to_grid_index(strip, context, start)[scan::slice_axis];
    for_each_bit_range(
        background.data(), start, start + width, [&](std::int64_t begin, std::int64_t end) {
          varying_area_ += context.spacing.sum_run(slice, begin - start, end - start).area;
        });
  }
}

}  // namespace gridreach::regions
