#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridreach::cli::formats {

enum class Coordinates : std::uint8_t { lon_lat, x_y, row_column };

/// The indices of a table's two coordinate columns.
struct CoordinateColumns {
  Coordinates coordinates = Coordinates::x_y;
  std::size_t x = 0;
  std::size_t y = 0;
};

/// The indices of the columns whose names are among the space-separated `spellings`, in the order
/// of those. Case, punctuation, units and affixes are ignored: "GPS Lat. (°N)" is "lat".
std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::string_view spellings);

/// Of several pairs it takes `preferred`, or else the first in the order of `Coordinates`. Throws,
/// with `location` first in the message, if two columns name one coordinate.
std::optional<CoordinateColumns> find_coordinate_columns(std::span<const std::string> names,
                                                         Coordinates preferred,
                                                         std::string_view location);

}  // namespace gridreach::cli::formats
