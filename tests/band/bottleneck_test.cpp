#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "band/random_grid.hpp"
#include "gridreach/band.hpp"

namespace gridreach::testing {
namespace {

using oracle::infinity;

/// Sets of cells, each of which a connection must touch.
using Terminals = std::vector<std::vector<Voxel>>;

Terminals list_faces(const oracle::Field& field, int axis) {
  Terminals faces(2);
  for (std::size_t index = 0; index < field.values.size(); ++index) {
    const Voxel cell = field.to_cell(index);
    const std::int64_t position =
        std::array{cell.slice, cell.row, cell.column}[axis + 3 - field.shape.size()];
    if (position == 0) faces[0].push_back(cell);
    if (position == field.shape[axis] - 1) faces[1].push_back(cell);
  }
  return faces;
}

bool touches(const oracle::Field& field, const std::vector<bool>& region,
             const std::vector<Voxel>& cells) {
  return std::ranges::any_of(cells, [&](Voxel cell) { return region[field.to_index(cell)]; });
}

void check_bottleneck(RandomGrid& grid) {
  const Limit limit = grid.random() % 2 == 0 ? Limit::high : Limit::low;
  const bool uses_faces = grid.random() % 2 == 0;
  const Across across{static_cast<int>(grid.random() % grid.field.shape.size())};
  const auto find = [&] {
    return uses_faces ? find_bottleneck(grid.cells, across, limit, grid.options)
                      : find_bottleneck(grid.cells, grid.points, limit, grid.options);
  };
  Terminals terminals = uses_faces ? list_faces(grid.field, across.axis) : Terminals();
  for (const Voxel point : grid.points) {
    if (!uses_faces) terminals.push_back({point});
  }

  // The oracle bisects for the least high, on negated values for `Limit::low`.
  const double sign = limit == Limit::high ? 1 : -1;
  oracle::Field field = grid.field;
  for (double& value : field.values) value *= sign;
  const auto touches_all = [&](const std::vector<bool>& region) {
    return std::ranges::all_of(terminals,
                               [&](const auto& cells) { return touches(field, region, cells); });
  };
  const std::vector<double> levels = oracle::list_levels(field);
  const auto level = std::ranges::partition_point(levels, [&](double high) {
    return !touches_all(oracle::flood_fill(field, terminals[0], -infinity, high));
  });
  if (level == levels.end()) {
    ASSERT_THROW(find(), Unreachable);
    return;
  }
  const Bottleneck found = find();
  ASSERT_EQ(found.level.to_double(), grid.to_stored(sign * *level));
  ASSERT_EQ(field.at(found.cell), *level);

  if (uses_faces) {
    std::vector<bool> expected = oracle::flood_fill(field, terminals[0], -infinity, *level);
    const std::vector<bool> from_last = oracle::flood_fill(field, terminals[1], -infinity, *level);
    std::ranges::transform(expected, from_last, expected.begin(), std::logical_and());
    const Band band = make_open_band(found.level, limit);
    ASSERT_EQ(to_bits(find_spanning_regions(grid.cells, across, band, grid.options)), expected);
  } else if (std::ranges::contains(grid.points, found.cell)) {
    return;
  }

  // The cell extends what the first terminal reaches below the level, and leads on to another
  // terminal without returning there: it is neither on a dead end nor in the middle of a plateau.
  const std::vector<bool> source = oracle::flood_fill(field, terminals[0], -infinity, *level - 0.5);
  bool is_adjacent = std::ranges::contains(terminals[0], found.cell);
  field.for_each_neighbor(found.cell, -infinity, *level,
                          [&](Voxel next) { is_adjacent |= source[field.to_index(next)]; });
  ASSERT_TRUE(is_adjacent);
  for (std::size_t index = 0; index < source.size(); ++index) {
    if (source[index]) field.values[index] = infinity;
  }
  const std::vector<bool> beyond = oracle::flood_fill(field, {found.cell}, -infinity, *level);
  ASSERT_TRUE(std::any_of(terminals.begin() + 1, terminals.end(),
                          [&](const auto& cells) { return touches(field, beyond, cells); }));

  if (grid.options.mask) return;
  Grid dense(grid.cells.dtype, grid.cells.shape);
  copy(grid.cells, dense.span());
  grid.cells = dense.span();
  grid.options.threads = 1;
  ASSERT_EQ(find().cell, found.cell);
}

TEST(Bottleneck, MatchesBisectionWithTies) { for_random_grids(1000, {8, 8}, 8, check_bottleneck); }
TEST(Bottleneck, MatchesBisectionOnPlateaus) {
  for_random_grids(200, {90, 90}, 6, check_bottleneck);
}
TEST(Bottleneck, MatchesBisectionAcrossWords) {
  for_random_grids(300, {40, 200}, 1500, check_bottleneck);
}
TEST(Bottleneck, MatchesBisectionInTinyVolumes) {
  for_random_grids(1000, {5, 5, 5}, 12, check_bottleneck);
}
TEST(Bottleneck, MatchesBisectionInVolumes) {
  for_random_grids(200, {16, 16, 140}, 300, check_bottleneck);
}

TEST(Bottleneck, MatchesBisectionFromASubsampledEstimate) {
  for_random_grids(30, {60, 60, 90}, 300, check_bottleneck);
}

TEST(Bottleneck, ReachesTheEndsOfTheCellType) {
  using Limits = std::numeric_limits<std::int16_t>;
  const std::vector<std::int16_t> values{Limits::min(), Limits::max(), Limits::min(),
                                         Limits::max()};
  const GridView<std::int16_t> grid{values.data(), {2, 2}};
  EXPECT_EQ(find_bottleneck(grid, Across{0}).level, Value(Limits::min()));
  EXPECT_EQ(find_bottleneck(grid, Across{1}).level, Value(Limits::max()));
  EXPECT_EQ(find_bottleneck(grid, Across{0}, Limit::low).level, Value(Limits::max()));
  EXPECT_EQ(find_bottleneck(grid, Across{1}, Limit::low).level, Value(Limits::min()));
  EXPECT_THROW(find_bottleneck(grid, Across{2}), std::invalid_argument);
}

TEST(Bottleneck, DistinguishesLevelsThatAreTinyBesideTheOpenEnd) {
  const std::vector<double> values{-1, 2e-300, -1, -1, 1e-300, -1, -1, -0.0, -1};
  const GridView<double> grid{values.data(), {3, 3}};
  EXPECT_EQ(find_bottleneck(AnyGridView(grid).slice(0, 0, 2), Across{1}).level, Value(1e-300));
  EXPECT_EQ(find_bottleneck(grid, Across{1}).cell, Voxel(0, 2, 1));
}

}  // namespace
}  // namespace gridreach::testing
