#include "gridreach/landscape.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gridreach {
namespace {

constexpr std::int64_t row_count = 70, column_count = 90;

/// Overlapping rectangles of the classes 0 to 3.
std::vector<std::uint8_t> make_cells() {
  std::minstd_rand random(1);
  std::vector<std::uint8_t> cells(row_count * column_count, 1);
  for (int i = 0; i < 300; ++i) {
    const auto draw = [&](std::int64_t limit) {
      return static_cast<std::int64_t>(random() % limit);
    };
    const std::int64_t top = draw(row_count), left = draw(column_count);
    const std::int64_t bottom = std::min(top + 1 + draw(12), row_count);
    const std::int64_t width = std::min(1 + draw(12), column_count - left);
    const auto value = static_cast<std::uint8_t>(draw(4));
    for (std::int64_t row = top; row < bottom; ++row) {
      std::fill_n(cells.begin() + row * column_count + left, width, value);
    }
  }
  return cells;
}

std::vector<double> flatten_metrics(const LandscapeTable& table) {
  std::vector<double> numbers;
  for (const LandscapeColumn& column : table.columns) {
    std::visit([&](const auto& values) { numbers.append_range(values); }, column.values);
  }
  return numbers;
}

TEST(Landscape, SlabsOfAnyHeightGiveTheTableOfTheWholeGrid) {
  const std::vector<std::uint8_t> cells = make_cells();
  const GridView<std::uint8_t> grid{cells.data(), {row_count, column_count}};
  const RegionOptions options{.connectivity = 8, .background = 3, .nodata = 0};
  for (const LandscapeLevel level :
       {LandscapeLevel::patch, LandscapeLevel::patch_class, LandscapeLevel::landscape}) {
    const LandscapeOptions extras{.spacing = {{30}, {30}}, .level = level, .edge_depth = 2};
    const std::vector<double> expected = flatten_metrics(measure_landscape(grid, options, extras));
    ASSERT_FALSE(expected.empty());
    for (const std::int64_t slab_row_count : {1, 2, 33}) {
      SlabSource source = make_row_source({grid});
      source.slab_layers = slab_row_count;
      std::vector<double> actual;
      measure_landscape(
          source, [&](const LandscapeTable& table) { actual = flatten_metrics(table); }, options,
          extras);
      ASSERT_EQ(actual.size(), expected.size());
      for (std::size_t i = 0; i < actual.size(); ++i) {
        if (std::isnan(actual[i]) && std::isnan(expected[i])) continue;
        ASSERT_NEAR(actual[i], expected[i], 1e-9 * (1 + std::abs(expected[i]))) << i;
      }
    }
  }
}

TEST(Landscape, NearestNeighborsOnAShearedGridMatchAllPairs) {
  std::vector<std::uint8_t> cells(row_count * column_count);
  std::vector<std::array<double, 2>> positions;
  std::minstd_rand random(2);
  constexpr double height = 20, width = 7, shear = 0.6;
  for (std::int64_t row = 0; row < row_count; row += 2) {
    for (std::int64_t column = 0; column < column_count; column += 2) {
      if (random() % 12 != 0) continue;
      cells[row * column_count + column] = 1;
      const double slant = static_cast<double>(row) * height;
      positions.push_back({static_cast<double>(column) * width + slant * shear, slant * 0.8});
    }
  }
  const LandscapeTable table = measure_landscape(
      GridView<std::uint8_t>{cells.data(), {row_count, column_count}}, {.background = 0},
      {.spacing = Spacing({{height}, {width}}, shear),
       .level = LandscapeLevel::patch,
       .metrics = {"enn"}});
  const std::vector<double> distances = flatten_metrics(table);
  ASSERT_EQ(distances.size(), positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    double expected = std::numeric_limits<double>::infinity();
    for (const auto& other : positions) {
      if (&other == &positions[i]) continue;
      expected =
          std::min(expected, std::hypot(other[0] - positions[i][0], other[1] - positions[i][1]));
    }
    EXPECT_NEAR(distances[i], expected, 1e-9);
  }
}

}  // namespace
}  // namespace gridreach
