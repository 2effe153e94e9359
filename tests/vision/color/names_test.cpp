#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "gridreach/vision_color.hpp"
#include "vision/color/ycbcr.hpp"
#include "vision/test_images.hpp"

namespace gridreach {
namespace {

using namespace testing;

TEST(Names, AreEverydayWords) {
  for (const auto& [hex, name] : {std::pair{"#D62728", "red"},
                                  {"#2CA02C", "green"},
                                  {"#FF7F0E", "orange"},
                                  {"#1F77B4", "blue"},
                                  {"#9467BD", "purple"},
                                  {"#8C564B", "brown"},
                                  {"#E377C2", "pink"},
                                  {"#7F7F7F", "gray"},
                                  {"#17BECF", "cyan"},
                                  {"#FFFF00", "yellow"},
                                  {"#006837", "dark green"},
                                  {"#FFFFFF", "white"}}) {
    EXPECT_EQ(name_of(from_hex(hex)), name);
  }
}

}  // namespace
}  // namespace gridreach
