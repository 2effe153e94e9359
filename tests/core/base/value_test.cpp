#include "gridreach/value.hpp"

#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "core/base/cell_key.hpp"

namespace gridreach {
namespace {

TEST(Value, NamesIntegerCellsOnlyExactly) {
  EXPECT_EQ(Value(255.0).as<std::uint8_t>(), 255);
  EXPECT_EQ(Value(256).as<std::uint8_t>(), std::nullopt);
  EXPECT_EQ(Value(-1).as<std::uint64_t>(), std::nullopt);
  EXPECT_EQ(Value(1.5).as<int>(), std::nullopt);
  EXPECT_EQ(Value(NAN).as<int>(), std::nullopt);
  EXPECT_EQ(Value(0x1p63).as<std::int64_t>(), std::nullopt);
  EXPECT_EQ(Value(-0x1p63).as<std::int64_t>(), std::numeric_limits<std::int64_t>::min());
}

TEST(Value, RoundsToFloatsButNotToInfinity) {
  EXPECT_EQ(Value(0.1).as<float>(), 0.1F);
  EXPECT_EQ(Value(-3.4028235e38).as<float>(), std::numeric_limits<float>::lowest());
  EXPECT_EQ(Value(1e39).as<float>(), std::nullopt);
}

template <class T>
void expect_keys_in_order() {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 5> rising{Limits::lowest(), static_cast<T>(std::is_signed_v<T> ? -1 : 1), 2,
                                3, Limits::max()};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    EXPECT_EQ(base::from_key<T>(base::to_key(rising[i])), rising[i]);
    EXPECT_TRUE(i == 0 || base::to_key(rising[i - 1]) < base::to_key(rising[i]));
  }
}

TEST(CellKey, KeepsTheOrderOfEveryType) {
  for (int dtype = 0; dtype <= static_cast<int>(DType::float64); ++dtype) {
    dispatch(static_cast<DType>(dtype), []<class T>(T) { expect_keys_in_order<T>(); });
  }
  EXPECT_EQ(base::to_key(-0.0), base::to_key(0.0));
}

}  // namespace
}  // namespace gridreach
