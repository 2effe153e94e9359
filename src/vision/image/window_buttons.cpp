#include "vision/image/window_buttons.hpp"

namespace gridreach::vision {
namespace {

constexpr std::int64_t min_diameter_pixels = 6;
constexpr std::int64_t max_diameter_pixels = 48;
/// Versions of the system, display profiles and compression vary the colors by this much.
constexpr int color_tolerance_levels = 56;
constexpr Pixel close_color = pack_pixel(252, 90, 82);
constexpr Pixel minimize_color = pack_pixel(252, 188, 52);
constexpr Pixel zoom_color = pack_pixel(52, 196, 66);

bool matches(Pixel pixel, Pixel button) {
  return get_max_channel_difference(pixel, button) < color_tolerance_levels;
}

/// Erases the buttons if this pixel is in the red one.
void erase_if_buttons(Pixels& pixels, std::int64_t row, std::int64_t column) {
  // Moves to the middle of the red run along one axis, and returns its length.
  const auto center = [&](std::int64_t down, std::int64_t across) {
    const auto measure = [&](int sign) {
      std::int64_t n = 1;
      while (n <= max_diameter_pixels &&
             matches(pixels.get_clamped(row + sign * n * down, column + sign * n * across),
                     close_color))
        ++n;
      return n;
    };
    const std::int64_t before = measure(-1);
    const std::int64_t after = measure(1);
    row += down * (after - before) / 2;
    column += across * (after - before) / 2;
    return before + after - 1;
  };
  center(0, 1);
  const std::int64_t height = center(1, 0);
  const std::int64_t width = center(0, 1);
  if (width < min_diameter_pixels || width > max_diameter_pixels ||
      4 * std::abs(width - height) > width + 4)
    return;
  const auto get_pixel = [&](std::int64_t offset) {
    return pixels.get_clamped(row, column + offset);
  };
  const auto is_neutral = [](Pixel pixel) {
    return is_within(get_chroma(to_ycbcr(pixel)), {}, 16);
  };
  const std::int64_t pitch = width * 7 / 4;
  if (!matches(get_pixel(2 * pitch), zoom_color) || !is_neutral(get_pixel(pitch / 2)) ||
      !is_neutral(get_pixel(3 * pitch / 2)) ||
      !(matches(get_pixel(pitch), minimize_color) ||
        (is_neutral(get_pixel(pitch)) &&
         get_max_channel_difference(get_pixel(pitch), get_pixel(pitch / 2)) > 8))) {
    return;
  }
  const Pixel bar = get_pixel(3 * pitch);
  const std::int64_t left = std::max<std::int64_t>(column - width, 0);
  const std::int64_t right = std::min(column + 3 * pitch, pixels.columns());
  for (auto r = std::max<std::int64_t>(row - width, 0);
       r < std::min(row + width + 1, pixels.rows()); ++r) {
    std::fill(pixels[r] + left, pixels[r] + right, bar);
  }
}

}  // namespace

void erase_window_buttons(Pixels& pixels) {
  // Buttons scale with the display's resolution, and so roughly with the screenshot's size.
  const std::int64_t stride = std::clamp<std::int64_t>(pixels.min_side() / 150, 4, 12);
  for (std::int64_t row = 0; row < pixels.rows(); row += stride) {
    bool was_red = false;
    for (std::int64_t column = 0; column < pixels.columns(); column += stride) {
      const bool is_red = matches(pixels[row][column], close_color);
      if (is_red && !was_red) erase_if_buttons(pixels, row, column);
      was_red = is_red;
    }
  }
}

}  // namespace gridreach::vision
