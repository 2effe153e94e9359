#include <algorithm>
#include <utility>

#include "gridreach/vision.hpp"
#include "vision/findings.hpp"
#include "vision/palette/palette.hpp"
#include "vision/repair/color_search.hpp"
#include "vision/repair/recolor.hpp"

namespace gridreach {
namespace {

using namespace vision;

/// In CIEDE2000. The first covers rounding and a lossy save. Noise shifts the colors that a new
/// check finds, so later attempts use more.
constexpr std::array margins{0.5, 1.5, 3.0};
constexpr std::size_t max_repaired_colors = 64;
constexpr Rgb pure_red{255, 0, 0};
constexpr Rgb pure_green{0, 255, 0};
constexpr Rgb pure_magenta{255, 0, 255};

std::vector<Viewer> get_judged_viewers(const VisionReport& report) {
  std::vector<Viewer> viewers;
  for (const ViewerReport& view : report.viewers) {
    if (view.judged) viewers.push_back(view.viewer);
  }
  return viewers;
}

/// Whether one color is mostly of the red channel and the other mostly of the green channel.
bool is_red_green_pair(const ConfusablePair& pair) {
  const auto [green, red] = pair.colors;
  const auto is_dominant = [](int own, int other, int blue) {
    return 2 * own > 3 * other && own > 2 * blue;
  };
  return (is_dominant(red.r, red.g, red.b) && is_dominant(green.g, green.r, green.b)) ||
         (is_dominant(green.r, green.g, green.b) && is_dominant(red.g, red.r, red.b));
}

Repair search_repair(const VisionReport& report, double margin,
                     std::span<const Rgb> fixed_hues = {}) {
  if (report.verdict < Verdict::confusable) return {};
  const std::vector<PaletteColor>& palette = report.palette;
  const ViewerSet viewers = to_viewer_set(get_judged_viewers(report));
  std::vector<Confusion> pairs = find_confusions(palette, margin > margins[0]);
  std::erase_if(pairs, [&](const Confusion& pair) { return (pair.viewers & viewers) == 0; });
  const bool in_gradient = std::ranges::any_of(
      pairs, [&](const Confusion& pair) { return palette[pair.second].role == ColorRole::ramp; });
  // Channels that add on black: a micrograph, or a red-black-green heat map.
  const bool is_additive =
      in_gradient && std::ranges::any_of(palette, [](const PaletteColor& entry) {
        return entry.role == ColorRole::ramp &&
               std::max({entry.color.r, entry.color.g, entry.color.b}) < 48;
      });

  for (const ViewerReport& view : report.viewers) {
    for (const ConfusablePair& pair : view.pairs) {
      if (!view.judged || (pair.lost_contrast == 0 && !is_additive)) continue;
      if (is_red_green_pair(pair))
        return {.replacements = {{pure_red, pure_magenta}}, .red_to_magenta = true};
    }
  }
  if (in_gradient || pairs.empty()) {
    return {.obstacle =
                "These continuous colors cannot be replaced one by one. Draw a gradient with "
                "viridis or cividis, or with RdBu if it diverges; channels in magenta and green; "
                "lines with the Okabe-Ito palette."};
  }
  if (get_class_colors(palette).size() <= max_repaired_colors) {
    if (auto replacements =
            ColorSearch(palette, pairs, viewers, margin, fixed_hues).find_replacements())
      return {std::move(*replacements)};
  }
  return {.obstacle =
              "There are too many colors to keep apart. Use fewer classes and the Okabe-Ito "
              "palette, or viridis or cividis if they are ordered, or RdBu if they diverge."};
}

}  // namespace

Repair suggest_repair(const VisionReport& report) { return search_repair(report, margins[0]); }

RepairedImage repair_image(const ImageView& image, const VisionReport& report,
                           const VisionOptions& options) {
  validate_image(image.shape);
  const StripExecutor executor(options.threads, image.shape[0] * image.shape[1],
                               options.checkpoint);
  std::vector<Replacement> side_effects;
  RepairedImage result = repair_source(report, options, [&](const Repair& repair) {
    Grid recolored = recolor(image, report, repair, executor);
    if (!repair.red_to_magenta) return recolored;
    // Magenta can now clash with a blue beside the micrograph, which then changes too.
    const VisionReport next = check_vision(
        image_of(recolored), {get_judged_viewers(report), options.threads, options.checkpoint});
    const Repair next_repair =
        search_repair(next, margins[1], std::array{pure_green, pure_magenta});
    if (next_repair.replacements.empty() || next_repair.red_to_magenta) return recolored;
    side_effects = next_repair.replacements;
    return recolor(image_of(recolored), next, next_repair, executor);
  });
  if (result.image.view()) result.repair.replacements.append_range(side_effects);
  return result;
}

RepairedImage repair_source(const VisionReport& report, const VisionOptions& options,
                            const std::function<Grid(const Repair&)>& redraw) {
  if (report.verdict == Verdict::inconclusive) {
    return {{.obstacle = "The image could not be judged: " + report.doubt + "."}};
  }
  Repair first_repair;
  for (const double margin : margins) {
    Repair repair = search_repair(report, margin);
    if (margin == margins[0]) first_repair = repair;
    if (!repair.obstacle.empty()) break;
    Grid recolored = redraw(repair);
    if (report.verdict == Verdict::pass ||
        check_vision(image_of(recolored),
                     {get_judged_viewers(report), options.threads, options.checkpoint})
                .verdict == Verdict::pass) {
      return {std::move(repair), std::move(recolored)};
    }
    if (repair.red_to_magenta) break;
  }
  if (first_repair.obstacle.empty()) {
    first_repair.obstacle =
        "Recoloring this file does not give an image that passes. Draw it again with the "
        "replacement colors.";
  }
  return {std::move(first_repair)};
}

}  // namespace gridreach
