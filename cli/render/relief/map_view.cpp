#include "render/relief/map_view.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace gridreach::cli::render {
namespace {

struct Interval {
  double from = std::numeric_limits<double>::infinity();
  double to = -from;

  void include(double at) {
    from = std::min(from, at);
    to = std::max(to, at);
  }
  [[nodiscard]] double length() const { return to - from; }

  /// The start of an interval of `span` around this one that stays within `whole`, or is centered
  /// on it.
  [[nodiscard]] double find_start(double span, const Interval& whole) const {
    if (span >= whole.length()) return (whole.from + whole.to - span) / 2;
    return std::max(whole.from, std::min((from + to - span) / 2, whole.to - span));
  }
};

struct Extent {
  Interval x, y;

  void include(formats::MapPoint point) {
    x.include(point.x);
    y.include(point.y);
  }
};

/// The model's axes with y growing southward, and both in one unit.
formats::Georeference make_upright_axes(const formats::ElevationModel& model, Point middle) {
  const std::optional<formats::Georeference>& georeference = model.metadata().georeference;
  if (!georeference) {
    if (model.spacing.empty()) return {};
    return {{0, model.spacing.get_size(1), 0, 0, 0, model.spacing.get_size(0)}};
  }
  const double latitude = std::clamp(model.get_center(middle).y, -89.0, 89.0);
  const double east = georeference->geographic ? std::cos(latitude * std::numbers::pi / 180) : 1;
  const std::array<double, 6>& t = georeference->transform;
  return {{0, t[1] * east, t[2] * east, 0, -t[4], -t[5]}};
}

formats::Position get_center_position(Point cell) {
  return {static_cast<double>(cell.row) + 0.5, static_cast<double>(cell.column) + 0.5};
}

}  // namespace

MapView::MapView(const formats::TerrainResult& result, const api::Box& max_box) : box_(max_box) {
  const formats::ElevationModel& model = result.model;
  const formats::CellBox& domain = model.domain;
  Point middle{(domain.top + domain.bottom) / 2, (domain.left + domain.right) / 2};
  if (result.route) {
    const auto [top, bottom] = std::ranges::minmax(result.route->cells, {}, &Point::row);
    middle = {(top.row + bottom.row) / 2, result.route->cells[0].column};
  }
  pixels_ = make_upright_axes(model, middle);

  Extent whole;
  for (const std::int64_t row : {domain.top, domain.bottom}) {
    for (const std::int64_t column : {domain.left, domain.right}) {
      whole.include(pixels_.to_map({static_cast<double>(row), static_cast<double>(column)}));
    }
  }
  Extent route = result.route ? Extent() : whole;
  const auto include_cell = [&](Point cell) {
    route.include(pixels_.to_map(get_center_position(cell)));
  };
  if (result.route) std::ranges::for_each(result.route->cells, include_cell);
  if (result.pass) include_cell({result.pass->cell.row, result.pass->cell.column});

  const double margins =
      std::max(0.3 * std::max(route.x.length(), route.y.length()), 40 * get_cell_size());
  const double width = std::min(route.x.length() + margins, whole.x.length());
  const double height = std::min(route.y.length() + margins, whole.y.length());
  constexpr double max_cell_size = 120;
  const double zoom =
      std::min({max_box.width / width, max_box.height / height, max_cell_size / get_cell_size()});
  constexpr double min_height = 160;
  box_.height = std::ceil(std::clamp(std::max(height, std::min(whole.y.length(), width / 2)) * zoom,
                                     min_height, max_box.height));
  for (double& term : pixels_.transform) term *= zoom;
  pixels_.transform[0] = box_.x - zoom * route.x.find_start(box_.width / zoom, whole.x);
  pixels_.transform[3] = box_.y - zoom * route.y.find_start(box_.height / zoom, whole.y);

  const double cell_width =
      model.spacing.empty() ? 1 : model.spacing.get_size(1, middle.row, middle.column);
  length_per_pixel_ = cell_width / std::hypot(pixels_.transform[1], pixels_.transform[4]);
}

formats::CellBox MapView::find_cell_bounds() const {
  Extent cells;
  for (const double y : {box_.y, box_.y + box_.height}) {
    for (const double x : {box_.x, box_.x + box_.width}) {
      const formats::Position corner = get_position({x, y});
      cells.include({corner.column, corner.row});
    }
  }
  // Shading interpolates between neighbors.
  constexpr std::int64_t margin = 2;
  return {std::llround(cells.y.from) - margin, std::llround(cells.y.to) + margin,
          std::llround(cells.x.from) - margin, std::llround(cells.x.to) + margin};
}

api::CanvasPoint MapView::get_center(Point cell) const {
  const formats::MapPoint pixel = pixels_.to_map(get_center_position(cell));
  return {pixel.x, pixel.y};
}

double MapView::get_cell_size() const { return std::sqrt(std::abs(pixels_.determinant())); }

}  // namespace gridreach::cli::render
