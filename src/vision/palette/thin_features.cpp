#include "vision/palette/thin_features.hpp"

#include <algorithm>
#include <functional>

namespace gridreach::vision {
namespace {

using Kind = TileSample::Kind;

/// Mixtures of more colors than this would match any color.
constexpr std::size_t max_mixture_colors = 12;

/// A gray series contrasts with the background more than a grid line and less than text does.
constexpr float min_gray_contrast_levels = 50;
constexpr float max_gray_contrast_levels = 205;
/// In a noisy image, estimates of one color differ by less than this in luma.
constexpr float luma_noise_levels = 14;
/// Noise hides colors below this chroma among the grays, so they have fewer samples.
constexpr float max_desaturated_chroma_levels = 18;

/// A color needs this many tiles, unless it is that of a stroke.
constexpr double min_mode_samples = 3;

/// In levels.
constexpr float get_mode_radius(bool noisy) { return noisy ? 10 : 3; }

/// Whether the color is a blend of one of `colors` with `ground` and with gray or a second color.
bool is_mixture(YCbCr ycbcr, YCbCr ground, std::span<const YCbCr> colors, float tolerance) {
  const YCbCr foreground = ground.y > 128 ? ycbcr_black : ycbcr_white;
  for (std::size_t i = 0; i < colors.size(); ++i) {
    if (fit_blend(ycbcr, ground, colors[i], foreground).residual < tolerance) return true;
    for (std::size_t j = 0; j < i; ++j) {
      if (fit_blend(ycbcr, ground, colors[i], colors[j]).residual < tolerance) return true;
    }
  }
  return false;
}

std::vector<WeightedColor> select_colors(const TileSamples& sampled, Kind kind) {
  std::vector<WeightedColor> ycbcr_colors;
  for (const TileSample& sample : sampled.samples) {
    if (sample.kind == kind) ycbcr_colors.push_back({sample.ycbcr});
  }
  return ycbcr_colors;
}

/// Finds a gray data series. Text is gray too, so a series must be a sharp peak of the luma
/// histogram, with less contrast than text.
std::optional<WeightedColor> find_gray_series(const TileSamples& sampled, float radius) {
  const std::vector<WeightedColor> grays = select_colors(sampled, Kind::gray);
  const auto count_near = [&](float luma) {
    return static_cast<double>(std::ranges::count_if(
        grays, [&](const WeightedColor& gray) { return std::abs(gray.ycbcr.y - luma) <= radius; }));
  };
  for (const WeightedColor& mode : find_modes(grays, radius, 6, 4)) {
    const float luma = mode.ycbcr.y;
    const float contrast = std::abs(luma - sampled.background.y);
    // Isolated and rotated letters are not recognized as text, but share its gray.
    const auto text_count = std::ranges::count_if(sampled.samples, [&](const TileSample& sample) {
      return sample.kind == Kind::text && std::abs(sample.ycbcr.y - luma) <= radius;
    });
    const double beside =
        std::max(count_near(luma - 2.5F * radius), count_near(luma + 2.5F * radius));
    if (contrast > min_gray_contrast_levels && contrast < max_gray_contrast_levels &&
        mode.weight > 2.5 * beside && mode.weight > static_cast<double>(text_count))
      return mode;
  }
  return std::nullopt;
}

enum class ModeKind : std::uint8_t { none, trace, feature };

/// Whether a mode is a distinct color, given the `known` colors and the largest weight of any mode.
ModeKind classify_mode(const WeightedColor& mode, const TileSample& sample,
                       const std::vector<WeightedColor>& known, double max_weight, bool noisy) {
  if (mode.weight < min_mode_samples && !sample.is_stroke) return ModeKind::none;
  const YCbCr ground = sample.ground;
  const float radius = get_mode_radius(noisy);
  for (const auto& [ycbcr, weight, thin] : known) {
    const BlendFit blend = fit_blend(mode.ycbcr, ground, ycbcr);
    if (blend.residual < radius && (blend.second > 0.7F || 2 * mode.weight < max_weight))
      return ModeKind::none;
    // Noise scatters a color's chroma but not its luma, and two close colors look the same.
    if (noisy && std::abs(mode.ycbcr.y - ycbcr.y) < luma_noise_levels &&
        is_within(mode.ycbcr, ycbcr, 4.5F * radius)) {
      const bool close = is_within(mode.ycbcr, ycbcr, 2.8F * radius);
      if (mode.weight < (close ? 0.15 : 0.4) * weight) return ModeKind::none;
      if (close) return ModeKind::trace;
    }
    if (is_within(mode.ycbcr, ycbcr, 2 * radius)) return ModeKind::none;
  }
  if (!sample.is_stroke && 6 * mode.weight < max_weight && known.size() <= max_mixture_colors &&
      is_mixture(mode.ycbcr, ground, drop_weights(known), radius)) {
    const bool desaturated = is_within(get_chroma(mode.ycbcr), {}, max_desaturated_chroma_levels);
    return noisy && mode.weight >= (desaturated ? 5 : std::max(8.0, max_weight / 12))
               ? ModeKind::trace
               : ModeKind::none;
  }
  return noisy && (mode.weight < 6 || 12 * mode.weight < max_weight) ? ModeKind::trace
                                                                     : ModeKind::feature;
}

/// Sets how much of the image these colors leave unexplained.
void measure_unexplained(const TileSamples& sampled, std::span<const YCbCr> colors, bool noisy,
                         ThinFeatures& features) {
  const float tolerance = noisy ? 16 : 4;
  auto colored = static_cast<double>(sampled.filled_tiles);
  double unexplained = 0;
  std::int64_t feature_count = 0;
  std::int64_t unexplained_count = 0;
  for (const TileSample& sample : sampled.samples) {
    if (sample.kind == Kind::gray || sample.kind == Kind::text) continue;
    colored += sample.weight;
    if (sample.kind == Kind::edge || sample.kind == Kind::ramp) continue;
    ++feature_count;
    const auto blend = [&](YCbCr color) {
      return fit_blend(sample.ycbcr, sample.ground, color).residual < tolerance;
    };
    if (std::ranges::none_of(colors, blend) &&
        (colors.size() > max_mixture_colors ||
         !is_mixture(sample.ycbcr, sample.ground, colors, tolerance))) {
      unexplained += sample.weight;
      ++unexplained_count;
      features.unexplained_chroma.push_back({get_chroma(sample.ycbcr - sample.ground)});
    }
  }
  features.unexplained = colored > 0 ? unexplained / colored : 0;
  features.illegible = unexplained_count >= 12 && 4 * unexplained_count > feature_count;
}

}  // namespace

const TileSample& find_nearest_sample(YCbCr color, const TileSamples& sampled) {
  return *std::ranges::min_element(sampled.samples, {}, [&](const TileSample& sample) {
    return squared_norm(sample.ycbcr - color) + (sample.kind == Kind::color ||
                                                         sample.kind == Kind::gray ||
                                                         sample.kind == Kind::small_fill
                                                     ? 0
                                                     : 1e6F);
  });
}

ThinFeatures find_thin_features(const TileSamples& sampled, std::span<const YCbCr> fills,
                                bool noisy) {
  const std::vector<WeightedColor> colored = select_colors(sampled, Kind::color);
  const std::vector<WeightedColor> clutter = select_colors(sampled, Kind::clutter);
  const std::vector<WeightedColor> modes =
      find_modes(colored, get_mode_radius(noisy), noisy ? min_mode_samples : 1, 64);
  // Where little is plain, the few thin features that seem measurable are likely accidents.
  const bool cluttered = clutter.size() > 3 * colored.size();
  // Among many edges of fills, some look like a color by chance.
  const double max_weight =
      std::max(modes.empty() ? 0 : modes[0].weight,
               0.15 * std::ranges::count(sampled.samples, Kind::edge, &TileSample::kind));
  ThinFeatures features;
  if (!noisy && clutter.size() > std::max<std::size_t>(colored.size(), 20)) {
    extend_ramp(features.ramp, drop_weights(clutter));
    if (4 * features.ramp.size() < clutter.size() && !is_volumetric(features.ramp)) return features;
    features.ramp.clear();
  }
  std::vector<WeightedColor> known;
  for (const YCbCr fill : fills) known.push_back({fill, 2 * max_weight});
  for (const WeightedColor& mode : modes) {
    const ModeKind kind =
        classify_mode(mode, find_nearest_sample(mode.ycbcr, sampled), known, max_weight, noisy);
    if (kind == ModeKind::none) continue;
    if (kind == ModeKind::trace || cluttered) {
      features.traces.push_back(mode.ycbcr);
      continue;
    }
    features.colors.push_back(mode);
    known.push_back(mode);
  }
  for (const WeightedColor& fill : select_colors(sampled, Kind::small_fill)) {
    const auto is_similar = [&](const WeightedColor& color) {
      return is_within(color.ycbcr, fill.ycbcr, min_small_fill_distance_levels);
    };
    if (std::ranges::none_of(known, is_similar))
      features.colors.push_back(known.emplace_back(fill.ycbcr, 8 * min_mode_samples));
  }
  // Chroma noise scatters the samples of one color, but keeps their hue and luma. Black text on a
  // fill takes on its hue.
  std::erase_if(features.traces, [&](YCbCr trace) {
    return std::ranges::any_of(known, [&](const WeightedColor& color) {
      return has_same_hue(trace, color.ycbcr) &&
             (std::abs(trace.y - color.ycbcr.y) < luma_noise_levels || 4 * trace.y < color.ycbcr.y);
    });
  });
  const auto gray =
      features.colors.empty() ? std::nullopt : find_gray_series(sampled, noisy ? 8 : 2);
  if (gray && std::ranges::none_of(known, [&](const auto& color) {
        return is_within(color.ycbcr, gray->ycbcr, 20);
      })) {
    const double median_weight = features.colors[features.colors.size() / 2].weight;
    if (gray->weight > 0.35 * median_weight && gray->weight < 4 * median_weight) {
      features.colors.push_back(*gray);
    } else if (noisy) {
      features.traces.push_back(gray->ycbcr);
    }
  }
  measure_unexplained(sampled, drop_weights(known), noisy, features);
  return features;
}

}  // namespace gridreach::vision
