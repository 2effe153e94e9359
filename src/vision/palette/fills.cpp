#include "vision/palette/fills.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

namespace gridreach::vision {
namespace {

/// Colors this close are equal up to rounding.
constexpr float rounding_levels = 2;
/// Without anti-aliasing an image has few colors. Anti-aliased text adds only grays.
constexpr std::size_t max_aliased_colors = 24;
constexpr int max_aliased_chromatic_colors = 48;
/// In a noisy image: the variation within a flat patch, and the smallest area of a fill.
constexpr float flat_tolerance_levels = 4;
constexpr double min_fill_pixels = 18;
/// A mode this close to a fill is its compression artifact. Rare modes can be farther off.
constexpr float artifact_distance_levels = 5;
constexpr float rare_artifact_distance_levels = 16;

struct ColorCount {
  Pixel color = 0;
  /// Whether it owns a 5x5 square, which no blend does.
  bool square = false;
  /// Runs that end a 3x3 square, as those of a small fill do.
  std::int64_t small_squares = 0;
  std::int64_t pixels = 0;
  /// Runs of it that hold a 2x2 square.
  std::int64_t blocks = 0;
  std::int64_t runs = 0;
  /// Runs that go straight on from the row above.
  std::int64_t straight = 0;
};

/// Open-addressing histogram of one strip. Once a quarter full, as in a photograph, it inserts only
/// colors that repeat.
class Histogram {
 public:
  ColorCount* find(Pixel color, bool repeats) {
    if (!repeats && entries_.size() >= slots / 4) return nullptr;
    std::size_t slot = color * 0x9E3779B1U >> 18U;
    for (; index_[slot] != 0; slot = (slot + 1) % slots) {
      if (entries_[index_[slot] - 1].color == color) return &entries_[index_[slot] - 1];
    }
    if (entries_.size() >= slots / 2) return nullptr;
    entries_.push_back({.color = color});
    index_[slot] = static_cast<std::uint16_t>(entries_.size());
    return &entries_.back();
  }

  std::vector<ColorCount> release() { return std::move(entries_); }

 private:
  static constexpr std::size_t slots = 1 << 14;
  std::array<std::uint16_t, slots> index_{};
  std::vector<ColorCount> entries_;
};

void count_row(const Pixels& pixels, std::int64_t row, Histogram& histogram) {
  const Pixel* line = pixels[row];
  const std::int64_t columns = pixels.columns();
  for (std::int64_t start = 0, end = 0; start < columns; start = end) {
    const Pixel color = line[start];
    for (end = start + 1; end < columns && line[end] == color;) ++end;
    const std::int64_t length = end - start;
    ColorCount* entry = histogram.find(color, length > 1);
    if (entry == nullptr) continue;
    entry->pixels += length;
    if (entry->square) continue;
    ++entry->runs;
    if (length >= 2 && is_flat(pixels, row, start + (length - 2) / 2, 2)) {
      ++entry->blocks;
      const Pixel* above = pixels[row - 1];
      if (above[start] == color && above[end - 1] == color &&
          (start == 0 || above[start - 1] != color))
        ++entry->straight;
    }
    if (length >= 3 && is_flat(pixels, row, start + (length - 3) / 2, 3)) ++entry->small_squares;
    if (length >= 5) entry->square = is_flat(pixels, row, start + (length - 5) / 2, 5);
  }
}

/// By descending pixel count.
std::vector<ColorCount> count_colors(const Pixels& pixels, const StripExecutor& executor) {
  auto parts = executor.collect<ColorCount>(
      pixels.rows(), get_strip_rows(pixels.columns()), [&](auto first, auto last, auto& found) {
        Histogram histogram;
        for (std::int64_t row = first; row < last; ++row) count_row(pixels, row, histogram);
        found = histogram.release();
        if (found.size() > 1000) {
          std::erase_if(found, [](const ColorCount& entry) { return entry.blocks == 0; });
        }
      });
  std::ranges::sort(parts, {}, &ColorCount::color);
  std::vector<ColorCount> entries;
  for (const ColorCount& part : parts) {
    if (entries.empty() || entries.back().color != part.color) entries.push_back({part.color});
    ColorCount& entry = entries.back();
    entry.square |= part.square;
    entry.pixels += part.pixels;
    entry.blocks += part.blocks;
    entry.runs += part.runs;
    entry.small_squares += part.small_squares;
    entry.straight += part.straight;
  }
  std::ranges::stable_sort(entries, std::greater{}, &ColorCount::pixels);
  return entries;
}

/// Whether anti-aliasing makes the color of two fills, or of one with black or white.
bool is_blend(YCbCr ycbcr, const std::vector<WeightedColor>& fills) {
  for (std::size_t i = 0; i < fills.size(); ++i) {
    if (fit_blend(ycbcr, fills[i].ycbcr, ycbcr_black, ycbcr_white).residual < rounding_levels)
      return true;
    for (std::size_t j = 0; j < i; ++j) {
      if (fit_blend(ycbcr, fills[i].ycbcr, fills[j].ycbcr).residual < rounding_levels) return true;
    }
  }
  return false;
}

/// Mean colors of 3x3 cells, for one row of cells.
void compute_cell_means(const Pixels& pixels, std::int64_t cell_row, std::vector<YCbCr>& means) {
  const std::array lines{pixels.get_clamped(3 * cell_row), pixels.get_clamped(3 * cell_row + 1),
                         pixels.get_clamped(3 * cell_row + 2)};
  for (std::size_t cell = 0; cell < means.size(); ++cell) {
    const auto repeats = [&](const Pixel* line) {
      return std::memcmp(line + 3 * cell, line + 3 * cell - 3, 3 * sizeof(Pixel)) == 0;
    };
    means[cell] =
        cell > 0 && std::ranges::all_of(lines, repeats)
            ? means[cell - 1]
            : compute_local_mean(pixels, 3 * cell_row + 1, 3 * static_cast<std::int64_t>(cell) + 1);
  }
}

/// Adds the middle row's cells whose eight neighbors match them. Equal ones in a row are joined.
void add_flat_cells(const std::array<std::vector<YCbCr>, 3>& rows,
                    std::vector<WeightedColor>& found) {
  for (std::size_t cell = 1; cell + 1 < rows[1].size(); ++cell) {
    const YCbCr ycbcr = rows[1][cell];
    const auto matches = [&](const std::vector<YCbCr>& row) {
      return is_within(ycbcr, row[cell - 1], flat_tolerance_levels) &&
             is_within(ycbcr, row[cell], flat_tolerance_levels) &&
             is_within(ycbcr, row[cell + 1], flat_tolerance_levels);
    };
    if (!std::ranges::all_of(rows, matches)) continue;
    if (found.empty() || !is_within(found.back().ycbcr, ycbcr, 0.5F)) found.push_back({ycbcr, 0});
    found.back().weight += 9;
  }
}

}  // namespace

std::vector<WeightedColor> find_exact_fills(const Pixels& pixels, const StripExecutor& executor) {
  const std::vector<ColorCount> entries = count_colors(pixels, executor);
  const std::int64_t foreground = pixels.size() - (entries.empty() ? 0 : entries[0].pixels);
  std::int64_t counted_pixels = 0;
  for (const ColorCount& entry : entries) counted_pixels += entry.pixels;
  const bool few_colors = entries.size() <= max_aliased_colors && counted_pixels == pixels.size();
  const bool unblended = counted_pixels == pixels.size() &&
                         std::ranges::count_if(entries, [](const ColorCount& entry) {
                           return !is_within(get_chroma(to_ycbcr(entry.color)), {}, 1);
                         }) <= max_aliased_chromatic_colors;

  std::vector<WeightedColor> fills;
  for (const ColorCount& entry : entries) {
    if (fills.size() == max_fills) break;
    const YCbCr ycbcr = to_ycbcr(entry.color);
    const bool blocky = entry.blocks >= 3 && entry.blocks * 50 >= entry.runs;
    const bool grid_line =
        is_gray(ycbcr) && entry.runs > 100 && entry.straight * 10 > entry.runs * 9;
    if (!entry.square && (grid_line || (!blocky && !few_colors))) continue;
    if (std::ranges::any_of(fills, [&](const auto& fill) {
          return is_within(fill.ycbcr, ycbcr, rounding_levels);
        })) {
      continue;
    }
    const bool common = blocky && ((unblended && !is_within(get_chroma(ycbcr), {}, 1)) ||
                                   entry.pixels * 50 >= foreground);
    const bool is_small_fill =
        !is_gray(ycbcr) && entry.small_squares >= 4 && 5 * entry.small_squares > entry.runs;
    if (entry.square || common || is_small_fill || !is_blend(ycbcr, fills)) {
      fills.push_back({ycbcr, static_cast<double>(entry.pixels), !entry.square});
    }
  }
  return fills;
}

std::vector<WeightedColor> find_noisy_fills(const Pixels& pixels, const StripExecutor& executor) {
  const std::int64_t cell_rows = pixels.rows() / 3;
  auto flat =
      executor.collect<WeightedColor>(cell_rows, 64, [&](auto first, auto last, auto& found) {
        std::array<std::vector<YCbCr>, 3> rows;
        rows.fill(std::vector<YCbCr>(static_cast<std::size_t>(pixels.columns() / 3)));
        for (std::int64_t row = first - 1; row <= last; ++row) {
          std::rotate(rows.begin(), rows.begin() + 1, rows.end());
          compute_cell_means(pixels, row, rows[2]);
          if (row > first) add_flat_cells(rows, found);
        }
      });
  std::vector<WeightedColor> fills;
  for (const WeightedColor& mode :
       find_modes(std::move(flat), flat_tolerance_levels, min_fill_pixels, max_fills)) {
    // Beside an edge, a whole block of chroma can be off.
    const auto is_artifact_of = [&](const WeightedColor& fill) {
      const float tolerance = mode.weight * 8 < fill.weight || mode.weight < 200
                                  ? rare_artifact_distance_levels
                                  : artifact_distance_levels;
      return std::abs(mode.ycbcr.y - fill.ycbcr.y) < 5 &&
             is_within(mode.ycbcr, fill.ycbcr, tolerance);
    };
    if (std::ranges::none_of(fills, is_artifact_of)) fills.push_back(mode);
  }
  return fills;
}

}  // namespace gridreach::vision
