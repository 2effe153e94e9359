#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/layout.hpp"
#include "regions/random_case.hpp"

namespace gridreach::testing {
namespace {

TEST(IndexColors, NumbersColorsInOrderWithNanLast) {
  for_each_random_case([](RandomCase& given) {
    const int axes = given.grid.shape.size();
    if (axes < 2 || given.model.values.empty()) return;
    const auto channel_axis = static_cast<int>(given.pick(0, axes - 1));
    Extents channels_last;
    for (int axis = 0; axis < axes; ++axis) {
      if (axis != channel_axis) channels_last.push_back(axis);
    }
    channels_last.push_back(channel_axis);
    const std::vector<double> values = to_doubles(base::transpose_grid(given.grid, channels_last));
    const std::int64_t channels = given.grid.shape[channel_axis];

    std::vector<std::vector<double>> pixels;
    std::set<std::vector<double>> distinct;
    const auto has_nan = [](const auto& color) {
      return std::ranges::any_of(color, [](double value) { return std::isnan(value); });
    };
    for (auto first = values.begin(); first != values.end(); first += channels) {
      if (!has_nan(pixels.emplace_back(first, first + channels))) distinct.insert(pixels.back());
    }
    const std::vector colors(distinct.begin(), distinct.end());
    std::vector<double> classes, flat_colors;
    for (const auto& pixel : pixels) {
      const auto place = has_nan(pixel) ? colors.end() : std::ranges::lower_bound(colors, pixel);
      classes.push_back(static_cast<double>(place - colors.begin()));
    }
    for (const auto& color : colors) flat_colors.append_range(color);

    const IndexedColors indexed = index_colors(given.grid, channel_axis);
    ASSERT_EQ(to_doubles(indexed.classes), classes);
    ASSERT_EQ(to_doubles(indexed.colors), flat_colors);
  });
}

TEST(IndexColors, CheckpointCancels) {
  const std::vector<std::uint8_t> cells(3 << 21);
  const GridView<std::uint8_t> picture{cells.data(), {1 << 11, 1 << 10, 3}};
  EXPECT_THROW(index_colors(picture, 2, [] { throw std::range_error("stop"); }), std::range_error);
}

}  // namespace
}  // namespace gridreach::testing
