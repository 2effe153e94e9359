#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "gridreach/vision_color.hpp"

namespace gridreach::testing {

/// From "#D62728".
inline Rgb from_hex(const std::string& hex) {
  const auto level = [&](std::size_t at) {
    return static_cast<std::uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16));
  };
  return {level(1), level(3), level(5)};
}

inline Rgb get_pixel(const ImageView& image, std::int64_t row, std::int64_t column) {
  return {image(row, column, 0), image(row, column, 1), image(row, column, 2)};
}

/// An RGB image whose pixels are `paint(row, column)`.
template <class Paint>
Grid make_image(std::int64_t rows, std::int64_t columns, const Paint& paint) {
  Grid image(DType::uint8, {rows, columns, 3});
  std::uint8_t* level = image.as<std::uint8_t>().data;
  for (std::int64_t i = 0; i < rows * columns; ++i) {
    const Rgb pixel = paint(i / columns, i % columns);
    for (const std::uint8_t channel : {pixel.r, pixel.g, pixel.b}) *level++ = channel;
  }
  return image;
}

inline constexpr Rgb white{255, 255, 255};
inline constexpr Rgb red{214, 39, 40};
inline constexpr Rgb green{44, 160, 44};

/// Red beside green on white, with `between` in the column where they meet.
inline Grid make_two_fields(Rgb between) {
  return make_image(100, 140, [&](auto row, auto column) {
    if (row < 20 || row >= 80 || column < 20 || column >= 120) return white;
    return column < 70 ? red : column == 70 ? between : green;
  });
}

using Row = std::vector<std::string>;

/// A table of outside read_reference values, without its header. Empty if it is absent.
inline std::vector<Row> read_reference(const std::string& name) {
  std::ifstream file(std::filesystem::path(GRIDREACH_SHARED_DATA) / "color" / name);
  std::vector<Row> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
  }
  return rows;
}

inline constexpr const char* no_data = "needs the outside data in ../shared/data";

}  // namespace gridreach::testing
