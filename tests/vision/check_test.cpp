#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "gridreach/vision.hpp"
#include "vision/test_images.hpp"

namespace gridreach {
namespace {

using namespace testing;

TEST(CheckVision, JudgesOnlyTheNamedViewers) {
  const VisionReport report =
      check_vision(image_of(make_two_fields(green)), {.viewers = {Viewer::tritan}});
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_EQ(report[Viewer::deutan].regions, 1);
}

TEST(CheckVision, NeverPassesNoise) {
  std::mt19937 random(3);
  for (const int side : {12, 33, 64, 300}) {
    const Grid image = make_image(side, side + 1, [&](auto, auto) {
      return Rgb{static_cast<std::uint8_t>(random()), static_cast<std::uint8_t>(random()),
                 static_cast<std::uint8_t>(random())};
    });
    EXPECT_EQ(check_vision(image_of(image)).verdict, Verdict::inconclusive) << side;
  }
}

TEST(CheckVision, TakesAnyShape) {
  std::mt19937 random(4);
  for (int iteration = 0; iteration < 200; ++iteration) {
    const std::int64_t rows = 1 + random() % (iteration % 2 == 0 ? 3 : 120);
    const std::int64_t columns = 1 + random() % (iteration % 2 == 0 ? 400 : 12);
    const Grid image = make_image(rows, columns, [&](auto row, auto column) {
      Rgb pixel = row + column < (rows + columns) / 2 ? red : green;
      if (iteration % 3 == 0) pixel.g += random() % 6;
      return pixel;
    });
    const VisionReport report = check_vision(image_of(image));
    if (rows + columns > 12) {
      EXPECT_NE(report.verdict, Verdict::pass)
          << rows << " x " << columns << ", iteration " << iteration;
    }
    const RepairedImage repaired = repair_image(image_of(image), report);
    EXPECT_EQ(repaired.repair.obstacle.empty(), static_cast<bool>(repaired.image.view()));
  }
}

}  // namespace
}  // namespace gridreach
