#include "regions/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

namespace gridreach::oracle {
namespace {

/// NaN for cells in no region.
std::vector<double> list_classes(const GridModel& model) {
  std::map<double, double> known;
  std::vector<double> classes;
  for (const double value : model.values) {
    const bool is_masked = !model.mask.empty() && model.mask[classes.size()] != 0;
    if (!std::isnan(value) && !known.contains(value)) {
      const double own = model.get_class(value);
      const bool is_background = model.background && own == model.get_class(*model.background);
      known[value] = is_background || value == model.nodata ? NAN : own;
    }
    classes.push_back(is_masked || std::isnan(value) ? NAN : known[value]);
  }
  return classes;
}

}  // namespace

std::vector<Index> list_steps(const GridModel& model) {
  std::vector<Index> steps;
  for (int code = 0; code < 27; ++code) {
    const Index step{code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1};
    const auto moves = 3 - std::ranges::count(step, 0);
    const bool on_grid = std::all_of(step.begin() + model.shape.size(), step.end(),
                                     [](std::int64_t move) { return move == 0; });
    if (on_grid && moves >= 1 && moves <= model.connectivity_rank) steps.push_back(step);
  }
  return steps;
}

Index GridModel::get_index(std::size_t cell) const {
  Index index{};
  auto rest = static_cast<std::int64_t>(cell);
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = rest % shape[axis];
    rest /= shape[axis];
  }
  return index;
}

std::optional<std::size_t> GridModel::find_neighbor(std::size_t cell, const Index& step) const {
  const Index index = get_index(cell);
  std::int64_t position = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    std::int64_t at = index[axis] + step[axis];
    if (std::ranges::count(wrap, axis) > 0) at = (at + shape[axis]) % shape[axis];
    if (at < 0 || at >= shape[axis]) return std::nullopt;
    position = position * shape[axis] + at;
  }
  return position;
}

double GridModel::get_class(double value) const {
  std::set<double> members{value};
  for (std::size_t round = 0; round < same.size(); ++round) {
    for (const auto& group : same) {
      if (std::ranges::any_of(group, [&](double member) { return members.contains(member); })) {
        members.insert_range(group);
      }
    }
  }
  if (value == nodata) return value;
  if (nodata) members.erase(*nodata);
  return *members.begin();
}

Regions flood_fill(const GridModel& model) {
  const std::vector<double> classes = list_classes(model);
  const std::vector<Index> steps = list_steps(model);
  Regions regions{std::vector<std::uint64_t>(classes.size())};
  for (std::size_t seed = 0; seed < classes.size(); ++seed) {
    if (std::isnan(classes[seed]) || regions.labels[seed] != 0) continue;
    std::vector<std::size_t> cells{seed};
    double min_value = classes[seed];
    regions.labels[seed] = regions.cells.size() + 1;
    for (std::size_t done = 0; done < cells.size(); ++done) {
      const std::size_t cell = cells[done];
      min_value = std::min(min_value, classes[cell]);
      for (const Index& step : steps) {
        const auto next = model.find_neighbor(cell, step);
        if (!next || regions.labels[*next] != 0) continue;
        if (std::abs(classes[cell] - classes[*next]) <= model.tolerance) {
          regions.labels[*next] = regions.labels[seed];
          cells.push_back(*next);
        }
      }
    }
    regions.cells.push_back(std::move(cells));
    regions.values.push_back(min_value);
  }
  return regions;
}

Faces count_shared_faces(const GridModel& model, const Regions& regions) {
  Faces faces;
  for (std::size_t cell = 0; cell < regions.labels.size(); ++cell) {
    for (int axis = 0; axis < model.shape.size(); ++axis) {
      Index step{};
      step[axis] = 1;
      const auto next = model.find_neighbor(cell, step);
      if (!next) continue;
      const auto [a, b] = std::minmax(regions.labels[cell], regions.labels[*next]);
      if (a != 0 && a != b) ++faces[{a, b}];
    }
  }
  return faces;
}

}  // namespace gridreach::oracle
