#include <gtest/gtest.h>

#include <limits>
#include <numeric>

#include "regions/random_case.hpp"

namespace gridreach::testing {
namespace {

template <class T>
std::vector<double> compute_labels(const std::vector<T>& cells, const Shape& shape,
                                   const RegionOptions& options = {}) {
  return to_doubles(label(GridView<T>{cells.data(), shape}, options).labels);
}

TEST(Label, MatchesFloodFill) {
  for_each_random_case([](RandomCase& given) {
    const oracle::Regions expected = oracle::flood_fill(given.model);
    const std::vector<double> labels(expected.labels.begin(), expected.labels.end());
    const DType dtype = std::array{DType::uint32, DType::int32, DType::uint64}.at(given.pick(0, 2));

    const AnyGridSpan out = given.allocate_grid(dtype);
    ASSERT_EQ(label(given.grid, out, given.options), expected.cells.size());
    ASSERT_EQ(to_doubles(out), labels);
    ASSERT_EQ(count(given.grid, given.options), expected.cells.size());

    const AnyGridSpan streamed = given.allocate_grid(dtype);
    ASSERT_EQ(label(given.source(), make_copying_sink(streamed), given.slab_options()),
              expected.cells.size());
    ASSERT_EQ(to_doubles(streamed), labels);
    ASSERT_EQ(count(given.source(), given.slab_options()), expected.cells.size());
  });
}

TEST(Label, KeepsTheMemoryOrderButNumbersByRows) {
  const std::vector<std::uint8_t> by_columns{1, 2, 3, 4};
  const Labels result = label(GridView<std::uint8_t>{by_columns.data(), {2, 2}, {1, 2}});
  EXPECT_EQ(result.labels.view().strides, (Strides{1, 2}));
  EXPECT_EQ(to_doubles(result.labels), (std::vector<double>{1, 2, 3, 4}));
}

TEST(Label, ToleranceChainsAcrossRows) {
  EXPECT_EQ(compute_labels<int>({0, 1, 2, 3, 3, 3}, {2, 3}, {.tolerance = 1}),
            std::vector<double>(6, 1));
}

TEST(Label, ToleranceDoesNotOverflow) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::vector<std::int64_t> ends{Limits::min(), Limits::max()};
  EXPECT_EQ(compute_labels(ends, {2}, {.tolerance = 1}), (std::vector<double>{1, 2}));
  EXPECT_EQ(compute_labels(ends, {2}, {.tolerance = 1e30}), (std::vector<double>{1, 1}));
  EXPECT_EQ(compute_labels<std::int8_t>({-128, 127}, {2}, {.tolerance = 254}),
            (std::vector<double>{1, 2}));
}

TEST(Label, EqualInfinitiesJoin) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  EXPECT_EQ(compute_labels<float>({infinity, infinity, 1, -infinity}, {4}, {.tolerance = 5}),
            (std::vector<double>{1, 1, 2, 3}));
}

TEST(Label, LargeIntegersCompareExactly) {
  constexpr std::uint64_t top = std::numeric_limits<std::uint64_t>::max();
  EXPECT_EQ(compute_labels<std::uint64_t>({top, top - 1, top - 2, top - 3}, {4},
                                          {.background = top, .same = {{top - 2, top - 3}}}),
            (std::vector<double>{0, 1, 2, 2}));
}

TEST(Label, ValuesThatTheTypeCannotHoldNameNoCell) {
  EXPECT_EQ(compute_labels<std::uint8_t>({255, 44, 1}, {3}, {.background = -1, .nodata = 300}),
            (std::vector<double>{1, 2, 3}));
  EXPECT_EQ(compute_labels<std::uint8_t>({1, 2}, {2}, {.same = {{1, 300}, {300, 2}}}),
            (std::vector<double>{1, 1}));
}

TEST(Label, ResolvesManyAliases) {
  std::vector<std::uint32_t> cells(1000);
  std::ranges::iota(cells, 0);
  RegionOptions options;
  for (int first = 0; first < 1000; first += 2) options.same.push_back({first, first + 1});
  EXPECT_EQ(count(GridView<std::uint32_t>{cells.data(), {1000}}, options), 500U);
}

TEST(Label, AnyNonzeroByteIsTrue) {
  const std::vector<std::uint8_t> bytes{1, 255, 0, 7};
  const AnyGridView mask(bytes.data(), DType::boolean, {4});
  EXPECT_EQ(to_doubles(label(mask).labels), (std::vector<double>{1, 1, 0, 2}));
  EXPECT_EQ(to_doubles(label(mask, {.background = true}).labels),
            (std::vector<double>{0, 0, 1, 0}));
}

TEST(Label, NarrowOutputWorksIfTheCountFitsAndIsUntouchedIfNot) {
  std::vector<std::uint16_t> cells(256);
  std::ranges::iota(cells, 0);
  const GridView<std::uint16_t> grid{cells.data(), {16, 16}};
  std::vector<std::uint8_t> out(256, 9);
  const GridSpan<std::uint8_t> span{out.data(), {16, 16}};
  EXPECT_THROW(label(grid, span), std::invalid_argument);
  EXPECT_EQ(out, std::vector<std::uint8_t>(256, 9));
  EXPECT_EQ(label(grid, span, {.background = 0}), 255U);
  EXPECT_EQ(out.back(), 255);
}

TEST(Label, EveryCellItsOwnRegion) {
  std::vector<std::uint32_t> cells(1'500'000);
  std::ranges::iota(cells, 1);
  const GridView<std::uint32_t> grid{cells.data(), {1500, 1000}};
  for (const int threads : {1, 2}) {
    const Labels result = label(grid, {.threads = threads});
    EXPECT_TRUE(std::equal(cells.begin(), cells.end(), result.labels.as<std::uint32_t>().data));
    EXPECT_EQ(count(grid, {.threads = threads}), cells.size());
  }
}

TEST(Label, ALargeNewOutputHasItsBackground) {
  constexpr std::int64_t side = 3000;
  std::vector<std::uint8_t> cells(side * side);
  // Many runs, but none in the first rows, where their sets are kept while the work goes on.
  for (std::int64_t cell = 100 * side; cell < side * side; cell += 3) cells[cell] = cell / 500 % 2;
  const GridView<std::uint8_t> grid{cells.data(), {side, side}};
  for (const int threads : {1, 3}) {
    const RegionOptions options{.background = 0, .threads = threads};
    std::vector<std::uint32_t> given(cells.size(), 7);
    label(grid, GridSpan<std::uint32_t>{given.data(), grid.shape}, options);
    const Labels fresh = label(grid, options);
    EXPECT_TRUE(std::equal(given.begin(), given.end(), fresh.labels.as<std::uint32_t>().data));
  }
}

TEST(Label, InvalidArgumentsAreNamed) {
  std::vector<std::uint32_t> cells(4);
  const GridSpan<std::uint32_t> grid{cells.data(), {2, 2}};
  const auto complaint = [](const auto& call) {
    try {
      call();
    } catch (const std::invalid_argument& error) {
      const std::string message = error.what();
      return message.substr(0, message.find(':'));
    }
    return std::string("none");
  };
  EXPECT_EQ(complaint([&] { count(grid, {.connectivity = 6}); }), "connectivity");
  EXPECT_EQ(complaint([&] { count(grid, {.tolerance = -1}); }), "tolerance");
  EXPECT_EQ(complaint([&] { count(grid, {.same = {{1, 2}}, .tolerance = 1}); }), "same");
  EXPECT_EQ(complaint([&] { count(grid, {.wrap = {2}}); }), "wrap");
  EXPECT_EQ(complaint([&] { count(grid, {.mask = grid}); }), "mask");
  EXPECT_EQ(complaint([&] { count(grid, {.threads = -1}); }), "threads");
  EXPECT_EQ(complaint([&] { count(GridView<int>{nullptr, {1, 1, 1, 1}}); }), "grid");
  EXPECT_EQ(complaint([&] { count(GridView<int>{nullptr, {2, 3'000'000'000}}); }), "grid");
  EXPECT_EQ(complaint([&] { label(grid, grid); }), "out");
  EXPECT_EQ(complaint([&] { label(grid, Grid(DType::float32, {2, 2}).span()); }), "out");
  EXPECT_EQ(complaint([&] { label(grid, Grid(DType::uint32, {4}).span()); }), "out");
}

TEST(Label, CheckpointCancels) {
  const std::vector<std::uint8_t> cells(1 << 23);
  const GridView<std::uint8_t> grid{cells.data(), {1 << 12, 1 << 11}};
  const RegionOptions options{.threads = 1, .checkpoint = [] { throw std::range_error("stop"); }};
  EXPECT_THROW(label(grid, options), std::range_error);
  EXPECT_THROW(count(grid, options), std::range_error);
}

}  // namespace
}  // namespace gridreach::testing
