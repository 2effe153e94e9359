#include "vision/segmentation/texture.hpp"

#include <array>

#include "gridreach/regions.hpp"

namespace gridreach::vision {
namespace {

/// What one class borders on.
struct Neighbors {
  std::int64_t blends = 0, background = 0, fills = 0;

  [[nodiscard]] std::int64_t all() const { return blends + background + fills; }
};

/// The distance between sampled rows.
std::int64_t get_row_stride(const Classes& classes) { return classes.size() / 200'000 + 1; }

std::array<Neighbors, 256> sample_neighbors(const Palette& palette) {
  const Classes& classes = palette.classes;
  const auto background = find_background_class(palette.colors);
  std::array<Neighbors, 256> neighbors{};
  const auto add_neighbor = [&](std::uint8_t own, std::uint8_t other) {
    Neighbors& of = neighbors[own];
    ++(other == no_class ? of.blends : other == background ? of.background : of.fills);
  };
  for (std::int64_t row = 0; row < classes.rows(); row += get_row_stride(classes)) {
    const std::uint8_t* own = classes[row];
    const std::uint8_t* below = classes.get_clamped(row + 1);
    for (std::int64_t column = 0; column + 1 < classes.columns(); ++column) {
      for (const std::uint8_t other : {own[column + 1], below[column]}) {
        if (other == own[column]) continue;
        add_neighbor(own[column], other);
        add_neighbor(other, own[column]);
      }
    }
  }
  return neighbors;
}

}  // namespace

Texture classify_texture(const Palette& palette, const StripExecutor& executor) {
  const Classes& classes = palette.classes;
  const auto neighbors = sample_neighbors(palette);
  const std::vector<YCbCr> ycbcr_colors = get_class_colors(palette.colors);
  std::int64_t edges = 0;
  std::int64_t sharp = 0;
  for (std::size_t i = 0; i < ycbcr_colors.size(); ++i) {
    if (i == find_background_class(palette.colors)) continue;
    // Gray on the background is text, whose edges say nothing about the map's.
    edges += is_gray(ycbcr_colors[i]) ? neighbors[i].fills : neighbors[i].all();
    sharp += neighbors[i].fills + (is_gray(ycbcr_colors[i]) ? 0 : neighbors[i].background);
  }
  const std::uint64_t patches = count(
      classes.view(),
      {.nodata = no_class, .threads = executor.threads(), .checkpoint = executor.checkpoint()});
  const auto budget = static_cast<std::uint64_t>(std::max<std::int64_t>(classes.size(), 2'000'000));
  const bool too_many = patches > budget / 64 ||
                        static_cast<std::uint64_t>(edges * get_row_stride(classes)) > budget / 4;
  if (!palette.noisy && 10 * sharp > 9 * edges && (patches > 300 || too_many))
    return Texture::cells;
  return too_many ? Texture::fragments : Texture::areas;
}

void remove_text_classes(Palette& palette, const StripExecutor& executor) {
  const auto background = find_background_class(palette.colors);
  const std::vector<YCbCr> ycbcr_colors = get_class_colors(palette.colors);
  std::array<bool, 256> gray{};
  for (std::size_t i = 0; i < ycbcr_colors.size(); ++i)
    gray[i] = i != background && is_gray(ycbcr_colors[i]);
  if (std::ranges::count(gray, true) == 0) return;
  const auto neighbors = sample_neighbors(palette);
  std::array<bool, 256> is_text{};
  is_text[no_class] = true;
  for (std::size_t i = 0; i < ycbcr_colors.size(); ++i)
    is_text[i] = gray[i] && 10 * neighbors[i].fills < 6 * neighbors[i].all();

  const Classes& classes = palette.classes;
  // The blends of a letter can match a gray class of the map, but they border on no other class.
  const auto is_in_letter = [&](std::int64_t row, std::int64_t column) {
    bool beside_text = false;
    for (const std::uint8_t other :
         {classes.get_clamped(row - 1, column), classes.get_clamped(row + 1, column),
          classes.get_clamped(row, column - 1), classes.get_clamped(row, column + 1)}) {
      if (!is_text[other] && other != background && other != classes[row][column]) return false;
      beside_text |= is_text[other];
    }
    return beside_text;
  };
  Classes kept(classes.rows(), classes.columns());
  executor.for_each_strip(
      classes.rows(), get_strip_rows(classes.columns()), [&](auto first, auto last) {
        std::copy(classes[first], classes[last], kept[first]);
        for (std::int64_t row = first; row < last; ++row) {
          const std::uint8_t* own = classes[row];
          for (std::int64_t column = 0; column < classes.columns(); ++column) {
            if (gray[own[column]] && (is_text[own[column]] || is_in_letter(row, column)))
              kept[row][column] = no_class;
          }
        }
      });
  palette.classes = std::move(kept);
}

}  // namespace gridreach::vision
