#include "vision/palette/tile_samples.hpp"

#include <array>
#include <limits>
#include <ranges>

namespace gridreach::vision {
namespace {

using Kind = TileSample::Kind;

constexpr std::int64_t max_samples = 16'000;
/// A ridge differs from its ground by more than this, and a ruled line varies by less.
constexpr float min_ridge_height_levels = 20;
/// Chroma that subpixel text rendering adds to each side of a stroke.
constexpr float min_fringe_chroma_levels = 8;
/// Limits within which a color can be estimated from a JPEG's chroma and luma sums.
constexpr float min_peak_luma_levels = 12;
constexpr float min_coverage_pixels = 4;
constexpr float min_hue_coherence = 0.92F;
constexpr float min_hue_cosine = 0.93F;
constexpr float max_gamut_excess_levels = 40;

struct Position {
  std::int64_t row = 0, column = 0;
};

/// The chroma of a pixel beside a thin feature. Its true luma is the ground's, so any luma offset
/// is due to clipping, which is undone in the saturated channels.
YCbCr unclip_chroma(Rgb color, YCbCr offset) {
  const auto cut = [limit = offset.y < 0 ? 255 : 0](std::uint8_t level) {
    return level == limit ? 1.0F : 0.0F;
  };
  const YCbCr lost = to_ycbcr(cut(color.r), cut(color.g), cut(color.b));
  return get_chroma(lost.y > 0 ? offset - lost * (offset.y / std::max(lost.y, 0.25F)) : offset);
}

class Sampler {
 public:
  Sampler(const Pixels& pixels, const Classes& classes, std::span<const YCbCr> fills,
          YCbCr background, const ImageStatistics& statistics)
      : pixels_(pixels),
        classes_(classes),
        fills_(fills),
        background_(background),
        statistics_(statistics) {}

  [[nodiscard]] TileSample sample_tile(Position corner, ClassSet near_classes) const {
    std::vector<YCbCr> near;
    for (const std::size_t index : list_classes(near_classes)) near.push_back(fills_[index]);
    const std::optional<YCbCr> in_ramp = find_nearby_ramp_color(corner);
    if (in_ramp) near.push_back(*in_ramp);
    const bool has_no_fill = near.empty();
    if (has_no_fill) near.push_back(background_);

    const Position position = find_outlier(corner, near);
    const YCbCr peak = get_color(position.row, position.column);
    const YCbCr ycbcr =
        statistics_.noisy ? compute_local_mean(pixels_, position.row, position.column) : peak;

    if (is_edge(ycbcr, near)) {
      if (in_ramp) return {Kind::ramp};
      const bool alone = near.size() == 1 && is_within(near[0], background_, 1);
      if (!alone || !is_ridge(position, background_) || is_ruled(position)) return {};
      return {is_in_text(position) ? Kind::text : Kind::gray,
              {.y = peak.y},
              background_,
              1,
              false,
              position.row,
              position.column};
    }
    // The frame of a gradient has no one ground to be measured against.
    if (is_ramp_blend(ycbcr) || (in_ramp && statistics_.noisy && near.size() > 1))
      return {Kind::ramp};
    const YCbCr ground =
        near.size() == 1 ? near[0] : find_dominant_fill(position).value_or(near[0]);
    if (has_no_fill)
      return {Kind::clutter, statistics_.noisy ? ycbcr : get_color(corner.row, corner.column),
              ground};
    if (!statistics_.noisy) {
      if (near.size() == 1 && is_fringe(position, ground)) return {};
      return {Kind::color, peak, ground, 1, is_stroke(position), position.row, position.column};
    }

    if (const auto fill = find_small_fill(corner, near)) return *fill;
    if (!is_ridge(position, ground)) return {};
    const TileSample feature = estimate_color(position, ground);
    return is_ramp_blend(feature.ycbcr) ? TileSample{Kind::ramp} : feature;
  }

  [[nodiscard]] bool is_annotation(Position position) const {
    const auto is_background = [&](std::int64_t down, std::int64_t across) {
      return is_within(get_color(position.row + down, position.column + across), background_, 12);
    };
    return (is_background(-4, 0) || is_background(4, 0) || is_background(0, -4) ||
            is_background(0, 4)) &&
           (is_ruled(position) || is_in_text(position));
  }

 private:
  [[nodiscard]] std::optional<TileSample> find_small_fill(Position corner,
                                                          const std::vector<YCbCr>& near) const {
    constexpr int side = 4;
    for (auto row = corner.row; row < std::min(corner.row + Tiles::side, pixels_.rows());
         row += 2) {
      for (auto column = corner.column;
           column < std::min(corner.column + Tiles::side, pixels_.columns() - side); column += 2) {
        const Pixel pixel = pixels_[row][column];
        if (std::count(&pixels_[row][column], &pixels_[row][column + side], pixel) < side ||
            is_gray(to_ycbcr(pixel)) || !is_flat(pixels_, row, column, side))
          continue;
        const auto is_similar = [&](YCbCr fill) {
          return is_within(to_ycbcr(pixel), fill, min_small_fill_distance_levels);
        };
        if (std::ranges::none_of(near, is_similar))
          return TileSample{.kind = Kind::small_fill,
                            .ycbcr = to_ycbcr(pixel),
                            .ground = near[0],
                            .row = row,
                            .column = column};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_stroke(Position position) const {
    constexpr std::int64_t min_stroke_pixels = 7;
    const Pixel* line = pixels_[position.row];
    std::int64_t left = position.column;
    std::int64_t right = left + 1;
    while (left > 0 && right - left < min_stroke_pixels && line[left - 1] == line[position.column])
      --left;
    while (right < pixels_.columns() && right - left < min_stroke_pixels &&
           line[right] == line[left])
      ++right;
    return right - left == min_stroke_pixels &&
           pixels_.get_clamped(position.row - 4, position.column) ==
               pixels_.get_clamped(position.row + 4, position.column);
  }

  [[nodiscard]] YCbCr get_color(std::int64_t row, std::int64_t column) const {
    return to_ycbcr(pixels_.get_clamped(row, column));
  }

  /// A color of the ramp in the tile or beside it.
  [[nodiscard]] std::optional<YCbCr> find_nearby_ramp_color(Position corner) const {
    if (statistics_.ramp.empty()) return std::nullopt;
    for (const Position offset :
         {Position{4, 4}, Position{-4, 4}, Position{12, 4}, Position{4, -4}, Position{4, 12}}) {
      const YCbCr ycbcr = get_color(corner.row + offset.row, corner.column + offset.column);
      if (!is_gray(ycbcr) && is_on_ramp(statistics_.ramp, ycbcr, 2 * ramp_spacing_levels))
        return ycbcr;
    }
    return std::nullopt;
  }

  /// The tile's pixel that is farthest from all of `near`.
  [[nodiscard]] Position find_outlier(Position corner, const std::vector<YCbCr>& near) const {
    Position best = corner;
    float farthest = 0;
    const std::int64_t right = std::min(corner.column + Tiles::side, pixels_.columns());
    for (auto row = corner.row; row < std::min(corner.row + Tiles::side, pixels_.rows()); ++row) {
      for (std::int64_t column = corner.column; column < right; ++column) {
        if (classes_[row][column] != no_class) continue;
        const YCbCr ycbcr = to_ycbcr(pixels_[row][column]);
        float distance = std::numeric_limits<float>::max();
        for (const YCbCr fill : near) distance = std::min(distance, squared_norm(ycbcr - fill));
        if (distance > farthest) {
          farthest = distance;
          best = {row, column};
        }
      }
    }
    return best;
  }

  /// Whether the color's chroma is a mix of two of `near` with gray or the background. Resampling
  /// and compression overshoot such mixes by a part of the step.
  [[nodiscard]] bool is_edge(YCbCr ycbcr, const std::vector<YCbCr>& near) const {
    for (std::size_t i = 0; i < near.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        const YCbCr a = get_chroma(near[i]);
        const YCbCr b = get_chroma(near[j]);
        const float tolerance = statistics_.noisy ? 7 + 0.15F * norm(a - b) + 0.12F * norm(a) : 3;
        for (const YCbCr third : {YCbCr{}, get_chroma(background_)}) {
          const YCbCr center = (a + b + third) * (1.0F / 3);
          const auto stretched = [&](YCbCr corner) { return corner + (corner - center) * 0.2F; };
          if (fit_blend(get_chroma(ycbcr), stretched(third), stretched(a), stretched(b)).residual <
              tolerance)
            return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool is_ramp_blend(YCbCr ycbcr) const {
    return std::ranges::any_of(statistics_.ramp, [&](YCbCr step) {
      return is_within(ycbcr, step, (statistics_.noisy ? 4 : 2) * ramp_spacing_levels) ||
             fit_blend(ycbcr, step, background_).residual < ramp_spacing_levels ||
             fit_blend(ycbcr, step, ycbcr_black).residual < ramp_spacing_levels;
    });
  }

  /// Whether the position is a local maximum of contrast, rather than a slope at the tile boundary.
  [[nodiscard]] bool is_ridge(Position position, YCbCr ground) const {
    const float height = norm(get_color(position.row, position.column) - ground);
    for (std::int64_t row = position.row - 2; row <= position.row + 2; ++row) {
      for (std::int64_t column = position.column - 2; column <= position.column + 2; ++column) {
        if (!is_within(get_color(row, column), ground, 1.1F * height)) return false;
      }
    }
    return height > min_ridge_height_levels;
  }

  [[nodiscard]] bool is_ruled(Position position) const {
    const float luma = get_color(position.row, position.column).y;
    const auto runs = [&](std::int64_t down, std::int64_t across) {
      const auto matches = [&](std::int64_t steps) {
        return std::abs(get_color(position.row + steps * down, position.column + steps * across).y -
                        luma) < min_ridge_height_levels;
      };
      // Solid, or dashed for a longer distance.
      return std::ranges::all_of(std::array{4, 8, 12, 16}, matches) ||
             std::ranges::count_if(std::views::iota(2, 26),
                                   [&](int i) { return matches(3 * i); }) >= 10;
    };
    return runs(0, 1) || runs(0, -1) || runs(1, 0) || runs(-1, 0);
  }

  /// Whether the row or column crosses several strokes nearby, as it does in text.
  [[nodiscard]] bool is_in_text(Position position) const {
    const float half = std::abs(get_color(position.row, position.column).y - background_.y) / 2;
    const std::int64_t radius = std::clamp<std::int64_t>(pixels_.min_side() / 36, 10, 60);
    const auto count_strokes = [&](std::int64_t down, std::int64_t across) {
      int strokes = 0;
      bool in_stroke = false;
      for (std::int64_t i = -radius; i <= radius; ++i) {
        const bool is_foreground =
            std::abs(get_color(position.row + i * down, position.column + i * across).y -
                     background_.y) > half;
        strokes += is_foreground && !in_stroke ? 1 : 0;
        in_stroke = is_foreground;
      }
      return strokes;
    };
    return count_strokes(0, 1) > 2 || count_strokes(1, 0) > 3;
  }

  /// Screenshots give gray text orange and blue fringes, which cancel along the row.
  [[nodiscard]] bool is_fringe(Position position, YCbCr ground) const {
    const YCbCr own = get_chroma(get_color(position.row, position.column) - ground);
    const auto opposes = [&](int offset) {
      const YCbCr other = get_chroma(get_color(position.row, position.column + offset) - ground);
      return dot(own, other) < -0.6F * norm(own) * norm(other) &&
             norm(other) > min_fringe_chroma_levels;
    };
    return std::ranges::any_of(std::array{-3, -2, -1, 1, 2, 3}, opposes);
  }

  [[nodiscard]] std::optional<YCbCr> find_dominant_fill(Position position) const {
    std::array<int, max_classes> counts{};
    for (std::int64_t row = position.row - 8; row <= position.row + 8; row += 2) {
      for (std::int64_t column = position.column - 8; column <= position.column + 8; column += 2) {
        const std::uint8_t index = classes_.get_clamped(row, column);
        if (index != no_class) ++counts[index];
      }
    }
    const auto* dominant = std::ranges::max_element(counts);
    if (*dominant == 0) return std::nullopt;
    return fills_[static_cast<std::size_t>(dominant - counts.begin())];
  }

  /// JPEG blurs a thin feature's chroma but preserves its sum. The ratio of the windowed chroma and
  /// luma sums, times the peak luma, therefore restores it.
  [[nodiscard]] TileSample estimate_color(Position position, YCbCr ground) const {
    constexpr std::array<float, 13> window{.3F, .6F, .85F, 1, 1, 1, 1, 1, 1, 1, .85F, .6F, .3F};
    constexpr std::int64_t radius = window.size() / 2;
    const float peak_luma = get_color(position.row, position.column).y - ground.y;
    const YCbCr around = compute_local_mean(pixels_, position.row, position.column);
    const YCbCr own = get_chroma(around - ground);
    YCbCr sum;
    YCbCr strong;
    float strong_length = 0;
    float top = 0;
    float top_count = 0;
    for (std::int64_t down = -radius; down <= radius; ++down) {
      for (std::int64_t across = -radius; across <= radius; ++across) {
        const Rgb color =
            unpack_pixel(pixels_.get_clamped(position.row + down, position.column + across));
        YCbCr offset = to_ycbcr(color) - ground;
        if (offset.y / peak_luma < 0.2F) offset = unclip_chroma(color, offset);
        const YCbCr part = offset * (window[down + radius] * window[across + radius]);
        sum += part;
        if (squared_norm(get_chroma(offset)) > 0.15F * squared_norm(own)) {
          strong += get_chroma(part);
          strong_length += norm(get_chroma(part));
        }
        if (std::abs(offset.y - peak_luma) < 14 &&
            std::abs(offset.y - peak_luma) < 0.3F * std::abs(peak_luma)) {
          top += offset.y;
          ++top_count;
        }
      }
    }

    const bool pure =
        norm(strong) > min_hue_coherence * strong_length &&
        dot(own, get_chroma(sum)) > min_hue_cosine * norm(own) * norm(get_chroma(sum));
    if (!pure || std::abs(peak_luma) < min_peak_luma_levels ||
        sum.y / peak_luma < min_coverage_pixels)
      return {Kind::clutter, around, ground};
    YCbCr estimate = sum * (top / top_count / sum.y);
    estimate += ground;
    const YCbCr color = to_ycbcr(to_rgb(estimate));
    if (!is_within(color, estimate, max_gamut_excess_levels))
      return {Kind::clutter, around, ground};
    return {Kind::color, color, ground, 1, false, position.row, position.column};
  }

  const Pixels& pixels_;
  const Classes& classes_;
  std::span<const YCbCr> fills_;
  YCbCr background_;
  const ImageStatistics& statistics_;
};

}  // namespace

bool is_annotation(const Pixels& pixels, const Classes& classes, std::uint8_t index,
                   YCbCr background) {
  const ImageStatistics statistics;
  const Sampler sampler(pixels, classes, {}, background, statistics);
  std::int64_t count = 0;
  std::int64_t annotation_count = 0;
  const std::uint8_t* end = classes[classes.rows()];
  for (const std::uint8_t* next = classes[0]; (next = std::find(next, end, index)) != end;
       ++count) {
    const std::int64_t offset = next - classes[0];
    annotation_count +=
        sampler.is_annotation({offset / classes.columns(), offset % classes.columns()}) ? 1 : 0;
    next += std::min(classes.size() / 1000 + 1, end - next);
  }
  return 3 * annotation_count > 2 * count;
}

TileSamples sample_tiles(const Pixels& pixels, const Classes& classes, std::span<const YCbCr> fills,
                         YCbCr background, const ImageStatistics& statistics,
                         const StripExecutor& executor) {
  const Tiles tiles(classes, executor);
  const auto& plane = tiles.get_plane();
  ClassSet colored = 0;
  for (std::size_t i = 0; i < fills.size(); ++i) {
    if (!is_gray(fills[i]) && !is_within(fills[i], background, 1)) colored |= ClassSet{1} << i;
  }
  TileSamples found{.background = background};
  std::int64_t unclassified_tiles = 0;
  for (const Tiles::Tile& tile : std::span(plane[0], static_cast<std::size_t>(plane.size()))) {
    unclassified_tiles += tile.has_unclassified ? 1 : 0;
    found.filled_tiles += !tile.has_unclassified && (tile.classes & colored) != 0 ? 1 : 0;
  }
  const std::int64_t sampling_period = unclassified_tiles / max_samples + 1;
  const Sampler sampler(pixels, classes, fills, background, statistics);
  found.samples =
      executor.collect<TileSample>(plane.rows(), 8, [&](auto first, auto last, auto& samples) {
        for (std::int64_t row = first; row < last; ++row) {
          for (std::int64_t column = 0; column < plane.columns(); ++column) {
            if (!plane[row][column].has_unclassified) continue;
            const auto hash = static_cast<std::uint32_t>(row * 7919 + column) * 0x9E3779B1U;
            if (hash > std::numeric_limits<std::uint32_t>::max() / sampling_period) continue;
            const ClassSet near = tiles.get_nearby_classes(row, column);
            TileSample sample =
                sampler.sample_tile({row * Tiles::side, column * Tiles::side}, near);
            sample.weight = static_cast<float>(sampling_period);
            if (sample.row < 0)
              std::tie(sample.row, sample.column) =
                  std::pair(row * Tiles::side, column * Tiles::side);
            if (sample.kind != Kind::edge || (near & colored) != 0) samples.push_back(sample);
          }
        }
      });
  return found;
}

}  // namespace gridreach::vision
