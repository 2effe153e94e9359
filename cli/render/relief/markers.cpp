#include "render/relief/markers.hpp"

#include <array>
#include <cmath>

#include "support/text.hpp"

namespace gridreach::cli::render {

double get_stop_radius(const Scene& scene) {
  const std::size_t stops = scene.stops.cells.size();
  if (stops <= 40) return 10;
  return stops <= 400 ? 4 : 1.5;
}

void draw_stop(api::Canvas& canvas, api::CanvasPoint at, std::size_t stop, double radius) {
  const bool is_depot = stop == 0;
  if (is_depot) radius = std::max(radius, 10.0);
  canvas.disc(at, radius, relief_colors::foreground);
  if (!is_depot && radius > 2) canvas.disc(at, radius - 1.5, api::white_paint);
  if (radius < 10) return;
  canvas.text(at, std::to_string(stop + 1),
              {.size = 11,
               .bold = true,
               .paint = is_depot ? api::white_paint : relief_colors::foreground,
               .align = api::Align::center});
}

void draw_extreme(api::Canvas& canvas, api::CanvasPoint at, bool is_highest) {
  const double tip = is_highest ? -8 : 8;
  const api::CanvasPoint point{at.x, at.y + tip};
  const std::array<api::CanvasPoint, 4> corners{
      {point, {at.x + 7.5, at.y - 0.6 * tip}, {at.x - 7.5, at.y - 0.6 * tip}, point}};
  canvas.line(corners, {api::white_paint, 3});
  canvas.polygon(corners, relief_colors::foreground);
}

std::optional<std::size_t> find_extreme(const Scene& scene, bool is_highest) {
  if (!scene.route || scene.route->lowest == scene.route->highest) return std::nullopt;
  const bool is_pass = scene.pass && (scene.pass->limit == Limit::high) == is_highest;
  if (is_pass && scene.wide_band == scene.band) return std::nullopt;
  return is_highest ? scene.route->highest : scene.route->lowest;
}

void draw_pass(api::Canvas& canvas, api::CanvasPoint at, double radius) {
  canvas.ring(at, radius, {api::white_paint, 6});
  canvas.ring(at, radius, {relief_colors::foreground, 3});
}

double round_down_length(double max_length) {
  const double power = std::pow(10, std::floor(std::log10(max_length)));
  if (max_length >= 5 * power) return 5 * power;
  return max_length >= 2 * power ? 2 * power : power;
}

std::string format_round_length(double length, const std::string& unit) {
  if (unit != "m") {
    const bool is_singular = length == 1 && unit.ends_with('s');
    return support::format_text("{:.9g} {}", length, unit.substr(0, unit.size() - is_singular));
  }
  return length < 1000 ? support::format_text("{:g} m", length)
                       : support::format_text("{:g} km", length / 1000);
}

}  // namespace gridreach::cli::render
