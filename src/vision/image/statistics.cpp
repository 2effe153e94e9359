#include "vision/image/statistics.hpp"

#include <array>
#include <unordered_set>

namespace gridreach::vision {
namespace {

constexpr std::size_t max_ramp_colors = 600;
/// Largest differences between adjacent pixels, in levels of any channel.
constexpr int max_faint_step_levels = 3;
constexpr int max_ringing_step_levels = 16;
constexpr int max_smooth_step_levels = 16;
/// An image is noisy if more than one in this many nonzero steps is ringing.
constexpr int steps_per_ringing_step = 12;
/// A color bar covers about 1% of a chart; a much smaller smooth fraction is chance.
constexpr double min_smooth_fraction = 0.003;
constexpr double min_photograph_grain_fraction = 0.15;
constexpr std::int64_t probe_count = 16'000;

/// Whether four consecutive pixels differ by small steps whose luma changes sign.
bool is_ringing(const Pixel* four) {
  for (int i = 0; i < 3; ++i) {
    if (four[i] == four[i + 1] ||
        get_max_channel_difference(four[i], four[i + 1]) > max_ringing_step_levels)
      return false;
  }
  const auto slope = [&](int i) { return to_ycbcr(four[i + 1]).y - to_ycbcr(four[i]).y; };
  return slope(0) * slope(1) < -0.5F || slope(1) * slope(2) < -0.5F;
}

ImageStatistics compute_step_statistics(const Pixels& pixels) {
  std::int64_t faint = 0;
  std::int64_t steps = 0;
  std::int64_t ringing = 0;
  // Odd, so that the rows fall on every line of JPEG's blocks.
  const std::int64_t stride = pixels.size() / 200'000 * 2 + 3;
  for (std::int64_t row = 0; row < pixels.rows(); row += stride) {
    const Pixel* line = pixels[row];
    for (std::int64_t column = 0; column + 3 < pixels.columns(); ++column) {
      if (line[column] == line[column + 1]) continue;
      ++steps;
      faint += get_max_channel_difference(line[column], line[column + 1]) <= max_faint_step_levels
                   ? 1
                   : 0;
      ringing += is_ringing(line + column) ? 1 : 0;
    }
  }
  return {.noisy = steps > 100 && ringing * steps_per_ringing_step > steps,
          .faint_steps = faint * 4 > steps};
}

/// Five evenly spaced points on a line through a pixel.
struct Probe {
  std::int64_t row, column, down, across, spacing;

  [[nodiscard]] std::int64_t get_row(std::int64_t offset) const { return row + down * offset; }
  [[nodiscard]] std::int64_t get_column(std::int64_t offset) const {
    return column + across * offset;
  }
};

/// The probe's colors, if they change steadily and no edge crosses it or runs beside it.
std::optional<std::array<YCbCr, 5>> sample_if_smooth(const Pixels& pixels, const Probe& probe,
                                                     bool noisy) {
  const auto pixel = [&](std::int64_t offset, std::int64_t aside = 0) {
    return pixels.get_clamped(probe.get_row(offset) + probe.across * aside,
                              probe.get_column(offset) + probe.down * aside);
  };
  const std::int64_t tolerance = 2 * probe.spacing;
  const int change = get_max_channel_difference(pixel(-tolerance), pixel(tolerance));
  if (change < (noisy ? 12 : 5)) return std::nullopt;
  for (std::int64_t offset = -tolerance; offset < tolerance; offset += probe.spacing) {
    const int part = get_max_channel_difference(pixel(offset), pixel(offset + probe.spacing));
    if (part * 10 < change || part * 2 > change) return std::nullopt;
  }
  const int max_step = std::min(max_smooth_step_levels, change / 5 + (noisy ? 3 : 1));
  for (std::int64_t offset = -tolerance; offset < tolerance; ++offset) {
    if (get_max_channel_difference(pixel(offset), pixel(offset + 1)) > max_step)
      return std::nullopt;
  }
  std::array<YCbCr, 5> ycbcr_colors;
  for (std::size_t i = 0; i < ycbcr_colors.size(); ++i) {
    const std::int64_t offset = static_cast<std::int64_t>(i) * probe.spacing - tolerance;
    if (get_max_channel_difference(pixel(offset, -2), pixel(offset, 2)) > 2 * max_step)
      return std::nullopt;
    ycbcr_colors[i] = noisy ? compute_local_mean(pixels, probe.get_row(offset),
                                                 std::clamp<std::int64_t>(probe.get_column(offset),
                                                                          0, pixels.columns() - 1))
                            : to_ycbcr(pixel(offset));
    if (i >= 2 && dot(ycbcr_colors[i] - ycbcr_colors[i - 1],
                      ycbcr_colors[i - 1] - ycbcr_colors[i - 2]) <= 0) {
      return std::nullopt;
    }
  }
  return ycbcr_colors;
}

/// The fraction of the image that has fine texture in colors that are not on `ramp`.
double compute_grain_fraction(const Pixels& pixels, const std::vector<YCbCr>& ramp,
                              std::int64_t stride) {
  double grainy = 0;
  double all = 0;
  for (std::int64_t row = 0; row < pixels.rows(); row += stride) {
    for (std::int64_t column = 0; column < pixels.columns(); column += stride, ++all) {
      const Pixel own = pixels[row][column];
      if (get_max_channel_difference(own, pixels.get_clamped(row, column + 2)) > 2 &&
          get_max_channel_difference(own, pixels.get_clamped(row + 2, column)) > 2) {
        const YCbCr ycbcr = compute_local_mean(pixels, row, column);
        const bool is_background = is_within(ycbcr, to_ycbcr(pixels[0][0]), 15);
        grainy += is_background || is_on_ramp(ramp, ycbcr, 1.2F * ramp_spacing_levels) ? 0 : 1;
      }
    }
  }
  return grainy / all;
}

}  // namespace

bool is_volumetric(const std::vector<YCbCr>& ramp) {
  std::size_t neighbors = 0;
  for (const YCbCr ycbcr : ramp) {
    neighbors += std::ranges::count_if(
        ramp, [&](YCbCr other) { return is_within(ycbcr, other, 2.5F * ramp_spacing_levels); });
  }
  return ramp.size() >= max_ramp_colors || neighbors > 8 * ramp.size();
}

bool is_on_ramp(const std::vector<YCbCr>& ramp, YCbCr ycbcr, float radius) {
  return std::ranges::any_of(ramp, [&](YCbCr sample) { return is_within(sample, ycbcr, radius); });
}

void extend_ramp(std::vector<YCbCr>& ramp, const std::vector<YCbCr>& ycbcr_colors) {
  std::unordered_set<Pixel> tried;
  for (const YCbCr ycbcr : ycbcr_colors) {
    if (ramp.size() == max_ramp_colors) return;
    const Rgb color = to_rgb(ycbcr);
    if (tried.insert(pack_pixel(color.r / 2U, color.g / 2U, color.b / 2U)).second &&
        !is_on_ramp(ramp, ycbcr, ramp_spacing_levels)) {
      ramp.push_back(ycbcr);
    }
  }
}

ImageStatistics compute_statistics(const Pixels& pixels, const StripExecutor& executor) {
  ImageStatistics found = compute_step_statistics(pixels);
  const auto stride =
      std::max<std::int64_t>(6, std::llround(std::sqrt(pixels.size() / probe_count)));
  const std::int64_t spacing = std::clamp<std::int64_t>(pixels.min_side() / 100, 4, 40);
  const auto ycbcr_colors = executor.collect<YCbCr>(
      pixels.rows(), 8 * stride, [&](auto first, auto last, std::vector<YCbCr>& smooth) {
        for (std::int64_t row = first + stride / 2; row < last; row += stride) {
          for (std::int64_t column = stride / 2; column < pixels.columns(); column += stride) {
            for (const Probe& probe :
                 {Probe{row, column, 0, 1, spacing}, Probe{row, column, 1, 0, spacing},
                  Probe{row, column, 0, 1, 3 * spacing}, Probe{row, column, 1, 0, 3 * spacing}}) {
              if (const auto five = sample_if_smooth(pixels, probe, found.noisy)) {
                smooth.append_range(*five);
                break;
              }
            }
          }
        }
      });
  const std::int64_t smooth = std::ssize(ycbcr_colors) / 5;
  const double fraction =
      static_cast<double>(smooth * stride * stride) / static_cast<double>(pixels.size());
  if (smooth < 8 || fraction < min_smooth_fraction) return found;
  found.smooth_fraction = fraction;
  extend_ramp(found.ramp, ycbcr_colors);
  found.photograph =
      is_volumetric(found.ramp) ||
      compute_grain_fraction(pixels, found.ramp, 2 * stride + 1) > min_photograph_grain_fraction;
  return found;
}

}  // namespace gridreach::vision
