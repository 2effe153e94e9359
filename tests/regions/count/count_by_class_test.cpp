#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "regions/random_case.hpp"

namespace gridreach::testing {
namespace {

TEST(CountByClass, MatchesFloodFill) {
  for_each_random_case([](RandomCase& given) {
    using Counts = std::vector<std::pair<double, std::array<std::uint64_t, 2>>>;
    const oracle::Regions regions = oracle::flood_fill(given.model);
    std::map<double, std::array<std::uint64_t, 2>> expected;
    for (std::size_t i = 0; i < regions.cells.size(); ++i) {
      expected[regions.values[i]][0] += 1;
      expected[regions.values[i]][1] += regions.cells[i].size();
    }
    for (const auto& classes : {count_by_class(given.grid, given.options),
                                count_by_class(given.source(), given.slab_options())}) {
      Counts found;
      for (const ClassCount& each : classes) {
        found.push_back({each.value.to_double(), {each.regions, each.cells}});
      }
      ASSERT_EQ(found, Counts(expected.begin(), expected.end()));
    }
  });
}

TEST(CountByClass, TakesManyClasses) {
  std::vector<int> cells(30'000);
  for (int i = 0; i < 30'000; ++i) cells[i] = i % 10'000 - 5'000;
  const auto classes = count_by_class(GridView<int>{cells.data(), {30'000}});
  ASSERT_EQ(classes.size(), 10'000U);
  EXPECT_EQ(classes.front().value, Value(-5'000));
  EXPECT_TRUE(
      std::ranges::all_of(classes, [](const ClassCount& each) { return each.regions == 3; }));
}

}  // namespace
}  // namespace gridreach::testing
