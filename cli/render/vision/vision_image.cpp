#include "render/vision/vision_image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "modules/api/image_module.hpp"
#include "render/vision/vision_views.hpp"
#include "support/text.hpp"

namespace gridreach::cli::render {
namespace {

constexpr double margin = 20;
constexpr double panel_top = 84;
constexpr double key_line = 42;
constexpr double badge_radius = 11;
constexpr std::size_t max_badges = 9;
constexpr std::size_t max_key_lines = 9;
constexpr api::Paint muted{{85, 85, 85}};
constexpr api::Pen thin_gray{{{170, 170, 170}}};

struct KeyLine {
  Rgb first, second;
  std::string text, detail;
};

struct Panel {
  std::string heading;
  const ViewerReport* view = nullptr;
  std::vector<NumberedPlace> places{};
  std::vector<KeyLine> key{};
};

Panel make_original_panel(const VisionReport& report, const Repair& repair) {
  Panel panel{format_original_heading(report)};
  for (const Replacement& change : repair.replacements) {
    panel.key.push_back({change.from, change.to,
                         format_color(change.from) + " → " + to_hex(change.to),
                         "Suggested replacement"});
  }
  return panel;
}

Panel make_viewer_panel(const ViewerReport& view) {
  Panel panel{format_viewer_heading(view), &view, number_places(view, max_badges)};
  for (const ConfusablePair& pair : view.pairs) {
    std::vector<std::string> numbers;
    for (std::size_t i = 0; i < panel.places.size(); ++i) {
      if (panel.places[i].pair == &pair) numbers.push_back(std::to_string(i + 1));
    }
    std::string where = pair.touching()          ? "Merge"
                        : pair.lost_contrast > 0 ? "Contrast is lost"
                                                 : "Look alike";
    if (!numbers.empty()) where += " at " + support::join_strings(numbers, ", ");
    panel.key.push_back({pair.colors[0], pair.colors[1],
                         format_color(pair.colors[0]) + " and " + format_color(pair.colors[1]),
                         support::format_text("{}. Difference {:.0f} falls to {:.0f}.", where,
                                              pair.normal_difference, pair.seen_difference)});
  }
  return panel;
}

/// Those whom the verdict covers and who lose something; if nobody does, all whom it covers.
std::vector<Panel> make_panels(const VisionReport& report, const Repair& repair) {
  std::vector<Panel> panels{make_original_panel(report, repair)};
  for (const ViewerReport& view : report.viewers) {
    if (view.judged && (!view.pairs.empty() || report.verdict < Verdict::confusable)) {
      panels.push_back(make_viewer_panel(view));
    }
  }
  return panels;
}

/// A position near `anchor` for a badge, as clear of the panel's edge and of `occupied` as can be.
api::CanvasPoint find_badge_position(api::CanvasPoint anchor, const api::Box& box,
                                     const std::vector<api::CanvasPoint>& occupied) {
  api::CanvasPoint best = anchor;
  double max_clearance = -1e9;
  for (int turn = 0; turn < 16 && max_clearance < 2.3 * badge_radius; ++turn) {
    const double angle = std::numbers::pi * (turn % 4 / 2.0 - (turn % 8 < 4 ? 0.25 : 0));
    const double distance = badge_radius * (turn < 8 ? 2.4 : 4.5);
    const api::CanvasPoint position{anchor.x + distance * std::cos(angle),
                                    anchor.y + distance * std::sin(angle)};
    double clearance = 2 * std::min({position.x - box.x, box.x + box.width - position.x,
                                     position.y - box.y, box.y + box.height - position.y});
    for (const api::CanvasPoint& other : occupied)
      clearance = std::min(clearance, std::hypot(position.x - other.x, position.y - other.y));
    if (clearance > max_clearance) {
      max_clearance = clearance;
      best = position;
    }
  }
  return best;
}

void draw_badges(api::Canvas& canvas, const Panel& panel, const api::Box& box, const Shape& shape) {
  std::vector<api::CanvasPoint> occupied;
  occupied.reserve(2 * panel.places.size());
  for (const NumberedPlace& entry : panel.places) {
    occupied.push_back({box.x + (entry.place->column + 0.5) * box.width / shape[1],
                        box.y + (entry.place->row + 0.5) * box.height / shape[0]});
  }
  const std::size_t count = occupied.size();
  for (std::size_t i = 0; i < count; ++i) {
    occupied.push_back(find_badge_position(occupied[i], box, occupied));
    const std::array leader{occupied[i], occupied.back()};
    canvas.line(leader, {api::white_paint, 3.5});
    canvas.line(leader, {api::black_paint, 1.3});
  }
  for (std::size_t i = 0; i < count; ++i) {
    const api::CanvasPoint position = occupied[count + i];
    canvas.disc(position, badge_radius + 1.5, api::white_paint);
    canvas.disc(position, badge_radius, api::black_paint);
    canvas.text(position, std::to_string(i + 1),
                {.bold = true, .paint = api::white_paint, .align = api::Align::center});
  }
}

void draw_key(api::Canvas& canvas, const Panel& panel, api::CanvasPoint corner, double width) {
  for (std::size_t i = 0; i < std::min(panel.key.size(), max_key_lines); ++i) {
    const KeyLine& line = panel.key[i];
    const double y = corner.y + static_cast<double>(i) * key_line;
    canvas.rectangle({corner.x, y, 20, 30}, {line.first});
    canvas.rectangle({corner.x + 20, y, 20, 30}, {line.second});
    canvas.frame({corner.x + 0.5, y + 0.5, 39, 29}, thin_gray);
    canvas.text({corner.x + 50, y + 6}, line.text, {.max_width = width - 50});
    canvas.text({corner.x + 50, y + 24}, line.detail,
                {.size = 13, .paint = muted, .max_width = width - 50});
  }
  if (panel.key.size() > max_key_lines) {
    canvas.text({corner.x, corner.y + max_key_lines * key_line + 2},
                support::format_text("and {} more", panel.key.size() - max_key_lines),
                {.size = 13, .paint = muted});
  }
}

}  // namespace

std::unique_ptr<api::Canvas> draw_comparison(std::string_view name, const ImageView& image,
                                             const VisionReport& report, const Repair& repair) {
  const Grid original = scale_to_fit(image, 520, 1040);
  const auto height = static_cast<double>(original.shape()[0]);
  const auto width = static_cast<double>(original.shape()[1]);
  const double pitch = std::max(width, 440.0) + margin;
  const std::vector<Panel> panels = make_panels(report, repair);
  std::size_t key_lines = 0;
  for (const Panel& panel : panels) key_lines = std::max(key_lines, panel.key.size());
  const double key_top = panel_top + height + 16;
  const double key_height =
      key_lines > max_key_lines ? (max_key_lines + 0.4) * key_line : key_lines * key_line;
  const double total_width = margin + static_cast<double>(panels.size()) * pitch;

  auto canvas = api::get_image_module().canvas(static_cast<int>(total_width),
                                               static_cast<int>(key_top + key_height + 6),
                                               api::white_paint.color);
  canvas->text({margin, 28}, support::format_text("{}: {}", name, summarize(report)),
               {.size = 18, .bold = true, .max_width = total_width - 2 * margin});
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const Panel& panel = panels[i];
    const api::Box box{margin + static_cast<double>(i) * pitch, panel_top, width, height};
    canvas->text({box.x, panel_top - 16}, panel.heading, {.size = 16, .max_width = pitch - margin});
    if (panel.view != nullptr) {
      Grid seen = simulate(image_of(original), panel.view->viewer);
      mark_borders(seen.as<std::uint8_t>(), report, panel.view->viewer);
      canvas->image(image_of(seen), box);
    } else {
      canvas->image(image_of(original), box);
    }
    canvas->frame({box.x - 0.5, box.y - 0.5, width + 1, height + 1}, thin_gray);
    draw_badges(*canvas, panel, box, image.shape);
    draw_key(*canvas, panel, {box.x, key_top}, pitch - margin);
  }
  return canvas;
}

}  // namespace gridreach::cli::render
