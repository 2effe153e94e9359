#include "regions/paged_sort.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "regions/random_case.hpp"

namespace gridreach::testing {
namespace {

TEST(PagedSort, MergesRunsInSeveralLevels) {
  // Large items make short runs: 64 of them each, so 4,000 need two levels of merging.
  using Item = std::array<std::uint64_t, 2048>;
  CountingScratch scratch;
  base::Pager pager(&scratch);
  base::PagedVector<Item> items(pager);
  std::vector<std::uint64_t> expected, actual;
  std::mt19937 random(1);
  for (int i = 0; i < 4000; ++i) items.push_back({expected.emplace_back(random() % 1000)});
  regions::sort_paged(items, pager, [](const Item& a, const Item& b) { return a[0] < b[0]; });
  items.for_each(0, items.size(), [&](const Item& item) { actual.push_back(item[0]); });
  std::ranges::sort(expected);
  EXPECT_EQ(actual, expected);
}

}  // namespace
}  // namespace gridreach::testing
