#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gridreach/band.hpp"
#include "gridreach/grid.hpp"

/// The judges' two input formats. Errors name the file, the line and the cause.
namespace gridreach::cli::formats {

/// N, then N rows of N letters from R, G and B. Returns the letters in upper case: a view of
/// `text` itself where its rows are evenly spaced, or else of `storage`.
AnyGridView parse_painting(std::string_view text, std::string_view name, Grid& storage);

struct Town {
  /// N by N: int32, or int64 if an altitude needs it.
  Grid altitude;
  /// Row and column of the post office, then of each house in reading order.
  std::vector<Point> stops;
};

/// N, then N rows of N characters from P, K and '.', then N rows of N altitudes.
Town parse_town(std::string_view text, std::string_view name);

/// Whether `text` starts as a town does: with a size, then a row of P, K and '.'.
bool looks_like_town(std::string_view text);

}  // namespace gridreach::cli::formats
