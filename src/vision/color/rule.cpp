#include "vision/color/rule.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gridreach {
namespace {

constexpr double degree = std::numbers::pi / 180;

constexpr double square(double x) { return x * x; }

double compute_chroma(double a, double b) { return std::sqrt(a * a + b * b); }

/// Near 0 for dull colors and near 1 for vivid ones.
double compute_chroma_weight(double chroma) {
  const double seventh = square(square(chroma)) * square(chroma) * chroma;
  return std::sqrt(seventh / (seventh + 6103515625.0));  // 25 to the 7th.
}

double compute_lightness_term(const Lab& first, const Lab& second) {
  const double offset = square((first.l + second.l) / 2 - 50);
  return (second.l - first.l) / (1 + 0.015 * offset / std::sqrt(20 + offset));
}

/// A lower bound on CIEDE2000 without trigonometry. Its chroma weight exceeds its hue weight, a* is
/// stretched by at most half, and rotation leaves at least 1 - sin(60°) of the square.
double compute_lower_bound(const Lab& first, const Lab& second) {
  const double chroma =
      compute_chroma(1.5 * first.a, first.b) + compute_chroma(1.5 * second.a, second.b);
  const double across = square(first.a - second.a) + square(first.b - second.b);
  return std::sqrt(square(compute_lightness_term(first, second)) +
                   0.133 * across / square(1 + 0.0225 * chroma));
}

/// The limits of the rule for areas, in CIEDE2000.
constexpr double collapse_ratio = 4;
constexpr double min_collapsing_difference = 5;
constexpr double min_collapsing_gradient_difference = 10;
constexpr double max_collapsed_difference = 10;
constexpr double min_vivid_loss = 57;
constexpr double min_vanishing_difference = 8;
constexpr double max_vanished_difference = 3;
/// With the size model's whole factor, Okabe-Ito, Paul Tol's palettes and viridis would be flagged.
constexpr double max_collapse_size_factor = 1.25;
constexpr double max_vanish_size_factor = 1.5;

/// The length of a CIELAB step in noticeable differences for a feature of this visual angle, after
/// Stone, Szafir and Setlur (2014).
double count_noticeable_differences(const Lab& step, double degrees) {
  return std::hypot(step.l / (10.16 + 1.50 / degrees), step.a / (10.68 + 3.08 / degrees),
                    step.b / (10.70 + 5.74 / degrees));
}

/// How much larger a step in this direction must be for a thin feature than for an area.
double get_size_factor(const Lab& step) {
  constexpr double area_degrees = 2;
  constexpr double thin_degrees = 1.0 / 3;  // The smallest size that the model was fitted to.
  const double thin = count_noticeable_differences(step, thin_degrees);
  return thin > 0 ? count_noticeable_differences(step, area_degrees) / thin : 1;
}

/// `size_factor` is that of the step that the viewer sees; 1 for areas.
bool is_lost(double normal, double seen, bool gradient, double size_factor) {
  const double max_collapsed =
      max_collapsed_difference * std::min(size_factor, max_collapse_size_factor);
  const bool collapses =
      collapse_ratio * seen < normal &&
      normal >= (gradient ? min_collapsing_gradient_difference : min_collapsing_difference) &&
      (seen < max_collapsed || normal - seen > min_vivid_loss);
  const auto vanishes = [&](double factor) {
    return normal >= min_vanishing_difference * factor && seen < max_vanished_difference * factor;
  };
  return collapses ||
         (!gradient && (vanishes(1) || vanishes(std::min(size_factor, max_vanish_size_factor))));
}

}  // namespace

// As set out by Sharma, Wu and Dalal (2005).
double ciede2000(const Lab& first, const Lab& second) {
  const double stretch =
      1.5 - compute_chroma_weight(
                (compute_chroma(first.a, first.b) + compute_chroma(second.a, second.b)) / 2) /
                2;
  const auto compute_hue = [&](const Lab& color) {
    const double angle = std::atan2(color.b, stretch * color.a) / degree;
    return angle < 0 ? angle + 360 : angle;
  };
  const double chroma1 = compute_chroma(stretch * first.a, first.b);
  const double chroma2 = compute_chroma(stretch * second.a, second.b);
  const double hue1 = compute_hue(first);
  const double hue2 = compute_hue(second);

  double hue_difference = hue2 - hue1;
  double hue = (hue1 + hue2) / 2;
  // Exactly opposite hues count as unwrapped, whichever way their angles round.
  if (std::abs(hue_difference) > 180 + 1e-9) {
    hue_difference -= std::copysign(360, hue_difference);
    hue += hue < 180 ? 180 : -180;
  }
  const double chroma = (chroma1 + chroma2) / 2;
  const double hue_weight =
      1 - 0.17 * std::cos((hue - 30) * degree) + 0.24 * std::cos(2 * hue * degree) +
      0.32 * std::cos((3 * hue + 6) * degree) - 0.20 * std::cos((4 * hue - 63) * degree);
  const double chroma_term = (chroma2 - chroma1) / (1 + 0.045 * chroma);
  const double hue_term = 2 * std::sqrt(chroma1 * chroma2) * std::sin(hue_difference / 2 * degree) /
                          (1 + 0.015 * chroma * hue_weight);
  const double rotation = -2 * compute_chroma_weight(chroma) *
                          std::sin(60 * degree * std::exp(-square((hue - 275) / 25)));
  return std::sqrt(square(compute_lightness_term(first, second)) + square(chroma_term) +
                   square(hue_term) + rotation * chroma_term * hue_term);
}

bool confusable(Rgb first, Rgb second, Viewer viewer) {
  using vision::Appearance;
  return find_confusing_viewers(Appearance(first), Appearance(second),
                                vision::get_viewer_bit(viewer)) != 0;
}

namespace vision {

Appearance::Appearance(Rgb color) : normal(to_lab(color)) {
  std::ranges::transform(all_viewers, seen.begin(),
                         [&](Viewer viewer) { return to_lab(color, viewer); });
}

ViewerSet find_confusing_viewers(const Appearance& first, const Appearance& second,
                                 ViewerSet viewers, Strictness strictness) {
  const double normal = ciede2000(first.normal, second.normal);
  ViewerSet confused = 0;
  for (const Viewer viewer : all_viewers) {
    if ((viewers & get_viewer_bit(viewer)) == 0) continue;
    const Lab& a = first.to(viewer);
    const Lab& b = second.to(viewer);
    const double factor = strictness.thin ? get_size_factor({a.l - b.l, a.a - b.a, a.b - b.b}) : 1;
    const auto is_lost_at = [&](double seen) {
      return is_lost(normal, seen - strictness.slack, strictness.gradient, factor);
    };
    if (is_lost_at(compute_lower_bound(a, b)) && is_lost_at(ciede2000(a, b))) {
      confused |= get_viewer_bit(viewer);
    }
  }
  return confused;
}

}  // namespace vision
}  // namespace gridreach
