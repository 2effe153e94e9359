#include "vision/image/contrast.hpp"

#include <functional>
#include <random>

#include "vision/color/rule.hpp"
#include "vision/segmentation/merges.hpp"

namespace gridreach::vision {
namespace {

/// A point is colored if its channels span this many levels.
constexpr int min_color_range_levels = 24;
/// Smaller differences are noise or shading rather than structure.
constexpr float min_structure_levels = 16;
/// The distances between the points of a pair, as fractions of the image's shorter side.
constexpr std::array pair_distances{1.0 / 128, 1.0 / 48, 1.0 / 20, 1.0 / 10};
constexpr std::size_t max_anchor_count = 6000;
constexpr std::int64_t blocks_per_side = 5;
/// A block is a finding if it loses this fraction of its contrast, in this many pairs.
constexpr double min_lost_fraction = 0.04;
constexpr std::int64_t min_lost_pairs = 12;
/// An image has continuous tone if this fraction of its colored points is textured.
constexpr double min_textured_fraction = 0.25;
/// Texture on a dark field is seldom drawn, so each such point counts this many times.
constexpr std::size_t dark_field_weight = 3;
constexpr std::size_t min_textured_points = 24;

struct Point {
  std::int64_t row = 0, column = 0;
};

bool is_colored(Rgb color) {
  const auto [low, high] = std::minmax({color.r, color.g, color.b});
  return high - low >= min_color_range_levels;
}

/// Up to `max_count` colored points, evenly drawn from a lattice of about `lattice_size` points.
std::vector<Point> find_colored_points(const Pixels& pixels, std::int64_t lattice_size,
                                       std::size_t max_count) {
  const std::int64_t stride = std::llround(std::sqrt(pixels.size() / lattice_size)) | 1;
  std::vector<Point> points;
  for (std::int64_t row = stride / 2; row < pixels.rows(); row += stride) {
    for (std::int64_t column = stride / 2; column < pixels.columns(); column += stride) {
      if (is_colored(unpack_pixel(pixels[row][column]))) points.push_back({row, column});
    }
  }
  if (points.size() <= max_count) return points;
  for (std::size_t i = 0; i < max_count; ++i) points[i] = points[i * points.size() / max_count];
  points.resize(max_count);
  return points;
}

struct BlockLoss {
  double contrast = 0, lost = 0;
  /// Bounds the lost pairs, and `length` counts them.
  Place place{};
  /// The lost pair with the largest difference in chroma.
  std::array<Rgb, 2> example{};
  float example_chroma = 0;
};

std::optional<ConfusablePair> summarize_blocks(std::vector<BlockLoss> blocks) {
  std::erase_if(blocks, [](const BlockLoss& block) {
    return block.place.length < min_lost_pairs || block.lost < min_lost_fraction * block.contrast;
  });
  if (blocks.empty()) return std::nullopt;
  std::ranges::stable_sort(blocks, std::greater{}, &BlockLoss::lost);
  ConfusablePair pair{.colors = blocks[0].example,
                      .lost_contrast = blocks[0].lost / blocks[0].contrast};
  for (BlockLoss& block : blocks) {
    block.place.length = 0;
    if (pair.places.size() < ConfusablePair::most_places) pair.places.push_back(block.place);
  }
  return pair;
}

}  // namespace

std::optional<ContrastLosses> measure_contrast_loss(const Pixels& pixels) {
  const std::int64_t block_side = std::max(pixels.min_side() / blocks_per_side,
                                           std::max(pixels.rows(), pixels.columns()) / 64) +
                                  1;
  const std::int64_t block_columns = pixels.columns() / block_side + 1;
  std::array<std::vector<BlockLoss>, all_viewers.size()> blocks;
  blocks.fill(std::vector<BlockLoss>((pixels.rows() / block_side + 1) * block_columns));
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): results must be repeatable.
  std::int64_t adjacent_difference = 0;
  std::int64_t distant_difference = 0;
  for (const auto [row, column] : find_colored_points(pixels, 200'000, max_anchor_count)) {
    const Pixel own = pixels[row][column];
    adjacent_difference += get_max_channel_difference(own, pixels.get_clamped(row + 1, column));
    distant_difference += get_max_channel_difference(
        own, pixels[random() % pixels.rows()][random() % pixels.columns()]);
    const YCbCr first = compute_local_mean(pixels, row, column);
    if (!is_colored(to_rgb(first))) continue;
    std::optional<Appearance> appearance;
    for (const double fraction : pair_distances) {
      const std::int64_t radius =
          3 + std::llround(fraction * static_cast<double>(pixels.min_side()));
      const auto displace = [&](std::int64_t index, std::int64_t size) {
        const auto offset = static_cast<std::int64_t>(random()) % (2 * radius + 1) - radius;
        return std::clamp<std::int64_t>(index + offset, 0, size - 1);
      };
      const std::int64_t other_row = displace(row, pixels.rows());
      const YCbCr second =
          compute_local_mean(pixels, other_row, displace(column, pixels.columns()));
      const float contrast = norm(first - second);
      if (contrast < min_structure_levels || !is_colored(to_rgb(second))) continue;
      ViewerSet confused = 0;
      if (!has_same_hue(first, second)) {
        if (!appearance) appearance.emplace(to_rgb(first));
        confused = find_confusing_viewers(*appearance, Appearance(to_rgb(second)), every_viewer,
                                          {.gradient = true});
      }
      for (std::size_t i = 0; i < blocks.size(); ++i) {
        BlockLoss& block = blocks[i][row / block_side * block_columns + column / block_side];
        block.contrast += contrast;
        if ((confused & get_viewer_bit(all_viewers[i])) == 0) continue;
        block.lost += contrast;
        add_edge(block.place, row, column);
        if (const float chroma = norm(get_chroma(first - second)); chroma > block.example_chroma) {
          block.example_chroma = chroma;
          block.example = {to_rgb(first), to_rgb(second)};
          block.place.row = row;
          block.place.column = column;
        }
      }
    }
  }
  if (10 * adjacent_difference > 8 * distant_difference) return std::nullopt;
  ContrastLosses losses;
  std::ranges::transform(blocks, losses.begin(), summarize_blocks);
  return losses;
}

bool has_continuous_tone(const Pixels& pixels, const Classes& classes) {
  const std::int64_t radius = std::max<std::int64_t>(4, pixels.min_side() / 150);
  const std::vector<Point> points = find_colored_points(pixels, 12'000, 600);
  std::size_t textured = 0;
  for (const Point& point : points) {
    if (classes[point.row][point.column] != no_class) continue;
    const Pixel own = pixels[point.row][point.column];
    int colored = 0;
    int equal = 0;
    int curved = 0;
    int filled = 0;
    bool is_dark_field = false;
    for (const auto& [down, across] : {Point{0, 1}, {1, 0}, {1, 1}, {1, -1}}) {
      const std::array ends{
          pixels.get_clamped(point.row - down * radius, point.column - across * radius),
          pixels.get_clamped(point.row + down * radius, point.column + across * radius)};
      for (const Pixel end : ends) {
        colored += is_colored(unpack_pixel(end)) ? 1 : 0;
        is_dark_field |= to_ycbcr(end).y < max_dark_field_luma;
        equal += get_max_channel_difference(own, end) <= 2 ? 1 : 0;
      }
      for (const std::int64_t distance : {-2 * radius, -radius, radius, 2 * radius}) {
        const std::int64_t row = point.row + down * distance;
        const std::int64_t column = point.column + across * distance;
        filled += classes.get_clamped(row, column) != no_class &&
                          is_colored(unpack_pixel(pixels.get_clamped(row, column)))
                      ? 1
                      : 0;
      }
      curved += is_within(to_ycbcr(ends[0]) + to_ycbcr(ends[1]), to_ycbcr(own) * 2, 6) ? 0 : 1;
    }
    if (colored >= 7 && equal <= 1 && curved >= 3 && filled <= 2)
      textured += is_dark_field ? dark_field_weight : 1;
  }
  return textured >= min_textured_points &&
         static_cast<double>(textured) > min_textured_fraction * static_cast<double>(points.size());
}

}  // namespace gridreach::vision
