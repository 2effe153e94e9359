#include "gridreach/axes.hpp"

#include <gtest/gtest.h>

#include <array>
#include <mdspan>
#include <utility>
#include <vector>

#include "gridreach/regions.hpp"

namespace gridreach {
namespace {

std::pair<int, int> find_axes(const std::vector<std::int64_t>& shape, int connectivity = 1,
                              int spacing_count = 0) {
  const AxisRange axes = find_spatial_axes(shape, connectivity, spacing_count);
  return {axes.first, axes.count};
}

TEST(Axes, OuterAxesOfLengthOneAreNotSpatial) {
  EXPECT_EQ(find_axes({1, 5}), std::pair(0, 2));
  EXPECT_EQ(find_axes({1, 4, 5}), std::pair(1, 2));
  EXPECT_EQ(find_axes({4, 5, 1}), std::pair(0, 2));
  EXPECT_EQ(find_axes({4, 1, 5}), std::pair(0, 3));
  EXPECT_EQ(find_axes({1, 1, 3, 4, 5, 1}), std::pair(2, 3));
  EXPECT_EQ(find_axes({1, 4, 5}, 26), std::pair(0, 3));
  EXPECT_EQ(find_axes({1, 4, 5}, 1, 3), std::pair(0, 3));
}

TEST(Axes, ConnectivityIsARankOrANeighborCount) {
  EXPECT_EQ(decode_connectivity(8, 2), 2);
  EXPECT_EQ(decode_connectivity(18, 3), 2);
  EXPECT_EQ(count_neighbors(3, 3), 26);
  EXPECT_THROW(decode_connectivity(8, 3), std::invalid_argument);
  EXPECT_THROW(decode_connectivity(2, 1), std::invalid_argument);
}

TEST(Grid, ConvertsToAndFromMdspan) {
  const std::array cells{7, 7, 0, 0, 7, 3};
  const std::mdspan<const int, std::dextents<int, 2>, std::layout_left> by_columns(cells.data(), 2,
                                                                                   3);
  const Labels result = label(by_columns, {.background = 0});
  const auto labels = result.labels.as<std::uint32_t>().to_mdspan<2>();
  EXPECT_EQ(result.count, 3U);
  EXPECT_EQ((labels[1, 0]), 1U);
  EXPECT_EQ((labels[1, 2]), 3U);
  EXPECT_THROW(std::ignore = result.labels.as<std::uint32_t>().to_mdspan<3>(),
               std::invalid_argument);
}

}  // namespace
}  // namespace gridreach
