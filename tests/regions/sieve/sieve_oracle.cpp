#include "regions/sieve/sieve_oracle.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

namespace gridreach::oracle {
namespace {

bool is_on_edge(const GridModel& model, std::size_t cell) {
  for (int axis = 0; axis < model.shape.size(); ++axis) {
    for (const int direction : {-1, 1}) {
      Index step{};
      step[axis] = direction;
      if (!model.find_neighbor(cell, step)) return true;
    }
  }
  return false;
}

/// By label.
std::vector<bool> find_kept_regions(const GridModel& model, const Regions& regions,
                                    const SieveOptions& rule) {
  std::set<std::uint64_t> seeded;
  for (const Extents& point : rule.seeds.value_or({}).points) {
    seeded.insert(regions.labels[std::inner_product(point.begin(), point.end(),
                                                    row_major(model.shape).begin(), 0L)]);
  }
  std::vector<std::uint64_t> by_size(regions.cells.size());
  std::ranges::iota(by_size, 1);
  std::ranges::stable_sort(by_size, std::greater{},
                           [&](auto label) { return regions.cells[label - 1].size(); });
  std::vector<bool> is_kept(by_size.size() + 1);
  std::map<double, std::int64_t> kept_counts;
  for (const std::uint64_t label : by_size) {
    const std::vector<std::size_t>& cells = regions.cells[label - 1];
    if (std::ssize(cells) < rule.min_size || (rule.seeds && !seeded.contains(label))) continue;
    if (rule.clear_border &&
        std::ranges::any_of(cells, [&](auto cell) { return is_on_edge(model, cell); }))
      continue;
    const std::int64_t rank = ++kept_counts[rule.per_class ? regions.values[label - 1] : 0];
    is_kept[label] = rank <= rule.largest.value_or(rank);
  }
  return is_kept;
}

/// Dijkstra's algorithm from all kept regions. By label; NaN for a region that none reaches.
std::vector<double> find_neighbor_values(const GridModel& model, const Regions& regions,
                                         const std::vector<bool>& is_kept) {
  // Distance, negated size of the source, its label, its value, and the label that is reached.
  std::set<std::tuple<std::int64_t, std::int64_t, std::uint64_t, double, std::uint64_t>> queue;
  for (std::uint64_t label = 1; label < is_kept.size(); ++label) {
    if (is_kept[label]) queue.emplace(0, -std::ssize(regions.cells[label - 1]), label, 0, label);
  }
  const std::vector<Index> steps = list_steps(model);
  std::vector<double> values(is_kept.size(), NAN);
  while (!queue.empty()) {
    const auto [distance, size, source, value, label] = queue.extract(queue.begin()).value();
    if (!std::isnan(values[label])) continue;
    values[label] = value;
    for (const std::size_t cell : regions.cells[label - 1]) {
      for (const Index& step : steps) {
        const std::uint64_t other = model.find_neighbor(cell, step)
                                        .transform([&](auto it) { return regions.labels[it]; })
                                        .value_or(0);
        if (other == 0 || is_kept[other] || !std::isnan(values[other])) continue;
        queue.emplace(distance + 5 - std::ranges::count(step, 0), size, source,
                      label == source ? model.values[cell] : value, other);
      }
    }
  }
  return values;
}

}  // namespace

std::vector<double> sieve_regions(const GridModel& model, const SieveOptions& rule) {
  const Regions regions = flood_fill(model);
  const std::vector<bool> is_kept = find_kept_regions(model, regions, rule);
  const std::optional<double> fill = rule.fill ? rule.fill->to_double() : model.background;
  std::vector<double> values(is_kept.size(), NAN);
  if (rule.fill_from_neighbor || !fill) values = find_neighbor_values(model, regions, is_kept);
  std::vector<double> result = model.values;
  for (std::size_t cell = 0; cell < result.size(); ++cell) {
    const std::uint64_t label = regions.labels[cell];
    if (label == 0 || is_kept[label]) continue;
    result[cell] = std::isnan(values[label]) ? fill.value_or(result[cell]) : values[label];
  }
  return result;
}

std::vector<double> fill_holes(const GridModel& model, const FillHolesOptions& rule) {
  const auto is_missing = [&](std::size_t cell) {
    return (!model.mask.empty() && model.mask[cell] != 0) || std::isnan(model.values[cell]) ||
           model.values[cell] == model.nodata;
  };
  GridModel background{.shape = model.shape,
                       .connectivity_rank = model.connectivity_rank,
                       .background = 0,
                       .wrap = model.wrap};
  for (std::size_t cell = 0; cell < model.values.size(); ++cell) {
    background.values.push_back(!is_missing(cell) && model.get_class(model.values[cell]) ==
                                                         model.get_class(*model.background));
  }
  const std::vector<Index> steps = list_steps(model);
  std::vector<double> result = model.values;
  for (const std::vector<std::size_t>& cells : flood_fill(background).cells) {
    bool is_hole = std::ssize(cells) <= rule.max_size.value_or(std::ssize(cells));
    std::set<double> border;
    for (const std::size_t cell : cells) {
      for (const Index& step : steps) {
        const auto other = model.find_neighbor(cell, step);
        is_hole = is_hole && other && !is_missing(*other);
        if (is_hole && background.values[*other] == 0) border.insert(model.values[*other]);
      }
    }
    const auto is_first_class = [&](double value) {
      return model.get_class(value) == model.get_class(*border.begin());
    };
    if (!is_hole || border.empty() || !std::ranges::all_of(border, is_first_class)) continue;
    for (const std::size_t cell : cells) result[cell] = *border.begin();
  }
  return result;
}

}  // namespace gridreach::oracle
