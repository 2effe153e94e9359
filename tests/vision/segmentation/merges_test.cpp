#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "gridreach/vision.hpp"
#include "vision/test_images.hpp"

namespace gridreach {
namespace {

using namespace testing;

/// Cells index `colors`; one past the last is nodata.
struct Map {
  std::int64_t rows, columns;
  std::vector<std::uint8_t> cells;
  std::vector<std::optional<Rgb>> colors;

  [[nodiscard]] std::optional<Rgb> at(std::int64_t row, std::int64_t column) const {
    if (row < 0 || row >= rows || column < 0 || column >= columns) return std::nullopt;
    return colors[cells[row * columns + column]];
  }
};

Map make_random_map(std::mt19937& random, std::int64_t rows, std::int64_t columns, bool nodata) {
  Map map{
      rows,
      columns,
      std::vector<std::uint8_t>(rows * columns),
      {red, green, from_hex("#FF7F0E"), from_hex("#1F77B4"), from_hex("#9467BD"), std::nullopt}};
  for (auto& cell : map.cells) cell = random() % (nodata ? 6 : 5);
  return map;
}

std::uint64_t count_by_flood_fill(const Map& map, std::optional<Viewer> viewer) {
  std::array<std::array<bool, 5>, 5> joins{};
  for (int i = 0; i < 25; ++i) {
    joins[i / 5][i % 5] =
        i / 5 == i % 5 || (viewer && confusable(*map.colors[i / 5], *map.colors[i % 5], *viewer));
  }
  std::vector<bool> simulated(map.cells.size());
  std::uint64_t regions = 0;
  for (std::int64_t start = 0; start < std::ssize(simulated); ++start) {
    if (simulated[start] || !map.colors[map.cells[start]]) continue;
    ++regions;
    simulated[start] = true;
    for (std::vector stack{start}; !stack.empty();) {
      const std::int64_t own = stack.back();
      stack.pop_back();
      for (const auto& [down, across] : {std::pair{0, 1}, {0, -1}, {1, 0}, {-1, 0}}) {
        const std::int64_t next = own + down * map.columns + across;
        if (map.at(own / map.columns + down, own % map.columns + across) && !simulated[next] &&
            joins[map.cells[own]][map.cells[next]]) {
          simulated[next] = true;
          stack.push_back(next);
        }
      }
    }
  }
  return regions;
}

void expect_exact_counts(const VisionReport& report, const Map& map) {
  EXPECT_EQ(report.regions, count_by_flood_fill(map, std::nullopt));
  for (const Viewer viewer : all_viewers)
    EXPECT_EQ(report[viewer].regions, count_by_flood_fill(map, viewer));
}

TEST(CheckClasses, CountsAsAFloodFillDoes) {
  std::mt19937 random(1);
  for (int iteration = 0; iteration < 40; ++iteration) {
    const Map map = make_random_map(random, 1 + random() % 90, 1 + random() % 300, true);
    const GridView<std::uint8_t> cells{map.cells.data(), {map.rows, map.columns}};
    const VisionReport report = check_classes(cells, map.colors, {.threads = 1 + iteration % 3});
    expect_exact_counts(report, map);
    for (const ConfusablePair& pair : report[Viewer::deutan].pairs) {
      const auto edges_at = [&](std::int64_t row, std::int64_t column) {
        const auto is_pair = [&](std::optional<Rgb> a, std::optional<Rgb> b) {
          return a && b && pair.colors == std::array{std::min(*a, *b), std::max(*a, *b)} ? 1 : 0;
        };
        return is_pair(map.at(row, column), map.at(row + 1, column)) +
               is_pair(map.at(row, column), map.at(row, column + 1));
      };
      std::int64_t border = 0;
      for (std::int64_t i = 0; i < std::ssize(map.cells); ++i)
        border += edges_at(i / map.columns, i % map.columns);
      EXPECT_EQ(pair.border, border);
      for (const Place& place : pair.places) EXPECT_GT(edges_at(place.row, place.column), 0);
    }
  }
}

TEST(CheckVision, CountsCellsOfAnySizeExactly) {
  std::mt19937 random(2);
  for (int iteration = 0; iteration < 40; ++iteration) {
    const Map map = make_random_map(random, 6 + random() % 60, 6 + random() % 60, false);
    const int size = 1 + iteration % 7;
    const Grid image = make_image(map.rows * size, map.columns * size, [&](auto row, auto column) {
      return *map.at(row / size, column / size);
    });
    SCOPED_TRACE(iteration);
    expect_exact_counts(check_vision(image_of(image), {.threads = 1 + iteration % 3}), map);
  }
}

TEST(CheckVision, SolvesThePuzzlesExample) {
  const std::array<std::string_view, 5> rows{"RRRBB", "GGBBB", "BBBRR", "BBRRR", "RRRRR"};
  for (const int size : {1, 2, 40}) {
    const Grid image = make_image(5 * size, 5 * size, [&](auto row, auto column) {
      const char letter = rows[row / size][column / size];
      return letter == 'R' ? Rgb{255, 0, 0} : letter == 'G' ? Rgb{0, 255, 0} : Rgb{0, 0, 255};
    });
    const VisionReport report = check_vision(image_of(image));
    EXPECT_EQ(report.regions, 4) << size;
    EXPECT_EQ(report[Viewer::deutan].regions, 3) << size;
  }
}

TEST(CheckVision, TellsOutlinesFromBlendsAndSeams) {
  const auto verdict = [](Rgb between) {
    return check_vision(image_of(make_two_fields(between))).verdict;
  };
  EXPECT_EQ(verdict({129, 100, 42}), Verdict::merge);
  EXPECT_EQ(verdict({160, 138, 95}), Verdict::merge);
  EXPECT_EQ(verdict(white), Verdict::confusable);
  EXPECT_EQ(verdict({60, 60, 60}), Verdict::confusable);
}

TEST(CheckVision, PlacesAndMarksTheBorder) {
  Grid image = make_two_fields(green);
  const VisionReport report = check_vision(image_of(image));
  const Place place = report[Viewer::deutan].pairs.at(0).places.at(0);
  EXPECT_EQ(std::tuple(place.row, place.column, place.top, place.bottom, place.length),
            std::tuple(50, 69, 20, 80, 60));
  mark_borders(image.as<std::uint8_t>(), report, Viewer::protan);
  EXPECT_EQ(get_pixel(image_of(image), 50, 69), red);
  mark_borders(image.as<std::uint8_t>(), report, Viewer::deutan);
  EXPECT_EQ(get_pixel(image_of(image), 50, 69), Rgb{});
  EXPECT_EQ(get_pixel(image_of(image), 50, 70), white);
}

}  // namespace
}  // namespace gridreach
