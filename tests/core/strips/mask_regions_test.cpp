#include "core/strips/mask_regions.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "regions/random_case.hpp"

namespace gridreach::testing {
namespace {

TEST(MaskRegions, MatchesFloodFill) {
  strips::MaskRegions regions;
  for_each_random_case([&](RandomCase& given) {
    if (given.model.shape.size() < 2 || given.model.values.empty()) return;
    oracle::GridModel model{.shape = given.model.shape,
                            .connectivity_rank = given.model.connectivity_rank,
                            .background = 0};
    const Shape shape = model.shape.size() == 2
                            ? Shape{1, model.shape[0], model.shape[1]}
                            : Shape{model.shape[0], model.shape[1], model.shape[2]};
    strips::BitGrid mask(shape), selected(shape);
    const auto get_position = [&](std::int64_t cell) {
      return mask.get_position(0, cell / shape[2], cell % shape[2]);
    };
    std::ranges::fill(mask.words(), 0);
    for (std::int64_t cell = 0; cell < cell_count(shape); ++cell) {
      const std::uint64_t bit = given.model.values[cell] == 0 ? 0 : 1;
      model.values.push_back(static_cast<double>(bit));
      mask.words()[get_position(cell) / 64] |= bit << get_position(cell) % 64;
    }
    const oracle::Regions expected = oracle::flood_fill(model);

    regions.scan(mask, model.connectivity_rank, given.options.threads);
    ASSERT_EQ(regions.count(), expected.cells.size());
    std::vector<std::uint8_t> is_odd;
    while (is_odd.size() <= regions.count()) is_odd.push_back(is_odd.size() % 2);
    regions.select_regions(is_odd, selected);
    for (std::int64_t cell = 0; cell < cell_count(shape); ++cell) {
      ASSERT_EQ(regions.get_label(get_position(cell)), expected.labels[cell]);
      ASSERT_EQ(simd::test_bit(selected.get_row(0), get_position(cell)),
                expected.labels[cell] % 2 == 1);
    }
  });
}

}  // namespace
}  // namespace gridreach::testing
