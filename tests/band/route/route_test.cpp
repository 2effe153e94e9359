#include "gridreach/route.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <ranges>
#include <string>
#include <vector>

#include "band/oracles.hpp"

namespace gridreach {
namespace {

using oracle::infinity;
using Matrix = std::vector<std::vector<double>>;

std::vector<Point> to_points(const std::vector<Voxel>& cells) {
  std::vector<Point> points;
  points.reserve(cells.size());
  for (const Voxel cell : cells) points.push_back({cell.row, cell.column});
  return points;
}

/// A random job for the shortest closed route, in the narrowest band unless obstacles leave none.
struct RouteJob {
  std::mt19937 random;
  oracle::Field field;
  std::vector<Voxel> points;
  double low = -infinity, high = infinity;
  BandOptions options;
  /// The size of a cell in each row.
  std::vector<double> heights, widths;
  RouteOptions extras{.climb_weight = 0};

  RouteJob(unsigned seed, const Shape& shape, std::size_t point_count, double obstacle_share = 0)
      : random(seed),
        field(oracle::make_random_field(random, shape, 20, seed % 2 == 0, 0, obstacle_share)),
        points(oracle::add_points(random, field, point_count, seed % 4 < 2)),
        options(field.make_options()) {
    options.threads = static_cast<int>(seed % 3);
    if (const auto band = oracle::find_band(field, points)) std::tie(low, high) = *band;
    const std::size_t kind = random() % 5;
    for (std::int64_t row = 0; row < shape[0]; ++row) {
      const double taper = std::pow(0.5, 12.0 * static_cast<double>(row) / shape[0]);
      heights.push_back(std::array{1.0, 30.0, 30.0, 1.0, 1000.0}[kind]);
      widths.push_back(std::array{1.0, 21.0, 30 * taper, 2.0, 1.0}[kind]);
    }
    if (kind > 0) extras.spacing = {{heights[0]}, kind == 2 ? widths : std::vector{widths[0]}};
    if (kind == 3) extras.shear = -0.8;
  }

  [[nodiscard]] double get_length(Voxel a, Voxel b) const {
    const double down = static_cast<double>(b.row - a.row) * heights[a.row];
    const double right =
        static_cast<double>(b.column - a.column) * (widths[a.row] + widths[b.row]) / 2;
    const double angle = std::acos(extras.shear);
    return std::hypot(right + down * std::cos(angle), down * std::sin(angle));
  }

  [[nodiscard]] double get_cost(Voxel a, Voxel b) const {
    const double rise = (field.at(b) - field.at(a)) * extras.vertical_scale;
    if (std::abs(rise) / get_length(a, b) > extras.max_grade.value_or(infinity)) return infinity;
    return get_length(a, b) + extras.climb_weight.value_or(0) * std::max(rise, 0.0);
  }

  [[nodiscard]] Matrix compute_costs() const {
    Matrix matrix;
    for (const Voxel from : points) {
      const auto costs = oracle::compute_costs(field, from, low, high,
                                               [&](Voxel a, Voxel b) { return get_cost(a, b); });
      matrix.emplace_back();
      for (const Voxel to : points) matrix.back().push_back(costs[field.to_index(to)]);
    }
    return matrix;
  }

  [[nodiscard]] double sum_legs(const Matrix& costs, const std::vector<std::size_t>& order) const {
    double sum = extras.closed ? costs[order.back()][0] : 0;
    for (const auto [from, to] : std::views::pairwise(order)) sum += costs[from][to];
    return sum;
  }

  [[nodiscard]] double get_cost(const Route& found) const {
    return found.length + extras.climb_weight.value_or(0) * extras.vertical_scale * found.climb;
  }

  /// Checks that the route is valid and that its figures are its own.
  [[nodiscard]] Route plan_and_validate() const {
    Route found = route(field.view(), to_points(points), {low, high}, options, extras);
    EXPECT_EQ(Voxel(found.cells.front()), points[0]);
    EXPECT_EQ(Voxel(found.cells.back()), points[extras.closed ? 0 : found.order.back()]);
    double length = 0, climb = 0, steepest_grade = 0;
    for (std::size_t index = 1; index < found.cells.size(); ++index) {
      const Voxel from(found.cells[index - 1]), to(found.cells[index]);
      bool is_step = false;
      field.for_each_neighbor(from, low, high, [&](Voxel next) { is_step |= next == to; });
      EXPECT_TRUE(is_step && get_cost(from, to) < infinity);
      const double rise = field.at(to) - field.at(from);
      length += get_length(from, to);
      climb += std::max(rise, 0.0);
      steepest_grade = std::max(steepest_grade, std::abs(rise) / get_length(from, to));
      EXPECT_NEAR(found.distances[index], length, 1e-9 * length);
    }
    EXPECT_NEAR(found.length, length, 1e-9 * length);
    EXPECT_EQ(found.climb, climb);
    EXPECT_NEAR(found.steepest_grade, steepest_grade * extras.vertical_scale,
                1e-9 * steepest_grade);

    EXPECT_TRUE(std::ranges::is_permutation(found.order, std::views::iota(0UZ, points.size())));
    EXPECT_EQ(found.order.front(), 0);
    EXPECT_TRUE(std::ranges::is_sorted(found.arrivals));
    for (std::size_t visit = 0; visit < found.order.size(); ++visit) {
      EXPECT_EQ(Voxel(found.cells[found.arrivals[visit]]), points[found.order[visit]]);
    }
    return found;
  }

  void randomize_options() {
    extras.closed = random() % 2 == 0;
    extras.keep_order = random() % 3 == 0;
    extras.climb_weight = std::array{0.0, 0.3, 8.0, 5000.0}[random() % 4];
    extras.vertical_scale = random() % 2 == 0 ? 1 : 0.3048;
    if (random() % 2 == 0) std::tie(low, high) = std::pair(-infinity, infinity);
    if (random() % 2 == 0)
      extras.max_grade = (2.01 + random() % 9) / std::min(heights[0], widths[0]);
  }

  /// Whether the oracle separates the points. If it does, the library must find the same groups.
  [[nodiscard]] bool check_unreachable(const Matrix& costs) const {
    if (!std::ranges::contains(costs[0], infinity)) return false;
    try {
      static_cast<void>(plan_and_validate());
      ADD_FAILURE() << "expected Unreachable";
    } catch (const Unreachable& error) {
      // The band or the obstacles may separate them before the grade limit splits them further.
      for (const auto& [a, b] : std::views::pairwise(error.groups())) {
        EXPECT_EQ(costs[a.back()][b.back()], infinity);
      }
      EXPECT_GE(error.groups().size(), 2);
    }
    return true;
  }
};

template <class Check>
void for_each_seed(unsigned count, Check check) {
  for (unsigned seed = 0; seed < count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(seed);
  }
}

double compute_spanning_tree_length(const Matrix& distances) {
  std::vector<double> nearest = distances[0];
  std::vector<std::size_t> outside(distances.size() - 1);
  std::ranges::iota(outside, 1);
  double length = 0;
  while (!outside.empty()) {
    const std::size_t next = std::ranges::min(outside, {}, [&](auto i) { return nearest[i]; });
    length += nearest[next];
    std::erase(outside, next);
    for (const std::size_t i : outside) nearest[i] = std::min(nearest[i], distances[next][i]);
  }
  return length;
}

TEST(Route, HasTheLeastCostOfAllOrdersForFewPoints) {
  int unreachable_count = 0;
  for_each_seed(700, [&](unsigned seed) {
    RouteJob job(seed, {1 + seed % 23, 1 + seed % 31}, 1 + seed % 7, seed % 5 == 0 ? 0.1 : 0);
    if (seed >= 150) job.randomize_options();
    const Matrix costs = job.compute_costs();
    if (job.check_unreachable(costs)) return static_cast<void>(++unreachable_count);
    std::vector<std::size_t> order(job.points.size());
    std::ranges::iota(order, 0);
    double expected = job.sum_legs(costs, order);
    while (!job.extras.keep_order && std::next_permutation(order.begin() + 1, order.end())) {
      expected = std::min(expected, job.sum_legs(costs, order));
    }
    const Route found = job.plan_and_validate();
    EXPECT_NEAR(job.get_cost(found), expected, 1e-8 * expected);
    EXPECT_TRUE(found.shortest);
    EXPECT_TRUE(!job.extras.keep_order || std::ranges::is_sorted(found.order));
  });
  EXPECT_GT(unreachable_count, 10);
  EXPECT_LT(unreachable_count, 250);
}

TEST(Route, HasOptimalLegsForManyPoints) {
  for_each_seed(40, [](unsigned seed) {
    RouteJob job(seed, {25, 40}, 16 + 3 * seed, seed % 5 == 0 ? 0.03 : 0);
    if (seed % 3 != 0) job.randomize_options();
    job.extras.keep_order = false;
    const Matrix costs = job.compute_costs();
    if (job.check_unreachable(costs)) return;
    const Route found = job.plan_and_validate();
    EXPECT_NEAR(job.get_cost(found), job.sum_legs(costs, found.order), 1e-8 * job.get_cost(found));
    EXPECT_FALSE(found.shortest);
    if (job.extras.climb_weight > 0) return;
    EXPECT_LE(found.length, 2 * compute_spanning_tree_length(costs) * (1 + 1e-9));
  });
}

TEST(Route, ByDefaultTradesAtMostATenthOfAPercentForLessClimb) {
  int improved_count = 0;
  for_each_seed(100, [&](unsigned seed) {
    RouteJob job(seed, {30, 40}, 2 + seed % 20);
    std::tie(job.low, job.high) = std::pair(-infinity, infinity);
    job.extras.closed = seed % 3 == 0;
    const Route shortest = job.plan_and_validate();
    job.extras.climb_weight.reset();
    const Route found = job.plan_and_validate();
    EXPECT_LE(found.length, 1.001 * shortest.length);
    EXPECT_LE(found.climb, shortest.climb);
    improved_count += found.climb < shortest.climb ? 1 : 0;
    job.extras.climb_weight = found.climb_weight;
    EXPECT_NEAR(job.get_cost(found), job.sum_legs(job.compute_costs(), found.order),
                1e-8 * found.length);
  });
  EXPECT_GT(improved_count, 80);
}

TEST(Route, InAWindowIsThatOfTheModelOrIsRejected) {
  int equal_count = 0, rejected_count = 0;
  for_each_seed(150, [&](unsigned seed) {
    RouteJob job(seed, {70, 70}, 1, seed % 5 == 0 ? 0.05 : 0);
    job.points.clear();
    while (job.points.size() < (seed % 10 == 0 ? 80 : 2 + seed % 4)) {
      const Voxel cell(0, 30 + job.random() % 10, 30 + job.random() % 10);
      if (!job.field.is_obstacle(cell)) job.points.push_back(cell);
    }
    job.randomize_options();
    std::tie(job.low, job.high) = std::pair(-infinity, infinity);
    if (seed % 3 == 0) job.extras.climb_weight.reset();
    if (std::ranges::contains(job.compute_costs()[0], infinity)) return;
    const Route expected = job.plan_and_validate();

    const std::int64_t first = 10 + seed % 20;
    const auto crop = [&](const AnyGridView& grid) {
      return grid.slice(0, first, 70 - 2 * first).slice(1, first, 70 - 2 * first);
    };
    std::vector<Point> points;
    points.reserve(job.points.size());
    for (const Voxel cell : job.points) points.push_back({cell.row - first, cell.column - first});
    job.options.avoid = crop(job.options.avoid);
    job.extras.window = {{70, 70}, {first, first}, {true, true, true, true}};
    try {
      const Route found =
          route(crop(job.field.view()), points, {job.low, job.high}, job.options, job.extras);
      EXPECT_NEAR(job.get_cost(found), job.get_cost(expected), 1e-8 * job.get_cost(expected));
      ++equal_count;
    } catch (const WindowTooSmall&) {
      ++rejected_count;
    }
  });
  EXPECT_GT(equal_count, 20);
  EXPECT_GT(rejected_count, 20);
}

TEST(Route, FollowsTheOutlineThroughPointsOnARectangle) {
  // The spanning tree's walk from the middle of a side is not this tour: local search must find it.
  const std::vector<int> flat(std::size_t{61} * 91);
  for (const std::int64_t gap : {15, 3}) {
    std::vector<Point> points{{0, 45}};
    for (std::int64_t at = 0; at <= 90; at += gap) points.insert(points.end(), {{0, at}, {60, at}});
    for (std::int64_t at = 0; at <= 60; at += gap) points.insert(points.end(), {{at, 0}, {at, 90}});
    const GridView<int> grid{flat.data(), {61, 91}};
    EXPECT_EQ(route(grid, points, {0, 0}, {.connectivity = 4}).length, 300);
    EXPECT_EQ(route(grid, points, {0, 0}, {.connectivity = 4}, {.closed = false}).length,
              300 - gap);
  }
}

TEST(Route, IsCloseToOptimalForManyScatteredPoints) {
  // The best tour of n random points in an area A approaches 0.7124 sqrt(n A); the edge adds about
  // 2% here, and steps in eight directions 5%. The tree's walk alone gives over 1.0.
  std::mt19937 random(1);
  oracle::Field field = oracle::make_random_field(random, {600, 600}, 1, false);
  const std::vector<Point> points = to_points(oracle::add_points(random, field, 2000, true));
  EXPECT_LT(route(field.view(), points, {0, 0}).length, 0.86 * std::sqrt(2000.0) * 600);
}

TEST(Route, CountsRepeatedPointsOnce) {
  RouteJob job(3, {30, 30}, 12);
  const double length = job.plan_and_validate().length;
  job.points.append_range(std::vector(job.points));
  const Route repeated = job.plan_and_validate();
  EXPECT_EQ(repeated.length, length);
  EXPECT_TRUE(repeated.shortest);
}

TEST(Route, IsTheSameForAnyLayoutAndThreadCount) {
  for (const std::size_t point_count : {12, 100}) {
    RouteJob job(6, {70, 90}, point_count);
    job.extras.climb_weight.reset();
    Grid column_major(DType::float64, {70, 90}, {1, 70});
    copy(job.field.view(), column_major.span());
    BandOptions options = job.options;
    options.threads = 3;
    EXPECT_EQ(
        route(column_major, to_points(job.points), {job.low, job.high}, options, job.extras).cells,
        job.plan_and_validate().cells);
  }
}

TEST(Route, RejectsInvalidArguments) {
  const std::vector<int> elevations{1, 9, 1};
  const GridView<int> grid{elevations.data(), {1, 3}};
  const std::vector<Point> ends{{0, 0}, {0, 2}};
  EXPECT_THROW(route(grid, ends, {1, 8}), Unreachable);
  EXPECT_THROW(route(grid, ends, {1, 9}, {}, {.max_grade = 7.9}), Unreachable);
  EXPECT_EQ(route(grid, ends, {1, 9}, {}, {.max_grade = 8}).steepest_grade, 8);
  EXPECT_THROW(route(grid, ends, {2, 9}), std::invalid_argument);
  EXPECT_THROW(route(grid, ends, {1, 9}, {.max_memory = 10}), MemoryLimitExceeded);
  const std::vector<RouteOptions> invalid{{.spacing = {{1}, {1}, {1}}},
                                          {.spacing = {{1}, {1, 1}}},
                                          {.shear = 1},
                                          {.climb_weight = -1},
                                          {.climb_weight = 1e308},
                                          {.max_grade = std::nan("")},
                                          {.window = RouteWindow{{1, 3}, {0, 1}}}};
  for (const RouteOptions& extras : invalid) {
    EXPECT_THROW(route(grid, ends, {1, 9}, {}, extras), std::invalid_argument);
  }
}

}  // namespace
}  // namespace gridreach
