#include <gtest/gtest.h>

#include <numeric>

#include "regions/random_case.hpp"

namespace gridreach::testing {
namespace {

using Rows = std::vector<std::pair<std::pair<std::uint64_t, std::uint64_t>, std::int64_t>>;

void append_rows(const ContactTable& table, Rows& rows) {
  for (std::size_t i = 0; i < table.a.size(); ++i) {
    rows.push_back({{table.a.at(i), table.b.at(i)}, table.faces.at(i)});
  }
}

TEST(Contacts, MatchFaceByFaceCounts) {
  for_each_random_case([](RandomCase& given) {
    const oracle::Faces faces =
        oracle::count_shared_faces(given.model, oracle::flood_fill(given.model));
    Rows in_memory, streamed;
    append_rows(contacts(given.grid, given.options), in_memory);
    ASSERT_EQ(in_memory, Rows(faces.begin(), faces.end()));
    contacts(
        given.source(), [&](const ContactTable& part) { append_rows(part, streamed); },
        given.slab_options());
    ASSERT_EQ(streamed, in_memory);
  });
}

TEST(Contacts, AnEnclosedVoxelHasSixFaces) {
  std::vector<int> cells(27);
  cells[13] = 1;
  EXPECT_EQ(contacts(GridView<int>{cells.data(), {3, 3, 3}}).faces, std::vector<std::int64_t>{6});
}

TEST(Contacts, StoreTablesInTheScratch) {
  constexpr std::int64_t side = 500;
  std::vector<int> cells(side * side);
  std::ranges::iota(cells, 0);
  const AnyGridView grid = GridView<int>{cells.data(), {side, side}};
  CountingScratch scratch;
  const auto read = [&](std::int64_t first, std::int64_t layers) {
    return Slab{grid.slice(0, first, layers)};
  };
  std::size_t rows = 0, most_at_once = 0;
  contacts({grid.shape, grid.dtype, 10, read, &scratch}, [&](const ContactTable& part) {
    rows += part.a.size();
    most_at_once = std::max(most_at_once, part.a.size());
  });
  EXPECT_EQ(rows, 2U * side * (side - 1));
  EXPECT_LT(most_at_once, rows / 10);
  EXPECT_GT(scratch.peak_bytes, rows * 24);
  EXPECT_GT(scratch.trim_count, 0U);
  EXPECT_EQ(scratch.allocated_bytes, 0U);
}

TEST(Contacts, CheckpointCancelsSorting) {
  // Too few cells for the scan to reach a checkpoint, but two contacts for each.
  std::vector<int> cells(900 * 900);
  std::ranges::iota(cells, 0);
  const GridView<int> grid{cells.data(), {900, 900}};
  const RegionOptions options{.threads = 1, .checkpoint = [] { throw std::range_error("stop"); }};
  EXPECT_EQ(count(grid, options), cells.size());
  EXPECT_THROW(contacts(grid, options), std::range_error);
}

TEST(JoinPairs, NumbersComponentsByLeastNode) {
  const std::vector<std::uint64_t> a{4, 3}, b{1, 0};
  EXPECT_EQ(join_pairs(5, a, b).labels, (std::vector<std::uint64_t>{1, 2, 3, 1, 2}));
  EXPECT_THROW(join_pairs(4, a, b), std::invalid_argument);
}

}  // namespace
}  // namespace gridreach::testing
