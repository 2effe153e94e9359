#include "vision/palette/palette.hpp"

#include <utility>

#include "vision/color/rule.hpp"
#include "vision/image/contrast.hpp"
#include "vision/image/statistics.hpp"
#include "vision/palette/fills.hpp"
#include "vision/palette/overlays.hpp"
#include "vision/palette/thin_features.hpp"

namespace gridreach::vision {
namespace {

constexpr double max_unexplained_fraction = 0.2;
constexpr double min_gradient_fraction = 0.1;
/// More thin features than this take their colors from a color map.
constexpr std::size_t max_thin_colors = 24;
/// Beside continuous tone, a color in fewer tiles is an icon or a speck of the texture.
constexpr double min_tiles_beside_texture = 10;

// In CIEDE2000, as measured on generated JPEG figures.
constexpr double noisy_fill_error = 0.2;
constexpr double noisy_ramp_error = 0.6;
double get_noisy_feature_error(double samples) { return 0.6 + 5 / std::sqrt(samples); }

/// Moves the fills that are only steps of a gradient to its ramp.
void move_to_ramp(std::vector<WeightedColor>& fills, ImageStatistics& statistics,
                  const Pixels& pixels) {
  const bool too_many = fills.size() > max_classes;
  const YCbCr corner = to_ycbcr(pixels[0][0]);
  std::vector<YCbCr> steps;
  std::erase_if(fills, [&](const WeightedColor& fill) {
    // Gray ramps are mostly shadows, and the page is no step even where a ramp reaches white.
    const bool exempt =
        is_gray(fill.ycbcr) &&
        (statistics.smooth_fraction < min_gradient_fraction || is_within(fill.ycbcr, corner, 2));
    const bool is_step =
        too_many ? !is_within(fill.ycbcr, corner, 2)
                 : !exempt && is_on_ramp(statistics.ramp, fill.ycbcr,
                                         (statistics.noisy ? 2.5F : 1.3F) * ramp_spacing_levels);
    if (!is_step) return false;
    steps.push_back(fill.ycbcr);
    statistics.smooth_fraction += fill.weight / static_cast<double>(pixels.size());
    return true;
  });
  extend_ramp(statistics.ramp, steps);
}

/// Whether some fills come in several shades, as WebP leaves them, block by block, with no ringing.
bool has_block_drift(const std::vector<WeightedColor>& fills) {
  std::size_t shades = 0;
  for (auto fill = fills.begin(); fill != fills.end(); ++fill) {
    shades += std::any_of(fills.begin(), fill,
                          [&](const WeightedColor& commoner) {
                            return is_within(fill->ycbcr, commoner.ycbcr, 4.5F) &&
                                   3 * fill->weight < commoner.weight;
                          })
                  ? 1
                  : 0;
  }
  return shades > 0 && 8 * shades >= fills.size();
}

std::vector<WeightedColor> find_fills(const Pixels& pixels, ImageStatistics& statistics,
                                      const StripExecutor& executor) {
  std::vector<WeightedColor> fills;
  if (!statistics.noisy) {
    fills = find_exact_fills(pixels, executor);
    statistics.noisy = statistics.faint_steps &&
                       statistics.smooth_fraction < min_gradient_fraction && has_block_drift(fills);
  }
  if (statistics.noisy) fills = find_noisy_fills(pixels, executor);
  move_to_ramp(fills, statistics, pixels);
  return fills;
}

/// Whether a pixel has light surroundings, as a feature drawn on a page does and the signal in a
/// dark-field image does not.
bool is_on_page(const Pixels& pixels, std::int64_t row, std::int64_t column) {
  constexpr float min_page_luma = 176;
  int light_count = 0;
  for (std::int64_t down = -9; down <= 9; down += 3) {
    for (std::int64_t across = -9; across <= 9; across += 3) {
      light_count +=
          to_ycbcr(pixels.get_clamped(row + down, column + across)).y > min_page_luma ? 1 : 0;
    }
  }
  return light_count >= 16;
}

/// Whether some two of the hues could be confusable at equal luma. Compression keeps the hue of a
/// thin feature even where it destroys its chroma, so this bounds what the feature can hide.
bool has_confusable_hues(const std::vector<WeightedColor>& unexplained,
                         const std::vector<PaletteColor>& known) {
  constexpr float test_chroma_levels = 50;
  const auto normalize = [](YCbCr color) {
    return get_chroma(color) * (test_chroma_levels / norm(get_chroma(color)));
  };
  std::vector<WeightedColor> hues;
  for (const WeightedColor& sample : unexplained) {
    if (!is_gray(sample.ycbcr)) hues.push_back({normalize(sample.ycbcr)});
  }
  hues = find_modes(hues, test_chroma_levels / 3,
                    std::max(3.0, 0.04 * static_cast<double>(hues.size())), 12);
  const std::size_t unexplained_count = hues.size();
  for (const YCbCr color : get_class_colors(known)) {
    if (!is_gray(color)) hues.push_back({normalize(color)});
  }
  for (std::size_t i = 0; i < unexplained_count; ++i) {
    for (std::size_t j = i + 1; j < hues.size(); ++j) {
      if (is_within(hues[i].ycbcr, hues[j].ycbcr, 0.7F * test_chroma_levels)) continue;
      for (const float luma : {100.0F, 115.0F, 130.0F, 145.0F, 160.0F}) {
        const Rgb first = to_rgb(hues[i].ycbcr + YCbCr{.y = 130});
        const Rgb second = to_rgb(hues[j].ycbcr + YCbCr{.y = luma});
        if (confusable(first, second, Viewer::protan) || confusable(first, second, Viewer::deutan))
          return true;
      }
    }
  }
  return false;
}

}  // namespace

void match_source_colors(std::vector<PaletteColor>& colors, std::span<const Rgb> sources) {
  constexpr float max_residual_levels = 2.5F;
  constexpr float min_opacity = 0.08F;
  const auto background = find_background_class(colors);
  // The axes often have a color of their own, which is then the most frequent.
  const std::array grounds{background ? to_ycbcr(colors[*background].color) : ycbcr_white,
                           !colors.empty() && colors[0].role == ColorRole::fill
                               ? to_ycbcr(colors[0].color)
                               : ycbcr_white};
  for (PaletteColor& entry : colors) {
    if (entry.role != ColorRole::fill && entry.role != ColorRole::mark) continue;
    float min_cost = 1e9;
    for (const Rgb source : sources) {
      for (const YCbCr ground : grounds) {
        const BlendFit fit = fit_blend(to_ycbcr(entry.color), ground, to_ycbcr(source));
        const float cost = fit.residual + 2 * (1 - fit.second);
        if (fit.residual > max_residual_levels || fit.second < min_opacity || cost >= min_cost)
          continue;
        min_cost = cost;
        entry.source = source;
        entry.opacity = source == entry.color ? 1 : fit.second;
      }
    }
  }
}

Palette find_palette(const Pixels& pixels, const StripExecutor& executor) {
  ImageStatistics statistics = compute_statistics(pixels, executor);
  Palette palette;

  std::vector<WeightedColor> weighted = find_fills(pixels, statistics, executor);
  const std::vector<YCbCr> fills = drop_weights(weighted);
  palette.noisy = statistics.noisy;
  palette.classes = classify(pixels, fills, statistics.noisy, executor);
  const auto background = find_background(palette.classes, fills);

  const bool textured = statistics.photograph || has_continuous_tone(pixels, palette.classes);
  const YCbCr ground = background ? fills[*background] : ycbcr_white;
  TileSamples sampled = sample_tiles(pixels, palette.classes, fills, ground, statistics, executor);
  const std::size_t sample_count = sampled.samples.size();
  if (textured) {
    std::erase_if(sampled.samples, [&](const TileSample& sample) {
      return sample.kind == TileSample::Kind::clutter || sample.ground.y < max_dark_field_luma ||
             !is_on_page(pixels, sample.row, sample.column);
    });
  }
  ThinFeatures features = find_thin_features(sampled, fills, statistics.noisy);
  if (textured) {
    features.traces.clear();
    std::erase_if(features.colors, [](const WeightedColor& color) {
      return color.weight < min_tiles_beside_texture;
    });
  }
  // Dots that take their colors from a color bar come out a little off it.
  std::erase_if(features.colors, [&](const WeightedColor& mark) {
    return statistics.noisy && is_on_ramp(statistics.ramp, mark.ycbcr, 6 * ramp_spacing_levels);
  });
  const bool unexplained = features.unexplained > max_unexplained_fraction;
  palette.continuous = textured || unexplained || features.illegible;
  palette.has_regions =
      !textured && !unexplained && statistics.smooth_fraction <= min_gradient_fraction;
  if (unexplained) {
    for (const WeightedColor& mode : std::exchange(features.colors, {}))
      features.traces.push_back(mode.ycbcr);
  }
  if (features.colors.size() > max_thin_colors ||
      fills.size() + features.colors.size() > max_classes) {
    features.ramp = drop_weights(std::exchange(features.colors, {}));
  }
  extend_ramp(statistics.ramp, features.ramp);
  palette.has_regions &= features.ramp.empty();
  // The colors of channels that add on black do not lie on one scale.
  const auto is_dark = [](YCbCr color) { return color.y < max_dark_field_luma; };
  if (textured && (statistics.photograph || is_volumetric(statistics.ramp) ||
                   std::ranges::any_of(statistics.ramp, is_dark)))
    statistics.ramp.clear();

  const auto add = [&](auto& colors, const std::vector<YCbCr>& ycbcr_colors, ColorRole role,
                       double error) {
    for (const YCbCr ycbcr : ycbcr_colors)
      colors.push_back(
          {to_rgb(ycbcr), role, statistics.noisy ? error : 0, role == ColorRole::mark});
  };
  add(palette.colors, fills, ColorRole::fill, noisy_fill_error);
  for (std::size_t i = 0; i < fills.size(); ++i) {
    palette.colors[i].thin = weighted[i].thin;
    if (weighted[i].thin && is_gray(fills[i]) &&
        is_annotation(pixels, palette.classes, static_cast<std::uint8_t>(i), ground)) {
      palette.colors[i].role = ColorRole::annotation;
    }
  }
  locate_classes(palette.classes, palette.colors);
  for (const auto& [ycbcr, samples, thin] : features.colors) {
    add(palette.colors, {ycbcr}, ColorRole::mark, get_noisy_feature_error(samples));
    const TileSample& sample = find_nearest_sample(ycbcr, sampled);
    palette.colors.back().place = make_square_place(pixels, sample.row, sample.column);
    // Thin features in a noisy image are not known well enough to tell overlays.
    if (!statistics.noisy) weighted.push_back({ycbcr, Tiles::side * samples});
  }

  const std::vector<bool> overlaid = find_overlays(weighted, statistics.noisy ? 2.5F : 1.3F);
  for (std::size_t i = 0; i < overlaid.size(); ++i) {
    if (overlaid[i]) palette.colors[i].role = ColorRole::overlay;
  }
  for (PaletteColor& entry : palette.colors) {
    if (textured && entry.thin && !is_on_page(pixels, entry.place.row, entry.place.column))
      entry.role = ColorRole::annotation;
  }
  if (background) palette.colors[*background].role = ColorRole::background;
  add(palette.colors, statistics.ramp, ColorRole::ramp, noisy_ramp_error);
  add(palette.traces, features.traces, ColorRole::mark, noisy_fill_error);
  // The outline of a textured area always leaves a few samples unexplained.
  if ((unexplained || features.illegible) &&
      (!textured || 8 * features.unexplained_chroma.size() > sample_count) &&
      has_confusable_hues(features.unexplained_chroma, palette.colors)) {
    palette.doubt =
        "some of its lines or dots have hues that may be confusable, but no color that can be "
        "measured";
  }
  if (!features.colors.empty()) {
    palette.classes = {};
    palette.classes =
        classify(pixels, get_class_colors(palette.colors), statistics.noisy, executor);
  }
  return palette;
}

std::vector<YCbCr> get_class_colors(const std::vector<PaletteColor>& colors) {
  std::vector<YCbCr> ycbcr_colors;
  for (const PaletteColor& entry : colors) {
    if (entry.role != ColorRole::ramp) ycbcr_colors.push_back(to_ycbcr(entry.color));
  }
  return ycbcr_colors;
}

std::optional<std::uint8_t> find_background_class(const std::vector<PaletteColor>& colors) {
  const auto entry = std::ranges::find(colors, ColorRole::background, &PaletteColor::role);
  if (entry == colors.end()) return std::nullopt;
  return static_cast<std::uint8_t>(entry - colors.begin());
}

}  // namespace gridreach::vision
