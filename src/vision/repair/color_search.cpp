#include "vision/repair/color_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>

#include "vision/color/viewer_model.hpp"

namespace gridreach::vision {
namespace {

/// In a palette with other colors too, the steps of an ordered scale are within this CIEDE2000.
constexpr double max_scale_step = 16;
/// A path with a longer step than this may be monotonic by chance.
constexpr double max_ordered_step = 32;
constexpr std::size_t min_scale_colors = 5;
/// A scale with this many steps below this CIEDE2000 samples a color map.
constexpr std::ptrdiff_t min_color_map_steps = 12;
constexpr double max_fine_step = 6;
/// In L*. New colors stay clear of black text and a white page.
constexpr double min_lightness = 18;
constexpr double max_lightness = 92;
constexpr double min_ordered_lightness_range = 20;
/// Bounds on the search time.
constexpr std::size_t max_covers = 256;
constexpr std::size_t max_assignments = 60;

bool is_black_or_white(const Lab& lab) {
  return std::hypot(lab.a, lab.b) < 4 && (lab.l < 25 || lab.l > 98);
}

}  // namespace

ColorSearch::ColorSearch(const std::vector<PaletteColor>& palette,
                         const std::vector<Confusion>& flagged, ViewerSet viewers, double margin,
                         std::span<const Rgb> fixed_hues)
    : palette_(palette), viewers_(viewers), margin_(margin) {
  std::vector<std::size_t> colorant_indices;
  for (const auto& [i, entry] : std::views::enumerate(palette)) {
    if (entry.role == ColorRole::ramp) break;
    originals_.emplace_back(entry.color);
    const Rgb color = entry.source.value_or(entry.color);
    const auto known = std::ranges::find(colorants_, color, &Colorant::color);
    colorant_indices.push_back(static_cast<std::size_t>(known - colorants_.begin()));
    if (!is_judged(entry)) continue;
    Colorant& colorant =
        known != colorants_.end() ? *known : colorants_.emplace_back(color, to_lab(color));
    colorant.members.push_back(static_cast<std::size_t>(i));
    colorant.is_fixed |= entry.role == ColorRole::background || is_black_or_white(colorant.lab) ||
                         std::ranges::any_of(fixed_hues, [&](Rgb hue) {
                           return has_same_hue(to_ycbcr(hue), to_ycbcr(color));
                         });
  }
  const auto count = std::ranges::count_if(
      colorants_, [](const Colorant& colorant) { return !colorant.is_fixed; });
  target_ = count <= 4 ? 20 : count <= 6 ? 15 : 10;

  for (const Appearance& first : originals_) {
    for (const Appearance& second : originals_) {
      auto& limits = limits_.emplace_back();
      limits.back() = std::min(target_, ciede2000(first.normal, second.normal));
      for (std::size_t v = 0; v < all_viewers.size(); ++v) {
        if ((viewers & get_viewer_bit(all_viewers[v])) == 0) continue;
        limits[v] = std::min(target_ + margin, ciede2000(first.seen[v], second.seen[v]));
      }
    }
  }
  for (const auto& [first, second, confused] : flagged) {
    conflicts_.push_back({colorant_indices[first], colorant_indices[second]});
    for (std::size_t v = 0; v < all_viewers.size(); ++v) {
      if ((viewers & get_viewer_bit(all_viewers[v])) == 0) continue;
      limits_[first * originals_.size() + second][v] =
          limits_[second * originals_.size() + first][v] = target_ + margin;
    }
  }
  find_order();
}

/// A palette is ordered if the shortest nearest-neighbor path through it is monotonic in lightness,
/// or turns once, as a diverging palette does. Failing that, its largest cluster of close steps is.
void ColorSearch::find_order() {
  std::vector<std::size_t> colors;
  for (std::size_t i = 0; i < colorants_.size(); ++i) {
    if (!colorants_[i].is_fixed) colors.push_back(i);
  }
  const auto get_lightness = [&](std::size_t i) { return colorants_[i].lab.l; };
  const auto get_distance = [&](std::size_t i, std::size_t j) {
    return ciede2000(colorants_[i].lab, colorants_[j].lab);
  };
  double min_length = std::numeric_limits<double>::max();
  std::vector<std::size_t> largest_cluster;
  for (std::size_t start = 0; start < colors.size(); ++start) {
    std::vector<std::size_t> path = colors;
    std::swap(path[0], path[start]);
    double length = 0;
    for (auto next = path.begin() + 1; next != path.end(); ++next) {
      std::iter_swap(next, std::ranges::min_element(next, path.end(), {}, [&](std::size_t i) {
                       return get_distance(next[-1], i);
                     }));
      length += get_distance(next[-1], *next);
    }
    if (length < min_length) {
      min_length = length;
      order_ = path;
    }
    const auto last = std::ranges::adjacent_find(
        path, [&](std::size_t i, std::size_t j) { return get_distance(i, j) > max_scale_step; });
    if (last != path.end()) path.erase(last + 1, path.end());
    if (path.size() > largest_cluster.size()) largest_cluster = path;
  }
  int turns = 0;
  for (const auto [a, b, c] :
       order_ | std::views::transform(get_lightness) | std::views::adjacent<3>) {
    turns += (b - a) * (c - b) < 0 ? 1 : 0;
  }
  if (turns > 1)
    order_ =
        largest_cluster.size() >= min_scale_colors ? largest_cluster : std::vector<std::size_t>{};
  if (order_.size() < 3 || get_lightness(std::ranges::max(order_, {}, get_lightness)) -
                                   get_lightness(std::ranges::min(order_, {}, get_lightness)) <
                               min_ordered_lightness_range) {
    order_.clear();
  }
}

bool ColorSearch::has_long_step() const {
  return std::ranges::adjacent_find(order_, [&](std::size_t i, std::size_t j) {
           return ciede2000(colorants_[i].lab, colorants_[j].lab) > max_ordered_step;
         }) != order_.end();
}

/// Gives all colors on one side of a diverging palette's lightest color one new hue, and lowers
/// their L* by `darkening`. Conflicts outside that arm add one variable each.
std::vector<std::vector<ColorSearch::Variable>> ColorSearch::list_arm_rotations(
    double darkening) const {
  std::vector<std::vector<Variable>> rotations;
  if (order_.size() < 4 || has_long_step()) return rotations;
  const auto peak =
      std::ranges::max_element(order_, {}, [&](std::size_t i) { return colorants_[i].lab.l; });
  if (peak == order_.begin() || peak + 1 == order_.end()) return rotations;
  // Red usually carries a meaning, so the greener arm changes first.
  const bool first_is_greener = colorants_[order_.front()].lab.a < colorants_[order_.back()].lab.a;
  for (const bool first_arm : {first_is_greener, !first_is_greener}) {
    for (const double hue_degrees : {255, 300}) {
      std::vector<Variable> variables;
      for (auto step = order_.begin(); step != order_.end(); ++step) {
        if (step == peak || (step < peak) != first_arm) continue;
        const Lab& old = colorants_[*step].lab;
        Lab lab = old;
        double chroma = std::hypot(old.a, old.b);
        while (chroma > 1) {
          const double hue = hue_degrees * std::numbers::pi / 180;
          lab = {std::max(old.l - darkening, old.l / 2), chroma * std::cos(hue),
                 chroma * std::sin(hue)};
          if (to_rgb(lab)) break;
          chroma *= 0.9;
        }
        variables.push_back({*step, lab});
      }
      std::ranges::stable_sort(variables, std::greater{},
                               [](const Variable& variable) { return variable.preferred.l; });
      for (const auto& conflict : conflicts_) {
        const auto is_variable = [&](std::size_t i) {
          return std::ranges::contains(variables, i, &Variable::colorant);
        };
        if (std::ranges::any_of(conflict, is_variable)) continue;
        const std::size_t i =
            conflict[colorants_[conflict[1]].is_fixed || std::ranges::contains(order_, conflict[1])
                         ? 0
                         : 1];
        if (!colorants_[i].is_fixed) variables.push_back({i, colorants_[i].lab});
      }
      rotations.push_back(variables);
    }
  }
  return rotations;
}

/// Branches on the colorant with the most uncovered conflicts: it changes, or all its neighbors do.
void ColorSearch::list_covers(const std::vector<std::size_t>& chosen,
                              std::vector<std::vector<std::size_t>>& covers) const {
  if (covers.size() == max_covers) return;
  std::vector<std::vector<std::size_t>> neighbors(colorants_.size());
  for (const auto [a, b] : conflicts_) {
    if (std::ranges::contains(chosen, a) || std::ranges::contains(chosen, b) ||
        std::ranges::contains(neighbors[a], b))
      continue;
    neighbors[a].push_back(b);
    if (a != b) neighbors[b].push_back(a);
  }
  const auto hub =
      std::ranges::max_element(neighbors, {}, [](const auto& list) { return list.size(); });
  if (hub->empty()) return covers.push_back(chosen);
  for (auto more : {std::vector{static_cast<std::size_t>(hub - neighbors.begin())}, *hub}) {
    if (std::ranges::any_of(more, [&](std::size_t i) { return colorants_[i].is_fixed; })) continue;
    more.insert_range(more.begin(), chosen);
    list_covers(more, covers);
  }
}

const std::vector<ColorSearch::Candidate>& ColorSearch::get_candidates(const Lab& preferred) {
  std::vector<Candidate>& found = candidates_[{preferred.l, preferred.a, preferred.b}];
  if (!found.empty()) return found;
  // Steps grow with the distance, since only small changes need fine resolution.
  const auto get_offset = [](int steps, double unit) {
    return unit * steps * (1 + std::abs(steps) / 4.0);
  };
  for (int l = -13; l <= 13; ++l) {
    for (int a = -10; a <= 10; ++a) {
      for (int b = -10; b <= 10; ++b) {
        const Lab lab{preferred.l + get_offset(l, 1.1), preferred.a + get_offset(a, 3),
                      preferred.b + get_offset(b, 3)};
        if (lab.l < std::min(min_lightness, preferred.l) ||
            lab.l > std::max(max_lightness, preferred.l))
          continue;
        if (const auto color = to_rgb(lab)) found.push_back({*color, ciede2000(preferred, lab)});
      }
    }
  }
  std::ranges::stable_sort(found, {}, &Candidate::distance);
  return found;
}

bool ColorSearch::is_compatible(std::size_t index, const Appearance& appearance, std::size_t other,
                                const Appearance& other_appearance) const {
  const auto& limits = limits_[index * originals_.size() + other];
  for (std::size_t v = 0; v < all_viewers.size(); ++v) {
    if (limits[v] > 0 && ciede2000(appearance.seen[v], other_appearance.seen[v]) < limits[v])
      return false;
  }
  const double slack = margin_ + std::max(palette_[index].error, palette_[other].error);
  return ciede2000(appearance.normal, other_appearance.normal) >= limits.back() &&
         find_confusing_viewers(
             appearance, other_appearance, viewers_,
             {.slack = slack, .thin = palette_[index].thin || palette_[other].thin}) == 0;
}

std::optional<ColorSearch::Solution> ColorSearch::assign(const std::vector<Variable>& variables,
                                                         bool orders_arms_separately) {
  std::vector<Appearance> current = originals_;
  std::vector<double> lightness;
  std::vector<std::size_t> assigned;
  for (std::size_t i = 0; i < colorants_.size(); ++i) {
    lightness.push_back(colorants_[i].lab.l);
    if (!std::ranges::contains(variables, i, &Variable::colorant))
      assigned.append_range(colorants_[i].members);
  }
  Solution solution;
  for (const auto& [index, preferred] : variables) {
    const Colorant& colorant = colorants_[index];
    const auto keeps_order = [&](double new_lightness) {
      return std::ranges::all_of(order_, [&](std::size_t other) {
        // The variables are then one arm, lightest first, and only those before this one bind it.
        if (orders_arms_separately &&
            (colorants_[other].lab.l < colorant.lab.l ||
             !std::ranges::contains(variables, other, &Variable::colorant))) {
          return new_lightness <= colorant.lab.l;
        }
        const double before = colorant.lab.l - colorants_[other].lab.l;
        const double after = new_lightness - lightness[other];
        return other == index ||
               (before < 0 ? -after : after) >= std::min(std::abs(before) / 2, 3.0);
      });
    };
    const bool is_ordered = std::ranges::contains(order_, index);
    const auto try_candidate = [&](const Candidate& candidate) {
      if (is_ordered && !keeps_order(to_lab(candidate.color).l)) return false;
      const YCbCr shift = to_ycbcr(candidate.color) - to_ycbcr(colorant.color);
      return std::ranges::all_of(colorant.members, [&](std::size_t member) {
        const PaletteColor& entry = palette_[member];
        current[member] =
            Appearance(to_rgb(to_ycbcr(entry.color) + shift * static_cast<float>(entry.opacity)));
        const auto blocker = std::ranges::find_if_not(assigned, [&](std::size_t other) {
          return is_compatible(member, current[member], other, current[other]);
        });
        if (blocker == assigned.end()) return true;
        // Move to front: it will likely block the next candidate too.
        std::rotate(assigned.begin(), blocker, blocker + 1);
        return false;
      });
    };
    const std::vector<Candidate>& candidates = get_candidates(preferred);
    const auto best = std::ranges::find_if(candidates, try_candidate);
    if (best == candidates.end()) return std::nullopt;
    lightness[index] = to_lab(best->color).l;
    assigned.append_range(colorant.members);
    if (best->color != colorant.color)
      solution.replacements.push_back({colorant.color, best->color});
    solution.cost += best->distance;
  }
  return solution;
}

std::optional<std::vector<Replacement>> ColorSearch::find_replacements() {
  // Noise hides some steps of a color map from the palette, and they would keep their old colors.
  const auto is_in_scale = [&](std::size_t i) { return std::ranges::contains(order_, i); };
  const auto is_fine_step = [&](std::size_t i, std::size_t j) {
    return ciede2000(colorants_[i].lab, colorants_[j].lab) < max_fine_step;
  };
  if (palette_[0].error > 0 &&
      std::ranges::count(order_ | std::views::pairwise_transform(is_fine_step), true) >=
          min_color_map_steps &&
      std::ranges::any_of(conflicts_ | std::views::join, is_in_scale))
    return std::nullopt;
  // Near white, sRGB has too little blue to set an arm apart at its old lightness.
  for (const double darkening : {0, 12, 24}) {
    for (const std::vector<Variable>& variables : list_arm_rotations(darkening)) {
      if (const auto solution = assign(variables, darkening > 0)) return solution->replacements;
    }
  }
  const auto to_variables = [&](const std::vector<std::size_t>& indices) {
    std::vector<Variable> variables;
    variables.reserve(indices.size());
    for (const std::size_t i : indices) variables.push_back({i, colorants_[i].lab});
    return variables;
  };
  std::vector<std::vector<std::size_t>> covers;
  list_covers({}, covers);
  std::ranges::stable_sort(covers, {}, [](const auto& cover) { return cover.size(); });
  std::optional<Solution> best;
  std::size_t assignments = 0;
  for (const auto& cover : covers) {
    if ((best && cover.size() > best->replacements.size()) || assignments > max_assignments) break;
    assignments += cover.size();
    auto solution = assign(to_variables(cover));
    if (solution && (!best || solution->cost < best->cost)) best = std::move(solution);
  }
  // Free every color. Those assigned first keep their values, so try several orders.
  std::vector<std::size_t> all;
  for (std::size_t i = 0; i < colorants_.size(); ++i) {
    if (!colorants_[i].is_fixed) all.push_back(i);
  }
  for (assignments = 0; !best && !all.empty() && assignments < 2 * max_assignments;
       assignments += all.size()) {
    best = assign(to_variables(all));
    std::ranges::rotate(all, all.end() - 1);
  }
  if (best) return best->replacements;
  // Greedy choices near the old colors waste space, so spread the lightness evenly, in its order.
  std::ranges::sort(all, {}, [&](std::size_t i) { return colorants_[i].lab.l; });
  std::vector<Variable> spread = to_variables(all);
  for (const auto& [rank, variable] : std::views::enumerate(spread)) {
    variable.preferred.l =
        std::lerp(min_lightness, max_lightness,
                  (static_cast<double>(rank) + 0.5) / static_cast<double>(all.size()));
  }
  if (has_long_step()) order_.clear();
  return assign(spread).transform([](const Solution& solution) { return solution.replacements; });
}

}  // namespace gridreach::vision
