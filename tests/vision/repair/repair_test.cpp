#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "gridreach/vision.hpp"
#include "vision/test_images.hpp"

namespace gridreach {
namespace {

using namespace testing;

TEST(Repair, ChangesOneColorAndMovesBlendsByTheirShare) {
  const Grid image = make_two_fields({129, 100, 42});
  const RepairedImage repaired = repair_image(image_of(image), check_vision(image_of(image)));
  ASSERT_EQ(repaired.repair.replacements.size(), 1);
  const auto [from, to] = repaired.repair.replacements[0];
  EXPECT_LT(ciede2000(to_lab(from), to_lab(to)), 20);
  const Rgb other = from == red ? green : red;
  EXPECT_GE(ciede2000(to_lab(to, Viewer::deutan), to_lab(other, Viewer::deutan)), 20);
  const ImageView result = image_of(repaired.image);
  EXPECT_EQ(get_pixel(result, 5, 5), white);
  EXPECT_EQ(get_pixel(result, 50, from == red ? 30 : 100), to);
  for (int channel = 0; channel < 3; ++channel) {
    EXPECT_NEAR(result(50, 70, channel), (result(50, 69, channel) + result(50, 71, channel)) / 2.0,
                1.5);
  }
  EXPECT_EQ(check_vision(result).verdict, Verdict::pass);
}

TEST(Repair, KeepsTheLightnessOrderOfAnOrderedPalette) {
  // ColorBrewer's RdYlGn.
  std::vector<std::optional<Rgb>> table;
  for (const char* hex :
       {"#D73027", "#FC8D59", "#FEE08B", "#FFFFBF", "#D9EF8B", "#91CF60", "#1A9850"}) {
    table.emplace_back(from_hex(hex));
  }
  const std::array<std::uint8_t, 7> cells{0, 1, 2, 3, 4, 5, 6};
  const GridView<std::uint8_t> strip{cells.data(), {1, 7}};
  auto repaired = table;
  for (const auto& [from, to] : suggest_repair(check_classes(strip, table)).replacements) {
    std::ranges::replace(repaired, std::optional(from), std::optional(to));
  }
  EXPECT_NE(repaired, table);
  EXPECT_EQ(check_classes(strip, repaired).verdict, Verdict::pass);
  for (int i = 0; i < 49; ++i) {
    EXPECT_EQ(to_lab(*table[i / 7]).l < to_lab(*table[i % 7]).l,
              to_lab(*repaired[i / 7]).l < to_lab(*repaired[i % 7]).l);
  }
}

TEST(Repair, NamesASafeMapForAGradientOrTooManyColors) {
  const Grid ramp = make_image(100, 256, [](auto, auto column) {
    return Rgb{static_cast<std::uint8_t>(255 - column), static_cast<std::uint8_t>(column * 2 / 3),
               40};
  });
  const VisionReport report = check_vision(image_of(ramp));
  EXPECT_EQ(report.verdict, Verdict::confusable);
  EXPECT_FALSE(report.regions);
  EXPECT_NE(suggest_repair(report).obstacle.find("viridis"), std::string::npos);

  std::vector<std::optional<Rgb>> table;
  std::vector<std::uint8_t> cells;
  for (std::uint8_t i = 0; i < 100; ++i) {
    table.emplace_back(
        Rgb{static_cast<std::uint8_t>(i / 10 * 25), static_cast<std::uint8_t>(i % 10 * 25), 80});
    cells.push_back(i);
  }
  const Repair repair =
      suggest_repair(check_classes(GridView<std::uint8_t>{cells.data(), {10, 10}}, table));
  EXPECT_TRUE(repair.replacements.empty());
  EXPECT_NE(repair.obstacle.find("Okabe-Ito"), std::string::npos);
}

}  // namespace
}  // namespace gridreach
