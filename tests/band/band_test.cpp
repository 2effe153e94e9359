#include "gridreach/band.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "band/random_grid.hpp"

namespace gridreach::testing {
namespace {

using oracle::infinity;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The band between the two ends of one row.
template <class T>
Band find_row_band(std::vector<T> row, const BandOptions& options = {}) {
  const std::vector<Point> ends{{0, 0}, {0, std::ssize(row) - 1}};
  return narrowest_band(GridView<T>{row.data(), {1, std::ssize(row)}}, ends, options);
}

void check_band(const RandomGrid& grid) {
  const auto expected = oracle::find_band(grid.field, grid.points);
  if (!expected) {
    ASSERT_THROW(narrowest_band(grid.cells, grid.points, grid.options), Unreachable);
    return;
  }
  const auto [low, high] = *expected;
  const Band band = narrowest_band(grid.cells, grid.points, grid.options);
  ASSERT_EQ(band.low.to_double(), grid.to_stored(low));
  ASSERT_EQ(band.high.to_double(), grid.to_stored(high));
  ASSERT_EQ(to_bits(reachable(grid.cells, grid.points[0], band, grid.options)),
            oracle::flood_fill(grid.field, {grid.points[0]}, low, high));
}

TEST(Band, MatchesBruteForceWithTies) { for_random_grids(1000, {8, 8}, 8, check_band); }
TEST(Band, MatchesBruteForceOnPlateaus) { for_random_grids(150, {90, 90}, 6, check_band); }
TEST(Band, MatchesBruteForceAcrossWords) { for_random_grids(250, {30, 200}, 89, check_band); }
TEST(Band, MatchesBruteForceWithManyLevels) { for_random_grids(30, {50, 70}, 1500, check_band); }
TEST(Band, MatchesBruteForceOnTallStrips) { for_random_grids(100, {300, 12}, 200, check_band); }
TEST(Band, MatchesBruteForceInTinyVolumes) { for_random_grids(1000, {5, 5, 5}, 20, check_band); }
TEST(Band, MatchesBruteForceInVolumes) { for_random_grids(100, {10, 12, 140}, 60, check_band); }

TEST(Band, MatchesBruteForceForPointsCloseTogether) {
  std::mt19937 random(1);
  for (std::int64_t trial = 0; trial < 12; ++trial) {
    const oracle::Field field = oracle::make_random_field(random, {260, 300}, 12, true);
    const std::vector<Voxel> points{{0, 20 * trial, 9}, {0, 20 * trial + 11, 2 * trial}};
    const Band band = narrowest_band(field.view(), points, field.make_options());
    EXPECT_EQ(std::pair(band.low.to_double(), band.high.to_double()),
              oracle::find_band(field, points));
  }
}

TEST(Band, MatchesBruteForceWhereCubesAroundThePointsGiveALowerBound) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 16; ++trial) {
    oracle::Field field = oracle::make_random_field(random, {24, 24, 30}, 30, trial % 2 == 0, 0.1);
    const std::vector<Voxel> points = oracle::add_points(random, field, 2, true);
    const Band band = narrowest_band(field.view(), points, field.make_options());
    EXPECT_EQ(std::pair(band.low.to_double(), band.high.to_double()),
              oracle::find_band(field, points));
  }
}

TEST(Band, RejectsALimitThatItsRunsExceedWithOneThatSuffices) {
  Grid checkerboard(DType::uint8, {1024, 1024});
  for (int cell = 0; cell < 1 << 20; ++cell) {
    checkerboard.as<std::uint8_t>().data[cell] = (cell + cell / 1024) % 2;
  }
  const std::vector<Point> points{{0, 0}, {1023, 1023}};
  try {
    narrowest_band(checkerboard, points, {.max_memory = 3 << 20});
    FAIL();
  } catch (const MemoryLimitExceeded& error) {
    EXPECT_EQ(narrowest_band(checkerboard, points, {.max_memory = error.required_bytes()}),
              (Band{0, 0}));
  }
}

TEST(Band, FindsTheOneCheapChoiceInAChainOfGates) {
  // Gate i is passed by going down to -i or up to gates - i, so all choices tie but one.
  constexpr std::int32_t gates = 500;
  for (const std::int32_t cheapest : {1, 77, 250, 498}) {
    Grid grid(DType::int32, {2, 2 * gates + 1});
    const auto cells = grid.as<std::int32_t>();
    for (std::int32_t column = 0; column <= 2 * gates; ++column) {
      const std::int32_t gate = column / 2;
      cells(0, column) = column % 2 * -2 * gate;
      cells(1, column) = column % 2 * (2 * (gates - gate) - (gate == cheapest ? 1 : 0));
    }
    const std::vector<Point> ends{{0, 0}, {0, 2 * gates}};
    EXPECT_EQ(narrowest_band(grid, ends), (Band{-2 * (cheapest - 1), 2 * (gates - cheapest) - 1}));
  }
}

TEST(Band, TakesPointsAtTheHighestElevation) {
  const std::vector<int> elevations{5, 1, 3, 5};
  const std::vector<Point> points{{0, 0}, {1, 1}};
  const GridView<int> town{elevations.data(), {2, 2}};
  EXPECT_EQ(narrowest_band(town, points), (Band{5, 5}));
  EXPECT_EQ(narrowest_band(town, points, {.connectivity = 4}), (Band{3, 5}));
}

TEST(Band, SpansTheWholeRangeOfItsType) {
  EXPECT_EQ(find_row_band<std::int16_t>({0, -32768, 32767, 0}).width(), Value(65535));
  using Limits = std::numeric_limits<std::int64_t>;
  EXPECT_EQ(find_row_band<std::int64_t>({0, Limits::min(), Limits::max(), 0}).width(),
            Value(std::numeric_limits<std::uint64_t>::max()));
  EXPECT_EQ(find_row_band<double>({0, -1.7e308, 1.7e308, 0}), (Band{-1.7e308, 1.7e308}));
}

TEST(Band, ComparesWidthsWithoutRounding) {
  // In double, 1e20 - 1 and 1e20 - 2 are equal, which would make the lower band win.
  const std::vector<double> elevations{1e20, 1, 2, 1e20};
  const std::vector<Point> points{{0, 0}, {1, 1}};
  EXPECT_EQ(
      narrowest_band(GridView<double>{elevations.data(), {2, 2}}, points, {.connectivity = 4}),
      (Band{2.0, 1e20}));
}

TEST(Band, TakesBothZerosAsOneElevation) {
  const Band band = find_row_band<float>({-0.0F, 0.0F, -0.0F});
  EXPECT_EQ(band.width(), Value(0.0));
  EXPECT_FALSE(std::signbit(band.low.to_double()));
  EXPECT_THROW(find_row_band<float>({1, -0.0F, 1}, {.nodata = 0}), Unreachable);
}

TEST(Band, NeverEntersNonFiniteCells) {
  for (const double non_finite : {infinity, -infinity, not_a_number, -not_a_number}) {
    EXPECT_THROW(find_row_band<double>({1, non_finite, 1}), Unreachable);
    EXPECT_THROW(find_row_band<float>({1, static_cast<float>(non_finite), 1}), Unreachable);
  }
}

TEST(Band, ReportsTheGroupsOfUnreachablePoints) {
  const std::vector<int> elevations{1, 2, -9, 3, -9, 4};
  const std::vector<Point> points{{0, 3}, {0, 0}, {0, 5}, {0, 1}};
  try {
    narrowest_band(GridView<int>{elevations.data(), {1, 6}}, points, {.nodata = -9});
    FAIL();
  } catch (const Unreachable& error) {
    EXPECT_EQ(error.groups(), (std::vector<std::vector<std::size_t>>{{0}, {1, 3}, {2}}));
  }
}

TEST(Band, RejectsInvalidArguments) {
  const std::vector<int> elevations{1, 2, 3, 4};
  const GridView<int> grid{elevations.data(), {2, 2}};
  const auto get_error = [](const AnyGridView& cells, const std::vector<Point>& points,
                            const BandOptions& options = {}) -> std::string {
    try {
      narrowest_band(cells, points, options);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "none";
  };
  EXPECT_TRUE(get_error(grid, {}).starts_with("points:"));
  EXPECT_EQ(get_error(grid, {{0, 0}, {2, 0}}), "points: point 1 at (2, 0) lies outside the grid");
  EXPECT_TRUE(get_error(grid, {{0, -1}}).starts_with("points:"));
  EXPECT_TRUE(get_error(grid, {{0, 0}}, {.nodata = 1}).ends_with("without data"));
  EXPECT_TRUE(get_error(grid, {{0, 0}}, {.connectivity = 6}).starts_with("connectivity:"));
  EXPECT_TRUE(get_error(grid, {{0, 0}}, {.mask = grid}).starts_with("mask:"));
  EXPECT_TRUE(get_error(grid, {{0, 0}}, {.threads = -1}).starts_with("threads:"));
  EXPECT_TRUE(get_error(GridView<int>{elevations.data(), {4}}, {{0, 0}}).starts_with("elevation:"));
  const GridView<int> huge{elevations.data(), {65536, 65536}, {0, 0}};
  EXPECT_TRUE(get_error(huge, {{0, 0}}).starts_with("elevation:"));
}

TEST(Band, StopsWhenTheCheckpointThrows) {
  const auto interrupt = [] { throw std::range_error("stop"); };
  EXPECT_THROW(find_row_band<int>({1, 5, 2, 1}, {.checkpoint = interrupt}), std::range_error);
}

TEST(Reachable, TakesABandWhoseEndsAreOfAnotherType) {
  const std::vector<std::uint8_t> elevations{2, 3, 4, 5, 255, 0};
  const auto count_reached = [&](const Band& band) {
    const Grid region = reachable(GridView<std::uint8_t>{elevations.data(), {1, 6}}, {0, 1}, band);
    return std::accumulate(region.as<bool>().data, region.as<bool>().data + 6, 0);
  };
  EXPECT_EQ(count_reached({2.5, 4.5}), 2);
  EXPECT_EQ(count_reached({-0.5, 255.5}), 6);
  EXPECT_EQ(count_reached({-7, 300}), 6);
  EXPECT_EQ(count_reached({-infinity, infinity}), 6);
  for (const Band& band : {Band{4, 5}, {300, 400}, {-9, -1}, {4, 2}, {not_a_number, 9}}) {
    EXPECT_THROW(count_reached(band), std::invalid_argument);
  }
}

}  // namespace
}  // namespace gridreach::testing
