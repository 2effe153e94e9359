#include "render/relief/route_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "render/relief/markers.hpp"
#include "render/relief/shading.hpp"
#include "support/text.hpp"

namespace gridreach::cli::render {
namespace {

bool overlaps(const api::Box& a, const api::Box& b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

api::Box make_square(api::CanvasPoint center, double radius) {
  return {center.x - radius, center.y - radius, 2 * radius, 2 * radius};
}

class RouteMap {
 public:
  RouteMap(api::Canvas& canvas, const Scene& scene, const MapView& view)
      : canvas_(canvas), scene_(scene), view_(view) {
    if (scene.route) route_cells_ = scene.route->cells;
  }

  void draw() {
    canvas_.image(image_of(shade_relief(scene_, view_)), view_.box());
    if (scene_.route) draw_route();
    if (view_.shows_cells()) draw_cell_values();
    draw_scale_bar();
    draw_markers();
  }

 private:
  static constexpr double pass_radius = 14;

  void draw_route() {
    for (std::size_t index = 0; index < route_cells_.size(); ++index) {
      const api::CanvasPoint point = view_.get_center(route_cells_[index]);
      // Labels keep clear of the line's points, so long steps get some in between.
      for (int piece = static_cast<int>(view_.get_cell_size() / 8); index > 0 && piece > 1;
           --piece) {
        const api::CanvasPoint last = line_.back();
        line_.push_back({last.x + (point.x - last.x) / piece, last.y + (point.y - last.y) / piece});
      }
      const bool is_visible =
          line_.empty() || std::hypot(point.x - line_.back().x, point.y - line_.back().y) >= 2;
      if (is_visible || index + 1 == route_cells_.size()) line_.push_back(point);
    }
    const bool is_dense = get_stop_radius(scene_) < 2;
    if (!is_dense) canvas_.line(line_, {{api::white_paint.color, 0.85}, 5.5});
    canvas_.line(line_, {relief_colors::route, is_dense ? 1 : 2.6});
  }

  void draw_cell_values() {
    const double size = view_.get_cell_size();
    const formats::CellBox cells = view_.find_cell_bounds().intersect(scene_.model.window());
    for (std::int64_t row = cells.top; row < cells.bottom; ++row) {
      for (std::int64_t column = cells.left; column < cells.right; ++column) {
        const Point cell{row, column};
        const api::CanvasPoint center = view_.get_center(cell);
        if (std::isnan(scene_.model.get_elevation(cell)) ||
            !is_inside(make_square(center, size / 2 - 1))) {
          continue;
        }
        if (!scene_.model.metadata().georeference) {
          canvas_.frame(make_square(center, size / 2),
                        {{relief_colors::foreground.color, 0.12}, 1});
        }
        const std::string text = scene_.model.format_digits(
            scene_.model.to_elevation(scene_.model.get_stored(Voxel(cell))));
        const double fitting = 1.4 * size / static_cast<double>(text.size());
        canvas_.text({center.x, center.y + size * 0.34}, text,
                     {.size = std::min({16.0, size / 4, fitting}),
                      .paint = relief_colors::foreground,
                      .align = api::Align::center,
                      .halo = 2});
      }
    }
  }

  void draw_scale_bar() {
    if (view_.shows_cells() && scene_.model.length_unit == "cells") return;
    const api::Box& box = view_.box();
    const double length = round_down_length(box.width / 6 * view_.length_per_pixel());
    const double width = length / view_.length_per_pixel();
    const api::Box left{box.x + 10, box.y + box.height - 46, width + 20, 36};
    const api::Box right{box.x + box.width - left.width - 10, left.y, left.width, left.height};
    const api::Box panel = count_route_points(right) < count_route_points(left) ? right : left;
    const double x = panel.x + 10;
    const double y = panel.y + 28;
    canvas_.rectangle(panel, {api::white_paint.color, 0.8});
    const std::array<api::CanvasPoint, 4> bar{
        {{x, y - 5}, {x, y}, {x + width, y}, {x + width, y - 5}}};
    canvas_.line(bar, {relief_colors::foreground, 1.5});
    canvas_.text({x + width / 2, y - 15}, format_round_length(length, scene_.model.length_unit),
                 {.size = 13, .paint = relief_colors::foreground, .align = api::Align::center});
    occupied_.push_back(panel);
  }

  void draw_markers() {
    const formats::LocatedStops& stops = scene_.stops;
    const double radius = get_stop_radius(scene_);
    std::vector<std::pair<Point, std::string_view>> elevation_labels;
    if (scene_.pass) {
      const Point cell{scene_.pass->cell.row, scene_.pass->cell.column};
      draw_pass(canvas_, view_.get_center(cell), pass_radius);
      occupied_.push_back(make_square(view_.get_center(cell), pass_radius));
      elevation_labels.emplace_back(cell, "pass");
    }
    for (const bool is_highest : {false, true}) {
      const std::optional<std::size_t> index = find_extreme(scene_, is_highest);
      if (!index) continue;
      const Point cell = route_cells_[*index];
      draw_extreme(canvas_, view_.get_center(cell), is_highest);
      occupied_.push_back(make_square(view_.get_center(cell), 8));
      elevation_labels.emplace_back(cell, is_highest ? "high" : "low");
    }
    const auto get_stop_center = [&](std::size_t stop) {
      return view_.get_center({stops.cells[stop].row, stops.cells[stop].column});
    };
    // In reverse, so that the depot is on top.
    for (std::size_t stop = stops.cells.size(); stop-- > 0;) {
      draw_stop(canvas_, get_stop_center(stop), stop, radius);
      if (radius > 2) occupied_.push_back(make_square(get_stop_center(stop), radius));
    }

    for (std::size_t stop = 0; stop < (radius > 2 ? stops.cells.size() : 1); ++stop) {
      if (stops.names[stop] == formats::LocatedStops::make_default_name(stop)) continue;
      draw_label(get_stop_center(stop), stops.names[stop],
                 {.size = radius >= 10 ? 14.0 : 11.0, .bold = true});
    }
    if (view_.shows_cells()) return;
    const formats::ElevationModel& model = scene_.model;
    for (const auto& [cell, name] : elevation_labels) {
      const Value elevation = model.to_elevation(model.get_stored(Voxel(cell)));
      draw_label(view_.get_center(cell),
                 support::format_text("{} {}", name, model.format_elevation(elevation)),
                 {.size = 13, .bold = name == "pass"});
    }
  }

  /// On the side that is free and hides least of the route; nowhere, if no side is free.
  void draw_label(api::CanvasPoint marker, std::string_view text, api::TextStyle style) {
    style.paint = relief_colors::foreground;
    style.halo = 2;
    style.max_width = 220;
    const double width = canvas_.text_width(text, style);
    const double height = style.size + 2;
    constexpr double gap = 16;
    std::vector<api::Box> candidates;
    for (const auto& [across, down] :
         {std::pair(1, 0), {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}}) {
      const api::Box candidate{marker.x + across * (gap + width / 2) - width / 2,
                               marker.y + down * (gap + height / 2) - height / 2, width, height};
      const auto is_overlapping = [&](const api::Box& other) { return overlaps(candidate, other); };
      if (is_inside(candidate) && std::ranges::none_of(occupied_, is_overlapping))
        candidates.push_back(candidate);
    }
    if (candidates.empty()) return;
    const api::Box candidate = std::ranges::min(
        candidates, {}, [&](const api::Box& box) { return count_route_points(box); });
    canvas_.text({candidate.x, candidate.y + height / 2}, text, style);
    occupied_.push_back(candidate);
  }

  [[nodiscard]] bool is_inside(const api::Box& part) const {
    const api::Box& box = view_.box();
    return part.x >= box.x && part.x + part.width <= box.x + box.width && part.y >= box.y &&
           part.y + part.height <= box.y + box.height;
  }

  [[nodiscard]] std::ptrdiff_t count_route_points(const api::Box& box) const {
    return std::ranges::count_if(
        line_, [&](api::CanvasPoint point) { return overlaps(box, make_square(point, 3)); });
  }

  api::Canvas& canvas_;
  const Scene& scene_;
  std::span<const Point> route_cells_;
  const MapView& view_;
  std::vector<api::CanvasPoint> line_;
  /// What a label must not cover.
  std::vector<api::Box> occupied_;
};

}  // namespace

void draw_map(api::Canvas& canvas, const Scene& scene, const MapView& view) {
  RouteMap(canvas, scene, view).draw();
}

}  // namespace gridreach::cli::render
