#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "gridreach/vision_color.hpp"
#include "vision/color/ycbcr.hpp"
#include "vision/test_images.hpp"

namespace gridreach {
namespace {

using namespace testing;

TEST(Simulate, MatchesTheReferenceWithinOneLevel) {
  const auto rows = read_reference("simulation.csv");
  if (rows.empty()) GTEST_SKIP() << no_data;
  int compared = 0;
  for (const Row& row : rows) {
    if (row[0] != "brettel1997") continue;
    std::array<std::uint8_t, 3> pixel{};
    for (int i = 0; i < 3; ++i) pixel[i] = static_cast<std::uint8_t>(std::stoi(row[3 + i]));
    const Grid simulated =
        simulate({pixel.data(), {1, 1, 3}}, viewer_named(row[1]), {.severity = std::stod(row[2])});
    for (int i = 0; i < 3; ++i)
      EXPECT_NEAR(image_of(simulated)(0, 0, i), std::stod(row[9 + i]), 0.8);
    ++compared;
  }
  EXPECT_EQ(compared, 1800);
}

TEST(Simulate, MatchesValuesComputedByDaltonLens) {
  constexpr std::array<std::uint8_t, 12> pixels{214, 39,  40,  44,  160, 44,
                                                31,  119, 180, 200, 120, 220};
  // For protan, deutan and tritan. DaltonLens-Python truncates, and uses a slightly different XYZ.
  constexpr std::array<std::array<int, 12>, 3> expected{
      {{95, 83, 42, 172, 149, 42, 78, 116, 179, 79, 136, 220},
       {139, 120, 22, 152, 132, 51, 69, 113, 180, 125, 157, 218},
       {215, 29, 75, 84, 147, 168, 0, 125, 152, 187, 138, 143}}};
  for (std::size_t viewer = 0; viewer < expected.size(); ++viewer) {
    const Grid simulated = simulate({pixels.data(), {1, 4, 3}}, all_viewers[viewer]);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      EXPECT_NEAR(image_of(simulated).data[i], expected[viewer][i], 2) << viewer << ", " << i;
    }
  }
}

TEST(Simulate, KeepsGraysAndAlpha) {
  std::vector<std::uint8_t> pixels;
  for (int level = 0; level < 256; ++level) {
    pixels.insert(pixels.end(), 3, static_cast<std::uint8_t>(level));
    pixels.push_back(static_cast<std::uint8_t>(255 - level));
  }
  for (const Viewer viewer : all_viewers) {
    for (const double severity : {0.0, 0.37, 1.0}) {
      const Grid simulated = simulate({pixels.data(), {16, 16, 4}}, viewer, {.severity = severity});
      EXPECT_TRUE(std::equal(pixels.begin(), pixels.end(), image_of(simulated).data));
    }
  }
}

TEST(Simulate, AgreesWithTheColorsThatTheRuleJudges) {
  std::mt19937 random(1);
  std::vector<std::uint8_t> pixels(3 * 4000);
  for (auto& level : pixels) level = random() % 3 == 0 ? 255 * (random() % 2) : random() % 256;
  // Channels apart, as in a planar array.
  const ImageView image{pixels.data(), {40, 100, 3}, {100, 1, 4000}};
  for (const Viewer viewer : all_viewers) {
    const Grid simulated = simulate(image, viewer, {.threads = 3});
    for (int i = 0; i < 4000; ++i) {
      EXPECT_LT(ciede2000(to_lab(testing::get_pixel(image, i / 100, i % 100), viewer),
                          to_lab(testing::get_pixel(image_of(simulated), i / 100, i % 100))),
                1.2);
    }
  }
}

}  // namespace
}  // namespace gridreach
