#include "vision/segmentation/crossings.hpp"

#include <cstring>

#include "vision/palette/palette.hpp"

namespace gridreach::vision {
namespace {

/// Two shapes that each cover part of a pixel expose at most a quarter of the background.
constexpr float max_seam_width_pixels = 0.4F;
/// The summed luma excess of the min_excess outline.
constexpr float min_outline_levels = 3;
constexpr float min_noisy_outline_levels = 12;

/// Distinguishes outlines from blends and seams by integrating, across a border, the luma outside
/// the range of the two fills. The integral is independent of subpixel position, and JPEG ringing
/// cancels in it.
class OutlineDetector {
 public:
  OutlineDetector(const std::vector<PaletteColor>& palette, bool noisy)
      : ycbcr_colors_(get_class_colors(palette)), noisy_(noisy) {
    if (const auto background = find_background_class(palette))
      ground_ = ycbcr_colors_[*background];
  }

  [[nodiscard]] bool is_open(std::uint8_t from, std::uint8_t to, const Pixel* gap,
                             std::int64_t length, std::int64_t step) const {
    const YCbCr a = ycbcr_colors_[from];
    const YCbCr b = ycbcr_colors_[to];
    const float low = std::min(a.y, b.y);
    const float high = std::max(a.y, b.y);
    const float chroma_tolerance =
        (noisy_ ? 12 : 6) +
        0.4F * std::max(norm(get_chroma(a - ground_)), norm(get_chroma(b - ground_)));
    float luma_excess = 0;
    for (std::int64_t i = 0; i < length; ++i) {
      const YCbCr ycbcr = to_ycbcr(gap[i * step]);
      luma_excess += ycbcr.y - std::clamp(ycbcr.y, low, high);
      if (fit_blend(get_chroma(ycbcr), get_chroma(a), get_chroma(b)).residual > chroma_tolerance)
        return false;
    }
    const float min_excess = noisy_ ? min_noisy_outline_levels : min_outline_levels;
    return luma_excess < std::max(min_excess, max_seam_width_pixels * (ground_.y - high)) &&
           luma_excess > std::min(-min_excess, max_seam_width_pixels * (ground_.y - low));
  }

 private:
  std::vector<YCbCr> ycbcr_colors_;
  YCbCr ground_ = ycbcr_white;
  bool noisy_;
};

/// Calls `visit(i)` wherever `own[i]` and `next[i]` differ.
template <class Visit>
void for_each_difference(const std::uint8_t* own, const std::uint8_t* next, std::int64_t count,
                         const Visit& visit) {
  constexpr std::int64_t word = 8;
  for (std::int64_t start = 0; start < count; start += word) {
    if (start + word <= count && std::memcmp(own + start, next + start, word) == 0) continue;
    for (std::int64_t i = start; i < std::min(start + word, count); ++i) {
      if (own[i] != next[i]) visit(i);
    }
  }
}

}  // namespace

std::vector<Crossing> find_crossings(const Pixels& pixels, const Classes& classes,
                                     const Patches& patches,
                                     const std::vector<PaletteColor>& palette, bool noisy,
                                     const ConfusionTable& confusions,
                                     const StripExecutor& executor) {
  const OutlineDetector detector(palette, noisy);
  const auto background = find_background_class(palette);
  const std::int64_t max_gap_pixels =
      std::clamp<std::int64_t>(classes.min_side() / 100, noisy ? 12 : 6, 24);
  const std::int64_t columns = classes.columns();
  const std::uint8_t* cells = classes[0];
  const std::uint32_t* labels = patches.labels[0];

  const auto find_crossing = [&](std::int64_t start, std::int64_t step, std::int64_t remaining,
                                 std::vector<Crossing>& found) {
    const std::uint8_t from = cells[start];
    if (!patches.solid[from]) return;
    for (std::int64_t gap = 0; gap < std::min(remaining, max_gap_pixels + 1); ++gap) {
      const std::int64_t end = start + (gap + 1) * step;
      const std::uint8_t to = cells[end];
      if (!patches.solid[to]) continue;
      if (from == to ? from == background || labels[start] == labels[end]
                     : confusions(from, to) == 0) {
        return;
      }
      found.push_back({std::min(labels[start], labels[end]), std::max(labels[start], labels[end]),
                       static_cast<std::uint32_t>(start + (gap + 1) / 2 * step),
                       detector.is_open(from, to, pixels[0] + start + step, gap, step), gap == 0});
      return;
    }
  };
  return executor.collect<Crossing>(
      classes.rows(), get_strip_rows(columns), [&](auto first, auto last, auto& found) {
        for (std::int64_t row = first; row < last; ++row) {
          for_each_difference(
              classes[row], classes[row] + 1, columns - 1, [&](std::int64_t column) {
                find_crossing(row * columns + column, 1, columns - 1 - column, found);
              });
          for_each_difference(
              classes[row], classes.get_clamped(row + 1), columns, [&](std::int64_t column) {
                find_crossing(row * columns + column, columns, classes.rows() - 1 - row, found);
              });
        }
      });
}

}  // namespace gridreach::vision
