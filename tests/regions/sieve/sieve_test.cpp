#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <ranges>

#include "regions/random_case.hpp"
#include "regions/sieve/sieve_oracle.hpp"

namespace gridreach::testing {
namespace {

using Rule = decltype(ChunkedSieveJob::rule);

bool are_equal_cells(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(
      a, b, [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

void apply_rule(const auto& input, const auto& output, const Rule& rule,
                const RegionOptions& options) {
  if (const auto* criteria = std::get_if<SieveOptions>(&rule)) {
    sieve(input, output, *criteria, options);
  } else {
    fill_holes(input, output, std::get<FillHolesOptions>(rule), options);
  }
}

/// A chunk with its halo, and the grid position of each of its cells; -1 in the halo.
struct TestChunk {
  Extents origin;
  Grid cells, mask;
  std::vector<std::int64_t> positions;
};

TestChunk copy_chunk(const RandomCase& given, const Extents& origin, const Shape& chunk_shape) {
  const Shape& grid_shape = given.model.shape;
  Shape shape = grid_shape, halo = grid_shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    halo[axis] = origin[axis] > 0 || std::ranges::contains(given.model.wrap, axis);
    shape[axis] = halo[axis] + std::min(chunk_shape[axis], grid_shape[axis] - origin[axis]);
  }
  TestChunk chunk{origin, Grid(given.grid.dtype, shape), Grid(DType::uint8, shape)};
  const Strides steps = row_major(shape);
  for (std::int64_t cell = 0; cell < cell_count(shape); ++cell) {
    std::int64_t position = 0;
    bool is_halo = false;
    for (int axis = 0; axis < shape.size(); ++axis) {
      const std::int64_t index = cell / steps[axis] % shape[axis] - halo[axis];
      position = position * grid_shape[axis] +
                 (origin[axis] + index + grid_shape[axis]) % grid_shape[axis];
      is_halo |= index < 0;
    }
    dispatch(given.grid.dtype, [&]<class T>(T) {
      chunk.cells.as<T>().data[cell] = static_cast<T>(given.model.values[position]);
    });
    chunk.mask.as<std::uint8_t>().data[cell] = given.options.mask ? given.model.mask[position] : 0;
    chunk.positions.push_back(is_halo ? -1 : position);
  }
  return chunk;
}

std::vector<double> apply_rule_in_chunks(RandomCase& given, const Rule& rule) {
  const Shape& shape = given.model.shape;
  if (cell_count(shape) == 0) return {};
  Shape chunk_shape = shape, counts = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    chunk_shape[axis] = given.pick(shape[axis] / 5 + 1, shape[axis] + 1);
    counts[axis] = (shape[axis] - 1) / chunk_shape[axis] + 1;
  }
  ChunkedSieveJob job{shape, given.grid.dtype, rule, given.slab_options()};
  std::vector<TestChunk> chunks;
  std::vector<std::vector<std::byte>> records;
  for (std::int64_t index = 0; index < cell_count(counts); ++index) {
    Extents origin = shape;
    for (int axis = 0; axis < shape.size(); ++axis) {
      origin[axis] = index / row_major(counts)[axis] % counts[axis] * chunk_shape[axis];
    }
    const TestChunk& chunk = chunks.emplace_back(copy_chunk(given, origin, chunk_shape));
    if (given.options.mask) job.options.mask = chunk.mask;
    records.push_back(record_chunk(job, {origin, chunk.cells}));
  }
  const auto tables = merge_chunk_records(
      job, std::vector<std::span<const std::byte>>(records.begin(), records.end()), counts);
  std::vector<double> result(given.model.values.size());
  for (const auto [chunk, table] : std::views::zip(chunks, tables)) {
    if (given.options.mask) job.options.mask = chunk.mask;
    Grid out(job.options.value_range ? DType::boolean : job.dtype, chunk.cells.shape());
    write_chunk(job, {chunk.origin, chunk.cells}, table, out.span());
    for (const auto [position, value] : std::views::zip(chunk.positions, to_doubles(out))) {
      if (position >= 0) result[position] = value;
    }
  }
  return result;
}

/// In memory, in slabs, in chunks and in place.
void expect_result(RandomCase& given, const Rule& rule, const std::vector<double>& expected) {
  const DType dtype = given.options.value_range ? DType::boolean : given.grid.dtype;
  const AnyGridSpan out = given.allocate_grid(dtype);
  apply_rule(given.grid, out, rule, given.options);
  ASSERT_TRUE(are_equal_cells(to_doubles(out), expected));
  const AnyGridSpan streamed = given.allocate_grid(dtype);
  apply_rule(given.source(), make_copying_sink(streamed), rule, given.slab_options());
  ASSERT_TRUE(are_equal_cells(to_doubles(streamed), expected));
  ASSERT_TRUE(are_equal_cells(apply_rule_in_chunks(given, rule), expected));
  if (given.options.value_range) return;
  copy(given.grid, out);
  apply_rule(AnyGridView(out), out, rule, given.options);
  ASSERT_TRUE(are_equal_cells(to_doubles(out), expected));
}

/// Sets a value range, and returns the model of its mask, with missing cells masked.
oracle::GridModel set_value_range(RandomCase& given) {
  const auto low = static_cast<double>(given.pick(-1, 2));
  given.options = {.connectivity = given.options.connectivity,
                   .nodata = given.options.nodata,
                   .wrap = given.options.wrap,
                   .mask = given.options.mask,
                   .threads = given.options.threads,
                   .value_range = ValueRange{low, low + 1}};
  const oracle::GridModel& model = given.model;
  oracle::GridModel mask{.shape = model.shape,
                         .connectivity_rank = model.connectivity_rank,
                         .background = 0,
                         .wrap = model.wrap};
  for (const auto [cell, value] : std::views::enumerate(model.values)) {
    mask.mask.push_back(std::isnan(value) || value == model.nodata ||
                        (given.options.mask && model.mask[cell] != 0));
    mask.values.push_back(mask.mask.back() == 0 && value >= low && value <= low + 1);
  }
  return mask;
}

SieveOptions pick_criteria(RandomCase& given, const oracle::GridModel& model) {
  SieveOptions rule{.min_size = given.pick(0, 8)};
  if (given.one_in(3)) rule.largest = given.pick(0, 5);
  rule.per_class = rule.largest && model.tolerance == 0 && given.one_in(2);
  rule.clear_border = given.one_in(5);
  if (given.one_in(5) && !model.values.empty()) {
    for (Extents& point : rule.seeds.emplace(std::vector(given.pick(0, 9), model.shape)).points) {
      for (int axis = 0; axis < point.size(); ++axis) point[axis] = given.pick(0, point[axis] - 1);
    }
  }
  if (given.one_in(5)) rule.fill = given.pick(0, 1);
  const bool needs_fill = (rule.largest || rule.clear_border || rule.seeds) && !model.background;
  rule.fill_from_neighbor = !rule.fill && (needs_fill || given.one_in(2));
  return rule;
}

TEST(Sieve, MatchesTheOracle) {
  for_each_random_case([](RandomCase& given) {
    const oracle::GridModel model = given.one_in(8) ? set_value_range(given) : given.model;
    const SieveOptions rule = pick_criteria(given, model);
    expect_result(given, rule, oracle::sieve_regions(model, rule));
  });
}

TEST(Sieve, TakesASeedMaskLikeItsPoints) {
  for_each_random_case([](RandomCase& given) {
    if (given.model.values.size() > 20'000) return;
    SieveOptions rule{.fill = 1, .seeds = Seeds{}};
    std::vector<double> mask(given.model.values.size());
    const std::int64_t rarity = given.pick(2, 40);
    for (std::size_t cell = 0; cell < mask.size(); ++cell) {
      if (!given.one_in(rarity)) continue;
      mask[cell] = 1;
      Extents& point = rule.seeds->points.emplace_back(given.model.shape);
      for (int axis = 0; axis < point.size(); ++axis)
        point[axis] = given.model.get_index(cell)[axis];
    }
    const std::vector<double> expected = oracle::sieve_regions(given.model, rule);
    rule.seeds = Seeds{.mask = given.store(mask, DType::boolean)};
    ASSERT_TRUE(are_equal_cells(to_doubles(sieve(given.grid, rule, given.options)), expected));
    const AnyGridSpan streamed = given.allocate_grid(given.grid.dtype);
    sieve(given.source(), make_copying_sink(streamed), rule, given.slab_options());
    ASSERT_TRUE(are_equal_cells(to_doubles(streamed), expected));
  });
}

TEST(Sieve, FiltersBySizeLikeMinSize) {
  for_each_random_case([](RandomCase& given) {
    if (given.model.values.size() > 20'000) return;
    const std::vector<double> expected = oracle::sieve_regions(given.model, {.min_size = 3});
    const SieveOptions rule{.where = {{"size", 3}}};
    ASSERT_TRUE(are_equal_cells(to_doubles(sieve(given.grid, rule, given.options)), expected));
    const AnyGridSpan streamed = given.allocate_grid(given.grid.dtype);
    sieve(given.source(), make_copying_sink(streamed), rule, given.slab_options());
    ASSERT_TRUE(are_equal_cells(to_doubles(streamed), expected));
  });
}

TEST(FillHoles, MatchesTheOracle) {
  for_each_random_case([](RandomCase& given) {
    given.options.tolerance = given.model.tolerance = 0;
    oracle::GridModel model = given.one_in(4) ? set_value_range(given) : given.model;
    model.background = model.background.value_or(0);
    if (model.background == model.nodata) return;
    FillHolesOptions rule;
    if (given.one_in(3) || std::ssize(model.wrap) == model.shape.size())
      rule.max_size = given.pick(0, 9);
    expect_result(given, rule, oracle::fill_holes(model, rule));
  });
}

/// Enough regions for several blocks of the paged search. Walls of nodata with alternating gaps
/// make the shortest paths cross those blocks many times.
TEST(Sieve, SearchesPagedMemoryLikeTheHeap) {
  constexpr std::int64_t height = 1500, width = 200;
  std::mt19937 random(1);
  std::vector<std::uint8_t> cells(height * width);
  std::ranges::generate(cells, [&] { return 1 + random() % 9; });
  for (std::int64_t column = 20; column < width; column += 20) {
    for (std::int64_t row = 0; row < height - 2; ++row)
      cells[(row + column % 40 / 10) * width + column] = 0;
  }
  const GridView<std::uint8_t> grid{cells.data(), {height, width}};
  for (const int connectivity : {4, 8}) {
    const SieveOptions rule{.largest = 3, .fill_from_neighbor = true};
    RegionOptions options{.connectivity = connectivity, .nodata = 0};
    if (connectivity == 8) options.same = {{1, 2}};
    CountingScratch scratch;
    const auto read = [&](std::int64_t first, std::int64_t count) {
      return Slab{AnyGridView(grid).slice(0, first, count)};
    };
    Grid paged(DType::uint8, grid.shape);
    const SieveSummary summary = sieve({grid.shape, DType::uint8, 100, read, &scratch},
                                       make_copying_sink(paged.span()), rule, options);
    EXPECT_EQ(summary.changed_regions, summary.regions - 3);
    EXPECT_EQ(to_doubles(paged), to_doubles(sieve(grid, rule, options)));
    EXPECT_EQ(scratch.allocated_bytes, 0U);
  }
}

TEST(Sieve, SummarizesTheChanges) {
  const std::vector<int> cells{1, 1, 1, 2, 2, 3, 9, 4};
  Grid out(DType::int32, {8});
  const SieveSummary summary =
      sieve(GridView<int>{cells.data(), {8}}, out.span(), {.min_size = 3}, {.nodata = 9});
  EXPECT_EQ(to_doubles(out), (std::vector<double>{1, 1, 1, 1, 1, 1, 9, 4}));
  EXPECT_EQ(summary.regions, 4U);
  EXPECT_EQ(summary.changed_regions, 2U);
  EXPECT_EQ(summary.changed_cells, 3U);
}

TEST(Sieve, RanksLargeRegionsWithTiesToTheFirst) {
  constexpr std::int64_t length = 20'000;
  std::vector<std::uint8_t> cells;
  for (const int value : {1, 2, 3, 3}) cells.insert(cells.end(), length, value);
  const GridView<std::uint8_t> grid{cells.data(), {4, length}};
  const Grid out = sieve(grid, {.largest = 2, .fill = 0});
  EXPECT_EQ(to_doubles(out.view().slice(1, 0, 1)), (std::vector<double>{1, 0, 3, 3}));
  const Grid merged = sieve(grid, {.largest = 2, .fill_from_neighbor = true});
  EXPECT_EQ(to_doubles(merged.view().slice(1, 0, 1)), (std::vector<double>{1, 3, 3, 3}));
}

TEST(Sieve, RejectsInvalidRules) {
  std::vector<std::uint8_t> cells(5);
  const GridView<std::uint8_t> grid{cells.data(), {2, 2}};
  const auto get_parameter = [&](const SieveOptions& rule, const RegionOptions& options = {}) {
    try {
      sieve(grid, rule, options);
    } catch (const ArgumentError& error) {
      return std::string(error.get_parameter());
    }
    return std::string();
  };
  EXPECT_EQ(get_parameter({.min_size = -1}), "min_size");
  EXPECT_EQ(get_parameter({.largest = -1, .fill = 0}), "largest");
  EXPECT_EQ(get_parameter({.largest = 1}), "largest");
  EXPECT_EQ(get_parameter({.clear_border = true}), "clear_border");
  EXPECT_EQ(get_parameter({.per_class = true}), "per_class");
  EXPECT_EQ(get_parameter({.fill = 256}), "fill");
  EXPECT_EQ(get_parameter({.min_size = 2}, {.background = -1}), "background");
  EXPECT_EQ(get_parameter({.fill = 0, .seeds = Seeds{{{0, 2}}}}), "seeds");
  EXPECT_EQ(get_parameter({.where = {{"centroid", 1}}}), "where");
  EXPECT_THROW(sieve(grid, GridSpan<std::uint8_t>{cells.data() + 1, {2, 2}}, {}),
               std::invalid_argument);
  EXPECT_THROW(fill_holes(grid, {}, {.wrap = {0, 1}}), ArgumentError);
  EXPECT_THROW(fill_holes(grid, {}, {.tolerance = 1}), ArgumentError);
  EXPECT_THROW(fill_holes(grid, {}, {.nodata = 0}), ArgumentError);
}

}  // namespace
}  // namespace gridreach::testing
