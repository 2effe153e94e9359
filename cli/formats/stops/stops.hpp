#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/features.hpp"
#include "formats/text/column_names.hpp"

namespace gridreach::cli::formats {

/// Stops in their input coordinates. With `row_column`, x holds the column and y the row.
struct StopList {
  Coordinates coordinates = Coordinates::x_y;
  std::vector<NamedPoint> stops{};
  /// Empty for WGS 84 with `lon_lat`, and for the model's CRS with `x_y`.
  std::string crs{};
  /// For WKT points, whose column name does not say whether they are longitude and latitude.
  bool may_be_lon_lat = false;
};

/// Parses a UTF-8 table with a header, separated by commas, semicolons, tabs, bars or spaces.
/// Returns nothing if no line is a header. `preferred` selects among several coordinate pairs.
std::optional<StopList> parse_stops(std::string_view text, std::string_view file_name,
                                    Coordinates preferred);

/// "X,Y" or "ROW,COL" from the command line, with an optional ",NAME".
NamedPoint parse_stop(std::string_view text, Coordinates coordinates);

}  // namespace gridreach::cli::formats
