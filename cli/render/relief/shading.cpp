#include "render/relief/shading.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

namespace gridreach::cli::render {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// How much of each channel full shadow takes. Evenly dimmed, the yellow would turn olive.
constexpr std::array<double, 3> shadow{0.37, 0.44, 0.42};

class HillShader {
 public:
  HillShader(const Scene& scene, const MapView& view)
      : scene_(scene),
        view_(view),
        low_(scene.model.to_elevation(scene.wide_band.low).to_double()),
        high_(scene.model.to_elevation(scene.wide_band.high).to_double()),
        rows_(std::llround(view.box().height)),
        columns_(std::llround(view.box().width)),
        // Slopes are taken across at least a cell, or each cell would show as a facet.
        slope_radius_(std::max<std::int64_t>(1, std::llround(view.get_cell_size() / 2))) {}

  Grid draw() {
    Grid image(DType::uint8, {rows_, columns_, 3});
    surface_.reserve(static_cast<std::size_t>(rows_ * columns_));
    const auto pixels = image.as<std::uint8_t>();
    for_each_pixel([&](std::int64_t row, std::int64_t column) {
      surface_.push_back(interpolate_elevation(get_position(row, column, 0.5, 0.5)));
    });
    const bool is_shaded = !view_.shows_cells() && scene_.is_shaded;
    const double mean_slope = compute_mean_slope();
    for_each_pixel([&](std::int64_t row, std::int64_t column) {
      const double slope = compute_slope_to_light(row, column) / mean_slope;
      const double light = std::isfinite(slope) && is_shaded ? std::tanh(slope / 2.5) : 0;
      const std::array<double, 3> color = compute_tint(row, column);
      for (std::size_t channel = 0; channel < 3; ++channel) {
        const double headroom =
            light > 0 ? 0.55 * (255 - color[channel]) : shadow[channel] * color[channel];
        pixels(row, column, channel) = static_cast<std::uint8_t>(color[channel] + light * headroom);
      }
    });
    return image;
  }

 private:
  template <class Visit>
  void for_each_pixel(Visit visit) const {
    for (std::int64_t row = 0; row < rows_; ++row) {
      for (std::int64_t column = 0; column < columns_; ++column) visit(row, column);
    }
  }

  [[nodiscard]] formats::Position get_position(std::int64_t row, std::int64_t column, double down,
                                               double across) const {
    return view_.get_position({view_.box().x + static_cast<double>(column) + across,
                               view_.box().y + static_cast<double>(row) + down});
  }

  static Point to_cell(const formats::Position& at) {
    const auto index = [](double position) {
      return static_cast<std::int64_t>(std::floor(std::clamp(position, -2.0, 0x1p40)));
    };
    return {index(at.row), index(at.column)};
  }

  [[nodiscard]] double get_elevation(Point cell) const { return scene_.model.get_elevation(cell); }

  /// Interpolated between the four nearest cells, or those of them that have data.
  [[nodiscard]] double interpolate_elevation(const formats::Position& at) const {
    if (std::isnan(get_elevation(to_cell(at)))) return missing;
    const Point corner = to_cell({at.row - 0.5, at.column - 0.5});
    double sum = 0;
    double weights = 0;
    for (const std::int64_t row : {corner.row, corner.row + 1}) {
      for (const std::int64_t column : {corner.column, corner.column + 1}) {
        const double height = get_elevation({row, column});
        if (std::isnan(height)) continue;
        const double weight = (1 - std::abs(static_cast<double>(row) + 0.5 - at.row)) *
                              (1 - std::abs(static_cast<double>(column) + 0.5 - at.column));
        sum += weight * height;
        weights += weight;
      }
    }
    return sum / weights;
  }

  /// Positive where the ground faces northwest.
  [[nodiscard]] double compute_slope_to_light(std::int64_t row, std::int64_t column) const {
    const auto surface = [&](std::int64_t down, std::int64_t across) {
      const std::int64_t r = std::clamp<std::int64_t>(row + down, 0, rows_ - 1);
      const std::int64_t c = std::clamp<std::int64_t>(column + across, 0, columns_ - 1);
      return surface_[static_cast<std::size_t>(r * columns_ + c)];
    };
    return surface(slope_radius_, 0) - surface(-slope_radius_, 0) + surface(0, slope_radius_) -
           surface(0, -slope_radius_) + 0 * surface(0, 0);  // Propagates NaN from a missing cell.
  }

  /// Shading follows the model's own slopes, so that a marsh shows as well as a canyon.
  [[nodiscard]] double compute_mean_slope() const {
    double sum = 0;
    double count = 0;
    for_each_pixel([&](std::int64_t row, std::int64_t column) {
      const double slope = std::abs(compute_slope_to_light(row, column));
      if (!(slope > 0)) return;
      sum += slope;
      ++count;
    });
    return std::max(sum / count, 1e-9 * std::min(std::abs(low_), std::abs(high_)));
  }

  [[nodiscard]] Rgb get_color(Point cell) const {
    const double height = get_elevation(cell);
    if (std::isnan(height)) return relief_colors::no_data;
    const std::int64_t row = cell.row - scene_.model.window().top;
    const std::int64_t column = cell.column - scene_.model.window().left;
    if (scene_.obstacles.data != nullptr && scene_.obstacles(row, column)) {
      return relief_colors::obstacle;
    }
    if (scene_.region(row, column)) return relief_colors::within;
    if (height < low_) return relief_colors::below;
    return height > high_ ? relief_colors::above : relief_colors::cut_off;
  }

  /// The mean of four samples, for smooth borders.
  [[nodiscard]] std::array<double, 3> compute_tint(std::int64_t row, std::int64_t column) const {
    std::array<double, 3> sum{};
    for (const double down : {0.25, 0.75}) {
      for (const double across : {0.25, 0.75}) {
        const Rgb color = get_color(to_cell(get_position(row, column, down, across)));
        sum = {sum[0] + color.r / 4.0, sum[1] + color.g / 4.0, sum[2] + color.b / 4.0};
      }
    }
    return sum;
  }

  const Scene& scene_;
  const MapView& view_;
  double low_, high_;
  std::int64_t rows_, columns_, slope_radius_;
  /// The elevation under each pixel.
  std::vector<double> surface_;
};

}  // namespace

Grid shade_relief(const Scene& scene, const MapView& view) {
  return HillShader(scene, view).draw();
}

}  // namespace gridreach::cli::render
