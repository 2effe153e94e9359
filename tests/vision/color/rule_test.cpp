#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "gridreach/vision_color.hpp"
#include "vision/color/ycbcr.hpp"
#include "vision/test_images.hpp"

namespace gridreach {
namespace {

using namespace testing;

bool is_flagged(const std::string& palette) {
  std::istringstream words(palette);
  std::vector<Rgb> colors;
  for (std::string word; words >> word;) colors.push_back(from_hex(word));
  for (const Rgb a : colors) {
    for (const Rgb b : colors) {
      if (confusable(a, b, Viewer::protan) || confusable(a, b, Viewer::deutan)) return true;
    }
  }
  return false;
}

TEST(Ciede2000, MatchesValuesComputedByScikitImage) {
  // Opposite hues, the blue rotation term, zero chroma, hues across 0 degrees, and lightness.
  EXPECT_NEAR(ciede2000({50, 60, 40}, {55, -50, 45}), 68.0184, 1e-4);
  EXPECT_NEAR(ciede2000({30, 20, -70}, {35, 40, -60}), 16.3603, 1e-4);
  EXPECT_NEAR(ciede2000({90, 0, 0}, {88, 5, 2}), 6.7273, 1e-4);
  EXPECT_NEAR(ciede2000({40, 30, -2}, {42, 28, 6}), 5.4589, 1e-4);
  EXPECT_NEAR(ciede2000({60, -30, -10}, {20, 31, 11}), 58.4475, 1e-4);
}

TEST(Ciede2000, MatchesSharmasPairs) {
  const auto rows = read_reference("ciede2000.csv");
  if (rows.empty()) GTEST_SKIP() << no_data;
  for (const Row& row : rows) {
    const Lab first{std::stod(row[1]), std::stod(row[2]), std::stod(row[3])};
    const Lab second{std::stod(row[4]), std::stod(row[5]), std::stod(row[6])};
    EXPECT_NEAR(ciede2000(first, second), std::stod(row[7]), 1e-4) << row[0];
    EXPECT_NEAR(ciede2000(second, first), std::stod(row[7]), 1e-4) << row[0];
  }
}

TEST(Rule, SortsColorBrewersSchemes) {
  const auto rows = read_reference("colorbrewer.csv");
  if (rows.empty()) GTEST_SKIP() << no_data;
  int unsafe = 0;
  int safe = 0;
  for (const Row& row : rows) {
    unsafe += row[3] == "no" && is_flagged(row[4]) ? 1 : 0;
    safe += row[3] == "yes" && is_flagged(row[4]) ? 1 : 0;
  }
  EXPECT_EQ(unsafe, 43);
  EXPECT_LE(safe, 3);
}

TEST(Rule, PassesPalettesMadeToBeSafe) {
  // Okabe-Ito; Tol's bright, vibrant and muted; viridis, cividis and magma in five classes.
  for (const char* palette :
       {"#000000 #E69F00 #56B4E9 #009E73 #F0E442 #0072B2 #D55E00 #CC79A7",
        "#4477AA #EE6677 #228833 #CCBB44 #66CCEE #AA3377 #BBBBBB",
        "#EE7733 #0077BB #33BBEE #EE3377 #CC3311 #009988 #BBBBBB",
        "#CC6677 #332288 #DDCC77 #117733 #88CCEE #882255 #44AA99 #999933 #AA4499",
        "#440154 #3B528B #21918C #5EC962 #FDE725", "#00224E #434E6C #7D7C78 #BCAE6C #FEE838",
        "#000004 #51127C #B73779 #FC8961 #FCFDBF"}) {
    EXPECT_FALSE(is_flagged(palette)) << palette;
  }
}

TEST(Rule, FlagsCommonRedsAndGreens) {
  // Excel, Bootstrap, Material, ggplot2, GitHub, matplotlib, CSS, pure; and two modest pairs.
  for (const char* pair :
       {"#FF0000 #00B050", "#DC3545 #28A745", "#F44336 #4CAF50", "#F8766D #00BA38",
        "#CB2431 #2CBE4E #D73A49 #28A745", "#D62728 #2CA02C", "#FF0000 #008000", "#FF0000 #00FF00",
        "#94CF23 #B0B911", "#ECECEC #F9EAEA"}) {
    EXPECT_TRUE(is_flagged(pair)) << pair;
  }
}

TEST(Rule, SkipsNoPairByItsShortcut) {
  std::mt19937 random(2);
  const auto any_color = [&] { return vision::unpack_pixel(random()); };
  int confused = 0;
  for (int i = 0; i < 20'000; ++i) {
    const Rgb a = any_color();
    const Rgb b = any_color();
    const Viewer viewer = all_viewers[i % 4];
    const double n = ciede2000(to_lab(a), to_lab(b));
    const double d = ciede2000(to_lab(a, viewer), to_lab(b, viewer));
    const bool expected =
        (n >= 5 && 4 * d < n && d < 10) || (4 * d < n && n - d > 57) || (n >= 8 && d < 3);
    ASSERT_EQ(confusable(a, b, viewer), expected) << to_hex(a) << to_hex(b);
    confused += expected ? 1 : 0;
  }
  EXPECT_GT(confused, 1000);
}

}  // namespace
}  // namespace gridreach
