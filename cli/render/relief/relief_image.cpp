#include "render/relief/relief_image.hpp"

#include <array>
#include <string>

#include "modules/api/image_module.hpp"
#include "render/relief/markers.hpp"
#include "render/relief/profile.hpp"
#include "render/relief/route_map.hpp"
#include "support/text.hpp"

namespace gridreach::cli::render {
namespace {

constexpr double margin = 20;
constexpr double content_width = 1000;
constexpr api::Box max_map_box{margin, 76, content_width, 800};

std::string format_title(const Scene& scene) {
  const formats::ElevationModel& model = scene.model;
  if (!scene.pass) {
    return support::format_text("Narrowest band: {}, width {}", model.format_range(scene.band),
                                model.format_elevation(model.to_height(scene.band.width())));
  }
  return support::format_text("Bottleneck: connected at or {} {}",
                              scene.pass->limit == Limit::high ? "below" : "above",
                              model.format_elevation(model.to_elevation(scene.pass->level)));
}

std::string format_subtitle(const Scene& scene) {
  if (!scene.route) {
    return scene.across == 0 ? "From the first row to the last"
                             : "From the first column to the last";
  }
  const formats::ElevationModel& model = scene.model;
  std::string text = support::format_text(
      "A {} of {} through {}, climbing {}", scene.is_route_closed ? "round trip" : "one-way route",
      model.format_length(scene.route->length),
      support::format_count(scene.stops.cells.size(), "stop"),
      model.format_elevation(model.to_height(scene.route->climb)));
  if (scene.has_grades && model.length_unit == "m") {
    text += support::format_text(", steepest grade {:.1f}%", 100 * scene.route->steepest_grade);
  }
  if (scene.wide_band != scene.band) text += "; with slack " + scene.format_band(scene.wide_band);
  return text;
}

void draw_legend(api::Canvas& canvas, const Scene& scene, api::CanvasPoint at) {
  const auto draw_label = [&](std::string_view label) {
    const api::TextStyle style{.size = 13, .paint = relief_colors::foreground};
    canvas.text({at.x + 24, at.y}, label, style);
    at.x += 42 + canvas.text_width(label, style);
  };
  const auto draw_swatch = [&](Rgb color, std::string_view label) {
    canvas.rectangle({at.x, at.y - 7, 18, 14}, {color});
    draw_label(label);
  };
  if (!scene.pass || scene.pass->limit == Limit::low) draw_swatch(relief_colors::below, "too low");
  draw_swatch(relief_colors::within, "connected");
  // Cells outside the window were not read, and might connect more.
  draw_swatch(relief_colors::cut_off, scene.model.window() == scene.model.domain
                                          ? "in range, but cut off"
                                          : "in range, not connected nearby");
  if (!scene.pass || scene.pass->limit == Limit::high)
    draw_swatch(relief_colors::above, "too high");
  if (scene.obstacles.data != nullptr) draw_swatch(relief_colors::obstacle, "obstacle");
  if (scene.pass) {
    draw_pass(canvas, {at.x + 8, at.y}, 8);
    draw_label("pass");
  }
  if (!scene.route) return;
  canvas.line(std::array{at, api::CanvasPoint{at.x + 17, at.y}}, {relief_colors::route, 2.6});
  draw_label("route");
  for (const bool is_highest : {false, true}) {
    if (!find_extreme(scene, is_highest)) continue;
    draw_extreme(canvas, {at.x + 10, at.y}, is_highest);
    draw_label(is_highest ? "highest point" : "lowest point");
  }
}

}  // namespace

formats::CellBox find_drawn_cells(const formats::TerrainResult& result) {
  return MapView(result, max_map_box).find_cell_bounds();
}

std::unique_ptr<api::Canvas> draw_relief_image(const Scene& scene) {
  const MapView view(scene, max_map_box);
  const double map_bottom = view.box().y + view.box().height;
  const api::Box profile{margin, map_bottom + 44, content_width, scene.route ? 160.0 : 0};
  std::unique_ptr<api::Canvas> canvas = api::get_image_module().canvas(
      static_cast<int>(content_width + 2 * margin),
      static_cast<int>(profile.y + profile.height + 10), api::white_paint.color);
  canvas->text(
      {margin, 28}, format_title(scene),
      {.size = 20, .bold = true, .paint = relief_colors::foreground, .max_width = content_width});
  canvas->text({margin, 55}, format_subtitle(scene),
               {.size = 15, .paint = relief_colors::secondary, .max_width = content_width});
  draw_map(*canvas, scene, view);
  draw_legend(*canvas, scene, {margin, map_bottom + 20});
  if (scene.route) draw_profile(*canvas, scene, *scene.route, profile);
  return canvas;
}

}  // namespace gridreach::cli::render
