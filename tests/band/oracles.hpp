#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <queue>
#include <random>
#include <utility>
#include <vector>

#include "gridreach/band.hpp"

/// Simple, slow algorithms that share no code with the library.
namespace oracle {

using gridreach::Voxel;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Values in row-major order, with NaN for a missing cell. A 2D field has one slice.
struct Field {
  gridreach::Shape shape;
  std::vector<double> values{};
  int connectivity_rank = 2;
  /// Empty, or one for each cell.
  std::vector<std::uint8_t> obstacles{};

  [[nodiscard]] std::int64_t get_length(int axis) const {
    return axis + shape.size() < 3 ? 1 : shape[axis + shape.size() - 3];
  }
  [[nodiscard]] std::size_t to_index(Voxel cell) const {
    return static_cast<std::size_t>((cell.slice * get_length(1) + cell.row) * get_length(2) +
                                    cell.column);
  }
  [[nodiscard]] Voxel to_cell(std::size_t index) const {
    const auto position = static_cast<std::int64_t>(index);
    return {position / get_length(2) / get_length(1), position / get_length(2) % get_length(1),
            position % get_length(2)};
  }
  [[nodiscard]] double at(Voxel cell) const { return values[to_index(cell)]; }
  [[nodiscard]] bool is_obstacle(Voxel cell) const {
    return !obstacles.empty() && obstacles[to_index(cell)] != 0;
  }
  [[nodiscard]] bool is_usable(Voxel cell, double low, double high) const {
    return cell.slice >= 0 && cell.slice < get_length(0) && cell.row >= 0 &&
           cell.row < get_length(1) && cell.column >= 0 && cell.column < get_length(2) &&
           low <= at(cell) && at(cell) <= high && !is_obstacle(cell);
  }
  [[nodiscard]] gridreach::GridView<double> view() const { return {values.data(), shape}; }
  [[nodiscard]] gridreach::BandOptions make_options() const {
    gridreach::BandOptions options{.connectivity = connectivity_rank};
    if (!obstacles.empty())
      options.avoid = gridreach::GridView<std::uint8_t>{obstacles.data(), shape};
    return options;
  }

  template <class Visit>
  void for_each_neighbor(Voxel cell, double low, double high, Visit visit) const {
    const int depth = shape.size() - 2;
    for (int deeper = -depth; deeper <= depth; ++deeper) {
      for (const int down : {-1, 0, 1}) {
        for (const int right : {-1, 0, 1}) {
          const int rank = std::abs(deeper) + std::abs(down) + std::abs(right);
          const Voxel next{cell.slice + deeper, cell.row + down, cell.column + right};
          if (rank == 0 || rank > connectivity_rank || !is_usable(next, low, high)) continue;
          if (is_obstacle({0, cell.row, next.column}) || is_obstacle({0, next.row, cell.column})) {
            continue;
          }
          visit(next);
        }
      }
    }
  }
};

inline std::vector<bool> flood_fill(const Field& field, std::vector<Voxel> pending, double low,
                                    double high) {
  std::vector<bool> is_reached(field.values.size());
  std::erase_if(pending, [&](Voxel cell) { return !field.is_usable(cell, low, high); });
  for (const Voxel cell : pending) is_reached[field.to_index(cell)] = true;
  while (!pending.empty()) {
    const Voxel cell = pending.back();
    pending.pop_back();
    field.for_each_neighbor(cell, low, high, [&](Voxel next) {
      if (!is_reached[field.to_index(next)]) pending.push_back(next);
      is_reached[field.to_index(next)] = true;
    });
  }
  return is_reached;
}

inline bool connects(const Field& field, const std::vector<Voxel>& points, double low,
                     double high) {
  const std::vector<bool> is_reached = flood_fill(field, {points[0]}, low, high);
  return std::ranges::all_of(points,
                             [&](Voxel point) { return is_reached[field.to_index(point)]; });
}

inline std::vector<double> list_levels(const Field& field) {
  std::vector<double> levels = field.values;
  std::erase_if(levels, [](double level) { return std::isnan(level); });
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  return levels;
}

/// Two pointers over the distinct values, with a flood fill at each step.
inline std::optional<std::pair<double, double>> find_band(const Field& field,
                                                          const std::vector<Voxel>& points) {
  const std::vector<double> levels = list_levels(field);
  std::optional<std::pair<double, double>> best;
  for (std::size_t low = 0, high = 0; low < levels.size() && high < levels.size();) {
    if (!connects(field, points, levels[low], levels[high])) {
      ++high;
      continue;
    }
    if (!best || levels[high] - levels[low] < best->second - best->first) {
      best = {levels[low], levels[high]};
    }
    ++low;
  }
  return best;
}

/// Dijkstra's algorithm with a binary heap. A forbidden step costs infinity.
inline std::vector<double> compute_costs(const Field& field, Voxel start, double low, double high,
                                         const std::function<double(Voxel, Voxel)>& get_step_cost) {
  std::vector<double> best(field.values.size(), infinity);
  std::priority_queue<std::pair<double, Voxel>> queue;
  best[field.to_index(start)] = 0;
  for (queue.emplace(0, start); !queue.empty();) {
    const Voxel cell = queue.top().second;
    queue.pop();
    field.for_each_neighbor(cell, low, high, [&](Voxel next) {
      const double cost = best[field.to_index(cell)] + get_step_cost(cell, next);
      if (cost >= best[field.to_index(next)]) return;
      best[field.to_index(next)] = cost;
      queue.emplace(-cost, next);
    });
  }
  return best;
}

/// Whole values from 0 to `level_count - 1`: noise, or with `is_smooth` noisy waves.
inline Field make_random_field(std::mt19937& random, const gridreach::Shape& shape, int level_count,
                               bool is_smooth, double missing_share = 0,
                               double obstacle_share = 0) {
  Field field{.shape = shape, .connectivity_rank = 1 + static_cast<int>(random() % shape.size())};
  std::uniform_real_distribution<double> uniform;
  const double row_frequency = uniform(random) / 3;
  const double column_frequency = uniform(random) / 9;
  for (std::int64_t index = 0; index < cell_count(shape); ++index) {
    const Voxel cell = field.to_cell(static_cast<std::size_t>(index));
    const double wave = std::sin(static_cast<double>(cell.row + 2 * cell.slice) * row_frequency) +
                        std::sin(static_cast<double>(cell.column - cell.slice) * column_frequency);
    const double height = is_smooth ? 0.2 * (wave + 2 + uniform(random)) : uniform(random);
    field.values.push_back(uniform(random) < missing_share ? std::nan("")
                                                           : std::floor(height * level_count));
    if (obstacle_share > 0) field.obstacles.push_back(uniform(random) < obstacle_share ? 1 : 0);
  }
  return field;
}

/// Random cells, which are made usable. With `are_level`, all get one value.
inline std::vector<Voxel> add_points(std::mt19937& random, Field& field, std::size_t count,
                                     bool are_level) {
  std::vector<Voxel> points;
  while (points.size() < count) {
    const std::size_t index = random() % field.values.size();
    points.push_back(field.to_cell(index));
    if (!field.obstacles.empty()) field.obstacles[index] = 0;
    if (std::isnan(field.values[index])) field.values[index] = 1;
    if (are_level) field.values[index] = field.at(points[0]);
  }
  return points;
}

}  // namespace oracle
