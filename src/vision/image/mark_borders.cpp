#include <utility>

#include "gridreach/vision.hpp"
#include "vision/color/rule.hpp"
#include "vision/image/pixels.hpp"

namespace gridreach {

void mark_borders(const GridSpan<std::uint8_t>& image, const VisionReport& report, Viewer viewer) {
  vision::validate_image(image.shape);
  if (!report.vanished.view() || cell_count(image.shape) == 0) return;
  const auto vanished = report.vanished.as<std::uint8_t>();
  const std::int64_t rows = image.shape[0];
  const std::int64_t columns = image.shape[1];
  const auto bits = static_cast<std::uint8_t>(vision::get_viewer_bit(viewer) * 0x11U);

  vision::Plane<std::uint8_t> marked(rows, columns);
  std::fill_n(marked[0], marked.size(), 0);
  std::int64_t marked_count = 0;
  // The pixels of `image` that show this one along an axis.
  const auto get_scaled_range = [&](int axis, std::int64_t index) {
    const std::int64_t first = index * image.shape[axis] / vanished.shape[axis];
    return std::pair(first,
                     std::max(first, (index + 1) * image.shape[axis] / vanished.shape[axis] - 1));
  };
  for (std::int64_t row = 0; row < vanished.shape[0]; ++row) {
    const auto [top, bottom] = get_scaled_range(0, row);
    for (std::int64_t column = 0; column < vanished.shape[1]; ++column) {
      const unsigned edges = vanished(row, column) & bits;
      if (edges == 0) continue;
      const auto [left, right] = get_scaled_range(1, column);
      marked_count += marked[bottom][right] == 0 ? 1 : 0;
      for (auto r = top; r <= bottom && (edges & 0x0FU) != 0; ++r) marked[r][right] = 1;
      for (auto c = left; c <= right && (edges & 0xF0U) != 0; ++c) marked[bottom][c] = 1;
    }
  }

  const auto draw_dilated = [&](std::int64_t radius, std::uint8_t level) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < columns; ++column) {
        if (marked[row][column] == 0) continue;
        for (auto r = std::max<std::int64_t>(row - radius, 0);
             r <= std::min(row + radius, rows - 1); ++r) {
          for (auto c = std::max<std::int64_t>(column - radius, 0);
               c <= std::min(column + radius, columns - 1); ++c) {
            for (std::int64_t channel = 0; channel < image.shape[2]; ++channel) {
              const bool alpha = image.shape[2] % 2 == 0 && channel + 1 == image.shape[2];
              image(r, c, channel) = alpha ? 255 : level;
            }
          }
        }
      }
    }
  };
  // If over 1/40 of the pixels are border, wide lines would hide the image.
  const bool is_dense = marked_count * 40 > marked.size();
  const std::int64_t radius = is_dense ? 0 : (marked.min_side() + 250) / 700;
  if (!is_dense) draw_dilated(radius + 1, 255);
  draw_dilated(radius, 0);
}

}  // namespace gridreach
