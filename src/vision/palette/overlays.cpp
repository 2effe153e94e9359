#include "vision/palette/overlays.hpp"

#include <algorithm>

namespace gridreach::vision {
namespace {

/// Limits on the fraction of the lower color that shows through an overlay.
constexpr float min_transmittance = 0.08F;
constexpr float max_transmittance = 0.8F;
constexpr float matplotlib_legend_transmittance = 0.2F;
constexpr float transmittance_tolerance = 0.02F;

/// Calls `visit` with each overlay of earlier colors, on a frequent gray, that could give this one.
template <class Visit>
void for_each_overlay(std::span<const YCbCr> colors, std::size_t index, const Visit& visit) {
  for (std::size_t base = 0; base < std::min<std::size_t>(colors.size(), 4); ++base) {
    if (base == index || !is_within(get_chroma(colors[base]), {}, 8)) continue;
    for (std::size_t under = 0; under < index; ++under) {
      for (std::size_t top = 0; top < std::max(index, base + 1); ++top) {
        if (under == base || top == index) continue;
        const BlendFit fit =
            fit_blend(colors[index], colors[top], colors[top] + colors[under] - colors[base]);
        if (fit.second > min_transmittance && fit.second < max_transmittance)
          visit(Overlay{top, under, base, fit.second, fit.residual});
      }
    }
  }
}

}  // namespace

Overlay fit_overlay(std::span<const YCbCr> colors, std::size_t index) {
  Overlay best;
  for_each_overlay(colors, index, [&](const Overlay& overlay) {
    if (overlay.residual < best.residual) best = overlay;
  });
  return best;
}

std::vector<bool> find_overlays(const std::vector<WeightedColor>& colors, float tolerance) {
  const std::vector<YCbCr> ycbcr_colors = drop_weights(colors);
  std::vector<std::vector<Overlay>> candidates(colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    for_each_overlay(ycbcr_colors, i, [&](const Overlay& overlay) {
      if (overlay.residual < tolerance &&
          2 * colors[i].weight <
              std::min(colors[overlay.top].weight, colors[overlay.under].weight)) {
        candidates[i].push_back(overlay);
      }
    });
  }
  const auto count_tints = [&](std::size_t color, std::size_t base) {
    return std::ranges::count_if(ycbcr_colors, [&](YCbCr ycbcr) {
      const BlendFit fit = fit_blend(ycbcr, ycbcr_colors[base], ycbcr_colors[color]);
      return fit.residual < tolerance && fit.second > min_transmittance && fit.second < 0.92F;
    });
  };
  // A scale of tints would have more than one step.
  const auto is_under_legend = [&](const Overlay& overlay) {
    return overlay.top == overlay.base && !is_gray(ycbcr_colors[overlay.under]) &&
           std::abs(overlay.fraction - matplotlib_legend_transmittance) < transmittance_tolerance &&
           count_tints(overlay.under, overlay.base) == 1;
  };
  // One color can fit by chance. Translucent dots give many, all with the same fraction.
  const auto is_overlap = [&](const Overlay& overlay) {
    const auto agrees = [&](const Overlay& other) {
      const YCbCr a = ycbcr_colors[other.top] - ycbcr_colors[other.base];
      const YCbCr b = ycbcr_colors[other.under] - ycbcr_colors[other.base];
      return std::abs(other.fraction - overlay.fraction) < transmittance_tolerance &&
             dot(a, b) < 0.98F * norm(a) * norm(b);
    };
    const auto has_agreeing_overlay = [&](const std::vector<Overlay>& all) {
      return std::ranges::any_of(all, agrees);
    };
    return overlay.top != overlay.base && std::ranges::count_if(candidates, has_agreeing_overlay) >=
                                              std::max<std::ptrdiff_t>(2, std::ssize(colors) / 6);
  };
  std::vector<bool> overlaid(colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    overlaid[i] = std::ranges::any_of(candidates[i], is_under_legend) ||
                  std::ranges::any_of(candidates[i], is_overlap);
  }
  return overlaid;
}

}  // namespace gridreach::vision
