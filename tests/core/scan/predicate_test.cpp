#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <set>
#include <vector>

#include "gridreach/stream.hpp"

namespace gridreach {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
std::vector<std::uint32_t> compute_labels(const std::vector<T>& cells, const Shape& shape,
                                          const RegionOptions& options) {
  std::vector<std::uint32_t> labels(cells.size());
  label(GridView<T>{cells.data(), shape}, GridSpan<std::uint32_t>{labels.data(), shape}, options);
  return labels;
}

template <class T>
void check_ranges(const std::vector<T>& values) {
  std::mt19937 random(1);
  const Shape shape{37, 101};
  std::vector<T> cells(cell_count(shape));
  for (T& cell : cells) cell = values[random() % values.size()];
  const std::vector<double> limits{-infinity, -1e300, -129, -3.5,  0,       2,
                                   2.5,       127,    300,  1e300, infinity};
  for (const double low : limits) {
    for (const double high : limits) {
      if (low > high) continue;
      std::vector<std::uint8_t> mask(cells.size());
      std::ranges::transform(cells, mask.begin(), [&](T cell) {
        return static_cast<double>(cell) >= low && static_cast<double>(cell) <= high && cell != 3;
      });
      ASSERT_EQ(
          compute_labels(cells, shape,
                         {.connectivity = 2, .nodata = 3, .value_range = ValueRange{low, high}}),
          compute_labels(mask, shape, {.connectivity = 2, .background = 0}))
          << low << " to " << high;
    }
  }
}

TEST(ValueRange, EqualsLabelingTheMask) {
  for (const std::string& target : build_info().simd_targets) {
    use_simd_target(target);
    check_ranges<std::uint8_t>({0, 1, 2, 3, 127, 128, 255});
    check_ranges<std::int8_t>({-128, -4, -3, 0, 2, 3, 127});
    check_ranges<std::int16_t>({-32768, -129, 0, 2, 3, 300, 32767});
    check_ranges<std::uint32_t>({0, 2, 3, 300, 301, 4'000'000'000});
    check_ranges<std::int64_t>({std::numeric_limits<std::int64_t>::min(), -4, 0, 3, 1LL << 62});
    check_ranges<float>({-INFINITY, -3e38F, -3.5F, -0.0F, 2.5F, 3, 3e38F, INFINITY, NAN});
    check_ranges<double>({-infinity, -3.5, 0, 2.25, 3, 1e300, NAN});
  }
  use_simd_target(build_info().simd_targets.front());
}

TEST(ValueRange, RejectsConflictingOptions) {
  const std::vector<int> cells{1, 2};
  EXPECT_THROW(compute_labels(cells, {2}, {.value_range = ValueRange{2, 1}}),
               std::invalid_argument);
  EXPECT_THROW(compute_labels(cells, {2}, {.value_range = ValueRange{NAN, 1}}),
               std::invalid_argument);
  EXPECT_THROW(compute_labels(cells, {2}, {.background = 0, .value_range = ValueRange{}}),
               std::invalid_argument);
}

TEST(GroupByValue, NumbersValuesInIncreasingOrder) {
  std::mt19937_64 random(2);
  const Shape shape{70, 9, 31};
  for (const std::size_t value_count : {1UZ, 3UZ, 5000UZ}) {
    std::vector<std::int64_t> values(value_count), cells(cell_count(shape));
    std::ranges::generate(values, random);
    values.push_back(0);
    for (std::int64_t& cell : cells) cell = values[random() % values.size()];
    std::set<std::int64_t> distinct(cells.begin(), cells.end());
    distinct.erase(0);
    const std::vector<std::int64_t> sorted(distinct.begin(), distinct.end());
    std::vector<std::uint32_t> expected(cells.size()), actual(cells.size());
    std::ranges::transform(cells, expected.begin(), [&](std::int64_t cell) {
      return cell == 0 ? 0 : std::ranges::upper_bound(sorted, cell) - sorted.begin();
    });

    const AnyGridView grid = GridView<std::int64_t>{cells.data(), shape};
    const AnyGridSpan out = GridSpan<std::uint32_t>{actual.data(), shape};
    const SlabSource source{shape, grid.dtype, 8, [&](auto first, auto slice_count) {
                              return Slab{grid.slice(0, first, slice_count)};
                            }};
    const SlabSink sink{
        [&](auto first, auto slice_count) { return out.slice(0, first, slice_count); },
        [](auto, auto&) {}};
    for (const int threads : {1, 3}) {
      RegionOptions options{.background = 0, .threads = threads, .by = Grouping::value};
      if (threads > 1) options.wrap = {0, 2};
      EXPECT_EQ(compute_labels(cells, shape, options), expected);
      EXPECT_EQ(count(grid, options), sorted.size());
      EXPECT_EQ(count(source, options), sorted.size());
      EXPECT_EQ(label(source, sink, options), sorted.size());
      EXPECT_EQ(actual, expected);
      const std::vector<ClassCount> classes = count_by_class(source, options);
      EXPECT_EQ(std::ranges::count(classes, 1U, &ClassCount::regions), std::ssize(sorted));
    }
  }
}

}  // namespace
}  // namespace gridreach
