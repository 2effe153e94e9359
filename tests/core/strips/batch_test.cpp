#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "gridreach/stream.hpp"

namespace gridreach {
namespace {

std::vector<std::uint8_t> make_noise(const Shape& shape) {
  std::mt19937 random(3);
  std::vector<std::uint8_t> cells(cell_count(shape));
  for (std::uint8_t& cell : cells) cell = random() % 3;
  return cells;
}

TEST(Batch, EqualsALoopOverItems) {
  const Shape shape{3, 9, 2, 11};
  const std::vector<std::uint8_t> cells = make_noise(shape);
  const GridView<std::uint8_t> grid{cells.data(), shape};

  std::vector<std::uint32_t> expected(cells.size());
  ContactTable expected_contacts{.batch = {{}, {}}};
  std::uint32_t offset = 0;
  for (int time = 0; time < 3; ++time) {
    for (int channel = 0; channel < 2; ++channel) {
      const GridView<std::uint8_t> frame{&grid(time, 0, channel, 0), {9, 11}, {22, 1}};
      const RegionOptions options{.connectivity = 8, .background = 0, .wrap = {1}};
      const Labels labels = label(frame, options);
      for (int cell = 0; cell < 99; ++cell) {
        const std::uint32_t own = labels.labels.as<std::uint32_t>()(cell / 11, cell % 11);
        expected[&frame(cell / 11, cell % 11) - cells.data()] = own == 0 ? 0 : own + offset;
      }
      for (const std::uint64_t b : contacts(frame, options).b) {
        expected_contacts.b.push_back(b + offset);
        expected_contacts.batch[0].push_back(time);
        expected_contacts.batch[1].push_back(channel);
      }
      offset += labels.count;
    }
  }

  for (const int threads : {1, 4, 7}) {
    const RegionOptions options{
        .connectivity = 8, .background = 0, .wrap = {3}, .threads = threads, .batch_axes = {2, 0}};
    std::vector<std::uint32_t> actual(cells.size());
    const AnyGridSpan out = GridSpan<std::uint32_t>{actual.data(), shape};
    EXPECT_EQ(label(grid, out, options), offset);
    EXPECT_EQ(actual, expected);
    EXPECT_EQ(count(grid, options), offset);
    const std::vector<ClassCount> classes = count_by_class(grid, options);
    EXPECT_EQ(classes.at(0).regions + classes.at(1).regions, offset);
    EXPECT_EQ(contacts(grid, options).b, expected_contacts.b);

    const SlabSource source{shape, DType::uint8, 2, [&](auto first, auto slice_count) {
                              return Slab{AnyGridView(grid).slice(0, first, slice_count)};
                            }};
    std::ranges::fill(actual, 0);
    label(source,
          {[&](auto first, auto slice_count) { return out.slice(0, first, slice_count); },
           [](auto, auto&) {}},
          options);
    EXPECT_EQ(actual, expected);
    std::vector<std::int64_t> times;
    contacts(
        source, [&](const ContactTable& table) { times.append_range(table.batch[0]); }, options);
    EXPECT_EQ(times, expected_contacts.batch[0]);
    EXPECT_EQ(contacts(grid, options).batch, expected_contacts.batch);
  }
}

TEST(Batch, LeavesATooNarrowOutputUnchanged) {
  const Shape shape{20, 8, 8};
  const std::vector<std::uint8_t> cells = make_noise(shape);
  std::vector<std::uint8_t> out(cells.size(), 9);
  EXPECT_THROW(label(GridView<std::uint8_t>{cells.data(), shape},
                     GridSpan<std::uint8_t>{out.data(), shape}, {.threads = 1, .batch_axes = {0}}),
               std::invalid_argument);
  EXPECT_EQ(std::ranges::count(out, 9), std::ssize(out));
}

TEST(Batch, RejectsInvalidAxes) {
  const std::vector<std::uint8_t> cells(6);
  const GridView<std::uint8_t> grid{cells.data(), {2, 3}};
  for (const std::vector<int>& axes : {std::vector{2}, {-1}, {0, 0}, {0, 1}}) {
    EXPECT_THROW(count(grid, {.batch_axes = axes}), std::invalid_argument);
  }
  EXPECT_THROW(count(grid, {.wrap = {0}, .batch_axes = {0}}), std::invalid_argument);
}

}  // namespace
}  // namespace gridreach
