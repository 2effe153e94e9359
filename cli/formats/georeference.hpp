#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gridreach::cli::formats {

/// Easting or longitude first, whatever order a CRS's authority prefers.
struct MapPoint {
  double x = 0;
  double y = 0;
};

/// A place on a grid. Cell (r, c) spans r..r+1 and c..c+1, so its center is at r + 0.5, c + 0.5.
struct Position {
  double row = 0;
  double column = 0;
};

/// Where a grid lies on a map.
struct Georeference {
  /// As in GDAL: x = t[0] + column * t[1] + row * t[2], and y likewise from t[3]. Invertible.
  std::array<double, 6> transform{0, 1, 0, 0, 0, 1};
  /// WKT; empty if the file names no CRS.
  std::string crs{};
  /// Whether x and y are longitude and latitude.
  bool geographic = false;

  /// A cell's area in map units; negative for the usual north-up grid.
  [[nodiscard]] double determinant() const {
    return transform[1] * transform[5] - transform[2] * transform[4];
  }

  [[nodiscard]] MapPoint to_map(const Position& at) const {
    return {transform[0] + at.column * transform[1] + at.row * transform[2],
            transform[3] + at.column * transform[4] + at.row * transform[5]};
  }

  [[nodiscard]] Position to_grid(const MapPoint& point) const {
    const double x = point.x - transform[0];
    const double y = point.y - transform[3];
    return {(y * transform[1] - x * transform[4]) / determinant(),
            (x * transform[5] - y * transform[2]) / determinant()};
  }
};

/// One of the tags that place a GeoTIFF, as stored.
struct GeoTag {
  std::uint32_t number;
  /// In this machine's byte order.
  std::vector<char> values;
};

}  // namespace gridreach::cli::formats
