#include "vision/findings.hpp"

#include <format>
#include <functional>
#include <map>
#include <utility>

#include "vision/palette/palette.hpp"

namespace gridreach::vision {
namespace {

/// More colors than this, most of them this close to another or between two others, are the cells
/// of a heat map.
constexpr std::size_t max_categories = 16;
constexpr float max_color_map_step_levels = 12;
/// Below this luma, a color is the dark end of a ramp, whose hue no viewer reads.
constexpr float max_dark_end_luma = 20;
/// Of a gradient's many confusable pairs, this many are reported, this far apart.
constexpr std::size_t max_gradient_pairs = 3;
constexpr float gradient_pair_spacing_levels = 40;

bool is_in_ramp(const PaletteColor& color) { return color.role == ColorRole::ramp; }

bool is_sampled_color_map(const std::vector<PaletteColor>& palette) {
  const std::vector<YCbCr> colors = get_class_colors(palette);
  const auto has_neighbor = [&](YCbCr color) {
    // The first is the color itself.
    std::array<YCbCr, 3> nearest;
    std::ranges::partial_sort_copy(colors, nearest, [&](YCbCr a, YCbCr b) {
      return squared_norm(a - color) < squared_norm(b - color);
    });
    return is_within(color, nearest[1], max_color_map_step_levels) ||
           fit_blend(color, nearest[1], nearest[2]).residual < max_color_map_step_levels / 3;
  };
  return colors.size() > max_categories &&
         3 * std::ranges::count_if(colors, has_neighbor) > 2 * std::ssize(colors);
}

/// Whether a reader may have to tell the two colors apart. `second` comes later in the palette.
bool is_meaningful_pair(const PaletteColor& first, const PaletteColor& second, bool graded) {
  if (!is_judged(first) || !is_judged(second)) return false;
  const YCbCr a = to_ycbcr(first.color);
  const YCbCr b = to_ycbcr(second.color);
  const bool estimated = second.role == ColorRole::mark || is_in_ramp(second);
  // Anti-aliasing, translucence and compression make many shades of one colorant.
  if (estimated && has_same_hue(a, b)) return false;
  // A ramp is read against its color bar; thin features on it are edges and labels.
  if (is_in_ramp(second) && first.thin) return false;
  return !((graded || is_in_ramp(second) || first.role == ColorRole::background) &&
           std::max(a.y, b.y) < max_dark_end_luma && (estimated || graded));
}

/// Whether a thin color of an image is `original` under a translucent layer of a third color.
bool is_tinted_copy(const std::vector<PaletteColor>& colors, std::size_t original,
                    std::size_t copy) {
  constexpr float max_residual_levels = 1.5F;
  constexpr float max_layer_opacity = 0.35F;
  return colors[copy].thin && colors[copy].place.right > 0 &&
         std::ranges::any_of(colors, [&](const PaletteColor& layer) {
           const BlendFit fit = fit_blend(to_ycbcr(colors[copy].color),
                                          to_ycbcr(colors[original].color), to_ycbcr(layer.color));
           return fit.residual < max_residual_levels && fit.second < max_layer_opacity;
         });
}

/// Calls `visit(i, j, viewers)` for each pair that some of `viewers` confuse or, with
/// `allow_errors`, might confuse if the colors are as far off as their errors allow.
template <class Visit>
void for_each_confusion(const std::vector<PaletteColor>& colors, ViewerSet viewers,
                        bool allow_errors, const Visit& visit) {
  const bool graded = is_sampled_color_map(colors);
  std::vector<Appearance> appearances;
  appearances.reserve(colors.size());
  for (const PaletteColor& entry : colors) appearances.emplace_back(entry.color);
  for (std::size_t j = 0; j < colors.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (!is_meaningful_pair(colors[i], colors[j], graded)) continue;
      const double error = std::max(colors[i].error, colors[j].error);
      // Among the thousands of pairs of a ramp, noise would always push one over a near threshold.
      const double slack = is_in_ramp(colors[i]) && is_in_ramp(colors[j]) ? -error
                           : allow_errors                                 ? error
                                                                          : 0;
      // The size model moves the limits by less than noise moves the estimate of a thin feature.
      const bool thin = (colors[i].thin || colors[j].thin) && error == 0;
      const ViewerSet confused = find_confusing_viewers(
          appearances[i], appearances[j], viewers,
          {graded || is_in_ramp(colors[i]) || is_in_ramp(colors[j]), slack, thin});
      if (confused != 0 && !is_tinted_copy(colors, i, j)) visit(i, j, confused);
    }
  }
}

/// Sorts the pair's colors and computes their differences.
ConfusablePair complete_pair(ConfusablePair pair, Viewer viewer) {
  std::ranges::sort(pair.colors);
  const auto [first, second] = pair.colors;
  pair.normal_difference = ciede2000(to_lab(first), to_lab(second));
  pair.seen_difference = ciede2000(to_lab(first, viewer), to_lab(second, viewer));
  return pair;
}

/// Reduces the confusions of a gradient to a few that differ most in chroma and lie far apart.
std::vector<Confusion> select_gradient_pairs(const std::vector<PaletteColor>& palette,
                                             std::vector<Confusion> confusions) {
  const auto get_color = [&](std::size_t index) { return to_ycbcr(palette[index].color); };
  std::vector<Confusion> selected;
  while (!confusions.empty() && selected.size() < max_gradient_pairs) {
    const Confusion worst =
        selected.emplace_back(std::ranges::max(confusions, {}, [&](const Confusion& pair) {
          return squared_norm(get_chroma(get_color(pair.first) - get_color(pair.second)));
        }));
    const auto is_near = [&](std::size_t index) {
      return is_within(get_color(index), get_color(worst.first), gradient_pair_spacing_levels) ||
             is_within(get_color(index), get_color(worst.second), gradient_pair_spacing_levels);
    };
    std::erase_if(confusions, [&](const Confusion& pair) {
      return is_near(pair.first) || is_near(pair.second);
    });
  }
  return selected;
}

using PlacesByPair = std::map<std::pair<std::size_t, std::size_t>, std::vector<Place>>;

std::vector<ConfusablePair> list_pairs(Viewer viewer, const std::vector<PaletteColor>& palette,
                                       const Evidence& evidence, const PlacesByPair& borders) {
  std::vector<Confusion> confusions;
  std::vector<Confusion> in_ramp;
  for (const Confusion& confusion : evidence.confusions) {
    if ((confusion.viewers & get_viewer_bit(viewer)) == 0) continue;
    (is_in_ramp(palette[confusion.second]) ? in_ramp : confusions).push_back(confusion);
  }
  confusions.append_range(select_gradient_pairs(palette, std::move(in_ramp)));

  std::vector<ConfusablePair> pairs;
  for (const auto& [first, second, viewers] : confusions) {
    ConfusablePair& pair =
        pairs.emplace_back(complete_pair({{palette[first].color, palette[second].color}}, viewer));
    if (const auto entry = borders.find({first, second}); entry != borders.end()) {
      for (const Place& place : entry->second) {
        pair.border += place.length;
        if (pair.places.size() < ConfusablePair::most_places) pair.places.push_back(place);
      }
      continue;
    }
    for (const Rgb color : pair.colors) {
      const Place& place = palette[palette[first].color == color ? first : second].place;
      if (place.right > 0) {
        pair.places.push_back(place);
      } else if (evidence.pixels != nullptr) {
        pair.places.push_back(locate_color(*evidence.pixels, color));
      }
    }
  }
  if (const auto& loss = evidence.losses[std::to_underlying(viewer)])
    pairs.push_back(complete_pair(*loss, viewer));
  std::ranges::stable_sort(pairs, std::greater{}, [](const ConfusablePair& pair) {
    return std::tuple(pair.border, pair.lost_contrast,
                      pair.normal_difference - pair.seen_difference);
  });
  return pairs;
}

/// Names two colors that noise may have kept from being a finding.
std::string describe_near_miss(std::vector<PaletteColor> colors,
                               const std::vector<PaletteColor>& traces, ViewerSet judged) {
  colors.insert_range(std::ranges::find_if(colors, is_in_ramp), traces);
  std::string doubt;
  for_each_confusion(colors, judged, true, [&](std::size_t i, std::size_t j, ViewerSet) {
    if (!doubt.empty()) return;
    doubt = std::format(
        "its {} and {} may be confusable, but compression has blurred them; check a lossless copy",
        name_of(colors[i].color), name_of(colors[j].color));
  });
  return doubt;
}

}  // namespace

std::vector<Confusion> find_confusions(const std::vector<PaletteColor>& palette,
                                       bool allow_errors) {
  std::vector<Confusion> confusions;
  for_each_confusion(palette, every_viewer, allow_errors,
                     [&](std::size_t i, std::size_t j, ViewerSet viewers) {
                       confusions.push_back({i, j, viewers});
                     });
  return confusions;
}

ConfusionTable make_confusion_table(const std::vector<PaletteColor>& palette,
                                    const std::vector<Confusion>& confusions) {
  ConfusionTable table;
  for (const Confusion& pair : confusions) {
    if (!is_in_ramp(palette[pair.second])) table.set(pair.first, pair.second, pair.viewers);
  }
  return table;
}

void complete_report(VisionReport& report, const std::vector<Viewer>& judged, Evidence evidence) {
  PlacesByPair borders;
  auto& merges = evidence.merges;
  if (merges) {
    report.regions = merges->regions;
    if (!merges->borders.empty()) report.vanished = std::move(merges->vanished);
    std::ranges::stable_sort(merges->borders, std::greater{},
                             [](const ConfusedBorder& border) { return border.place.length; });
    for (const ConfusedBorder& border : merges->borders) {
      borders[std::minmax(border.first, border.second)].push_back(border.place);
    }
  }
  for (std::size_t i = 0; i < all_viewers.size(); ++i) {
    ViewerReport& view = report.viewers[i];
    view = {.viewer = all_viewers[i],
            .judged = std::ranges::contains(judged, all_viewers[i]),
            .pairs = list_pairs(all_viewers[i], report.palette, evidence, borders)};
    if (merges) view.regions = merges->regions_seen[i];
    if (view.judged && !view.pairs.empty()) {
      report.verdict =
          std::max(report.verdict, view.pairs[0].touching() ? Verdict::merge : Verdict::confusable);
    }
  }
  if (report.verdict != Verdict::pass) {
    report.doubt.clear();
    return;
  }
  if (report.doubt.empty() && (report.noisy || !evidence.traces.empty())) {
    report.doubt = describe_near_miss(report.palette, evidence.traces, to_viewer_set(judged));
  }
  if (!report.doubt.empty()) report.verdict = Verdict::inconclusive;
}

}  // namespace gridreach::vision
