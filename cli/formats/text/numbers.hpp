#pragma once

#include <optional>
#include <string_view>

#include "gridreach/grid.hpp"

namespace gridreach::cli::formats {

/// Parses a table's cell as a number. A comma is a decimal mark, and "NA" is NaN.
std::optional<Value> parse_cell(std::string_view text);

/// The same, without NaN and infinities.
std::optional<double> parse_finite_number(std::string_view text);

/// "NA", "nan" and the other words that R, NumPy, pandas and spreadsheets write for a missing
/// value.
bool is_missing_marker(std::string_view text);

/// Converts a dense int64 grid to int32 if all its cells fit.
Grid narrow_to_int32(Grid wide);

}  // namespace gridreach::cli::formats
