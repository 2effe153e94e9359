#include "render/relief/profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "render/relief/markers.hpp"

namespace gridreach::cli::render {
namespace {

/// Keeps the lowest and the highest point of each column of pixels, in their order.
std::vector<api::CanvasPoint> decimate_line(const std::vector<api::CanvasPoint>& points) {
  std::vector<api::CanvasPoint> kept{points.front()};
  for (auto first = points.begin(); first != points.end();) {
    const auto last = std::find_if(first, points.end(),
                                   [&](api::CanvasPoint point) { return point.x > first->x + 1; });
    const auto [top, bottom] = std::ranges::minmax_element(first, last, {}, &api::CanvasPoint::y);
    kept.insert(kept.end(), {*std::min(top, bottom), *std::max(top, bottom)});
    first = last;
  }
  kept.push_back(points.back());
  return kept;
}

}  // namespace

void draw_profile(api::Canvas& canvas, const Scene& scene, const formats::RouteProfile& route,
                  const api::Box& box) {
  const Band range = scene.close_band(scene.wide_band);
  const Value low = scene.model.to_elevation(range.low);
  const Value high = scene.model.to_elevation(range.high);
  api::TextStyle label{
      .size = 13, .paint = relief_colors::secondary, .align = api::Align::right, .max_width = 160};
  const double indent = 16 + std::max(canvas.text_width(scene.model.format_elevation(low), label),
                                      canvas.text_width(scene.model.format_elevation(high), label));
  const api::Box plot{box.x + indent, box.y + 12, box.width - indent - 12, box.height - 46};
  const double bottom = plot.y + plot.height;
  const auto to_x = [&](double distance) {
    return plot.x + (distance > 0 ? plot.width * distance / route.length : 0);
  };
  const auto to_y = [&](double elevation) {
    // Halves cannot overflow.
    const double width = high.to_double() / 2 - low.to_double() / 2;
    return bottom - plot.height * (width > 0 ? (elevation / 2 - low.to_double() / 2) / width : 0.5);
  };
  const auto draw_rule = [&](api::CanvasPoint from, api::CanvasPoint to, double dash) {
    canvas.line(std::array{from, to}, {relief_colors::secondary, 1, dash});
  };

  canvas.rectangle(plot, {relief_colors::within, 0.25});
  std::vector<api::CanvasPoint> points;
  points.reserve(route.cells.size());
  for (std::size_t index = 0; index < route.cells.size(); ++index) {
    points.push_back({to_x(route.distances[index]), to_y(route.elevations[index])});
  }
  const std::vector<api::CanvasPoint> line = decimate_line(points);
  std::vector<api::CanvasPoint> area = line;
  area.insert(area.end(), {{line.back().x, bottom}, {plot.x, bottom}});
  canvas.polygon(area, {relief_colors::within, 0.8});

  for (const Value& end : {low, high}) {
    canvas.text({plot.x - 16, to_y(end.to_double())}, scene.model.format_elevation(end), label);
  }
  const Band narrowest = scene.close_band(scene.band);
  for (const Value& end : {narrowest.low, narrowest.high}) {
    const double y = to_y(scene.model.to_elevation(end).to_double());
    draw_rule({plot.x, y}, {plot.x + plot.width, y}, 4);
  }
  label.align = api::Align::center;
  const double step = route.length > 0 ? round_down_length(route.length / 4) : 1;
  for (int tick = 0; tick * step <= route.length; ++tick) {
    const double x = to_x(tick * step);
    draw_rule({x, bottom}, {x, bottom + 5}, 0);
    const std::string text =
        tick == 0 ? "0" : format_round_length(tick * step, scene.model.length_unit);
    const double max_x = box.x + box.width - canvas.text_width(text, label) / 2;
    canvas.text({std::min(x, max_x), bottom + 22}, text, label);
  }

  canvas.line(line, {relief_colors::route, 1.6});
  for (const bool is_highest : {false, true}) {
    if (const auto index = find_extreme(scene, is_highest)) {
      draw_extreme(canvas, points[*index], is_highest);
    }
  }
  if (scene.pass) {
    // Where several cells are at the level, the route may cross another than the pass's own.
    const std::size_t extreme = scene.pass->limit == Limit::high ? route.highest : route.lowest;
    if (scene.wide_band == scene.band) draw_pass(canvas, points[extreme], 8);
  }
  const double radius = get_stop_radius(scene);
  for (std::size_t visit = radius > 2 ? route.order.size() : 1; visit-- > 0;) {
    draw_stop(canvas, points[route.arrivals[visit]], route.order[visit], radius);
  }
  if (scene.is_route_closed) draw_stop(canvas, points.back(), 0, radius);
}

}  // namespace gridreach::cli::render
